"""Where checkpoints are kept: a folder or a bucket. In both, one is whole or is not listed."""

import contextlib
import shutil
import tempfile
import threading
import time
import uuid
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Protocol

import filelock

from sentiment.errors import SentimentError
from sentiment.models.saved import Saved
from sentiment.runs import checkpoint
from sentiment.runs.checkpoint import COMMITTED
from sentiment.runtime import buckets
from sentiment.runtime.output import local_path, written_whole
from sentiment.runtime.progress import log

_LOCK = ".lock"
LEASE_SECONDS = 10.0


class Store(Protocol):
    """Names are relative, with slashes."""

    def exists(self, name: str = "") -> bool: ...

    def checkpoints(self, folder: str) -> list[str]: ...

    def save(self, name: str, saved: Saved) -> None:
        """It replaces a checkpoint of that name, which is unlisted first."""

    def load(self, name: str) -> Saved: ...

    def remove(self, name: str) -> None: ...

    def write(self, name: str, content: bytes) -> None: ...

    def locked(self) -> contextlib.AbstractContextManager[None]: ...


def at(path: str | Path) -> Store:
    return Bucket(str(path)) if buckets.is_address(path) else Folder(path)


def _taken(place: object) -> SentimentError:
    return SentimentError(
        f"Another run is training in {place}. Wait for it, or choose another --workdir."
    )


class Folder:
    def __init__(self, path: str | Path) -> None:
        self.path = local_path(path)

    def exists(self, name: str = "") -> bool:
        return (self.path / name).exists()

    def checkpoints(self, folder: str) -> list[str]:
        """One that is being written or removed has a suffix."""
        return [x.name for x in (self.path / folder).glob("*") if x.is_dir() and not x.suffix]

    def save(self, name: str, saved: Saved) -> None:
        if (self.path / name / COMMITTED).exists():
            self.remove(name)
        checkpoint.save(self.path / name, saved)

    def load(self, name: str) -> Saved:
        return checkpoint.load(self.path / name)

    def remove(self, name: str) -> None:
        path = self.path / name
        self._sweep(path.parent)
        path.rename(path.with_suffix(".removed"))
        self._sweep(path.parent)
        with contextlib.suppress(OSError):  # it may hold more, and the user's own files too
            path.parent.rmdir()

    def _sweep(self, folder: Path) -> None:
        for pattern in ("model.removed", "step_*.removed", "step_*.orbax-checkpoint-tmp"):
            for leftover in folder.glob(pattern):
                shutil.rmtree(leftover)

    def write(self, name: str, content: bytes) -> None:
        with written_whole(self.path / name) as file:
            file.buffer.write(content)

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        lock = filelock.FileLock(self.path / _LOCK, blocking=False)
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except filelock.Timeout:
            raise _taken(self.path) from None
        except OSError as error:
            raise SentimentError(
                f"Cannot use {self.path} as the work directory: {error.strerror}."
            ) from None
        try:
            yield
        finally:
            lock.release()


class Bucket:
    """A bucket cannot rename a folder, so the mark is uploaded last and removed first."""

    def __init__(self, address: str) -> None:
        self.address, self._owner = address.rstrip("/"), uuid.uuid4().hex

    def _reaching(self, name: str) -> contextlib.AbstractContextManager[tuple]:
        return buckets.reaching(f"{self.address}/{name}")

    def exists(self, name: str = "") -> bool:
        with self._reaching(name) as (system, path):
            return bool(system.exists(path))

    def checkpoints(self, folder: str) -> list[str]:
        with self._reaching(folder) as (system, path):
            found = [PurePosixPath(x).relative_to(path).parts for x in system.find(path)]
        return [parts[0] for parts in found if parts[1:] == (COMMITTED,)]

    def save(self, name: str, saved: Saved) -> None:
        with tempfile.TemporaryDirectory() as folder, self._reaching(name) as (system, path):
            copy = Path(folder, "checkpoint")
            checkpoint.save(copy, saved)
            if not self._holds_lease():
                raise _taken(self.address)
            if system.exists(mark := f"{path}/{COMMITTED}"):
                system.rm_file(mark)
            # What an upload that was cut off left here is written over, or never read.
            for file in sorted(copy.rglob("*"), key=lambda x: x == copy / COMMITTED):
                if file.is_file():
                    system.put_file(str(file), f"{path}/{file.relative_to(copy).as_posix()}")

    def load(self, name: str) -> Saved:
        address = f"{self.address}/{name}"
        with tempfile.TemporaryDirectory() as folder:
            return checkpoint.load(buckets.download(address, Path(folder)), address)

    def remove(self, name: str) -> None:
        with self._reaching(name) as (system, path):
            system.rm_file(f"{path}/{COMMITTED}")
            system.rm(path, recursive=True)

    def write(self, name: str, content: bytes) -> None:
        with self._reaching(name) as (system, path):
            system.pipe_file(path, content)

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """A lease, which its holder keeps changing. One that stands still was left by a kill."""
        with self._reaching(_LOCK) as (system, path):
            if system.exists(path):
                log.info("Checking that no other run is training in %s.", self.address)
                before = system.cat_file(path)
                time.sleep(3 * LEASE_SECONDS)
                with contextlib.suppress(FileNotFoundError):
                    if system.cat_file(path) != before:
                        raise _taken(self.address)
                    system.rm_file(path)
            try:
                system.pipe_file(path, self._owner.encode(), mode="create")
            except FileExistsError:
                raise _taken(self.address) from None
        ended = threading.Event()
        renewer = threading.Thread(target=self._renew, args=[ended], daemon=True)
        renewer.start()
        try:
            yield
        finally:
            ended.set()
            renewer.join()
            with contextlib.suppress(SentimentError), self._reaching(_LOCK) as (system, path):
                if self._holds_lease():
                    system.rm_file(path)

    def _holds_lease(self) -> bool:
        """After a long outage another run may have taken it."""
        with self._reaching(_LOCK) as (system, path):
            return bool(
                system.exists(path) and system.cat_file(path).startswith(self._owner.encode())
            )

    def _renew(self, ended: threading.Event) -> None:
        while not ended.wait(LEASE_SECONDS):
            with contextlib.suppress(SentimentError):  # the next save reports a lasting fault
                if self._holds_lease():
                    self.write(_LOCK, f"{self._owner} {time.time()}".encode())
