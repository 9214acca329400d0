// Where complaints are clearly more or less common, as in contrasts.py.
function latestStart(scope) {
  const sizes = perPeriod(scope.reviews), first = sizes.findIndex(Boolean);
  for (let period = sizes.length - 1, size = 0; first >= 0 && period > first; period--) {
    if ((size += sizes[period]) >= rules.fewestLatest) return period;
  }
  return null;
}

function complaints(scope) {
  return new Map(scope.lines.flatMap(({ aspect, sides, reasons, size }) => [
    ...(size || !scope.split ? [{ aspect, name: "", reviews: sides[NEGATIVE] }] : []),
    ...reasons.filter(x => x.polarity === NEGATIVE),
  ]).map(x => [`${x.aspect} ${x.name}`, x]));
}

function changes(overall, groups) {
  const start = latestStart(overall);
  if (start === null) return [];
  const late = (reviews = []) => reviews.reduce((n, row) => n + (rows.period[row] >= start), 0);
  const early = reviews => reviews.reduce((n, row) => n + (rows.period[row] >= 0 && rows.period[row] < start), 0);
  const past = scope => ({
    otherTotal: early(scope.reviews),
    complaints: [...complaints(scope)].map(([key, x]) => [key, x, early(x.reviews)]),
  });
  const everyones = past(overall);
  return clear([overall, ...groups].flatMap(scope => {
    const total = late(scope.reviews), own = complaints(scope);
    if (total < rules.fewestReviews) return [];
    const isNew = !scope.split?.isProduct && early(scope.reviews) < rules.fewestReviews;
    const { otherTotal, complaints: before } = isNew || scope === overall ? everyones : past(scope);
    return before.map(([key, { aspect, name }, otherCount]) =>
      ({ scope, aspect, reason: name, count: late(own.get(key)?.reviews), total, otherCount, otherTotal }));
  }));
}

function differences(overall, groups) {
  return clear(groups.flatMap(scope => overall.lines.map(({ aspect, counts }) => {
    const count = scope.lines[aspect].counts[NEGATIVE], total = scope.reviews.length;
    return { scope, aspect, count, total, otherCount: Math.max(counts[NEGATIVE] - count, 0), otherTotal: overall.reviews.length - total };
  })));
}

// Two groups, on every aspect and on both sides.
function between(one, other) {
  return clear(data.aspects.flatMap((_, aspect) => [NEGATIVE, POSITIVE].map(polarity => ({
    aspect, polarity,
    count: one.lines[aspect].counts[polarity], total: one.reviews.length,
    otherCount: other.lines[aspect].counts[polarity], otherTotal: other.reviews.length,
  }))));
}
