"""A work directory: the finished model, or the checkpoints on the way to it."""

import contextlib
import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from sentiment.errors import SentimentError
from sentiment.models.saved import Saved
from sentiment.runs import checkpoint, history, identity, stores
from sentiment.runs.identity import Identity
from sentiment.runtime import hosts
from sentiment.runtime.progress import log

_MODEL, _METRICS, _STEPS = "model", "metrics.json", "checkpoints"
_KEPT_CHECKPOINTS = 2


class Workdir:
    """Every process of a run calls the same methods. The first does the work for all."""

    def __init__(self, path: str | Path) -> None:
        self._name, self._store = str(path), stores.at(path)

    def __str__(self) -> str:
        return self._name

    def finished_model(self) -> Saved:
        def load() -> Saved:
            if _MODEL not in self._store.checkpoints(""):
                raise SentimentError(self._why_no_model())
            return self._store.load(_MODEL)

        return hosts.on_first(load)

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

    def progress(self, wanted: Identity) -> tuple[bool, Saved | None]:
        """Whether the run is finished, and else its last good checkpoint. Another is refused."""
        return hosts.on_first(lambda: self._progress(wanted))

    def _progress(self, wanted: Identity) -> tuple[bool, Saved | None]:
        if _MODEL in self._store.checkpoints(""):
            finished = self._checked(_MODEL, wanted).metadata
            if identity.epochs(finished) == identity.epochs(wanted):
                return True, None
        elif not self._steps():
            for name in filter(self._store.exists, (_METRICS, history.TABLE, history.PICTURE)):
                raise SentimentError(
                    f"{self}/{name} is from another run. Choose another --workdir, or remove it."
                )
        return False, self._last_good_step(wanted)

    def last_step(self) -> Saved | None:
        """For a caller that knows the folder to hold no other run."""
        return hosts.on_first(lambda: self._last_good_step(None))

    def _last_good_step(self, wanted: Identity | None) -> Saved | None:
        names = self._steps()[::-1]
        for i, name in enumerate(names):
            try:
                saved = self._checked(name, wanted)
            except checkpoint.Damaged:
                if name == names[-1]:
                    raise
                continue
            if saved.metadata.get("is_superseded"):
                log.info("The learner that began this run has been replaced, so it starts again.")
                for step in names:
                    self._store.remove(step)
                return None
            for damaged in names[:i]:
                log.info(
                    "The checkpoint %s/%s is damaged, so the one before is used.", self, damaged
                )
                self._store.remove(damaged)
            return saved
        return None

    def _checked(self, name: str, wanted: Identity | None) -> Saved:
        saved = self._store.load(name)
        if wanted and (conflict := identity.conflict(saved.metadata, wanted)):
            raise SentimentError(
                f"{self} holds a run with {conflict}.\n"
                "Choose another --workdir, or remove that folder."
            )
        return saved

    def save_step(self, step: int, saved: Saved) -> None:
        def save() -> None:
            self._store.save(f"{_STEPS}/step_{step}", saved)
            for old in self._steps()[:-_KEPT_CHECKPOINTS]:
                self._store.remove(old)
            self._write_history(saved.metadata["history"])

        hosts.on_first(save)

    def save_model(self, saved: Saved) -> None:
        """A model with fewer epochs gives way. Until that is done, the last checkpoint stays."""
        hosts.on_first(lambda: self._store.save(_MODEL, saved))

    def close(self, metrics: Mapping[str, Any], rows: history.History, keeps_state: bool) -> None:
        """Write the results, and remove the checkpoints, or with `keeps_state` all but the last."""

        def close() -> None:
            self._store.write(_METRICS, (json.dumps(metrics, indent=2) + "\n").encode())
            self._write_history(rows)
            if rows:
                self._store.write(history.PICTURE, history.as_picture(rows))
            for step in self._steps()[: -1 if keeps_state else None]:
                self._store.remove(step)

        hosts.on_first(close)

    def _write_history(self, rows: history.History) -> None:
        if rows:
            self._store.write(history.TABLE, history.as_table(rows))
            self._store.write(history.EVENTS, history.as_events(rows))

    def _steps(self) -> list[str]:
        """Oldest first."""
        found = (re.fullmatch(r"step_(\d+)", x) for x in self._store.checkpoints(_STEPS))
        return [f"{_STEPS}/step_{x}" for x in sorted(int(x[1]) for x in found if x)]
