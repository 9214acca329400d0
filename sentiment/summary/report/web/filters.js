// The filters, and the totals at the top. The controls are made once, so that typing is not disturbed.
const STAR_RANGES = [["", "Any"], ["1-2", "1 or 2"], ["4-5", "4 or 5"], ...[1, 2, 3, 4, 5].map(x => [x, `${x}`])];
const TYPING_PAUSE = 150; // milliseconds

function makeFilters() {
  const choice = (name, label, options) => select(name, label, options, "", value => go({ [name]: value }));
  const days = rows.day.filter(x => x !== null), limit = f => isoDate(days.reduce((a, b) => f(a, b)));
  const isTyped = date => !date.startsWith("0"); // a year passes through 0002, 0020 and 0202
  const day = (name, label) => make("label", {}, make("span", {}, label), make("input",
    { type: "date", "data-key": name, min: limit(Math.min), max: limit(Math.max), onchange: x => isTyped(x.target.value) && go({ [name]: x.target.value }) }));
  let timer;
  const search = ({ target }) => {
    clearTimeout(timer);
    timer = setTimeout(() => go({ search: target.value }, { inPlace: view("search") !== "" }), TYPING_PAUSE);
  };
  byId("filters").onsubmit = event => event.preventDefault();
  fill("filters",
    make("label", { class: "search" }, make("span", {}, "Search the reviews"),
      make("input", { type: "search", "data-key": "search", oninput: search })),
    data.splits.filter(x => x.values.length > 1)
      .map(x => choice(filterName(x), capital(x.name), [["", "All"], ...x.values.map(y => [y, y])])),
    rows.stars.some(x => x !== null) && choice("stars", "Stars", STAR_RANGES),
    days.length > 0 && [day("from", "From"), day("to", "To")],
    button("clear", () => go(Object.fromEntries(FILTERS.map(x => [x, ""]))), { class: "link", id: "clear" }, "Clear"));
}

function drawHeader(overall, everyone) {
  for (const control of byId("filters").querySelectorAll("input, select")) {
    if (control.value !== view(control.dataset.key)) control.value = view(control.dataset.key);
  }
  const chosen = FILTERS.filter(view), size = overall.reviews.length;
  byId("clear").hidden = !chosen.length;
  byId("totals").textContent = [
    chosen.length ? `${whole(size)} of ${counted(everyone, "review")}` : counted(size, "review"),
    overall.stars.count && `${overall.stars.mean.toFixed(2)} stars on average`,
    ...chosen.map(x => `${x.replace(/^by\./, "")}: ${view(x)}`), " ",
  ].filter(Boolean).join(" · ");
}

function drawAgreement(overall) {
  const counts = [[0, 0, 0], [0, 0, 0]];
  for (const row of overall.rows) {
    const stars = rows.stars[row];
    if (stars === null || (stars > 2 && stars < 4.5)) continue;
    for (const i of mentionsOfRow[row]) counts[+(stars > 3)][mentions.polarity[i]] += mentions.aspect[i] !== REMOVED;
  }
  const [worst, best] = counts.map(netScore), praise = x => percent((1 + x.score) / 2);
  fill("agreement", !worst.few && !best.few && "The model never sees the stars, so they are a check on it: " +
    `${praise(best)} of opinions are positive in 5-star reviews, and ${praise(worst)} in those with 1 or 2.`);
}
