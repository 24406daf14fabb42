"use strict";

// Sort a table by the clicked heading. Numbers start with the largest and text with A, a second
// click reverses the order, and blank cells always come last.
function sortBy(heading) {
  const table = heading.closest("table");
  const body = table.tBodies[0];
  const cell = (row) => row.cells[heading.cellIndex];
  const filled = [...body.rows].filter((row) => cell(row).textContent);
  const numeric = filled.some((row) => "number" in cell(row).dataset);
  const before = heading.getAttribute("aria-sort");
  const descending = before ? before === "ascending" : numeric;
  const collator = new Intl.Collator(undefined, { numeric: true });
  const compare = numeric
    ? (a, b) => a.dataset.number - b.dataset.number
    : (a, b) => collator.compare(a.textContent, b.textContent);
  filled.sort((a, b) => (descending ? -1 : 1) * compare(cell(a), cell(b)));
  body.prepend(...filled);
  table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
}

// Open the part of the page that a link points into, so that the browser can scroll there.
function reveal(hash) {
  const part = document.getElementById(hash.slice(1))?.closest("details");
  if (part) part.open = true;
}

document.addEventListener("click", ({ target }) => {
  if (target.closest("th button")) sortBy(target.closest("th"));
  if (target.closest("a")) reveal(target.closest("a").hash);
});
reveal(location.hash);

// A printed page has no controls, so it shows everything.
addEventListener("beforeprint", () => {
  for (const part of document.querySelectorAll("details")) part.open = true;
});
