// The whole manual, and a table of many devices, at a desk, on a phone and on paper.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import axe from "axe-core";
import { openBook, openManual, run, scratch } from "./book.js";
import { brokenWords, control, shown, stickingOut } from "./reader.js";

// A4, less the usual margins.
const PAPER = 718;

function manyDevices() {
  const rows = ["op,device,dtype,result"];
  const dtypes = ["f16", "f32", "bf16", "q4_0", "q8_0", "iq2_xxs"];
  for (let at = 0; at < 14 * 5 * 12; at++) {
    const result = ["pass", "pass", "fail", "partial", "", "refused", "pass"][(at * at + (at >> 4)) % 7];
    rows.push(`OP_${at % 5},Backend ${Math.floor(at / 60)},a: ${dtypes[at % 6]}; b: ${dtypes[Math.floor(at / 30) % 2]},${result}`);
  }
  const [table, artifact] = ["a.csv", "a.json"].map((name) => join(scratch(), name));
  writeFileSync(table, rows.join("\n"));
  run(["import", "table", table, "-o", artifact, "--framework", "Many", "--version", "1"]);
  return openBook({ ops: ["* view=pages"] }, { artifacts: [artifact] });
}

const [manual, many] = [await openManual(), await manyDevices()];
after(async () => {
  for (const book of [manual, many]) {
    await book.close();
    assert.deepEqual(book.errors, []);
  }
});

for (const [name, book] of Object.entries({ manual, many })) {
  test(`print.html of ${name} has the styles once, and nothing sticks out at any width`, async () => {
    for (const [width, media] of [[1280, "screen"], [360, "screen"], [PAPER, "print"]]) {
      const page = await book.open("print.html", { width });
      await page.emulateMedia({ media });
      const styles = await page.locator(".ks style").allTextContents();
      assert.equal(styles.filter((css) => css.includes(".ks-yes{")).length, 1);
      assert.deepEqual(await stickingOut(page), [], `at ${width}`);
      assert.deepEqual(await brokenWords(page), [], `at ${width}`);
      await page.close();
    }
  });
}

test("on a phone every status names its device", async () => {
  for (const [book, path] of [[manual, "sources/scan.html"], [manual, "guide/overview.html"], [many, "ops.html"], [many, "ops/OP_1.html"]]) {
    const page = await book.open(path, { width: 360 });
    const wrong = await page.locator(".ks-grid").first().evaluate((table) => {
      const heads = [...table.tHead.rows[0].cells];
      const cells = [...table.querySelectorAll("td")];
      return cells.filter((cell) => !getComputedStyle(cell, "::before").content.includes(heads[cell.cellIndex].firstChild.textContent.trim())).length;
    });
    assert.equal(wrong, 0, path);
  }
});

test("the manual's example link keeps its filters, and a printout follows them", async () => {
  const page = await manual.open("guide/overview.html");
  await page.getByRole("link", { name: "bfloat16" }).click();
  await page.waitForURL(/tensorflow\.html\?/);
  assert.equal(await control(page, "State").inputValue(), "no");
  await page.emulateMedia({ media: "print" });
  const names = await shown(page);
  assert.ok(names.includes("Cholesky") && !names.includes("Add"));
  assert.match(await page.locator("caption").innerText(), new RegExp(`^${names.length} of .* on GPU, with bfloat16`));
});

test("search finds an op by its aliases and by the end of its name", async () => {
  for (const [typed, path] of [["nce_loss", "tf-nn-nce_loss"], ["tf.raw_ops.Conv2D", "Conv2D"]]) {
    const page = await manual.open(`index.html?search=${typed}`);
    await page.locator(`#mdbook-searchresults a[href*="/${path}.html"]`).first().waitFor();
  }
});

for (const theme of ["light", "rust", "coal", "navy", "ayu"]) {
  test(`axe finds nothing among many devices in the ${theme} theme`, async () => {
    for (const path of ["ops.html", "ops.html?ks-dtype=f16", "ops/OP_1.html"]) {
      const page = await many.open(path, { theme });
      await page.evaluate(axe.source);
      const { violations } = await page.evaluate(() => window.axe.run(".ks"));
      assert.deepEqual(violations.map((rule) => `${path} ${rule.id} ${rule.nodes[0].html}`), []);
    }
  });
}
