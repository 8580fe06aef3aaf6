"""The rows of the result."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from statistics import median


@dataclass(frozen=True)
class Row:
    work: str
    peer: str
    ours: str
    theirs: str
    ratio: str
    target: str
    met: str


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.2f} s"


def time_row(work: str, peer: str, ours: Sequence[float], theirs: Sequence[float], target: float) -> Row:
    """The ratio is taken within each round, where both sides met the same load."""
    ratio = median(mine / other for mine, other in zip(ours, theirs, strict=True))
    met = "yes" if ratio <= target else "**no**"
    return Row(work, peer, duration(median(ours)), duration(median(theirs)), f"{ratio:.3f}", f"{target:g}", met)


def memory_row(work: str, peer: str, ours: Sequence[float], theirs: Sequence[float], target: float) -> Row:
    mine, other = max(ours), max(theirs)
    met = "yes" if mine <= target else "**no**"
    return Row(work, peer, f"{mine:.1f} MB", f"{other:.1f} MB", f"{mine / other:.3f}", f"{target:g} MB", met)


def count_row(work: str, peer: str, ours: int, theirs: int, target: float) -> Row:
    met = "yes" if ours <= target * theirs else "**no**"
    return Row(work, peer, f"{ours:,}", f"{theirs:,}", f"{ours / theirs:.3f}", f"{target:g}", met)


def line(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"


def markdown(rows: Sequence[Row]) -> str:
    lines = [("Work", "Peer", "Tortie", "Peer's", "Ratio", "At most", "Met"), ("---",) * 7, *map(astuple, rows)]
    return "\n".join(map(line, lines))
