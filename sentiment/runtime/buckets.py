"""Google Cloud Storage, which the rest of the code sees as local copies."""

import atexit
import contextlib
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from sentiment.errors import SentimentError

_SCHEME = "gs://"


def is_address(name: object) -> bool:
    return str(name).startswith(_SCHEME)


@contextlib.contextmanager
def reaching(address: str) -> Iterator[tuple[Any, str]]:
    """The file system and the path in it. A failure inside gets a short message."""
    import fsspec  # slow to import, and most runs are local

    try:
        # Others write here too, so listings must not be remembered.
        yield fsspec.filesystem("gs", use_listings_cache=False), address[len(_SCHEME) :].strip("/")
    except SentimentError:
        raise
    except Exception as error:  # the client passes on the errors of its HTTP and login libraries
        reason = f"{type(error).__name__}: {' '.join(str(error).split())[:200]}"
        raise SentimentError(
            f"Cannot use {address} ({reason}).\nCheck the bucket's name, and that this machine's "
            "account may read and write it."
        ) from None


def download(address: str, folder: Path) -> Path:
    """An object, or all that are under a prefix, under its last name in `folder`."""
    with reaching(address) as (system, path):
        target = folder / PurePosixPath(path).name
        names = [x for x in system.find(path) if not x.endswith("/")]
        if not names:
            raise SentimentError(f"There is no file {address}. Check the path.")
        for name in names:
            copy = target / PurePosixPath(name).relative_to(path)
            if copy.resolve().is_relative_to(folder.resolve()):  # an object's name may hold ".."
                copy.parent.mkdir(parents=True, exist_ok=True)
                system.get_file(name, str(copy))
    return target


def local_copy(address: str) -> Path:
    """It lasts until the program ends."""
    folder = tempfile.mkdtemp(prefix="reviews-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return download(address, Path(folder))
