// The share of reviews that complain, or that praise, over time.
function course(overall, reviews) {
  overall.sizes ??= perPeriod(overall.reviews);
  const counts = perPeriod(reviews);
  return overall.sizes.flatMap((size, period) => (size >= rules.fewestReviews ? { period, size, count: counts[period], share: counts[period] / size } : []));
}

const through = (points, x, y, kind) =>
  make("polyline", { class: kind, points: points.map(p => `${x(p.period)},${y(p.share)}`).join(" ") });

function sparkline(overall, line) {
  const points = course(overall, line.sides[NEGATIVE]);
  if (points.length < 2) return null;
  const top = Math.max(0.01, ...points.map(x => x.share));
  return make("svg", { width: 64, height: 20, "aria-hidden": true },
    make("line", { class: "axis", x1: 0, x2: 64, y1: 19, y2: 19 }),
    through(points, x => (64 * x) / (data.periods.length - 1), y => 19 - (18 * y) / top, "negative"));
}

function chart(overall, line, reason) {
  const series = (reason ? [reason.polarity] : [NEGATIVE, POSITIVE]).map(polarity => ({
    kind: POLARITIES[polarity], name: polarity === NEGATIVE ? "Complain" : "Praise",
    points: course(overall, reason?.reviews ?? line.sides[polarity]),
  }));
  const { points } = series[0];
  if (points.length < 2) return data.periods.length > 0 && make("p", { class: "soft" }, `A trend needs two periods with ${rules.fewestReviews} reviews each.`);
  const width = Math.min(720, innerWidth - 50), [left, right, top, bottom] = [56, width - 24, 10, 140];
  const highest = Math.max(0.001, ...series.flatMap(x => x.points.map(p => p.share)));
  const step = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25].find(x => 4 * x >= highest), steps = Math.ceil(highest / step);
  const [first, last] = [points[0].period, points.at(-1).period], margin = 14;
  const x = period => left + margin + ((right - left - 2 * margin) * (period - first)) / (last - first);
  const y = value => bottom - ((bottom - top) * value) / (step * steps);
  const label = period => data.periods[period].replace("Week of ", "");
  const every = Math.ceil(((last - first) * (7 * label(last).length + 24)) / (right - left));
  const title = `${capital(line.name)}${reason ? `: ${reason.name}` : ""}, over time`;
  const key = ({ kind, name }) => make("span", {}, make("svg", { width: 26, height: 8, "aria-hidden": true },
    make("polyline", { class: kind, points: "0,4 22,4" })), name);
  return make("figure", {},
    make("figcaption", {}, make("b", {}, title), make("span", { class: "legend" }, series.map(key))),
    make("svg", { class: "chart", width, viewBox: `0 0 ${width} 180`, role: "img", "aria-label": title },
      Array.from({ length: steps + 1 }, (_, i) => [
        make("line", { class: "axis", x1: left, x2: right, y1: y(i * step), y2: y(i * step) }),
        make("text", { class: "end", x: left - 6, y: y(i * step) + 4 }, `${+(100 * i * step).toFixed(1)}%`)]),
      make("text", { transform: `translate(11 ${(top + bottom) / 2}) rotate(-90)` }, "Share of reviews"),
      data.periods.map((_, i) => i >= first && i <= last && (last - i) % every === 0 && make("text", { x: x(i), y: 157 }, label(i))),
      make("text", { x: (left + right) / 2, y: 176 }, data.periods.at(-1).startsWith("Week") ? "Week of the review" : "Date of the review"),
      series.map(own => [through(own.points, x, y, own.kind), own.points.map(p =>
        make("circle", { class: own.kind, cx: x(p.period), cy: y(p.share), r: 3 },
          make("title", {}, `${data.periods[p.period]}: ${whole(p.count)} of ${counted(p.size, "review")}`)))])));
}
