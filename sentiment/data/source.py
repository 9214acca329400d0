"""A file, folder or archive that may hold reviews, opened as bytes, text or the files in it."""

import contextlib
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import IO, cast

import chardet

from sentiment.data import limits
from sentiment.errors import SentimentError
from sentiment.runtime import buckets
from sentiment.runtime.output import local_path

_ENCODINGS = ["utf-8", "utf-16", "cp1252"]
# These are offered only beside bytes that would be odd in Windows-1252. Offered always, they
# turn some of its apostrophes into í or 髓.
_RARE_ENCODINGS = {
    "mac-roman": rb"[a-z ][\x81\x87-\x90\x9a\x9d-\x9f\xc9\xca\xd0-\xd5\xdb]",
    "cp932": rb"[\x81-\x83\x88-\x90][\x40-\xfc]",
}
_BLOCK = 1 << 20
_HEAD = 1 << 18
_NOT_DATA = re.compile(
    r"\.|__MACOSX|~\$|(_SUCCESS|readme|licen[cs]e|thumbs|desktop)(\.\w+)?$", re.IGNORECASE
)
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, NotImplementedError)


class Source:
    """`parts` are the folders and the name that lead to it from what the user named."""

    def __init__(self, path: Path | zipfile.Path, parts: tuple[str, ...] = ()) -> None:
        self.path, self.parts = path, parts
        unzipped = Path(re.sub(r"(?i)\.gz$", "", path.name))
        self.stem, self.suffix = unzipped.stem, unzipped.suffix.lower()

    def __str__(self) -> str:
        return str(self.path)

    @cached_property
    def magic(self) -> bytes:
        """The first bytes, after gunzipping."""
        if self.path.is_dir():
            return b""
        with self.binary() as stream:
            return stream.read(8)

    @cached_property
    def is_folder(self) -> bool:
        """Whether it holds files: a folder, or a zip archive that is no office document."""
        if self.magic.startswith(b"PK\x03\x04") and isinstance(self.path, Path):
            with self.archive() as archive:
                return not {"xl/workbook.xml", "mimetype"} & set(archive.namelist())
        return self.path.is_dir()

    @cached_property
    def files(self) -> list["Source"]:
        """Every file below a folder, by name, without hidden files and read-me files."""
        limits.check(len(self.parts), limits.NESTING, f"The depth of {self}", "levels")
        paths: dict[tuple[str, ...], Path | zipfile.Path]
        if isinstance(self.path, Path) and not self.path.is_dir():
            with self.archive() as archive:
                root, names = zipfile.Path(self.path), archive.namelist()
            paths = {tuple(x.split("/")): root / x for x in names if not x.endswith("/")}
        else:
            with self._naming_damage():
                paths = {(x.name,): x for x in self.path.iterdir() if x.is_dir() or x.is_file()}
        found = []
        for parts in sorted(paths):
            if not any(map(_NOT_DATA.match, parts)):
                child = Source(paths[parts], (*self.parts, *parts))
                found += child.files if child.is_folder else [child]
        return found

    @contextlib.contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        with self._naming_damage(), self.path.open("rb") as stream:
            is_gzipped = stream.read(2) == b"\x1f\x8b"
            stream.seek(0)
            yield cast(IO[bytes], gzip.GzipFile(fileobj=stream)) if is_gzipped else stream

    @contextlib.contextmanager
    def archive(self) -> Iterator[zipfile.ZipFile]:
        with self.binary() as stream, zipfile.ZipFile(stream) as archive:
            if any(member.flag_bits & 1 for member in archive.infolist()):
                raise SentimentError(f"{self} has a password. Unpack it first.")
            self.check_unpacked(sum(member.file_size for member in archive.infolist()))
            yield archive

    def check_unpacked(self, size: int) -> None:
        if isinstance(self.path, Path):
            packed = self.path.stat().st_size
        else:
            packed = self.path.root.getinfo(self.path.at).compress_size
        limits.check_unpacked(size, packed, str(self))

    @cached_property
    def head(self) -> str:
        """The start of the text, for telling formats apart."""
        with self._text() as stream:
            head = stream.read(_HEAD).lstrip("\ufeff")
        if head.count("\0") > len(head) // 20 or head.startswith(("%PDF-", "{\\rtf")):
            raise self._not_text()
        return head

    def lines(self) -> Iterator[str]:
        """Each line with its ending, which may be that of any system."""
        with self._text() as stream:
            number = 0
            while line := stream.readline(limits.LINE_CHARACTERS + 1):
                number += 1
                if len(line) > limits.LINE_CHARACTERS:
                    where = f"Line {number:,} of {self}"
                    limits.check(len(line), limits.LINE_CHARACTERS, where, "characters")
                # Joining files leaves their byte-order marks at the starts of lines.
                yield line.lstrip("\ufeff")

    def read(self) -> str:
        with self._text() as stream:
            text = stream.read(limits.WHOLE_FILE_CHARACTERS + 1)
        limits.check(len(text), limits.WHOLE_FILE_CHARACTERS, str(self), "characters")
        return text.lstrip("\ufeff")

    @contextlib.contextmanager
    def _text(self) -> Iterator[IO[str]]:
        encoding = self._encoding
        with self.binary() as stream:
            try:
                yield io.TextIOWrapper(stream, encoding, newline="")
            except UnicodeError:
                raise SentimentError(
                    f"{self} is {encoding} text with some bytes that are not. "
                    "Save all of it as UTF-8."
                ) from None

    @cached_property
    def _encoding(self) -> str:
        sample, size = b"", 0
        with self.binary() as stream:
            # To the end, so that a cut-off or oversized archive is refused before any work.
            while block := stream.read(_BLOCK):
                size += len(block)
                self.check_unpacked(size)
                if not sample and not block.isascii():
                    sample = _beyond_ascii(block + stream.readline(_BLOCK))
        candidates = _ENCODINGS + [
            x for x, odd in _RARE_ENCODINGS.items() if re.search(odd, sample)
        ]
        if not (found := chardet.detect(sample, include_encodings=candidates)["encoding"]):
            raise self._not_text()
        return found

    def _not_text(self) -> SentimentError:
        return SentimentError(
            f"{self} is not text in a known encoding, nor an XLSX or Parquet file. "
            "Save it as CSV in UTF-8."
        )

    @contextlib.contextmanager
    def _naming_damage(self) -> Iterator[None]:
        try:
            yield
        except _DAMAGE as error:
            cause = getattr(error, "strerror", None) or f"it is damaged or cut off ({error})"
            raise SentimentError(f"Cannot read {self}: {cause}.") from None


def _beyond_ascii(block: bytes) -> bytes:
    """The passages that show the encoding, which much plain text would otherwise drown."""
    if b"\0" in block:  # UTF-16, whose start shows it
        return block
    # A pattern that began with the plain text before a passage would be tried at every byte.
    passages = re.finditer(rb"[\x80-\xff](?:[ -~]{0,20}[\x80-\xff])*[ -~]{0,20}", block)
    befores = ((block[max(x.start() - 20, 0) : x.start()], x[0]) for x in passages)
    return b"\n".join(re.split(rb"[^ -~]", before)[-1] + passage for before, passage in befores)


def open_source(name: str) -> Source:
    path = buckets.local_copy(name) if buckets.is_address(name) else local_path(name)
    try:
        path.stat()
    except FileNotFoundError:
        raise SentimentError(f"There is no file {name}. Check the path.") from None
    except (OSError, ValueError) as error:
        raise SentimentError(f"Cannot read {name}: {error}.") from None
    if not (path.is_file() or path.is_dir()):
        raise SentimentError(f"{name} is a pipe or a device. Save the reviews to a file first.")
    return Source(path)
