// Which complaints are rising or falling in the latest period.
const CHANGES_AT_FIRST = 6;

function drawChanges({ overall, changed }, isPrinting) {
  const start = latestStart(overall);
  if (start === null) return fill("changes");
  // A filter can leave a group equal to everything, and then it says nothing new.
  const telling = changed.filter(x => x.scope === overall || x.scope.reviews.length < overall.reviews.length);
  const weight = x => Math.abs(share(x) - otherShare(x)) * x.total, topics = new Map();
  for (const x of telling.sort((a, b) => isUp(b) - isUp(a) || weight(b) - weight(a))) {
    const key = `${isUp(x)} ${x.aspect} ${x.reason}`;
    topics.get(key)?.push(x) ?? topics.set(key, [x]);
  }
  const where = x => `${x.scope.split ? `${capital(x.scope.split.name)} ${x.scope.value}` : "Overall"}: ` +
    `from ${percent(otherShare(x))} to ${percent(share(x))} of reviews`;
  const item = (own, i) => {
    const [{ aspect, reason, scope }] = own, isGeneral = own.some(x => x.scope === overall);
    const show = () => showReason(aspect, reason, isGeneral ? {} : { [filterName(scope.split)]: scope.value });
    return make("li", {}, make("span", { class: `flag ${isUp(own[0]) ? "negative" : "positive"}` }, isUp(own[0]) ? "▲ Rising" : "▼ Falling"),
      make("div", {}, button(`change ${i}`, show, { class: "title" }, make("b", {}, capital(data.aspects[aspect])), reason && `: ${reason}`),
        make("p", { class: "soft" }, own.map(where).join(" · "))));
  };
  const [items, more] = growing("changes", [...topics.values()], isPrinting ? Infinity : CHANGES_AT_FIRST, item);
  fill("changes", heading("What is changing", `The share of reviews that complain since ${data.periods[start].replace(/^Week/, "the week")} began, against the time before.`),
    items.length ? make("ul", {}, items) : make("p", { class: "soft" }, "No complaint is clearly rising or falling."), more);
}
