// Builds a book with real mdBook and the real binary, and opens it from disk in headless Chromium.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const repository = fileURLToPath(new URL("../..", import.meta.url));
const binary = process.env.KERNEL_SUPPORT ?? join(repository, "target/debug/mdbook-kernel-support");

export async function openBook(chapters) {
  const root = mkdtempSync(join(tmpdir(), "kernel-support-"));
  const data = (name) => join(repository, "book/data", name);
  const settings = {
    command: `'${binary}'`,
    artifacts: ["tensorflow-*.json", "onnxruntime-*.json", "demo-*.json"].map(data),
    notes: data("notes.toml"),
    "source-url": "https://example.org/{path}",
  };
  const keys = Object.entries(settings).map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`);
  writeFileSync(join(root, "book.toml"), `[preprocessor.kernel-support]\n${keys.join("")}`);
  mkdirSync(join(root, "src"));
  writeFileSync(join(root, "src/SUMMARY.md"), Object.keys(chapters).map((name) => `- [${name}](${name}.md)\n`).join(""));
  for (const [name, directives] of Object.entries(chapters)) {
    const body = directives.map((directive) => `<<#kernel-support ${directive}>>`).join("\n\n");
    writeFileSync(join(root, `src/${name}.md`), `# ${name}\n\n${body}\n`);
  }
  execFileSync("mdbook", ["build", root], { stdio: "pipe" });

  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
  const errors = [];
  return {
    errors,
    async open(path, { theme = "light", width = 1100, ...options } = {}) {
      const page = await browser.newPage({ viewport: { width, height: 800 }, ...options });
      page.on("pageerror", (error) => errors.push(error));
      await page.addInitScript((name) => localStorage.setItem("mdbook-theme", name), theme);
      await page.goto(`${pathToFileURL(root)}/book/${path}`);
      return page;
    },
    async close() {
      await browser.close();
      rmSync(root, { recursive: true });
    },
  };
}
