"""Every setting, with its default and its legal values. docs/settings.md says what each does.

The name of a kernel, cell, pooling, schedule or sampler is checked against its table, in training.
"""

import dataclasses
import difflib
import math
import os
import typing
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from sentiment.errors import SentimentError

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
SUMMARY_ENCODER = "intfloat/e5-small-v2"
SUMMARY_ASPECTS = 15
CHECKPOINT_SECONDS = 60.0

_Section = TypeVar("_Section")


def _setting(default: Any, legal: str, check: Callable[[Any], bool]) -> Any:
    return field(default=default, metadata={"legal": legal, "check": check})


def _between(default: float, low: float, high: float) -> Any:
    return _setting(default, f"from {low} to {high}", lambda x: low <= x <= high)


def _fraction(default: float) -> Any:
    return _setting(default, "above 0 and at most 0.5", lambda x: 0 < x <= 0.5)


def _one_of(*choices: str) -> Any:
    return _setting(choices[0], f"one of {', '.join(choices)}", lambda x: x in choices)


@dataclass(frozen=True)
class Data:
    path: str = ""
    columns: str = ""
    scale: str = ""
    aspect_table: str = ""
    split: str = _one_of("random", "last")
    test_fraction: float = _fraction(0.1)
    dev_fraction: float = _fraction(0.1)


@dataclass(frozen=True)
class Text:
    min_count: int = _between(4, 1, 1_000_000)
    max_words: int = _between(256, 1, 8192)


@dataclass(frozen=True)
class Length:
    max_words: int = _between(254, 1, 8192)


@dataclass(frozen=True)
class Kernel:
    name: str = "subsequence"
    decay: float = _setting(0.8, "from 0.001 to 1", lambda x: 0.001 <= x <= 1)
    weights: tuple[float, ...] = _setting(
        (1.0, 2.0, 4.0, 8.0),
        "1 to 16 numbers, none negative and not all 0",
        lambda x: 1 <= len(x) <= 16 and min(x) >= 0 and max(x) > 0,
    )
    normalize: str = _one_of("none", "sum", "orders")
    span: int = _between(4, 1, 10)
    contrast: float = _between(0.0, 0, 4)
    hash_bits: int = _between(22, 10, 26)


@dataclass(frozen=True)
class Words:
    contrast: float = _between(0.0, 0, 4)
    repeats: float = _between(0.0, 0, 1)
    summary: float = _between(1.0, 0, 100)
    edges: float = _between(0.0, 0, 100)
    closing: float = _between(0.0, 0, 100)


@dataclass(frozen=True)
class Subjective:
    only: bool = False
    share: bool = False
    path: str = "subjectivity"


@dataclass(frozen=True)
class Dual:
    learner: str = _one_of("perceptron", "margin")
    ratings: str = _one_of("extremes", "all")
    cost: float = _between(1.0, 1e-6, 1e6)
    epochs: int = _between(5, 1, 10_000)
    rule: str = _one_of("averaged", "voted")
    bayes: float = _between(0.0, 0, 100)


@dataclass(frozen=True)
class Network:
    cell: str = "lstm"
    bidirectional: bool = True
    embedding_size: int = _between(100, 1, 4096)
    hidden_size: int = _between(30, 1, 4096)
    pooling: str = "final"
    dropout: float = _between(0.0, 0, 0.95)
    word_vectors: str = ""


@dataclass(frozen=True)
class Encoder:
    name: str = _setting(DEFAULT_ENCODER, "a model's name on the hub, or a folder", bool)
    dropout: float = _between(0.1, 0, 0.95)


@dataclass(frozen=True)
class Descent:
    epochs: int = _between(8, 1, 10_000)
    batch_size: int = _between(32, 1, 65_536)
    learning_rate: float = _setting(3e-3, "above 0", lambda x: x > 0)
    schedule: str = "constant"
    clip_norm: float = _between(0.0, 0, 1e6)


@dataclass(frozen=True)
class Imbalance:
    duplicate: bool = False
    class_weights: tuple[float, ...] = _setting(
        (1.0, 1.0, 1.0),
        "three numbers above 0, for negative, neutral and positive",
        lambda x: len(x) == 3 and min(x) > 0,
    )
    batches: str = "entropy"
    candidates: int = _between(5, 1, 1000)
    replacement: bool = True


@dataclass(frozen=True)
class KernelSettings:
    """A kernel model that predicts stars, a label or helpfulness."""

    family: str = _one_of("kernel")
    seed: int = _between(0, 0, 2**32 - 1)
    target: str = _one_of("auto", "stars", "label", "helpful")
    data: Data = Data()
    text: Text = Text()
    kernel: Kernel = Kernel()
    words: Words = Words()
    subjectivity: Subjective = Subjective()
    description: bool = False
    train: Dual = Dual()

    def __post_init__(self) -> None:
        if self.train.learner != "margin":
            return
        if self.train.rule == "voted":
            raise SentimentError("config.train.rule=voted is for the perceptron learner only.")
        if self.kernel.name not in ("subsequence", "linear"):
            raise SentimentError(
                "With the margin learner, config.kernel.name must be subsequence or linear.\n"
                f"For {self.kernel.name}, add --config.train.learner=perceptron."
            )


