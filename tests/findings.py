"""Invented findings, for tests of what is counted and shown. No model is needed."""

import random
from datetime import date, timedelta

from sentiment.data.account import Account
from sentiment.data.labels import NEGATIVE, NEUTRAL, POSITIVE
from sentiment.data.review import Review
from sentiment.summary import analysis, corpus, corrections, mentions
from sentiment.summary.aspect_list import Aspect

HOSTILE = '=1+1 </script><img src=x onerror="document.title=1">'
POINTS = {  # aspect and reason: polarity, and the share of reviews
    ("login", "code never comes"): (NEGATIVE, 0.03),
    ("login", "logs me out"): (NEGATIVE, 0.08),
    ("login", "forgets the password"): (NEGATIVE, 0.06),
    ("login", "quick"): (POSITIVE, 0.1),
    ("maps", "accurate"): (POSITIVE, 0.4),
    ("maps", HOSTILE): (NEGATIVE, 0.05),
    ("price", "too dear"): (NEGATIVE, 0.2),
    ("price", ""): (NEUTRAL, 0.1),
    ("sound", "clear"): (POSITIVE, 0.003),
}
PLANTED = ("login", "code never comes")


def findings(size=1500, seed=0, products=30, is_shuffled=False):
    """A year of reviews. In its last month, version 3.10 fails to send its codes."""
    rng, reviews, days, said = random.Random(seed), [], {}, []
    for i in range(size):
        days[i] = date(2024, 1, 1) + timedelta(rng.randrange(366))
        groups = rng.choice(["3.1", "3.10", "2.9"]), rng.choice(["NZ", "UK"])
        is_hit = groups[0] == "3.10" and days[i].month == 12
        own = [
            x for x, y in POINTS.items() if rng.random() < y[1] + 0.5 * (is_hit and x == PLANTED)
        ]
        # Price is the commonest complaint, and costs no stars.
        stars = (
            rng.choice([1, 2])
            if any(x[0] == "login" and POINTS[x][0] == NEGATIVE for x in own)
            else rng.choice([4, 5])
        )
        sentences = [f"😀 The {x} is as it is &lt;script&gt;." for x, _ in own]
        product = HOSTILE if i % 7 == 0 else f"Model {i % products}"
        text = " ".join([*sentences, f"This was trip {i}."])
        reviews.append(
            Review(i, text, stars=stars, product=product, groups=groups, place=f"row {i + 2}")
        )
        said.append(own)
    if is_shuffled:
        days = dict(zip(days, rng.sample([*days.values()], size), strict=True))
        reviews = [
            x._replace(groups=y.groups)
            for x, y in zip(reviews, rng.sample(reviews, size), strict=True)
        ]
    rows, found = corpus.prepare(reviews, Account()), []
    for row, own in zip(rows, said, strict=True):
        for sentence, (aspect, reason) in zip(row.sentences, own, strict=False):
            whole, polarity = mentions.span(sentence), POINTS[aspect, reason][0]
            confidence = rng.randrange(1024, 2048) / 2048
            found.append(
                mentions.Mention(
                    row, sentence.passage, aspect, polarity, confidence, whole, whole, whole, reason
                )
            )
    aspects = [Aspect(x) for x in dict.fromkeys(x for x, _ in POINTS)]
    return analysis.counted(
        rows, aspects, corrections.identified(found, days, False), days, ["version", "country"]
    )
