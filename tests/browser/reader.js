// What a reader sees and does on a page.

// The names in an overview's rows that are not filtered out.
export const shown = (page, index = 0) =>
  page.locator(".ks-overview").nth(index).evaluate((box) => {
    const headers = [...box.querySelectorAll("tbody tr:not([hidden]) > th")];
    const words = (header) => [...header.childNodes].filter((node) => !["BUTTON", "SMALL"].includes(node.nodeName));
    return headers.map((header) => words(header).map((node) => node.textContent).join("").replace(/( docs)?\s*$/, ""));
  });

export const control = (page, name, index = 0) =>
  page.locator(".ks-filters").nth(index).getByRole(name === "Name" ? "textbox" : "combobox", { name });

// The start of each table that is wider than its place, and of each cell that is wider than its column.
export const stickingOut = (page) =>
  page.evaluate(() => {
    document.head.append(Object.assign(document.createElement("style"), { textContent: ".ks tbody { content-visibility: visible !important }" }));
    const parts = [...document.querySelectorAll(".ks, .ks-box, .ks td")];
    return parts.filter((part) => part.scrollWidth > part.clientWidth + 1).map((part) => `${part.className}: ${part.innerText.slice(0, 60)}`);
  });

// The words of statuses and dtypes that are split over two lines.
export const brokenWords = (page) =>
  page.evaluate(() => {
    const broken = new Set();
    const range = document.createRange();
    for (const cell of document.querySelectorAll(".ks-grid td, .ks-box:not(.ks-overview) .ks-grid tbody th")) {
      const texts = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT);
      while (texts.nextNode()) {
        if (texts.currentNode.parentElement.closest(".ks-unseen")) continue;
        for (const { index, 0: word } of texts.currentNode.data.matchAll(/\w{7,}/g)) {
          range.setStart(texts.currentNode, index);
          range.setEnd(texts.currentNode, index + word.length);
          if (range.getClientRects().length > 1) broken.add(word);
        }
      }
    }
    return [...broken];
  });
