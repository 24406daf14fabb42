"use strict";
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const dataRows = (body) => [...body.rows].filter((row) => !row.classList.contains("section"));
const [methods, scenarios] = ["#choose-methods input", "#choose-scenarios input"].map((s) => all(s));
const checked = (boxes) => boxes.filter((box) => box.checked);
const duels = JSON.parse(document.getElementById("duels").textContent);
const status = document.getElementById("status");
const usualStatus = status.textContent;
const FEW = 8; // With so many methods chosen or fewer, the answer lists each of them.

// Rows sort within each section. Numbers go by value, and come before words such as "n/a".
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

// Whatever belongs to a method or a scenario that is not chosen is hidden, or in a figure faded.
function applyChoice() {
  const off = new Set([...methods, ...scenarios].filter((b) => !b.checked).map((b) => b.value));
  for (const element of all("[data-keys]")) {
    const isOff = element.dataset.keys.split(" ").some((key) => off.has(key));
    if (element instanceof SVGElement) element.classList.toggle("faded", isOff);
    else element.hidden = isOff;
  }
  for (const card of all("[data-any]")) {
    card.hidden = card.dataset.any.split(" ").every((key) => off.has(key));
  }
  all(".scroll table").forEach((table) => followHeadings(table, off));
  for (const boxes of [methods, scenarios]) {
    const count = checked(boxes).length;
    const text = count < boxes.length ? `${count} of ${boxes.length}` : `all ${count}`;
    boxes[0].closest("details").querySelector("summary span").textContent = text;
  }
  const count = checked(methods).length;
  document.body.classList.toggle("few", count < methods.length && count <= FEW);
  status.textContent = off.size
    ? "Ranks, tests and bold marks stay those of the whole study. The commands follow your choice."
    : usualStatus;
  all(".command").forEach(rewriteCommand);
  showDuel(off);
}

// A column goes with its heading, and a section goes with its last row.
function followHeadings(table, off) {
  const headings = [...table.tHead.lastElementChild.cells];
  for (const body of table.tBodies) {
    const rows = dataRows(body);
    for (const heading of headings.filter((each) => each.dataset.keys)) {
      for (const row of rows) row.cells[heading.cellIndex].hidden = heading.hidden;
    }
    body.hidden = off.has(body.dataset.keys) || rows.every((row) => row.hidden);
  }
  let first = 0;
  for (const group of all(".group", table)) {
    group.dataset.span ??= group.colSpan;
    const count = headings.slice(first, (first += +group.dataset.span)).filter((h) => !h.hidden).length;
    Object.assign(group, { colSpan: count || 1, hidden: !count });
  }
}

function rewriteCommand(code) {
  const usual = (code.dataset.usual ??= code.textContent);
  const names = (boxes) => checked(boxes).map((box) => box.dataset.name).join(",");
  const quoted = (text) => (/^[\w,=.-]*$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);
  const isPart = (boxes) => checked(boxes).length < boxes.length;
  let text = usual;
  if (!usual.startsWith("score figures")) {
    // The last --methods counts, and a scenario has to match every key of --where.
    if (isPart(methods)) text += ` ${quoted(`--methods=${names(methods)}`)}`;
    if (isPart(scenarios)) text = `${text.replace(/ --where scenario=\S+/, "")} --where scenario=${names(scenarios)}`;
  }
  code.textContent = text;
}

function showDuel(off) {
  const section = document.getElementById("duel");
  const pair = checked(methods).sort((a, b) => (a.value < b.value ? -1 : 1));
  const body = section.querySelector("tbody");
  body.replaceChildren();
  const [first, second] = pair.map((box) => box.parentNode.textContent.trim());
  for (const duel of pair.length === 2 && methods.length > 2 ? duels : []) {
    const outcome = duel.pairs[pair[0].value + pair[1].value];
    if (!outcome || duel.scenarios.every((key) => off.has(key))) continue;
    const verdict = { ahead: `${first} is ahead`, behind: `${second} is ahead` }[outcome[4]];
    const row = body.insertRow();
    for (const text of [duel.data, duel.metric, ...outcome.slice(0, 4), verdict ?? outcome[4]]) {
      row.insertCell().textContent = text;
    }
  }
  section.querySelector("h2").textContent = `${first} against ${second}`;
  section.hidden = !body.rows.length;
}

for (const chooser of all(".chooser")) {
  chooser.addEventListener("change", applyChoice);
  for (const button of all("button", chooser)) {
    button.addEventListener("click", () => {
      const boxes = all("input", button.closest("fieldset") ?? chooser);
      for (const box of boxes) box.checked = button.dataset.check === "all";
      applyChoice();
    });
  }
  document.addEventListener("click", (event) => (chooser.open &&= chooser.contains(event.target)));
  document.addEventListener("keydown", (event) => (chooser.open &&= event.key !== "Escape"));
}

for (const link of all("a[href^='#']")) {
  link.addEventListener("click", () => document.querySelector(link.hash)?.setAttribute("open", ""));
}

// A section's heading stays in view below the table's own.
const heads = new ResizeObserver((entries) => {
  for (const { target } of entries) target.parentNode.style.setProperty("--head", `${target.offsetHeight}px`);
});

for (const table of all(".scroll table")) {
  heads.observe(table.tHead);
  for (const heading of table.tHead.lastElementChild.cells) {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    heading.addEventListener("click", () => sort(table, heading));
  }
  // A cell that has to wrap does so before its ± or its bracket, and not inside.
  for (const cell of all(".numbers td + td", table)) {
    const inner = cell.querySelector("b") ?? cell.querySelector("mark") ?? cell;
    inner.textContent = inner.textContent.replace(/(±|\d,) (?=[-\d])/g, "$1\u00a0");
  }
}
// A browser may restore the boxes when the page is loaded again.
addEventListener("pageshow", () => [...methods, ...scenarios].every((b) => b.checked) || applyChoice());
