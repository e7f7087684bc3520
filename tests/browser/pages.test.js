import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import axe from "axe-core";
import { data, openBook, scratch } from "./book.js";
import { control, shown } from "./reader.js";

const tables = ["Add", "Cast", "GatherV2", "Identity", "BatchMatMulV3", "_QuantizedMatMul", "_FusedConv2D", "Inv", "NoOp", "tf.nn.nce_loss"];
const book = await openBook({
  tables: [...tables, "Add framework=onnxruntime", "If framework=onnxruntime", "* view=table framework=demoops", "Range Inv view=changes from=2.16.2"],
  all: ["*"],
  two: ["Add Qr Range MatrixSolve Identity AdjustContrast", "Sum XlaSparseDenseMatmulGradWithAdagradMomentumAndCsrInput view=pages", "Add"],
  others: ["tf.nn.*", "* view=pages framework=onnxruntime devices=CPU,CUDA"],
});
after(async () => {
  await book.close();
  assert.deepEqual(book.errors, []);
});

const address = (page) => page.evaluate(() => location.href);
const report = (page) => page.locator("output").first().textContent();

test("the filters find the ops with no GPU kernel for bfloat16", async () => {
  const page = await book.open("two.html");
  await control(page, "Device").selectOption("GPU");
  assert.deepEqual(await shown(page), ["Add", "Qr", "Range", "MatrixSolve", "Identity"]);
  await control(page, "Dtype").selectOption("float16");
  await control(page, "State").selectOption("no");
  assert.deepEqual(await shown(page), ["MatrixSolve", "AdjustContrast"]);
  assert.deepEqual(await page.locator(".ks-overview tbody tr:not([hidden])").first().locator("td").allInnerTexts(), ["✕ No", "✕ No", "✓ Yes", "✓ Yes"]);
  assert.equal(await report(page), "Showing 2 of 6. On GPU: 4 run, 2 do not, 0 unknown.");
  assert.match(await page.locator("caption").first().textContent(), /^2 of 6 ops in .* does not run on GPU, with float16$/);
  assert.match(await page.locator("thead th").nth(3).innerText(), /XLA CPU\s+1 op\s/);

  const all = await book.open("all.html?ks-device=GPU&ks-dtype=bfloat16&ks-state=no");
  const names = await shown(all);
  assert.ok(["Erfinv", "Cholesky", "FusedBatchNorm"].every((name) => names.includes(name)) && !names.includes("Add"));
  await control(all, "Name").fill("Cholesky");
  assert.match(await all.locator("tbody tr:not([hidden])").first().innerText(), /does not take bfloat16/);
});

test("a list of names shows how each fares, and two devices can be compared", async () => {
  const page = await book.open("all.html?ks-device=GPU");
  await control(page, "Name").fill("add, tf.linalg.det  LogUniformCandidateSampler nothing");
  assert.deepEqual(await shown(page), ["Add", "LogUniformCandidateSampler", "MatrixDeterminant"]);
  assert.match(await report(page), /Nothing here is called nothing\./);
  await control(page, "Device").selectOption("CPU");
  await control(page, "But not on").selectOption("GPU");
  assert.deepEqual(await shown(page), ["LogUniformCandidateSampler"]);
  await control(page, "But not on").selectOption("CPU");
  assert.match(await report(page), /No op matches these filters\./);
});

test("a list has only whole names, in any usual spelling, and two dtypes can be compared", async () => {
  const page = await book.open("all.html?ks-device=GPU");
  await control(page, "Name").fill(`["Cholesky", 'Relu', "Conv?", "Conv*D", "Matrix"]`);
  assert.deepEqual(await shown(page), ["Cholesky", "Conv2D", "Conv3D", "Relu"]);
  assert.match(await report(page), /Nothing here is called Conv\? or Matrix\./);
  await control(page, "Dtype").selectOption("float32");
  await control(page, "But not with").selectOption("bfloat16");
  assert.deepEqual(await shown(page), ["Cholesky"]);
});

test("a dtype finds the opsets at which it runs, and keeps only the footnotes that are about it", async () => {
  const page = await book.open("others.html?ks2-name=Relu,Abs&ks2-dtype=int64");
  const cpu = page.locator(".ks-overview").nth(1).getByRole("row", { name: "Relu" }).locator("td").first();
  assert.match(await cpu.innerText(), /opsets? \d+/);
  const notes = join(scratch(), "notes.toml");
  writeFileSync(notes, "[[note]]\nop = 'Add'\ntypes = { T = ['float16'] }\ntext = 'Slow.'");
  const noted = await openBook({ all: ["Add Abs"] }, { artifacts: [data("tensorflow-2.22.1.json")], notes });
  for (const [dtype, count] of [["float16", 4], ["float32", 0]]) {
    assert.equal(await (await noted.open(`all.html?ks-dtype=${dtype}`)).locator("td sup").count(), count);
  }
  await noted.close();
});

