// print.html has the styles once for each chapter, and a browser takes half a minute over so many.
if (window.ksHasStyles) {
  document.currentScript.previousElementSibling.remove();
  document.documentElement.classList.add("ks-whole");
}
// mdBook turns the page on an arrow key, even where that should scroll a table.
else addEventListener("keydown", (event) => {
  const box = event.target.closest?.(".ks-box");
  if (event.key.startsWith("Arrow") && box?.scrollWidth > box?.clientWidth) event.stopPropagation();
}, true);
window.ksHasStyles = true;
