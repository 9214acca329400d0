// What is chosen lives in the address, so that reloading, going back and sending the link keep it.
const view = name => new URLSearchParams(location.hash.slice(1)).get(name) ?? "";

function go(changed, { inPlace = false } = {}) {
  const chosen = new URLSearchParams(location.hash.slice(1));
  for (const [name, value] of Object.entries(changed)) value === "" ? chosen.delete(name) : chosen.set(name, value);
  history[inPlace ? "replaceState" : "pushState"](null, "", `#${chosen}`);
  draw();
}

const filterName = split => (split.isProduct ? "product" : `by.${split.name}`);
const FILTERS = ["search", "stars", "from", "to", ...data.splits.map(filterName)];

// From the start of a word. A short one must also end there, or "ad" would find "adult".
function wordPattern(word) {
  const edge = "[\\p{L}\\p{N}]", start = /^\w/.test(word) ? `(?<!${edge})` : "";
  const end = /^\w{1,3}$/.test(word) ? `s?(?!${edge})` : "";
  return new RegExp(start + word.replace(/[$()*+./?[\\\]^{|}]/g, "\\$&") + end, "u");
}

function chosenRows() {
  const tests = [], day = name => Date.parse(view(name)) / DAY;
  for (const split of data.splits.filter(x => view(filterName(x)))) {
    const value = split.values.indexOf(view(filterName(split)));
    tests.push(row => split.of[row] === value);
  }
  if (view("stars")) {
    const [low, high = low] = view("stars").split("-").map(Number);
    tests.push(row => Math.round(rows.stars[row]) >= low && Math.round(rows.stars[row]) <= high);
  }
  if (view("from") || view("to")) {
    const [from, to] = [day("from") || -Infinity, day("to") || Infinity];
    tests.push(row => rows.day[row] !== null && rows.day[row] >= from && rows.day[row] <= to);
  }
  const words = (searchable(view("search")).match(/"[^"]+"|[^\s"]+/g) ?? []).map(x => x.replaceAll('"', ""));
  const patterns = words.map(wordPattern);
  if (words.length) tests.push(row => patterns.every(x => x.test(searchText(row))));
  return allRows.filter(row => tests.every(test => test(row)));
}
