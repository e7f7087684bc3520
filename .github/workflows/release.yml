name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-latest, target: x86_64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup target add ${{ matrix.target }}
      # The archive's name and layout are those of `package.metadata.binstall` in Cargo.toml.
      - name: Build and pack
        shell: bash
        run: |
          cargo build --locked --release --target "$TARGET"
          mkdir -p target/dist/files
          find "target/$TARGET/release" -maxdepth 1 \( -name mdbook-kernel-support -o -name mdbook-kernel-support.exe \) \
            -exec cp {} target/dist/files \;
          cp README.md LICENSE-APACHE LICENSE-MIT target/dist/files
          tar -czf "target/dist/mdbook-kernel-support-$GITHUB_REF_NAME-$TARGET.tar.gz" -C target/dist/files .
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: target/dist/*.tar.gz

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes ./*.tar.gz
        env:
          GH_TOKEN: ${{ github.token }}
