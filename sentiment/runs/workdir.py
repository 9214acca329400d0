"""A work directory: the finished model, or the checkpoints on the way to it."""

import contextlib
import json
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import filelock

from sentiment import checkpoint, settings
from sentiment.errors import SentimentError
from sentiment.output import written_whole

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
    def __init__(self, path: str | Path) -> None:
        if "://" in str(path):
            raise SentimentError(f"The work directory must be a local folder; it is {path}.")
        self.path = Path(path).expanduser() if str(path).startswith("~/") else Path(path)
        self.model = self.path / "model"
        self.metrics = self.path / "metrics.json"
        self._checkpoints = self.path / "checkpoints"

    def steps(self) -> list[Path]:
        """The whole checkpoints, oldest first. One that is still being written has a suffix."""
        found = self._checkpoints.glob("step_*")
        return sorted((x for x in found if x.name[5:].isdecimal()), key=lambda x: int(x.name[5:]))

    def finished_model(self) -> Path:
        if self.model.is_dir():
            return self.model
        if self.steps():
            raise SentimentError(
                f"The run in {self.path} is not finished. Run its train command again to resume it."
            )
        cause = "holds no trained model" if self.path.exists() else "does not exist"
        raise SentimentError(f"{self.path} {cause}. Give the work directory of a finished run.")

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        lock = filelock.FileLock(self.path / ".lock", blocking=False)
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except filelock.Timeout:
            raise SentimentError(
                f"Another run is training in {self.path}. Wait for it, or choose another --workdir."
            ) from None
        except OSError as error:
            raise SentimentError(
                f"Cannot use {self.path} as the work directory: {error.strerror}."
            ) from None
        try:
            yield
        finally:
            lock.release()

    def check_holds_only(self, wanted: Mapping[str, Any]) -> None:
        """Refuse a folder with another run in it."""
        stored = [self.model] if self.model.exists() else self.steps()
        if stored:
            if difference := _difference(checkpoint.read_metadata(stored[-1]), wanted):
                raise SentimentError(
                    f"{self.path} holds a run with {difference}.\n"
                    "Choose another --workdir, or remove that folder."
                )
        elif self.metrics.exists():
            raise SentimentError(
                f"{self.metrics} is from another run. Choose another --workdir, or remove it."
            )

    def save_step(self, step: int, saved: checkpoint.Saved) -> None:
        checkpoint.save(self._checkpoints / f"step_{step}", saved)
        self._remove(self.steps()[:-_KEPT_CHECKPOINTS])

    def write_metrics(self, metrics: Mapping[str, Any]) -> None:
        with written_whole(self.metrics) as file:
            print(json.dumps(metrics, indent=2), file=file)

    def remove_steps(self) -> None:
        self._remove(self.steps())
        with contextlib.suppress(OSError):  # it may hold the user's own files
            self._checkpoints.rmdir()

    def _remove(self, steps: list[Path]) -> None:
        for step in steps:
            # Renamed first, so that a half-removed checkpoint never passes for a whole one.
            step.rename(step.with_suffix(".removed"))
        for pattern in ("step_*.removed", "step_*.orbax-checkpoint-tmp"):
            for leftover in self._checkpoints.glob(pattern):
                shutil.rmtree(leftover)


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
