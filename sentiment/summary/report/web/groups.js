// Products and groups: where each differs from the rest, and any two side by side.
const GROUPS_AT_FIRST = 8;

function groupTable(scopes, different) {
  const shown = shownCounts.get("groups") ?? GROUPS_AT_FIRST, marks = new Map(scopes.map(x => [x, []]));
  for (const x of different) marks.get(x.scope)?.push(x);
  const mark = x => make("span", { class: "difference" }, make("b", { class: isUp(x) ? "negative" : "positive" }, isUp(x) ? "▲ More" : "▼ Fewer"),
    ` on ${data.aspects[x.aspect]}: ${percent(share(x))} against ${percent(otherShare(x))}`);
  const row = (scope, i) => {
    const worst = scope.lines.reduce((a, b) => (b.counts[NEGATIVE] > a.counts[NEGATIVE] ? b : a)), size = scope.reviews.length;
    // All are there for printing.
    return make("tr", { class: i >= shown ? "extra" : null },
      make("th", { scope: "row" }, button(`group ${i}`, () => (go({ [filterName(scope.split)]: scope.value }), byId("clear").focus()), { class: "title" }, scope.value)),
      make("td", {}, whole(size), scope.stars.count > 0 && make("small", {}, ` (${scope.stars.mean.toFixed(1)}★)`)),
      make("td", { class: "left" }, worst.counts[NEGATIVE] > 0 &&
        make("span", { class: "difference" }, `Commonest: ${worst.name}, ${percent(worst.counts[NEGATIVE] / size)}`), marks.get(scope).map(mark)));
  };
  const more = () => (shownCounts.set("groups", Infinity), draw());
  const ordered = [...scopes].sort((a, b) => !marks.get(a).length - !marks.get(b).length);
  return [make("table", { class: "each" },
    make("thead", {}, make("tr", {}, make("th", { scope: "col" }, capital(scopes[0].split.name)), make("th", { scope: "col" }, "Reviews"),
      make("th", { scope: "col", class: "left" }, "Complaints, and clear differences from the rest"))),
    make("tbody", {}, ordered.map(row))),
  scopes.length > shown && button("groups", more, { class: "link more" }, `Show all ${whole(scopes.length)}`)];
}

function sideBySide(scopes) {
  const one = scopes.find(x => x.value === view("one")) ?? scopes[0];
  const other = scopes.find(x => x.value === view("other")) ?? scopes.find(x => x !== one);
  const marks = between(one, other), options = scopes.map(x => [x.value, x.value]);
  const cells = aspect => [NEGATIVE, POSITIVE].map(polarity => [one, other].map(scope => {
    const isHigher = marks.some(x => x.aspect === aspect && x.polarity === polarity && isUp(x) === (scope === one));
    const text = percent(scope.lines[aspect].counts[polarity] / scope.reviews.length);
    return make("td", {}, isHigher ? make("b", { class: POLARITIES[polarity] }, `▲ ${text}`) : text);
  }));
  const head = (name, span) => make("th", { scope: "col", colspan: span }, name);
  return [make("h3", {}, "Side by side", make("small", {}, "Shares of reviews. ▲ is clearly the higher of the two.")),
    make("div", { class: "controls" }, select("one", `A: ${counted(one.reviews.length, "review")}`, options, one.value, x => go({ one: x })),
      select("other", `B: ${counted(other.reviews.length, "review")}`, options, other.value, x => go({ other: x }))),
    make("p", { class: "printed" }, `A is ${one.value}. B is ${other.value}.`),
    make("table", { id: "pair" },
      make("thead", {}, make("tr", {}, head("Aspect"), ["Complain", "Praise"].map(x => [head(`${x} A`), head(`${x} B`)]))),
      make("tbody", {}, data.aspects.map((name, i) => make("tr", {}, make("th", { scope: "row" }, capital(name)), cells(i)))))];
}

function drawGroups({ groups, different }, isPrinting) {
  const each = data.splits.map(split => groups.filter(x => x.split === split)).filter(x => x.length > 1);
  if (!each.length) return fill("groups");
  const name = scopes => filterName(scopes[0].split), chosen = each.find(x => name(x) === view("split")) ?? each.find(x => !x[0].split.isProduct) ?? each[0];
  fill("groups", heading("For whom"),
    each.length > 1 && make("div", { class: "controls" }, select("split", "Split by",
      each.map(x => [name(x), x[0].split.name]), name(chosen), x => go({ split: x, one: "", other: "" }))),
    (isPrinting ? each : [chosen]).map(x => groupTable(x, different)), sideBySide(chosen));
}
