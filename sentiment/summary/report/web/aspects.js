// The table of aspects, each of which opens to its reasons, its trend and its quotes.
const REASONS_AT_FIRST = 6, QUOTES_AT_FIRST = 4;
const scoreText = line => (line.score === null ? "" : signed(line.score)) + (line.few ? "?" : "");
const rangeText = line => `${signed(line.low)} to ${signed(line.high)}`;

function bar(line, most) {
  const parts = [POSITIVE, NEUTRAL, NEGATIVE].map(x => make("span", { class: POLARITIES[x], style: `flex: ${line.counts[x]}` }));
  return make("div", { class: "bar", style: `width: ${(100 * line.size) / most}%` }, parts);
}

function columns({ overall, changed }) {
  const most = Math.max(1, ...overall.lines.map(x => x.size));
  const side = polarity => ({ name: capital(POLARITIES[polarity]), kind: `count ${POLARITIES[polarity]}`,
    key: line => line.counts[polarity], cell: line => whole(line.counts[polarity]) });
  const direction = line => changed.filter(x => x.scope === overall && x.aspect === line.aspect && !x.reason)
    .map(x => make("small", {}, isUp(x) ? " ▲ rising" : " ▼ falling"));
  return [
    { name: "Aspect", key: line => line.name.toLowerCase(), startsLow: true },
    { name: "Reviews", key: line => line.size, cell: line => whole(line.size) },
    { name: "Balance", kind: "bars", cell: line => bar(line, most) },
    side(POSITIVE), data.tellsNeutral && side(NEUTRAL), side(NEGATIVE),
    { name: "Net score", key: line => (line.few ? null : line.score),
      cell: line => make("span", { class: line.few ? "soft" : "score", title: rangeText(line) }, scoreText(line)) },
    overall.stars.count > 0 && { name: "Stars", long: " if negative", key: line => line.stars?.mean ?? null, startsLow: true,
      cell: line => line.stars && `${line.stars.mean.toFixed(1)}★` },
    data.periods.length > 0 && { name: "Complaints over time", kind: "trend", cell: line => [sparkline(overall, line), direction(line)] },
  ].filter(Boolean);
}

// A typical quote for each of the commonest reasons, and then the rest, the surest first.
function varied(line, reasons, polarity) {
  const typical = reasons.filter(x => x.reviews.length > 1).flatMap(x => quotable(x.quotes).slice(0, 1));
  const taken = new Set(typical.map(i => rows.unit[mentions.row[i]]));
  const rest = line.quotes[polarity].filter(i => mentions.id[i] && !taken.has(rows.unit[mentions.row[i]]));
  return [...typical, ...rest.sort((a, b) => mentions.confidence[b] - mentions.confidence[a])];
}

function sideOf(line, polarity, chosen) {
  const key = `${line.name} ${polarity}`, own = chosen?.polarity === polarity ? chosen : null;
  const reason = (x, i) => make("li", {},
    button(`${key} reason ${i}`, () => go({ aspect: line.name, reason: x === own ? "" : x.name }), { "aria-pressed": x === own },
      make("span", {}, capital(x.name)), make("b", {}, whole(x.reviews.length))));
  const reasons = line.reasons.filter(x => x.polarity === polarity);
  const [items, more] = growing(`${key} reasons`, reasons, Math.max(REASONS_AT_FIRST, reasons.indexOf(own) + 1), reason);
  return line.counts[polarity] > 0 && make("div", { class: `of-${POLARITIES[polarity]}` },
    make("h3", {}, `${capital(POLARITIES[polarity])}: ${counted(line.counts[polarity], "review")}`),
    items.length > 0 && make("ul", { class: "reasons" }, items), more,
    growing(`${key} quotes`, own ? quotable(own.quotes) : varied(line, reasons, polarity), QUOTES_AT_FIRST, x => quote(x, key)));
}

function detail(overall, line, width) {
  const { stars } = line, aliases = data.aliases[line.aspect];
  const chosen = line.reasons.find(x => x.name === view("reason") && line.name === view("aspect"));
  return make("tr", { class: "detail" }, make("td", { colspan: width },
    make("p", {}, [
      line.few ? "Too few opinions to tell." : `Net score ${signed(line.score)}, with a 95% interval of ${rangeText(line)}.`,
      stars && `Reviews that complain give ${stars.mean.toFixed(1)} stars; the others give ${(stars.mean + stars.gap).toFixed(1)}.`,
      aliases.length > 0 && `It includes ${aliases.join(", ")}.`,
    ].filter(Boolean).join(" ")),
    chart(overall, line, chosen),
    make("div", { class: "sides" }, [NEGATIVE, POSITIVE, NEUTRAL].map(x => sideOf(line, x, chosen)))));
}

function remainder({ whole: verdicts, said }) {
  const complaining = aspect => [...(said.get(aspect)?.values() ?? [])].flat().filter(i => mentions.polarity[i] === NEGATIVE).length;
  const other = complaining(OTHER_THINGS), total = data.aspects.reduce((sum, _, i) => sum + complaining(i), other);
  return `Verdicts on the whole, counted apart: ${whole(verdicts.counts[POSITIVE])} positive and ${whole(verdicts.counts[NEGATIVE])} negative reviews.` +
    (total ? ` Of the ${whole(total)} particular complaints, ${Math.round((100 * other) / total)}% fall under no aspect.` : "");
}

const revealOpenAspect = block => document.querySelector("tr.line:has([aria-expanded=true])")?.scrollIntoView({ block });

function drawAspects(figures, isPrinting) {
  if (!figures.overall.reviews.length) return fill("aspects");
  const { overall } = figures, shown = columns(figures);
  const sorter = shown.find(x => x.key && x.name === view("sort")) ?? shown[1];
  const direction = view("order") === "ascending" ? "ascending" : "descending";
  const order = (a, b) => (a === null) - (b === null) || byName(a, b) * (direction === "ascending" ? 1 : -1);
  const sortBy = column => () =>
    go({ sort: column.name, order: (column === sorter ? direction === "descending" : column.startsLow) ? "ascending" : "" });
  const head = column => make("th", { class: column.kind, scope: "col", "aria-sort": column === sorter ? direction : null },
    // A browser leaves buttons out of the headings that it repeats on each sheet.
    column.key && !isPrinting ? button(`sort ${column.name}`, sortBy(column), {}, column.name, column.long) : [column.name, column.long]);
  const row = line => {
    const isOpen = line.name === view("aspect");
    return [
      make("tr", { class: "line", onclick: () => (go({ aspect: isOpen ? "" : line.name, reason: "" }), revealOpenAspect("nearest")) },
        make("th", { scope: "row" }, button(`aspect ${line.name}`, null, { "aria-expanded": isOpen }, capital(line.name))),
        shown.slice(1).map(x => make("td", { class: x.kind }, x.cell(line)))),
      (isOpen || (isPrinting && line.size > 0)) && detail(overall, line, shown.length)];
  };
  const lines = [...overall.lines].sort((a, b) => order(sorter.key(a), sorter.key(b)) || byName(a.name, b.name));
  fill("aspects", heading("Aspects", "Choose one for its reasons, trend and quotes."),
    make("table", { style: `--figures: ${shown.filter(x => x.key).length - 1}` },
      make("thead", {}, make("tr", {}, shown.map(head))), make("tbody", {}, lines.map(row))),
    data.hasRemainder && make("p", { class: "soft" }, remainder(overall)));
}
