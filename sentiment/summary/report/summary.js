"use strict";
// Users' text only ever enters the page as text nodes.
const data = JSON.parse(document.getElementById("data").textContent);
const aliases = new Map(data.aliases);
const view = { scope: data.scopes[0], sortedBy: "Reviews", descending: true, open: null };
const PRODUCTS_SHOWN = 8, QUOTES_AT_FIRST = 5, QUOTES_MORE = 20;
const SHAPES = new Set(["svg", "line", "circle", "polyline", "text", "title"]);

function make(tag, attributes, ...children) {
  const node = SHAPES.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "onclick") node.onclick = value;
    else if (value !== null) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter(x => x !== null && x !== false));
  return node;
}

const byId = id => document.getElementById(id);
const whole = n => n.toLocaleString("en");
const counted = (n, noun) => `${whole(n)} ${noun}${n === 1 ? "" : "s"}`;
const signed = (x, digits = 2) => (x < 0 ? "−" : "+") + Math.abs(x).toFixed(digits);
const capital = name => name.charAt(0).toUpperCase() + name.slice(1);
const reviews = line => line.positive + line.negative + line.neutral;
const side = line => (line.few ? "few" : line.low > 0 ? "positive" : line.high < 0 ? "negative" : "");
const scoreText = line => (line.score === null ? "" : signed(line.score)) + (line.few ? "?" : "");
const rangeText = line => `${signed(line.low)} to ${signed(line.high)}`;
const greatest = (lines, key) => lines.reduce((a, b) => (a && key(a) >= key(b) ? a : b), null);

function bar(line) {
  const most = Math.max(1, ...view.scope.lines.map(reviews));
  const parts = ["positive", "neutral", "negative"].map(x => make("span", { class: x, style: `flex: ${line[x]}` }));
  return make("div", { class: "bar", style: `width: ${(100 * reviews(line)) / most}%` }, parts);
}

function interval(line) {
  const x = score => 50 + 48 * score;
  return make("svg", { width: 100, height: 14, class: side(line) },
    make("title", {}, rangeText(line)),
    make("line", { class: "axis", x1: x(-1), x2: x(1), y1: 7, y2: 7 }),
    make("line", { class: "axis", x1: 50, x2: 50, y1: 0, y2: 14 }),
    line.score !== null && [
      make("line", { class: "mark", x1: x(line.low), x2: x(line.high), y1: 7, y2: 7 }),
      make("circle", { cx: x(line.score), cy: 7, r: 3.5 })]);
}

function coursePoints(line, left, width, middle, reach) {
  return line.course.map(([positive, negative], i) => {
    const opinions = positive + negative, score = (positive - negative) / opinions;
    return { x: left + (width * i) / (line.course.length - 1), y: middle - reach * score, opinions, score, i };
  }).filter(point => point.opinions > 0);
}
const through = points => make("polyline", { class: "mark", points: points.map(p => `${p.x},${p.y}`).join(" ") });

function sparkline(line) {
  const [arrow, colour] = { rising: ["↑", "positive"], falling: ["↓", "negative"] }[line.direction] ?? ["", "soft"];
  return make("span", { class: colour, title: line.direction || "no clear change" },
    make("svg", { width: 64, height: 20, class: line.few ? "few" : "" },
      make("line", { class: "axis", x1: 0, x2: 64, y1: 10, y2: 10 }),
      through(coursePoints(line, 0, 64, 10, 10).filter(point => point.opinions >= 3))),
    make("span", { class: "arrow" }, arrow));
}

function chart(line) {
  const width = Math.min(640, innerWidth - 40), points = coursePoints(line, 50, width - 85, 50, 40);
  const every = Math.ceil(data.periods.length / (width / 85));
  return make("svg", { class: "chart", viewBox: `0 0 ${width} 115`, role: "img", "aria-label": "Net score over time" },
    [["+1", 10], ["0", 50], ["−1", 90]].map(([label, y]) => [
      make("line", { class: "axis", x1: 25, x2: width - 10, y1: y, y2: y }), make("text", { x: 10, y: y + 4 }, label)]),
    data.periods.map((name, i) => i % every === 0 &&
      make("text", { x: 50 + ((width - 85) * i) / (data.periods.length - 1), y: 110 }, name)),
    through(points),
    points.map(p => make("circle", { cx: p.x, cy: p.y, r: 4, class: p.opinions < data.fewest ? "few" : "" },
      make("title", {}, `${data.periods[p.i]}: ${signed(p.score)}, from ${counted(p.opinions, "opinion")}`))));
}

