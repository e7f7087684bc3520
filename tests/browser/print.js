// For `cargo bench`: how long print.html of TensorFlow's reference loads, against as many empty pages.
import { data, openBook } from "./book.js";

const settings = { artifacts: [data("tensorflow-2.22.1.json")] };
const emptyPages = Object.fromEntries(Array.from({ length: 1465 }, (_, index) => [`page${index}`, []]));
const books = [await openBook({ all: ["* view=pages"] }, settings), await openBook(emptyPages, settings)];

async function load(book) {
  const page = await book.open("404.html");
  const start = performance.now();
  await page.goto(book.url("print.html"));
  await page.evaluate(() => new Promise((painted) => requestAnimationFrame(() => setTimeout(painted))));
  const time = performance.now() - start;
  await page.close();
  return time;
}

const times = [[], []];
for (let round = 0; round < 7; round++) {
  for (const [index, book] of books.entries()) times[index].push(await load(book));
}
const [full, empty] = times.map((all) => all.sort((a, b) => a - b)[3]);
console.log(`print.html: ${full.toFixed(0)} ms, against ${empty.toFixed(0)} ms for empty pages: ${(full / empty).toFixed(1)} times`);
for (const book of books) await book.close();
