// From a set of rows to the table, as in tally.py and priorities.py.
const mentionsOfRow = allRows.map(() => []);
mentions.row.forEach((row, i) => mentionsOfRow[row].push(i));

function deciding(own) {
  if (own.length === 1) return own[0];
  const lean = Math.sign(own.reduce((sum, i) => sum + mentions.polarity[i] - NEUTRAL, 0));
  const signs = own.filter(i => (lean ? mentions.polarity[i] === NEUTRAL + lean : mentions.polarity[i] !== NEUTRAL));
  return (signs.length ? signs : own).reduce((a, b) => (mentions.confidence[b] > mentions.confidence[a] ? b : a));
}

// For each aspect, the mentions of each review. A review is known by its first row.
const firstRows = new Int32Array(unitCount).fill(-1);

function byAspectAndReview(chosen) {
  const reviews = [], said = new Map();
  for (const row of chosen) {
    const unit = rows.unit[row];
    if (firstRows[unit] < 0) reviews.push((firstRows[unit] = row));
    for (const i of mentionsOfRow[row]) {
      const own = said.get(mentions.aspect[i]) ?? said.set(mentions.aspect[i], new Map()).get(mentions.aspect[i]);
      own.get(firstRows[unit])?.push(i) ?? own.set(firstRows[unit], [i]);
    }
  }
  for (const row of reviews) firstRows[rows.unit[row]] = -1;
  return { reviews, said };
}

function rated(reviews) {
  let count = 0, sum = 0;
  for (const row of reviews) if (rows.stars[row] !== null) [count, sum] = [count + 1, sum + rows.stars[row]];
  return { count, sum, mean: sum / count };
}

function starsOf(reviews, all) {
  const { count, sum, mean } = rated(reviews);
  if (count < rules.fewestComplaints || count === all.count) return null;
  const gap = (all.sum - sum) / (all.count - count) - mean;
  return { mean, gap, atStake: (gap * count) / all.count };
}

function countLine(aspect, byReview, stars) {
  const sides = [[], [], []], quotes = [[], [], []], reasons = new Map();
  for (const [review, own] of byReview) {
    const decider = deciding(own), polarity = mentions.polarity[decider];
    sides[polarity].push(review);
    quotes[polarity].push(decider);
    for (const i of own) {
      if (!mentions.reason[i] || mentions.polarity[i] !== polarity) continue;
      const key = 3 * mentions.reason[i] + polarity, name = data.reasons[mentions.reason[i]];
      const reason = reasons.get(key) ?? reasons.set(key, { aspect, name, polarity, reviews: [], quotes: [] }).get(key);
      if (reason.reviews.at(-1) !== review) reason.reviews.push(review), reason.quotes.push(i);
      else if (mentions.merit[i] > mentions.merit[reason.quotes.at(-1)]) reason.quotes.splice(-1, 1, i);
    }
  }
  const counts = sides.map(x => x.length);
  return {
    aspect, name: data.aspects[aspect], sides, quotes, counts, size: byReview.size, ...netScore(counts),
    stars: starsOf(sides[NEGATIVE], stars),
    reasons: [...reasons.values()].map(x => ({ ...x, stars: starsOf(x.reviews, stars) }))
      .sort((a, b) => b.reviews.length - a.reviews.length || byName(a.name, b.name)),
  };
}

function count(chosen) {
  const { reviews, said } = byAspectAndReview(chosen), stars = rated(reviews);
  const line = aspect => countLine(aspect, said.get(aspect) ?? new Map(), stars);
  return { rows: chosen, reviews, stars, said, lines: data.aspects.map((_, i) => line(i)), whole: line(THE_WHOLE) };
}

// A scope for each product, or each value of a column, that the rows hold.
function countEach(split, chosen) {
  const groups = split.values.map(() => []);
  for (const row of chosen) groups[split.of[row]].push(row);
  return groups.flatMap((own, i) => (own.length ? { split, value: split.values[i], ...count(own) } : []))
    .sort((a, b) => b.reviews.length - a.reviews.length);
}

function ranked(scope, polarity) {
  const atStake = ({ stars }) => (polarity === NEGATIVE && stars?.gap >= rules.leastGap ? +stars.atStake.toFixed(6) : 0);
  const all = scope.lines.flatMap(x => x.reasons).filter(x => x.polarity === polarity);
  const repeated = all.filter(x => x.reviews.length > 1), taken = data.aspects.map(() => 0);
  return (repeated.length ? repeated : all)
    .sort((a, b) => atStake(b) - atStake(a) || b.reviews.length - a.reviews.length ||
      byName(data.aspects[a.aspect], data.aspects[b.aspect]) || byName(a.name, b.name))
    .filter(x => ++taken[x.aspect] <= rules.fromOneAspect).slice(0, rules.priorities);
}

function perPeriod(reviews) {
  const counts = data.periods.map(() => 0);
  for (const row of reviews) if (rows.period[row] >= 0) counts[rows.period[row]]++;
  return counts;
}
