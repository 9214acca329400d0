// The same as counts.py and significance.py. A test holds the page's figures equal to the files'.
function netScore([negative, , positive]) {
  const n = positive + negative, z = 1.959964, few = n < rules.fewestOpinions;
  if (!n) return { score: null, low: -1, high: 1, few };
  const score = (positive - negative) / n, half = z * Math.sqrt(n * (1 - score ** 2) + z ** 2);
  return { score, low: (n * score - half) / (n + z ** 2), high: (n * score + half) / (n + z ** 2), few };
}

const logFactorials = [0];

function logChoose(n, k) {
  for (let i = logFactorials.length; i <= n; i++) logFactorials.push(logFactorials[i - 1] + Math.log(i));
  return logFactorials[n] - logFactorials[k] - logFactorials[n - k];
}

function smallerTail({ count, total, otherCount, otherTotal }) {
  const cases = count + otherCount, step = count * otherTotal >= otherCount * total ? 1 : -1;
  let tail = 0;
  for (let k = count; k >= Math.max(0, cases - otherTotal) && k <= Math.min(cases, total); k += step) {
    const term = Math.exp(logChoose(total, k) + logChoose(otherTotal, cases - k) - logChoose(total + otherTotal, cases));
    tail += term;
    if (term <= 1e-12 * tail) break;
  }
  return tail;
}

const share = x => x.count / x.total, otherShare = x => x.otherCount / x.otherTotal;
const isUp = x => share(x) > otherShare(x);

// Those of the pairs of shares that differ beyond chance.
function clear(pairs) {
  const tested = pairs.filter(x =>
    Math.min(x.total, x.otherTotal) >= rules.fewestReviews && x.count + x.otherCount >= rules.fewestCases);
  return tested.filter(x => 2 * smallerTail(x) * tested.length < rules.falseAlarms);
}
