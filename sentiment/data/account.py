"""What became of every row of a file."""

from collections import Counter, defaultdict

_ROWS_SHOWN = 3


class Account:
    """It keeps counts and the first few row numbers, so its size does not grow with the file."""

    def __init__(self) -> None:
        self.read = 0
        self.left_out: Counter[str] = Counter()
        self.flawed: Counter[str] = Counter()  # rows that are used without one of their values
        self._first_rows: dict[str, list[int]] = defaultdict(list)

    @property
    def used(self) -> int:
        return self.read - self.left_out.total()

    def leave_out(self, row: int, reason: str) -> None:
        self._count(self.left_out, row, reason)

    def note_flaw(self, row: int, reason: str) -> None:
        self._count(self.flawed, row, reason)

    def _count(self, counts: Counter[str], row: int, reason: str) -> None:
        counts[reason] += 1
        if counts[reason] <= _ROWS_SHOWN:
            self._first_rows[reason].append(row)

    def __str__(self) -> str:
        return self.described(with_rows=True)

    def described(self, with_rows: bool) -> str:
        line = f"Read {self.read:,} row{'s' * (self.read != 1)} and used {self.used:,}."
        for heading, counts in (("Left out", self.left_out), ("Used despite", self.flawed)):
            entries = (self._entry(x, n) if with_rows else f"{n:,} {x}" for x, n in counts.items())
            line += f" {heading}: {'; '.join(entries)}." * bool(counts)
        return line + " Data rows count from 0." * bool(with_rows and self._first_rows)

    def _entry(self, reason: str, count: int) -> str:
        rows = ", ".join(map(str, self._first_rows[reason])) + ", ..." * (count > _ROWS_SHOWN)
        return f"{count:,} {reason} (row{'s' * (count > 1)} {rows})"
