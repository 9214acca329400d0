// The reviews and mentions, as page_data.py lays them out.
const data = JSON.parse(byId("data").textContent);
const { rules, rows, mentions } = data;
const [NEGATIVE, NEUTRAL, POSITIVE] = [0, 1, 2], POLARITIES = ["negative", "neutral", "positive"];
const [THE_WHOLE, OTHER_THINGS, REMOVED] = [-1, -2, -3];
const allRows = rows.unit.map((_, i) => i);
const unitCount = rows.unit.reduce((a, b) => Math.max(a, b), 0) + 1;

const DAY = 86_400_000;
const isoDate = day => new Date(day * DAY).toISOString().slice(0, 10);
const passages = row => (data.texts[row] ? data.texts[row][1] : []);
const wordsOf = piece => (typeof piece === "string" ? piece : piece[0]);
const byName = (a, b) => (a < b ? -1 : +(a > b));

// A mention's passage, and the place of its words among the pieces of that.
function locate(mention) {
  for (const pieces of passages(mentions.row[mention])) {
    const place = pieces.findIndex(x => Array.isArray(x) && x.includes(mention, 1));
    if (place > 0) return { pieces, place };
  }
}

const searchable = text => text.toLowerCase().replace(/[’‘]/g, "'").replace(/[“”]/g, '"').replace(/\s+/g, " ");
let searchTexts;

function searchText(row) {
  searchTexts ??= allRows.map(i =>
    searchable(passages(i).map(pieces => pieces.slice(1).map(wordsOf).join("")).join(" ")));
  return searchTexts[row];
}
