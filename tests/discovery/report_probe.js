// Use the controls of the report in each frame, and replace this page by what was seen, as JSON.
function probe(frame) {
  const view = frame.contentWindow, page = view.document;
  const all = (selector, within = page) => [...within.querySelectorAll(selector)];
  const box = (element) => element.getBoundingClientRect();
  const inView = (element) =>
    element.checkVisibility() && box(element).top >= 0 && box(element).bottom <= view.innerHeight;
  const names = (element) => all(".name", element).map((name) => name.textContent);
  const seen = {
    size: [view.innerWidth, view.innerHeight],
    title: page.title,
    panels: all(".overview section").filter(inView).map((panel) => panel.id),
    settled: all("#settled li").map(names),
    doubts: all("#doubts li").map(names),
    text: page.querySelector(".overview").innerText,
    shownCurves: all("figure").filter((figure) => figure.checkVisibility()).length,
    deadLinks: all("a").filter((link) => !page.getElementById(link.hash.slice(1))).length,
  };

  const table = page.querySelector("#edges table");
  if (table) {
    const headings = all("th", table), rows = () => all("tbody tr", table);
    const column = (title) => {
      const index = headings.findIndex((heading) => heading.textContent === title);
      return rows().map((row) => row.cells[index].textContent);
    };
    const sorted = (title) => {
      all("button", table).find((button) => button.textContent === title).click();
      return column(title);
    };
    seen.strengths = [column("Strength"), sorted("Strength"), sorted("Strength")];
    if (table.textContent.includes("p-value")) seen.pValues = sorted("p-value");
    seen.verdicts = sorted("Verdict");

    // Each link must bring its own curve into view, and the curve's link must lead back.
    seen.linked = rows().filter((row) => {
      if (!row.querySelector("a")) return false;
      row.querySelector("a").click();
      const figure = page.querySelector("figure:target");
      const arrived = inView(figure) && String(names(figure)) === String(names(row));
      figure.querySelector("a").click();
      return arrived && row.matches(":target") && box(row).top >= box(headings[0]).bottom - 1;
    }).length;

    rows().at(-1).scrollIntoView({ block: "end" });
    seen.headingsInView = headings.every(inView);
  }

  all("details:not([open]) > summary").forEach((summary) => summary.click());
  seen.openText = page.querySelector(".overview").innerText;
  seen.tooWide = [page.documentElement, ...all(".rows")]
    .filter((element) => element.scrollWidth > element.clientWidth).length;
  seen.brokenWords = all(".name, .note span").flatMap((name) => [...name.childNodes])
    .filter((node) => node.nodeType === Node.TEXT_NODE).flatMap((node) =>
    [...node.textContent.matchAll(/[A-Za-z]+/g)].filter((word) => {
      const range = page.createRange();
      range.setStart(node, word.index);
      range.setEnd(node, word.index + word[0].length);
      return new Set([...range.getClientRects()].map((line) => line.top)).size > 1;
    }).map(String));
  return seen;
}

addEventListener("load", () => {
  const frames = [...document.querySelectorAll("iframe")];
  const seen = Object.fromEntries(frames.map((frame) => [frame.id, probe(frame)]));
  document.body.textContent = JSON.stringify(seen);
});
