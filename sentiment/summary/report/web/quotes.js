// Quotes, and whole reviews with their opinions marked.
const CONTEXT = 90; // characters on each side of an opinion, at most
const SIGNS = ["−", "○", "+"];

function facts(row) {
  return [
    rows.stars[row] !== null && `${+rows.stars[row].toFixed(1)}★`,
    rows.day[row] !== null && isoDate(rows.day[row]),
    ...data.splits.map(x => x.values.length > 1 && `${x.isProduct ? "" : `${x.name} `}${x.values[x.of[row]]}`),
  ].filter(Boolean);
}

function source(row, key) {
  const open = button(`${key} ${row}`, () => go({ review: row }), { class: "link" }, `Open ${data.texts[row][0]}`);
  return make("small", {}, facts(row).map(x => `${x} · `), open);
}

function quote(mention, key) {
  const { pieces, place } = locate(mention), join = some => some.map(wordsOf).join("");
  const before = join(pieces.slice(1, place)).split(/[.!?]\s|\n/).at(-1);
  const after = join(pieces.slice(place + 1)).match(/^[^.!?\n]*[.!?]?/)[0];
  return make("blockquote", {},
    before.length > CONTEXT ? `…${before.slice(-CONTEXT).replace(/^\S*/, "")}` : before,
    make("mark", { class: POLARITIES[mentions.polarity[mention]] }, pieces[place][0].slice(0, 600)),
    after.length > CONTEXT ? `${after.slice(0, CONTEXT).replace(/\S*$/, "")}…` : after,
    source(mentions.row[mention], key));
}

const quotable = own => own.filter(i => mentions.id[i]).sort((a, b) => mentions.merit[b] - mentions.merit[a]);

function marked(row) {
  const piece = x => {
    if (typeof x === "string") return x;
    const own = x.slice(1).filter(i => mentions.aspect[i] !== REMOVED);
    if (!own.length) return x[0];
    const tag = i => `${SIGNS[mentions.polarity[i]]} ${data.aspects[mentions.aspect[i]] ?? ""}`.trim();
    return make("mark", { class: POLARITIES[mentions.polarity[own[0]]] }, x[0], make("sup", {}, own.map(tag).join(", ")));
  };
  const all = passages(row);
  return all.map(([column, ...pieces]) =>
    make("p", { class: "passage" }, all.length > 1 && make("b", {}, `${column}: `), pieces.map(piece)));
}

// A list that shows a few items, and more on request.
const shownCounts = new Map();

function growing(key, items, atFirst, drawItem, noun = key.split(" ").at(-1)) {
  const shown = shownCounts.get(key) ?? atFirst;
  const more = () => (shownCounts.set(key, shown + 20), draw());
  return [items.slice(0, shown).map(drawItem),
    items.length > shown && button(key, more, { class: "link more" }, `Show more ${noun}`)];
}