test("a link is understood in any spelling that a directive takes, or else reported", async () => {
  for (const query of ["ks-device=xla_cpu&ks-dtype=DT_HALF&ks-state=No", "KS-Device=XLA+cpu&ks-dtype=torch.half&ks-state=does-not-run"]) {
    const page = await book.open(`two.html?${query}`);
    const values = ["Device", "Dtype", "State"].map((name) => control(page, name).inputValue());
    assert.deepEqual(await Promise.all(values), ["XLA CPU", "float16", "no"]);
  }
  const page = await book.open("two.html?ks-device=TPU&ks-colour=red");
  assert.match(await report(page), /ks-device=TPU, which is not known[^]*ks-colour=red/);
  assert.equal((await shown(page)).length, 6);
});

test("a function stays held back when a dtype is chosen, and an op runs at the opset that is", async () => {
  const functions = await book.open("others.html?ks-dtype=float32&ks-name=nce_loss");
  assert.match(await functions.locator("tbody tr:not([hidden]) td").nth(1).innerText(), /Held back/);
  const page = await book.open("others.html?ks2-name=QuantizeLinear,Abs");
  const cpu = page.locator(".ks-overview").nth(1).getByRole("row", { name: "QuantizeLinear" }).locator("td").first();
  assert.match(await cpu.innerText(), /float16, float32\s+opsets 25–27/);
  for (const [opset, expected] of [["13", /^✓ float32/], ["28", /No/], ["9", /not at opset 9/]]) {
    await control(page, "Opset", 1).selectOption(opset);
    assert.match(await cpu.innerText(), expected);
  }
});

test("Back returns to the same filter and the same row", async () => {
  const page = await book.open("others.html");
  await control(page, "Device", 1).selectOption("CPU");
  const link = page.locator("main").getByRole("link", { name: "Softmax", exact: true });
  await link.scrollIntoViewIfNeeded();
  await page.waitForTimeout(300);
  const before = await link.boundingBox();
  await link.click();
  await page.waitForURL(/Softmax/);
  await page.goBack();
  await page.waitForTimeout(500);
  assert.equal(await control(page, "Device", 1).inputValue(), "CPU");
  assert.ok(Math.abs((await link.boundingBox()).y - before.y) < 20);
});

test("the first tab stop leads to the filters, and the header hides no row that has the focus", async () => {
  const page = await book.open("all.html");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await page.keyboard.type("a");
  assert.equal(await control(page, "Name").inputValue(), "a");
  await page.locator("tbody tr:not([hidden]) button").nth(60).focus();
  for (let stop = 0; stop < 40; stop++) {
    await page.keyboard.press("Shift+Tab");
    const [header, focused] = [await page.locator("thead").boundingBox(), await page.locator(":focus").boundingBox()];
    assert.ok(focused.y >= header.y + header.height - 1);
  }
});

test("arrow keys scroll a table that is too wide, and do not turn the page", async () => {
  const page = await book.open("tables.html");
  const box = page.locator(".ks-box").first();
  await box.locator("table").evaluate((table) => (table.style.minWidth = "2000px"));
  await box.focus();
  await page.keyboard.press("ArrowRight");
  await page.waitForFunction(() => document.querySelector(".ks-box").scrollLeft > 0);
  assert.match(page.url(), /tables\.html/);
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
  for (let stop = 0; stop < 6; stop++) await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  assert.match(await page.locator(".ks-detail").innerText(), /GPU ✓ Yes: float16\.\s+XLA CPU ✕ No: float16\./);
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
  assert.equal(await page.locator(".ks-filters").count(), 5);
  await control(page, "Name", 1).fill("qr");
  assert.deepEqual([(await shown(page)).length, await shown(page, 1)], [1464, ["Qr"]]);
});

for (const theme of ["light", "rust", "coal", "navy", "ayu"]) {
  test(`axe finds nothing in the ${theme} theme`, async () => {
    for (const [path, width] of [["tables.html", 1100], ["two.html", 1100], ["two.html", 360], ["two/Sum.html", 1100], ["two.html?ks-dtype=float16&ks-state=all", 1100], ["tables.html", 360]]) {
      const page = await book.open(path, { theme, width });
      for (const button of await page.locator(".ks-overview button").all()) await button.click();
      await page.evaluate(axe.source);
      const { violations, passes } = await page.evaluate(() => window.axe.run(".ks"));
      assert.deepEqual(violations.flatMap((rule) => rule.nodes.slice(0, 3).map((node) => `${path} ${rule.id} ${node.html.slice(0, 80)} ${node.failureSummary}`)), []);
      assert.ok(passes.some((rule) => rule.id === "color-contrast"));
    }
  });
}
