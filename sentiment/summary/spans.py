"""Where each opinion begins and ends: the likeliest path through a sentence's tags (Viterbi)."""

import numpy as np
from jaxtyping import Float, Int
from scipy.special import log_expit

from sentiment.data.labels import ABSENT

# In nats. They favour a few whole opinions over many scraps.
_COST_OF_A_WORD_OUTSIDE, _COST_OF_AN_OPINION = 0.5, 1.0


def likeliest(
    chances: Float[np.ndarray, "words 4"],
    begins: Float[np.ndarray, " words"],
    lengths: Int[np.ndarray, " sentences"],
) -> Int[np.ndarray, "opinions 2"]:
    """First and end words, for sentences that are laid end to end."""
    is_word = np.arange(lengths.max()) < lengths[:, None]
    emitted = np.full((*is_word.shape, ABSENT + 1), -np.inf)
    emitted[is_word] = np.log(chances + 1e-9)
    emitted[~is_word, ABSENT] = 0
    emitted[..., ABSENT] -= _COST_OF_A_WORD_OUTSIDE
    logits = np.zeros((*is_word.shape, 1))
    logits[is_word, 0] = begins
    # A word either opens a run after the best path so far, or goes on with a run of its own tag.
    opens, goes_on = emitted.copy(), emitted + log_expit(-logits)
    opens[..., :ABSENT] += log_expit(logits) - _COST_OF_AN_OPINION
    goes_on[..., ABSENT] = goes_on[:, 0] = -np.inf

    best, choices = np.zeros_like(emitted[:, 0]), []
    for time in range(is_word.shape[1]):
        opened = best.max(axis=1, keepdims=True) + opens[:, time]
        continued = best + goes_on[:, time]
        choices.append((best.argmax(axis=1), opened >= continued))
        best = np.maximum(opened, continued)

    tags, is_first = np.zeros(is_word.shape, int), np.zeros_like(is_word)
    tag, sentences = best.argmax(axis=1), np.arange(len(lengths))
    for time, (before, is_opened) in reversed(list(enumerate(choices))):
        tags[:, time], is_first[:, time] = tag, is_opened[sentences, tag]
        tag = np.where(is_first[:, time], before, tag)
    first = np.flatnonzero(is_first[is_word])
    runs = np.column_stack([first, np.append(first[1:], len(begins))])
    return runs[tags[is_word][first] != ABSENT]
