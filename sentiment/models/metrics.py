"""The measures of the two papers and of the aspect benchmarks."""

import numpy as np
from jaxtyping import Bool, Float, Int

from sentiment.data.labels import ABSENT, CONFLICT, decide, three_way


def confusion(
    truth: Int[np.ndarray, "..."], predicted: Int[np.ndarray, "..."], classes: int = 3
) -> Int[np.ndarray, "true predicted"]:
    """One confusion matrix, pooled over all axes."""
    cells = np.bincount(np.ravel(truth * classes + predicted), minlength=classes**2)
    return cells.reshape(classes, classes)


def class_f1(matrix: Int[np.ndarray, "true predicted"]) -> Float[np.ndarray, " classes"]:
    """F1 for each class; 0 for one that is neither present nor predicted."""
    return 2 * np.diag(matrix) / np.maximum(matrix.sum(axis=0) + matrix.sum(axis=1), 1)


def aspect_metrics(
    truth: Int[np.ndarray, "texts aspects"],
    probabilities: Float[np.ndarray, "texts aspects classes"],
) -> dict[str, float]:
    """The paper's measures; and SemEval's, where model and data both know "not mentioned"."""
    predicted = decide(probabilities)
    matrix = confusion(three_way(truth), three_way(predicted))
    results = {
        "macro_f1": float(class_f1(matrix).mean()),
        "micro_f1": float(np.trace(matrix) / matrix.sum()),
    }
    if probabilities.shape[-1] <= ABSENT or not np.any(truth == ABSENT):
        return results
    # A conflict counts as a mention, and is left out wherever polarity is scored.
    has_polarity, is_scored = truth < ABSENT, truth != CONFLICT
    is_right = has_polarity & (probabilities[..., :ABSENT].argmax(axis=-1) == truth)
    is_found = predicted != ABSENT
    return results | {
        "detection_f1": _f1(is_found & (truth != ABSENT), is_found, truth != ABSENT),
        "polarity_accuracy": float(is_right.sum() / max(has_polarity.sum(), 1)),
        "joint_f1": _f1(is_found & is_right, is_found & is_scored, has_polarity),
    }


def _f1(right: np.ndarray, predicted: np.ndarray, true: np.ndarray) -> float:
    return float(2 * right.sum() / max(predicted.sum() + true.sum(), 1))


def log_loss(
    allowed: Bool[np.ndarray, "... classes"], log_probabilities: Float[np.ndarray, "... classes"]
) -> float:
    """`allowed` marks the classes that agree with each label."""
    return float(-np.logaddexp.reduce(np.where(allowed, log_probabilities, -np.inf), -1).mean())


def roc(
    positive: Bool[np.ndarray, " texts"], scores: Float[np.ndarray, " texts"]
) -> tuple[Float[np.ndarray, " points"], Float[np.ndarray, " points"]]:
    """False and true positive rates at each distinct score, from (0, 0) to (1, 1)."""
    order = np.argsort(-scores, kind="stable")
    ends = np.append(np.flatnonzero(np.diff(scores[order])), len(scores) - 1)
    false, true = (np.append(0, np.cumsum(x[order])[ends]) for x in (~positive, positive))
    return false / false[-1], true / true[-1]


def two_class_metrics(
    positive: Bool[np.ndarray, " texts"], scores: Float[np.ndarray, " texts"]
) -> dict[str, float]:
    """Both classes must be present. `accuracy` calls a score above 0 positive."""
    false, true = roc(positive, scores)
    # The error rates are equal where false = 1 - true, and their sum rises along the curve.
    equal_error = np.interp(1.0, false + true, false)
    return {
        "eer_accuracy": float(1 - equal_error),
        "auc": float(np.trapezoid(true, false)),
        "accuracy": float(np.mean((scores > 0) == positive)),
    }