@dataclass(frozen=True)
class RecurrentSettings:
    """A recurrent network for aspects, stars, a label or helpfulness."""

    family: str = _one_of("recurrent")
    seed: int = _between(0, 0, 2**32 - 1)
    target: str = _one_of("auto", "aspects", "stars", "label", "helpful")
    unmentioned: str = _one_of("auto", "neutral")
    data: Data = Data()
    text: Text = Text(min_count=2, max_words=512)
    model: Network = Network()
    train: Descent = Descent()
    imbalance: Imbalance = Imbalance()


@dataclass(frozen=True)
class EncoderSettings:
    """A pretrained encoder, fine-tuned for aspects, stars, a label or helpfulness."""

    family: str = _one_of("encoder")
    seed: int = _between(0, 0, 2**32 - 1)
    target: str = _one_of("auto", "aspects", "stars", "label", "helpful")
    unmentioned: str = _one_of("auto", "neutral")
    data: Data = Data()
    text: Length = Length()
    model: Encoder = Encoder()
    train: Descent = Descent(epochs=4, learning_rate=1e-4, schedule="linear")
    imbalance: Imbalance = Imbalance(batches="auto", candidates=3)


TUNED_KERNEL = KernelSettings(
    data=Data(dev_fraction=0.05),
    text=Text(min_count=2, max_words=2048),
    kernel=Kernel(decay=0.5, weights=(1.0, 2.0, 0.5), normalize="orders", span=3, contrast=0.75),
    words=Words(repeats=0.35, summary=3.0, edges=0.7, closing=0.3),
    train=Dual(learner="margin", ratings="all", cost=4.0, epochs=2, bayes=0.4),
)

NeuralSettings = RecurrentSettings | EncoderSettings
Settings = KernelSettings | NeuralSettings
_DEFAULTS: tuple[Settings, ...] = (KernelSettings(), RecurrentSettings(), EncoderSettings())
_FAMILIES = {defaults.family: defaults for defaults in _DEFAULTS}


def to_dict(settings: Settings) -> dict[str, Any]:
    return dataclasses.asdict(settings)


def checked(config: Any) -> Settings:
    """From a ConfigDict or a nested dictionary, or from settings that were made in code."""
    if isinstance(config, Settings):
        config = to_dict(config)
    values = config.to_dict() if hasattr(config, "to_dict") else config
    if not isinstance(values, Mapping):
        raise SentimentError("`config` must be what a config file's get_config() returns.")
    return from_dict(values)


def from_dict(values: Mapping[str, Any]) -> Settings:
    """Checked settings. What `values` leaves out keeps its default."""
    if values.get("family") not in _FAMILIES:
        raise SentimentError(f"config.family must be one of {', '.join(_FAMILIES)}.")
    return _updated(_FAMILIES[values["family"]], values, "config")


def flattened(values: Mapping[str, Any]) -> dict[str, Any]:
    """Nested settings by their dotted names."""
    flat = {}
    for name, value in values.items():
        if isinstance(value, Mapping):
            flat.update({f"{name}.{key}": x for key, x in flattened(value).items()})
        else:
            flat[name] = value
    return flat


def _updated(defaults: _Section, values: Mapping[str, Any], prefix: str) -> _Section:
    fields = {f.name: f for f in dataclasses.fields(defaults)}  # type: ignore[arg-type]
    changes = {}
    for key, value in values.items():
        name = f"{prefix}.{key}"
        if key not in fields:
            close = difflib.get_close_matches(key, fields, n=1) or fields
            raise SentimentError(f"There is no setting {name}. Did you mean {', '.join(close)}?")
        default = getattr(defaults, key)
        if dataclasses.is_dataclass(default) and isinstance(value, Mapping):
            changes[key] = _updated(default, value, name)
            continue
        changes[key] = _typed(value, fields[key].type, name)
        rule = fields[key].metadata
        if rule and not rule["check"](changes[key]):
            raise SentimentError(f"{name} must be {rule['legal']}; it is {value!r}.")
    return dataclasses.replace(defaults, **changes)  # type: ignore[type-var]


def _typed(value: Any, kind: Any, name: str) -> Any:
    if hasattr(value, "tolist"):  # a sweep's values may come from NumPy or JAX
        value = value.tolist()
    if kind is str and isinstance(value, os.PathLike):
        value = os.fspath(value)
    if typing.get_origin(kind) is tuple and isinstance(value, tuple | list):
        return tuple(_typed(item, float, name) for item in value)
    if kind is float and type(value) in (int, float) and math.isfinite(value):
        return float(value)
    if kind is not float and type(value) is kind:
        return value
    wanted = {int: "a whole number", float: "a number", bool: "True or False", str: "text"}
    raise SentimentError(f"{name} takes {wanted.get(kind, 'several values')}, not {value!r}.")
