// The reviews themselves, and the window in which one is read whole and corrected.
const REVIEWS_AT_FIRST = 5;

function drawReviews(overall) {
  const found = overall.rows.filter(row => data.texts[row]).sort((a, b) => rows.day[b] - rows.day[a]);
  fill("reviews", heading("Reviews", rows.day[found[0]] ? "The latest first." : ""),
    !found.length && make("p", { class: "soft" }, overall.rows.length ? "These reviews are counted, but the page has no room for their words. mentions.csv quotes them." : "No review matches the filters."),
    growing("reviews", found, REVIEWS_AT_FIRST, row => make("blockquote", {}, marked(row), source(row, "reviews"))));
}

function correction(i) {
  const [aspect, polarity] = [mentions.aspect[i], mentions.polarity[i]], { pieces, place } = locate(i);
  const asFound = original.get(i)?.[0] ?? aspect;
  const aspects = [
    ...(asFound < 0 ? [[asFound, asFound === THE_WHOLE ? "(the whole)" : "(none of them)"]] : []),
    ...data.aspects.map((name, j) => [j, capital(name)]), [REMOVED, "(not a mention)"]];
  return make("fieldset", { class: "controls" }, make("legend", {}, `“${pieces[place][0]}”`),
    select(`aspect of ${i}`, "Aspect", aspects, aspect, x => correct(i, +x, +x < 0 ? original.get(i)?.[1] ?? polarity : polarity)),
    aspect >= 0 && select(`side of ${i}`, "Side", POLARITIES.map((x, j) => [j, capital(x)]), polarity, x => correct(i, aspect, +x)));
}

function drawReview() {
  const dialog = byId("review"), row = view("review") === "" ? -1 : +view("review");
  if (!data.texts[row]) return dialog.close();
  const own = passages(row).flat().filter(Array.isArray).flatMap(x => x.slice(1));
  dialog.replaceChildren(...present([
    make("div", { class: "top" }, make("h2", { id: "review-title" }, capital(data.texts[row][0]), make("small", {}, facts(row).join(" · "))),
      button("close", () => go({ review: "" }, { inPlace: true }), { class: "link" }, "Close")),
    marked(row),
    own.length > 0 && [make("h3", {}, "Is one of these wrong? Change it here.", make("small", {}, "Then close this, and save your corrections at the top.")), own.map(correction)]]));
  dialog.oncancel = event => (event.preventDefault(), go({ review: "" }, { inPlace: true }));
  if (!dialog.open) dialog.showModal();
}
