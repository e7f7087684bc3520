name: Docs

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

env:
  KERNEL_SUPPORT_GIT: ${{ vars.KERNEL_SUPPORT_GIT }}

jobs:
  export:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install the framework (put your own build here)
        run: pip install tensorflow==2.22.1
      - name: Install the tool
        run: cargo install --locked --git "$KERNEL_SUPPORT_GIT" mdbook-kernel-support
      - name: Export
        run: mdbook-kernel-support export tensorflow -o exported/kernel-support.json
      - uses: actions/upload-artifact@v4
        with:
          name: kernel-support
          path: exported/kernel-support.json
      - name: Fail unless the committed artifact has the same support
        env:
          COMMITTED: docs/kernel-support.json
          EXPORTED: exported/kernel-support.json
        run: |
          status=0
          mdbook-kernel-support diff "$COMMITTED" "$EXPORTED" --format markdown > diff.md || status=$?
          cat diff.md >> "$GITHUB_STEP_SUMMARY"
          # A gain is a loss the other way round. Left uncommitted, it could later be lost unseen.
          mdbook-kernel-support diff "$EXPORTED" "$COMMITTED" > /dev/null || status=$?
          [ "$status" = 0 ] || echo "::error::Support changed. Review it, and commit the export as $COMMITTED."
          exit "$status"

  build:
    needs: export
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: kernel-support
          path: docs
      - name: Install the tools
        run: |
          cargo install --locked mdbook
          cargo install --locked --git "$KERNEL_SUPPORT_GIT" mdbook-kernel-support
      - name: Check and build
        run: |
          mdbook-kernel-support check docs
          mdbook build docs
      - uses: actions/upload-pages-artifact@v3
        with:
          path: docs/book

  publish:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
