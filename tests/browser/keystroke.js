// For `cargo bench`: the time from a key press in the filter to the next painted frame.
import { openBook } from "./book.js";

const book = await openBook({ all: ["*"] });
const page = await book.open("all.html");
await page.evaluate(() => {
  window.times = [];
  const afterPaint = (then) => requestAnimationFrame(() => setTimeout(then));
  addEventListener("keydown", (event) => afterPaint(() => window.times.push(performance.now() - event.timeStamp)), true);
});
await page.getByRole("textbox", { name: "Name" }).focus();
for (const word of ["conv", "sparse", "e", "matmul", "a", "resource"]) {
  for (const key of [...word, ...Array(word.length).fill("Backspace")]) {
    await page.keyboard.press(key);
    await page.waitForTimeout(150);
  }
}
const times = (await page.evaluate(() => window.times)).sort((a, b) => a - b);
console.log(`${times.length} keystrokes: median ${times[times.length >> 1].toFixed(0)} ms, worst ${times.at(-1).toFixed(0)} ms`);
await book.close();
