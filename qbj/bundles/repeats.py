"""Finds the jobs in a file's rows, which may have grown or been pasted since the last import."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.stats import dirichlet_multinomial

from qbj.bundles.counts import BitCount

Counts: TypeAlias = Mapping[str, int]

# A smaller job could match some rows of another by chance.
_MIN_PASTED_SHOTS = 10
# New shots favour totals by such odds in at most one job of as many.
_ODDS_OF_TOTALS = 1_000


class _Row(NamedTuple):
    """One of a circuit's rows. The rows of a `block` follow each other in the file."""

    bits: str
    shots: int
    block: int


def jobs_in(
    rows: Sequence[BitCount], earlier: Callable[[str], Sequence[Counts]]
) -> list[dict[str, Counts]]:
    """Returns each circuit's first counts, then the second of those that have two, and so on.

    Args:
        rows: A file's rows, in its order.
        earlier: Gives the counts that a circuit has already. Their rows are kept apart.
    """
    blocks = [list(block) for _, block in itertools.groupby(rows, lambda row: row.circuit)]
    is_by_circuit = 2 * len(blocks) <= len(rows)
    own: dict[str, list[_Row]] = defaultdict(list)
    for number, block in enumerate(blocks):
        own[block[0].circuit] += [_Row(r.bits, r.shots, number * is_by_circuit) for r in block]
    has_row_for_each_shot = all(row.shots == 1 for row in rows)
    jobs: dict[int, dict[str, Counts]] = defaultdict(dict)
    for circuit, its_rows in own.items():
        for number, counts in enumerate(_jobs(its_rows, earlier(circuit), has_row_for_each_shot)):
            jobs[number][circuit] = counts
    return list(jobs.values())


def are_running_totals(
    job: Mapping[str, Counts], earlier: Callable[[str], Sequence[Counts]]
) -> bool:
    """Whether a job's counts have the earlier ones added in, and so resemble them too closely."""
    evidence = 0.0
    for circuit, counts in job.items():
        if not (known := earlier(circuit)) or counts in known:
            continue
        before = sum(map(Counter, known), Counter[str]())
        if not before <= Counter(counts):
            return False
        old, whole = (np.array([each[bits] for bits in counts]) for each in (before, counts))
        added, belief = whole - old, old + 0.5
        if added.any():
            evidence += dirichlet_multinomial.logpmf(added, belief, added.sum())
        evidence -= dirichlet_multinomial.logpmf(whole, belief, whole.sum())
    return bool(evidence > np.log(_ODDS_OF_TOTALS))


def _jobs(rows: list[_Row], earlier: Sequence[Counts], are_shots: bool) -> Iterator[Counts]:
    known = sorted(earlier, key=lambda counts: -sum(counts.values()))
    # Read from the front, a job that was pasted twice could lose its first row to the one before.
    before = _after_first_job(rows[::-1], are_shots)
    last = _difference(rows, before)
    if len(last) > 1 and not are_shots and _without(last, before) is not None:
        known.append(last)
    is_first = True
    while rows:
        ways = [_after] if are_shots else [_after, _without]
        rests = (way(counts, rows) for way in ways for counts in known)
        rest = next((each for each in rests if each is not None), None)
        rest = _after_first_job(rows, are_shots) if rest is None else rest
        counts = _difference(rows, rest)
        is_part = not are_shots and any(counts.items() < other.items() for other in known)
        if not is_part or (is_first and sum(counts.values()) < _MIN_PASTED_SHOTS):
            yield counts
        known, rows, is_first = known if counts in known else [*known, counts], rest, False


def _after(counts: Counts, rows: list[_Row]) -> list[_Row] | None:
    """Returns the other rows, if the first ones add up to some counts."""
    wanted = sum(counts.values())
    totals = itertools.accumulate(row.shots for row in rows)
    end = next((end for end, total in enumerate(totals, 1) if total >= wanted), 0)
    return rows[end:] if _summed(rows[:end]) == Counter(counts) else None


def _without(counts: Counts, rows: list[_Row]) -> list[_Row] | None:
    """Returns the other rows, if those of some counts are among them, as in a sorted log."""
    wanted, rest = dict(counts), []
    for row in rows:
        if wanted.get(row.bits) == row.shots:
            del wanted[row.bits]
        else:
            rest.append(row)
    return None if wanted else rest


def _after_first_job(rows: list[_Row], are_shots: bool) -> list[_Row]:
    """A job's rows stand together and, unless each is one shot, name no outcome twice."""
    block = [row.bits for row in itertools.takewhile(lambda row: row.block == rows[0].block, rows)]
    if are_shots:
        half = len(block) // 2
        is_doubled = half >= _MIN_PASTED_SHOTS and block[:half] == block[half:]
        return rows[half if is_doubled and len(set(block)) > 1 else len(block) :]
    firsts: dict[str, int] = {}
    again = [place for place, bits in enumerate(block) if firsts.setdefault(bits, place) < place]
    if len(list(itertools.groupby(block))) == len(firsts):  # The rows are sorted by outcome.
        return [rows[place] for place in again] + rows[len(block) :]
    return rows[again[0] :]


def _difference(rows: Sequence[_Row], rest: Sequence[_Row]) -> dict[str, int]:
    return dict(sorted((_summed(rows) - _summed(rest)).items()))


def _summed(rows: Sequence[_Row]) -> Counter[str]:
    total: Counter[str] = Counter()
    for row in rows:
        total[row.bits] += row.shots
    return total