function columns() {
  const number = (name, key, kind) => ({ name, kind, key: line => line[key], cell: line => whole(line[key]) });
  return [
    { name: "Aspect", key: line => line.aspect.toLowerCase() },
    { name: "Reviews", key: reviews, cell: line => whole(reviews(line)) },
    { name: "", kind: "bars", cell: bar },
    number("Positive", "positive", "medium positive"),
    data.tellsNeutral && number("Neutral", "neutral", "medium soft"),
    number("Negative", "negative", "medium negative"),
    { name: "Net score", key: line => line.score,
      cell: line => make("span", { class: `score ${side(line)}`, title: line.few ? "Too few to tell" : null }, scoreText(line)) },
    { name: "95% interval", kind: "medium left",
      cell: line => [interval(line), make("small", { class: "wide" }, " ", rangeText(line))] },
    view.scope.lines.some(line => line.stars) && { name: "Complaints' stars", key: line => line.stars?.gap ?? null,
      cell: line => line.stars && [`${line.stars.with_complaint.toFixed(1)}★ `, make("small", { class: "medium" }, signed(-line.stars.gap, 1))] },
    data.periods.length > 0 && { name: "Trend", kind: "wide left", cell: sparkline },
  ].filter(Boolean);
}

function quote([[before, opening, term, closing, after], row, stars, product]) {
  const about = [stars !== null && `${+stars.toFixed(1)}★`, view.scope === data.scopes[0] && product, `row ${row}`];
  return make("blockquote", {}, before, make("mark", {}, opening, make("b", {}, term), closing), after,
    make("small", {}, about.filter(Boolean).join(" · ")));
}

function reasons(line, polarity) {
  const reason = ([name, count, typical]) =>
    make("details", {}, make("summary", {}, capital(name), " ", make("b", {}, whole(count))), quote(typical));
  return make("div", { class: "reasons" }, (line.reasons[polarity] ?? []).map(reason));
}

function quotes(line, polarity) {
  const all = line.quotes[polarity], list = make("div", {});
  const more = make("button", { class: "more", onclick: () => show(QUOTES_MORE) }, "Show more");
  const rest = make("p", { class: "soft" }, `The other ${whole(line[polarity] - all.length)} are in mentions.csv.`);
  function show(count) {
    list.append(...all.slice(list.children.length, list.children.length + count).map(quote));
    more.hidden = list.children.length === all.length;
    rest.hidden = !more.hidden || all.length === line[polarity];
  }
  show(QUOTES_AT_FIRST);
  const heading = make("h3", { class: polarity }, `${capital(polarity)}: ${counted(line[polarity], "review")}`);
  return all.length > 0 && make("div", { class: `of-${polarity}` }, heading, reasons(line, polarity), list, more, rest);
}

function detail(line) {
  const words = aliases.get(line.aspect), stars = line.stars;
  const facts = [
    line.few ? "Too few opinions to tell." : `Net score ${signed(line.score)}, with a 95% interval of ${rangeText(line)}.`,
    stars && `Reviews that complain give ${stars.with_complaint.toFixed(1)} stars; the others give ${(stars.with_complaint + stars.gap).toFixed(1)}.`,
    line.direction && `The score is ${line.direction}.`,
    reviews(line) > 0 && "The clearest quotes come first."];
  const shown = [...byId("table").querySelectorAll("thead th")].filter(x => x.offsetParent);
  return make("tr", { class: "detail" }, make("td", { colspan: shown.length },
    make("p", {}, facts.filter(Boolean).join(" ")),
    words.length > 0 && make("p", { class: "soft" }, `Also known as: ${words.join(", ")}`),
    line.course && !line.few && chart(line),
    make("div", { class: "quotes" }, ["negative", "positive", "neutral"].map(x => quotes(line, x)))));
}

