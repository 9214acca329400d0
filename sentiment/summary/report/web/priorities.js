// What to fix first, and what customers like most.
function showReason(aspect, reason = "", filters = {}) {
  go({ ...filters, aspect: data.aspects[aspect], reason });
  const target = byId("aspects").querySelector("[aria-expanded=true]");
  target?.focus();
  target?.scrollIntoView();
}

function priority(overall, reason, key) {
  const size = reason.reviews.length, { stars } = reason, [typical] = quotable(reason.quotes);
  const costs = reason.polarity === NEGATIVE && stars?.gap >= rules.leastGap && stars.atStake >= 0.005;
  return make("li", {},
    button(key, () => showReason(reason.aspect, reason.name), { class: "title" },
      make("b", {}, capital(data.aspects[reason.aspect])), `: ${reason.name}`),
    make("p", { class: "soft" }, [
      `${percent(size / overall.reviews.length)} of reviews (${whole(size)})`,
      stars && `they give ${stars.mean.toFixed(1)}★`, costs && `${stars.atStake.toFixed(stars.atStake < 0.1 ? 3 : 2)}★ at stake`,
    ].filter(Boolean).join(" · ")),
    typical !== undefined && quote(typical, key));
}

function drawPriorities(overall) {
  const list = (polarity, title) => {
    const reasons = ranked(overall, polarity), kind = POLARITIES[polarity];
    return reasons.length > 0 && make("section", { class: kind }, heading(title),
      make("ol", {}, reasons.map((x, i) => priority(overall, x, `${kind} ${i}`))));
  };
  fill("priorities", list(NEGATIVE, "What to fix first"), list(POSITIVE, "What customers like most"));
}
