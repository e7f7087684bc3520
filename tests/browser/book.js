// Builds a book with real mdBook and the real binary, and opens it from disk in headless Chromium.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const repository = fileURLToPath(new URL("../..", import.meta.url));
const binary = process.env.KERNEL_SUPPORT ?? join(repository, "target/debug/mdbook-kernel-support");

export const data = (name) => join(repository, "book/data", name);
export const scratch = () => mkdtempSync(join(tmpdir(), "kernel-support-"));
export const run = (words, input) => execFileSync(binary, words, { input, encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 30 });

const MANUALS_DATA = {
  artifacts: ["tensorflow-*.json", "onnxruntime-*.json", "pytorch-*.json", "demo-*.json"].map(data),
  notes: data("notes.toml"),
  "source-url": "https://example.org/{path}",
};

// A book with a chapter for each list of directives.
export function openBook(chapters, settings = MANUALS_DATA) {
  const root = scratch();
  const keys = Object.entries({ command: `'${binary}'`, ...settings }).map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`);
  writeFileSync(join(root, "book.toml"), `[preprocessor.kernel-support]\n${keys.join("")}`);
  mkdirSync(join(root, "src"));
  writeFileSync(join(root, "src/SUMMARY.md"), Object.keys(chapters).map((name) => `- [${name}](${name}.md)\n`).join(""));
  for (const [name, directives] of Object.entries(chapters)) {
    const body = directives.map((directive) => `<<#kernel-support ${directive}>>`).join("\n\n");
    writeFileSync(join(root, `src/${name}.md`), `# ${name}\n\n${body}\n`);
  }
  execFileSync("mdbook", ["build", root], { stdio: "pipe" });
  return inBrowser(root);
}

// This project's own book.
export function openManual() {
  const root = scratch();
  const env = { ...process.env, MDBOOK_PREPROCESSOR__KERNEL_SUPPORT__COMMAND: `'${binary}'` };
  execFileSync("mdbook", ["build", repository, "--dest-dir", join(root, "book")], { stdio: "pipe", env });
  return inBrowser(root);
}

async function inBrowser(root) {
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
  const errors = [];
  const url = (path) => `${pathToFileURL(root)}/book/${path}`;
  return {
    errors,
    url,
    async open(path, { theme = "light", width = 1100, ...options } = {}) {
      const page = await browser.newPage({ viewport: { width, height: 800 }, ...options });
      page.setDefaultTimeout(180_000);
      page.on("pageerror", (error) => errors.push(error));
      await page.addInitScript((name) => localStorage.setItem("mdbook-theme", name), theme);
      await page.goto(url(path));
      return page;
    },
    async close() {
      await browser.close();
      rmSync(root, { recursive: true });
    },
  };
}
