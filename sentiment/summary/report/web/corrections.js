// Corrections made on the page. They count at once, and are saved in the form that --corrections reads.
const STORE = `review-sentiment ${location.pathname}`;
const original = new Map(), edits = new Map(); // by a mention's number, and by its id
const aspectName = aspect => ({ [THE_WHOLE]: "*", [OTHER_THINGS]: "", [REMOVED]: "" })[aspect] ?? data.aspects[aspect];
const verdict = (aspect, polarity) => `${aspectName(aspect)}: ${POLARITIES[polarity]}`;

function amend(i, aspect, polarity) {
  const fields = ["aspect", "polarity", "reason", "confidence"];
  if (!original.has(i)) original.set(i, fields.map(x => mentions[x][i]));
  const before = original.get(i), isUndone = aspect === before[0] && polarity === before[1];
  (isUndone ? before : [aspect, polarity, 0, 2048]).forEach((value, j) => (mentions[fields[j]][i] = value));
  const { pieces, place } = locate(i), id = mentions.id[i];
  const found = data.found[i] ?? verdict(before[0], before[1]);
  if (isUndone) edits.delete(id);
  else edits.set(id, [id, aspect < 0 ? "" : data.aspects[aspect], aspect < 0 ? "" : POLARITIES[polarity], pieces[place][0], found]);
}

function correct(i, aspect, polarity) {
  amend(i, aspect, polarity);
  try {
    localStorage.setItem(STORE, JSON.stringify([...edits.values()]));
  } catch {} // some browsers give a file no storage; the corrections can still be saved
  draw({ recount: true });
}

function restoreCorrections() {
  let stored = [];
  try {
    stored = JSON.parse(localStorage.getItem(STORE)) ?? [];
  } catch {}
  const applied = new Set(data.corrections.map(x => x.slice(0, 3).join()));
  for (const [id, aspect, polarity] of stored.filter(x => !applied.has(x.slice(0, 3).join()))) {
    const i = mentions.id.indexOf(id), number = aspect ? data.aspects.indexOf(aspect) : REMOVED;
    if (i >= 0 && number !== -1) amend(i, number, aspect ? POLARITIES.indexOf(polarity) : mentions.polarity[i]);
  }
}

function saveCorrections() {
  // A spreadsheet would run text that starts like a formula.
  const cell = x => `"${x.replace(/^\s*[=+@-]/, "'$&").replaceAll('"', '""')}"`;
  const all = [["id", "aspect", "polarity", "quote", "found"], ...data.corrections.filter(x => !edits.has(x[0])), ...edits.values()];
  const file = new Blob(["\ufeff", ...all.map(x => `${x.map(cell).join(",")}\r\n`)], { type: "text/csv" });
  make("a", { href: URL.createObjectURL(file), download: "corrections.csv" }).click();
}

function drawUnsaved() {
  fill("unsaved", edits.size > 0 && make("p", { class: "note" },
    `The figures include ${counted(edits.size, "correction")} made in this browser. `,
    button("save", saveCorrections, { class: "link" }, "Save corrections.csv"),
    " and give it to the next run as --corrections."));
}
