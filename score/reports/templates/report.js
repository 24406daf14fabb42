"use strict";
const dataRows = (body) => [...body.rows].filter((row) => !row.classList.contains("section"));

// Within each section. Numbers go by value, and come before words such as "n/a" either way.
function sort(table, heading) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const text = (row) => row.cells[heading.cellIndex].textContent;
  const compare = (a, b) => {
    const [x, y] = [a, b].map((row) => (heading.cellIndex ? parseFloat(text(row)) : NaN));
    const words = () => text(a).localeCompare(text(b), "en", { numeric: true });
    return isNaN(x) - isNaN(y) || sign * (x - y || words());
  };
  for (const body of table.tBodies) body.append(...dataRows(body).sort(compare));
}

// A row stays if it, or its section's heading, holds each word.
function filter(holder, query) {
  const words = query.toLowerCase().split(/\s+/);
  for (const body of holder.querySelectorAll("tbody")) {
    const section = body.querySelector(".section")?.textContent ?? "";
    for (const row of dataRows(body)) {
      const text = [section, ...[...row.cells].map((cell) => cell.textContent)].join(" ");
      row.hidden = !words.every((word) => text.toLowerCase().includes(word));
    }
    body.hidden = dataRows(body).every((row) => row.hidden);
  }
}

for (const holder of document.querySelectorAll(".scroll")) {
  const box = Object.assign(document.createElement("input"), {
    type: "search",
    placeholder: "Filter rows",
    ariaLabel: "Filter rows",
  });
  box.addEventListener("input", () => filter(holder, box.value));
  holder.before(box);
  for (const table of holder.querySelectorAll("table")) {
    for (const heading of table.querySelectorAll("thead tr:last-child th")) {
      const button = document.createElement("button");
      button.append(...heading.childNodes);
      heading.append(button);
      heading.addEventListener("click", () => sort(table, heading));
    }
    // A cell that has to wrap does so before its ± or its bracket, and not inside.
    for (const cell of table.querySelectorAll(".numbers td + td")) {
      const inner = cell.querySelector("b") ?? cell;
      inner.textContent = inner.textContent.replace(/(±|\d,) /g, "$1\u00a0");
    }
  }
}
