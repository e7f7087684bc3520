// The filtered lists against `query`, for seeded choices of device, dtype, opset and state.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { data, openBook, run } from "./book.js";
import { control, shown } from "./reader.js";

const CHOICES = 12;
// Ops with more combinations than this are not asked about.
const MOST_CALLS = 300;
const USABLE = ["yes", "generic", "conditional", "host", "indirect"];

let seed = 1;
const pick = (items) => items[(seed = (seed * 48271) % 2147483647) % items.length];

// The manual's rule: the dtype goes to the first param that takes it, those for indices last, or else to a fixed argument.
function calls(artifact, op, dtype) {
  const params = op.params.map(({ name, types }) => ({ name, types: types ?? artifact.dtypes }));
  const takers = params.filter(({ types }) => types.includes(dtype));
  const isData = ({ name, types }) => name !== op.inputs?.indices && name !== op.inputs?.depth && types.some((each) => !/^(u?int(8|16|32|64)|bool)$/.test(each));
  const taker = takers.find(isData) ?? takers[0];
  if (!taker && ![op.inputs, op.outputs].some((types) => Object.values(types ?? {}).includes(dtype))) return [];
  const others = params.filter((param) => param !== taker);
  if (others.reduce((count, { types }) => count * types.length, 1) > MOST_CALLS) return null;
  return others.reduce((all, { name, types }) => all.flatMap((attrs) => types.map((each) => ({ ...attrs, [name]: each }))), [taker ? { [taker.name]: dtype } : {}]);
}

// For each op that can be asked about, the list that it belongs in.
function expected(file, artifact, { device, dtype, opset }) {
  const lists = new Map();
  const questions = [];
  for (const op of artifact.ops.filter((each) => !each.internal && !each.namespace && each.params)) {
    const holds = !opset || (op.opsets.from <= opset && opset <= op.opsets.to);
    const all = holds && calls(artifact, op, dtype);
    if (all) lists.set(op.name, "no");
    questions.push(...(all || []).map((attrs) => ({ op: op.name, device, attrs, opset })));
  }
  const answers = run(["query", "--batch", "--artifact", file], questions.map((each) => JSON.stringify(each)).join("\n")).trim().split("\n");
  questions.forEach(({ op }, index) => {
    const { status } = JSON.parse(answers[index]);
    assert.ok(status, answers[index]);
    if (USABLE.includes(status)) lists.set(op, "runs");
    else if (status === "unknown" && lists.get(op) === "no") lists.set(op, "unknown");
  });
  return lists;
}

for (const name of ["tensorflow-2.22.1", "onnxruntime-1.32.0", "pytorch-2.16.0"]) {
  test(`the lists of ${name} add up, and agree with query`, async (context) => {
    const file = data(`${name}.json`);
    const artifact = JSON.parse(readFileSync(file, "utf8"));
    const book = await openBook({ all: ["*"] }, { artifacts: [file] });
    context.after(() => book.close());
    const page = await book.open("all.html");
    const all = (await shown(page)).sort();
    for (let turn = 0; turn < CHOICES; turn++) {
      const { id, label } = pick(artifact.devices.filter((each) => !each.hidden));
      const choice = { device: id, dtype: pick(artifact.dtypes.slice(0, 18)), opset: artifact.ops[0].opsets && pick([7, 11, 13, 19, 24, 28]) };
      await control(page, "Device").selectOption(label ?? id);
      await control(page, "Dtype").selectOption(choice.dtype);
      if (choice.opset) await control(page, "Opset").selectOption(String(choice.opset));
      const found = [];
      for (const state of ["runs", "no", "unknown"]) {
        await control(page, "State").selectOption(state);
        found.push(...(await shown(page)).map((op) => [op, state]));
      }
      assert.deepEqual(found.map(([op]) => op).sort(), all);
      const lists = expected(file, artifact, choice);
      assert.ok(lists.size > 100);
      assert.deepEqual(found.filter(([op, state]) => lists.has(op) && lists.get(op) !== state), [], JSON.stringify(choice));
    }
  });
}
