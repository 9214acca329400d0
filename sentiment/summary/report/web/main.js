// Counts again when a filter or a mention has changed, and draws every part.
const everyone = new Set(rows.unit).size;
let figures, lastKey, lastPart; // of the control that had the focus outside the review's window

function currentFigures(recount) {
  const filters = JSON.stringify(FILTERS.map(view));
  if (!recount && figures?.filters === filters) return figures;
  shownCounts.clear();
  const overall = count(chosenRows()), groups = data.splits.flatMap(x => countEach(x, overall.rows));
  return { filters, overall, groups, changed: changes(overall, groups), different: differences(overall, groups) };
}

function draw({ recount = false, isPrinting = false } = {}) {
  const key = document.activeElement?.dataset.key, wasOpen = byId("review").open;
  if (!wasOpen) [lastKey, lastPart] = [key, document.activeElement?.closest("[id]:not(button, table)")];
  figures = currentFigures(recount);
  drawHeader(figures.overall, everyone);
  drawUnsaved();
  drawPriorities(figures.overall);
  drawChanges(figures, isPrinting);
  drawAspects(figures, isPrinting);
  drawGroups(figures, isPrinting);
  drawReviews(figures.overall);
  drawAgreement(figures.overall);
  drawReview();
  const wanted = byId("review").open ? key : lastKey;
  if (wanted && document.activeElement?.dataset.key !== wanted) {
    document.querySelector(`[data-key="${CSS.escape(wanted)}"]`)?.focus({ preventScroll: true });
  }
  // Where the control is gone or hidden, the focus stays in its part of the page.
  if (wanted && lastPart && !byId("review").open && (document.activeElement === document.body || document.activeElement.hidden)) {
    lastPart.tabIndex = -1;
    lastPart.focus({ preventScroll: true });
  }
}

let width = innerWidth;
addEventListener("resize", () => width !== innerWidth && ((width = innerWidth), draw()));
addEventListener("popstate", () => draw());
addEventListener("beforeprint", () => draw({ isPrinting: true }));
addEventListener("afterprint", () => draw());
restoreCorrections();
makeFilters();
draw();
revealOpenAspect("start");
