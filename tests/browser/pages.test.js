import assert from "node:assert/strict";
import { after, test } from "node:test";
import axe from "axe-core";
import { openBook } from "./book.js";

const tables = ["Add", "Cast", "GatherV2", "Identity", "BatchMatMulV3", "_QuantizedMatMul", "_FusedConv2D", "Inv", "NoOp", "tf.nn.nce_loss"];
const book = await openBook({
  tables: [...tables, "Add framework=onnxruntime", "If framework=onnxruntime", "* view=table framework=demoops", "Range Inv view=changes from=2.16.2"],
  all: ["*"],
  two: ["Add Qr Range MatrixSolve Identity AdjustContrast", "Sum XlaSparseDenseMatmulGradWithAdagradMomentumAndCsrInput view=pages", "Add"],
});
after(async () => {
  await book.close();
  assert.deepEqual(book.errors, []);
});

const shown = (page, index = 0) => page.locator(".ks-overview").nth(index).locator("tbody tr:not([hidden]) > th a:first-of-type").allTextContents();
const address = (page) => page.evaluate(() => location.href);
const control = (page, name, index = 0) => page.locator(".ks-filters").nth(index).getByRole(name === "Name" ? "textbox" : "combobox", { name });

test("the filters find the ops with no GPU kernel for bfloat16", async () => {
  const page = await book.open("two.html");
  await control(page, "Device").selectOption("GPU");
  assert.deepEqual(await shown(page), ["Add", "Qr", "Range", "MatrixSolve", "Identity"]);
  await control(page, "Dtype").selectOption("float16");
  await control(page, "State").selectOption("no");
  assert.deepEqual(await shown(page), ["MatrixSolve"]);
  assert.deepEqual(await page.locator(".ks-overview tbody tr:not([hidden])").first().locator("td").allInnerTexts(), ["✕ No", "✕ No", "✓ Yes", "✓ Yes"]);
  assert.equal(await page.locator("output").first().textContent(), "Showing 1 of 6");

  const all = await book.open("all.html?ks-device=GPU&ks-dtype=bfloat16&ks-state=no");
  const names = await shown(all);
  assert.ok(names.includes("Erfinv") && !names.includes("Add") && !names.includes("NoOp"));
});

test("the name filter finds an op by its alias, and not by the prefix that all aliases share", async () => {
  const page = await book.open("all.html");
  await control(page, "Name").fill("tf.linalg.det");
  assert.deepEqual(await shown(page), ["MatrixDeterminant"]);
  await control(page, "Name").fill("raw_ops");
  assert.deepEqual(await shown(page), []);
});

test("each overview keeps its own filter in the address", async () => {
  const page = await book.open("two.html?other=1#two");
  await control(page, "Name").fill("a*d");
  await control(page, "Name", 1).fill("sum");
  assert.match(await address(page), /two\.html\?other=1&ks-name=a\*d&ks2-name=sum#two$/);
  await page.reload();
  assert.deepEqual([await shown(page), await shown(page, 1)], [["Add", "AdjustContrast"], ["Sum"]]);
  await control(page, "Name").fill("");
  assert.doesNotMatch(await address(page), /ks-name/);
});

test("it works by keyboard, and mdBook's shortcuts neither fire in the filters nor are lost outside", async () => {
  const page = await book.open("all.html");
  await control(page, "Name").focus();
  await page.keyboard.type("s/?");
  await page.keyboard.press("ArrowLeft");
  assert.equal(await control(page, "Name").inputValue(), "s/?");
  await control(page, "Name").fill("ResourceGatherNd");
  await page.keyboard.press("Tab");
  await page.keyboard.press("ArrowRight");
  assert.match(page.url(), /all\.html/);
  for (let stop = 0; stop < 4; stop++) await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  assert.match(await page.locator(".ks-detail").innerText(), /GPU \(dtype\): ✓ Yes float16, .*✕ No /);
  assert.equal(await page.locator(":focus").getAttribute("aria-expanded"), "true");
  await page.keyboard.press("ArrowRight");
  await page.waitForURL(/two\.html/);
});

test("the header stays in view, and the last rows can be reached", async () => {
  const page = await book.open("all.html");
  await page.locator(".ks-overview").evaluate((box) => box.scrollTo(0, 9000));
  const [box, header] = [await page.locator(".ks-overview").boundingBox(), await page.locator(".ks-overview thead").boundingBox()];
  assert.ok(Math.abs(box.y - header.y) < 1);
  await control(page, "Name").fill("e");
  await page.locator(".ks-overview").getByText("ZerosLike").click({ trial: true });
});

test("without JavaScript the whole table is there, and no dead control", async () => {
  const page = await book.open("all.html", { javaScriptEnabled: false });
  assert.equal((await shown(page)).length, 1464);
  assert.equal(await page.locator(".ks :is(input, select, button)").count(), 0);
});

test("on print.html no ids clash and each overview has one working set of filters", async () => {
  const page = await book.open("print.html");
  const ids = await page.locator(".ks[id], .ks [id]").evaluateAll((all) => all.map((element) => element.id));
  assert.ok(ids.length > 5);
  assert.equal(new Set(ids).size, ids.length);
  assert.equal(await page.locator(".ks-filters").count(), 3);
  await control(page, "Name", 1).fill("qr");
  assert.deepEqual([(await shown(page)).length, await shown(page, 1)], [1464, ["Qr"]]);
});

test("nothing scrolls sideways at 360 px", async () => {
  for (const path of ["tables.html", "two.html", "two/Sum.html", "all.html"]) {
    const page = await book.open(path, { width: 360 });
    const boxes = page.locator("html, .content, .ks-box:has(.ks-grid)");
    assert.deepEqual(await boxes.evaluateAll((all) => all.filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.innerText.slice(0, 40))), [], path);
  }
});

for (const theme of ["light", "rust", "coal", "navy", "ayu"]) {
  test(`axe finds nothing in the ${theme} theme`, async () => {
    for (const [path, width] of [["tables.html", 1100], ["two.html", 1100], ["two.html", 360], ["two/Sum.html", 1100]]) {
      const page = await book.open(path, { theme, width });
      for (const button of await page.locator(".ks-overview button").all()) await button.click();
      await page.evaluate(axe.source);
      const { violations, passes } = await page.evaluate(() => window.axe.run(".ks"));
      assert.deepEqual(violations.flatMap((rule) => rule.nodes.slice(0, 3).map((node) => `${path} ${rule.id} ${node.html.slice(0, 80)} ${node.failureSummary}`)), []);
      assert.ok(passes.some((rule) => rule.id === "color-contrast"));
    }
  });
}
