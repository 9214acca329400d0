"""A work directory: the finished model, or the checkpoints on the way to it."""

import contextlib
import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from sentiment import checkpoint, hosts, settings
from sentiment.checkpoint import Saved
from sentiment.errors import SentimentError
from sentiment.progress import log
from sentiment.runs import stores

_MODEL, _METRICS, _STEPS = "model", "metrics.json", "checkpoints"
_KEPT_CHECKPOINTS = 2
# How a file is found and read. What comes of that is in the data's fingerprint.
_NOT_COMPARED = {"data.path", "data.columns", "data.scale", "data.aspect_table"}
_PATHS = ("data.path", "data.aspect_table", "subjectivity.path")


def identity(run: settings.Settings, fingerprint: str) -> dict[str, Any]:
    """What makes two runs the same run. It stands in each checkpoint."""
    values = settings.to_dict(run)
    # A model may be shared, and its owner's folders are no part of it.
    for section, _, name in (x.partition(".") for x in _PATHS):
        if section in values:
            values[section][name] = Path(values[section][name]).name
    return json.loads(json.dumps({"settings": values, "data": fingerprint}))


class Workdir:
    """Every process of a run calls the same methods. The first does the work for all."""

    def __init__(self, path: str | Path) -> None:
        self._name, self._store = str(path), stores.at(path)

    def __str__(self) -> str:
        return self._name

    def is_finished(self) -> bool:
        return hosts.on_first(lambda: _MODEL in self._store.checkpoints(""))

    def finished_model(self) -> Saved:
        if not self.is_finished():
            raise SentimentError(hosts.on_first(self._why_no_model))
        return hosts.on_first(lambda: self._store.load(_MODEL))

    def _why_no_model(self) -> str:
        if self._steps():
            return f"The run in {self} is not finished. Run its train command again to resume it."
        cause = "holds no trained model" if self._store.exists() else "does not exist"
        return f"{self} {cause}. Give the work directory of a finished run."

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        with contextlib.ExitStack() as held:
            hosts.on_first(lambda: held.enter_context(self._store.locked()))
            yield

    def latest(self, wanted: Mapping[str, Any]) -> Saved | None:
        """The model, or else the last good checkpoint. A folder with another run is refused."""
        return hosts.on_first(lambda: self._latest(wanted))

    def _latest(self, wanted: Mapping[str, Any]) -> Saved | None:
        names = [_MODEL] if _MODEL in self._store.checkpoints("") else self._steps()[::-1]
        if not names and self._store.exists(_METRICS):
            raise SentimentError(
                f"{self}/{_METRICS} is from another run. Choose another --workdir, or remove it."
            )
        for i, name in enumerate(names):
            try:
                saved = self._store.load(name)
            except checkpoint.Damaged:
                if name == names[-1]:
                    raise
                continue
            if difference := _difference(saved.metadata, wanted):
                raise SentimentError(
                    f"{self} holds a run with {difference}.\n"
                    "Choose another --workdir, or remove that folder."
                )
            for damaged in names[:i]:
                log.info(
                    "The checkpoint %s/%s is damaged, so the one before is used.", self, damaged
                )
                self._store.remove(damaged)
            return saved
        return None

    def save_step(self, step: int, saved: Saved) -> None:
        def save() -> None:
            self._store.save(f"{_STEPS}/step_{step}", saved)
            for old in self._steps()[:-_KEPT_CHECKPOINTS]:
                self._store.remove(old)

        hosts.on_first(save)

    def save_model(self, saved: Saved) -> None:
        hosts.on_first(lambda: self._store.save(_MODEL, saved))

    def close(self, metrics: Mapping[str, Any]) -> None:
        """Write the metrics, and remove the checkpoints that led to the model."""

        def close() -> None:
            self._store.write_text(_METRICS, json.dumps(metrics, indent=2) + "\n")
            for step in self._steps():
                self._store.remove(step)

        hosts.on_first(close)

    def _steps(self) -> list[str]:
        """Oldest first."""
        found = (re.fullmatch(r"step_(\d+)", x) for x in self._store.checkpoints(_STEPS))
        return [f"{_STEPS}/step_{x}" for x in sorted(int(x[1]) for x in found if x)]


def _difference(stored: Mapping[str, Any], wanted: Mapping[str, Any]) -> str:
    old, new = (
        settings.flattened(settings.to_dict(settings.from_dict(x["settings"])))
        for x in (stored, wanted)
    )
    changed = [x for x in new if x not in _NOT_COMPARED and old.get(x) != new[x]]
    if changed:
        shown = changed[:1] if "family" in changed else changed[:3]
        return f"other settings: {'; '.join(f'{x} is {old[x]!r}, not {new[x]!r}' for x in shown)}"
    if stored["data"] != wanted["data"]:
        before = old["data.path"] or "the embedded sample"
        return f"other data: {before}, as it was read then"
    return ""
