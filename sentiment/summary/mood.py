"""A doubtful complaint in a review that is otherwise all praise is mostly a misreading."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count

import numpy as np
from jaxtyping import Float
from scipy.special import expit, logit

from sentiment.data.columns import SIDES
from sentiment.data.labels import NEUTRAL
from sentiment.summary.corpus import Row, whole_of
from sentiment.summary.opinions import Opinions
from sentiment.summary.sentences import Sentence


def confidences(
    opinions: Opinions, places: Sequence[tuple[Row, Sentence]]
) -> Float[np.ndarray, " n"]:
    """Each opinion's odds follow the share of its review's other sentences that take its side.

    A sentence in a box for likes or dislikes has its side from that, and takes no part.
    """
    numbers: dict[object, int] = defaultdict(count().__next__)
    reviews = np.array([numbers[whole_of(row.review)] for row, _ in places], int)
    is_boxed = np.array([x.side in SIDES for _, x in places], bool)
    sentence, own = opinions.sentence, opinions.confidence.astype(np.float32)
    takes_part = (opinions.polarity != NEUTRAL) & ~is_boxed[sentence]

    def elsewhere(values: np.ndarray) -> np.ndarray:
        """The sum over the opinions in the other sentences of each one's review."""
        review, weights = reviews[sentence], values * own * takes_part
        return np.bincount(review, weights)[review] - np.bincount(sentence, weights)[sentence]

    sign = opinions.polarity - NEUTRAL
    agreement = sign * elsewhere(sign) / (elsewhere(np.abs(sign)) + 2)  # from -1 to 1
    return expit(logit(own) + np.log1p(agreement) * takes_part).astype(np.float16)