function drawTable() {
  const shown = columns(), { key } = shown.find(x => x.name === view.sortedBy) ?? shown[1];
  const order = (a, b) => (a === null) - (b === null) || (a < b ? -1 : +(a > b)) * (view.descending ? -1 : 1);
  const sortBy = name => () => {
    view.descending = view.sortedBy === name ? !view.descending : name !== "Aspect";
    view.sortedBy = name;
    drawTable();
    byId("table").querySelector("[aria-sort] button").focus();
  };
  const heading = ({ name, kind = "", key }) => make("th",
    { class: kind, "aria-sort": name === view.sortedBy ? (view.descending ? "descending" : "ascending") : null },
    key ? make("button", { onclick: sortBy(name) }, name) : name);
  const body = make("tbody", {});
  byId("table").replaceChildren(make("thead", {}, make("tr", {}, shown.map(heading))), body);
  for (const line of [...view.scope.lines].sort((a, b) => order(key(a), key(b)))) {
    const button = make("button", { "aria-expanded": false }, capital(line.aspect));
    const row = make("tr", { class: "line", onclick: toggle }, make("th", { scope: "row" }, button),
      shown.slice(1).map(({ kind = "", cell }) => make("td", { class: kind }, cell(line))));
    function toggle() {
      const isOpen = row.classList.toggle("open");
      button.setAttribute("aria-expanded", isOpen);
      view.open = isOpen ? line.aspect : null;
      if (isOpen) row.after(detail(line));
      else row.nextSibling.remove();
    }
    body.append(row);
    if (line.aspect === view.open) toggle();
  }
}

function showQuotes(scope, aspect) {
  Object.assign(view, { scope, open: aspect });
  draw();
  byId("table").querySelector(".open").scrollIntoView({ behavior: "smooth" });
}

function drawHeadlines() {
  const lines = view.scope.lines.filter(line => !line.few);
  const liked = greatest(lines.filter(line => line.low > 0), line => line.low);
  const blamed = greatest(lines.filter(line => line.negative > 0), line => line.negative);
  const costly = greatest(lines.filter(line => line.stars?.gap > 0), line => line.stars.at_stake);
  const card = (title, line, colour, text) => make("button", { onclick: () => showQuotes(view.scope, line.aspect) },
    make("span", { class: "soft" }, title), make("b", { class: colour }, capital(line.aspect)), text);
  const share = (line, side) => `${whole(line[side])} of ${whole(line.positive + line.negative)} opinions are ${side}.`;
  byId("headlines").replaceChildren(...[
    liked && card("Best liked", liked, "positive", share(liked, "positive")),
    blamed && card("Most complaints", blamed, "negative", share(blamed, "negative")),
    costly && card("Most stars at stake", costly, "negative",
      `Reviews that complain give ${costly.stars.gap.toFixed(1)} stars less, which is ${costly.stars.at_stake.toFixed(2)} off the average.`),
  ].filter(Boolean));
}

function drawProducts() {
  const products = data.scopes.slice(1), shown = products.slice(0, PRODUCTS_SHOWN);
  if (view.scope !== data.scopes[0] && !shown.includes(view.scope)) shown.unshift(view.scope);
  const cell = (scope, aspect) => {
    const line = scope.lines.find(x => x.aspect === aspect);
    if (!line) return make("td", {});
    const tint = line.few ? "" : `background: rgb(${line.score > 0 ? "26 127 142" : "200 80 46"} / ${0.45 * Math.abs(line.score)})`;
    return make("td", { style: tint, class: line.few ? "soft" : "", title: `${counted(reviews(line), "review")}; ${rangeText(line)}` },
      make("button", { onclick: () => showQuotes(scope, aspect) }, scoreText(line)));
  };
  const name = scope => (scope.name.length > 40 ? `${scope.name.slice(0, 38)}…` : scope.name);
  byId("products-note").textContent = products.length > PRODUCTS_SHOWN
    ? `Net scores of the ${PRODUCTS_SHOWN} most reviewed, and of the one chosen above.` : "Net scores.";
  byId("matrix").replaceChildren(
    make("thead", {}, make("tr", {}, make("th", {}, "Aspect"),
      shown.map(scope => make("th", { title: scope.name }, name(scope), make("small", {}, counted(scope.reviews, "review")))))),
    make("tbody", {}, data.scopes[0].lines.map(({ aspect }) =>
      make("tr", {}, make("th", { scope: "row" }, capital(aspect)), shown.map(scope => cell(scope, aspect))))));
}

function draw() {
  byId("product").value = data.scopes.indexOf(view.scope);
  drawHeadlines();
  drawTable();
  drawProducts();
}

data.scopes.forEach((scope, i) =>
  byId("product").append(make("option", { value: i }, `${scope.name || "All products"} (${whole(scope.reviews)})`)));
byId("product").onchange = event => {
  view.scope = data.scopes[event.target.value];
  draw();
};
byId("aspects").hidden = false;
byId("filter").hidden = byId("products").hidden = data.scopes.length < 3;
draw();
