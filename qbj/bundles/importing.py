"""Turns a machine's counts into batches of its own run."""

import contextlib
import functools
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from qbj.bundles.bundle import Export, ExportedTask, held_shots, signed, signed_id
from qbj.bundles.count_files import CountRow, Found
from qbj.bundles.counts import BitCount, circuit_name, read_rows, summed
from qbj.bundles.guard import OVERRIDE, Observed, check_counts, foreign_files, order_lead
from qbj.bundles.repeats import Counts, are_running_totals, jobs_in
from qbj.pipeline.recording import provenance
from qbj.pipeline.runners.replays import chance_of_counts
from qbj.readouts.scoring import ScoringReadout
from qbj.records.folder import Folder
from qbj.records.journal import append_records
from qbj.records.lines import Record
from qbj.support.errors import InputError
from qbj.support.hashing import content_id
from qbj.support.progress import notice

# A file with fewer circuits says too little to be judged apart from the others.
_JUDGED_ALONE = 8
# Counts at least this likely, such as {"01": 1000}, can come out the same in two runs.
_COULD_RECUR = 1e-4


class Source(NamedTuple):
    """One file's rows. `label` names it in messages, and its form may know its bit order."""

    label: str
    rows: Sequence[BitCount]
    bit_order: str
    knows_order: bool


class Importer:
    """Adds counts to a folder under one machine's name.

    Attributes:
        widths: The number of measured bits of each exported circuit, by `circuit_name`.
        repeated: How many results were left out because the folder had them.
    """

    def __init__(
        self,
        folder: Folder,
        exports: Sequence[Export],
        name: str,
        read_readout: Callable[[Record], ScoringReadout],
    ) -> None:
        self._folder, self._exports, self._name = folder, exports, name
        self._tasks = {circuit_name(task.file): task for each in exports for task in each.tasks}
        self._setups = {
            record["id"]: record
            for export in exports
            for record in export.records
            if record["kind"] == "setup"
        }
        self._readout = functools.cache(lambda setup: read_readout(self._setups[setup]))
        self._added: dict[str, list[Record]] = defaultdict(list)
        self.repeated = 0
        self._kept = {n: len(self._setups[t.case]["qubits"]) for n, t in self._tasks.items()}
        self.widths = {n: self._kept[n] + task.spare_bits for n, task in self._tasks.items()}

    def read(self, files: Sequence[tuple[str, Found]], bit_order: str | None) -> list[Source]:
        """Returns the rows of some files, given with their labels.

        Results that name no circuit go by the manifest's order. Several files of them are each a
        whole job, or else the parts of one.
        """
        sources = [self._source(label, found.rows, bit_order) for label, found in files]
        jobs = [(label, found.unnamed) for label, found in files if found.unnamed]
        if len(jobs) > 1 and any(len(job) != len(self._exports[-1].to_run) for _, job in jobs):
            jobs = [("all that was given", [rows for _, job in jobs for rows in job])]
        sources += [self._in_order(label, job, bit_order) for label, job in jobs]
        return [source for source in sources if source.rows]

    def check(self, sources: Sequence[Source]) -> None:
        """Refuses counts that seem misread or mixed up, and tells of lesser doubts."""
        totals = [summed(source.rows) for source in sources]
        by_source = [[self._observed(*entry) for entry in own.items()] for own in totals]
        for source, observed in zip(sources, by_source, strict=True):
            if len(observed) >= _JUDGED_ALONE:
                check_counts(observed, source.label, source.bit_order)
        whole = [each for observed in by_source for each in observed]
        label = sources[0].label if len(sources) == 1 else "these files"
        check_counts(whole, label, sources[0].bit_order)
        if foreign := foreign_files(whole):
            raise InputError(
                f"{len(foreign):,} of the circuits in {label}, such as {foreign[0]}, keep giving "
                "outcomes that they should not. Check that their counts are not swapped. "
                + OVERRIDE
            )
        for source in sources:
            jobs = jobs_in(source.rows, self._known_counts)
            if len(jobs) == 1 and are_running_totals(jobs[0], self._known_counts):
                raise InputError(
                    f"The counts in {source.label} seem to be running totals, which include the "
                    f"shots imported before. Give each job's own counts. {OVERRIDE}"
                )
        is_trusted = not all(source.knows_order for source in sources)
        if is_trusted and not order_lead(whole) and not all(e.is_calibration for e in whole):
            notice("These counts fit both bit orders about equally, so yours is taken on trust.")

    def add(self, sources: Sequence[Source], is_named: bool) -> tuple[list[Record], Path | None]:
        """Records what is new. Returns those batches, and the file that holds them, if any.

        Args:
            sources: The counts.
            is_named: Whether the user has said which machine they are from.
        """
        for source in sources:
            unasked = set() if is_named else self._unasked(source)
            for job in jobs_in(source.rows, self._known_counts):
                new = list(self._new_batches(job))
                self.repeated += len(job) - len(new)
                for batch in new:
                    if circuit_name(batch["file"]) in unasked:
                        raise InputError(
                            f"No export asked {self._name} for the counts of {batch['file']} in "
                            f"{source.label}, so they may be another machine's. Say whose they "
                            f"are with --name, such as --name {self._name!r} to add them to its "
                            "own. Nothing was changed."
                        )
                    self._added[batch["task"]].append(batch)
        batches = [batch for own in self._added.values() for batch in own]
        if not batches:
            return [], None
        # Each file holds its own runs and points, so deleting it undoes this import and no other.
        headings = {content_id(r): r for export in self._answered() for r in export.records}
        path = append_records(self._folder.path, signed([*headings.values(), *batches], self._name))
        self._folder.scan(path)
        return batches, path

    def unfinished(self) -> tuple[list[ExportedTask], list[ExportedTask]]:
        """Returns the latest export's circuits with no counts, and those with too few shots."""
        latest = self._exports[-1]
        missing: list[ExportedTask] = []
        short: list[ExportedTask] = []
        for task in latest.tasks:
            held = held_shots(self._folder, task.id, self._name)
            before = task.held if latest.name == self._name else 0
            if held < latest.shots:
                (short if held > before else missing).append(task)
        return missing, short

    def _source(self, label: str, rows: Sequence[CountRow], bit_order: str | None) -> Source:
        own = rows[0].bit_order if rows else None
        read = read_rows(rows, self.widths, bit_order)
        read = [row._replace(bits=row.bits[: self._kept[row.circuit]]) for row in read]
        return Source(label, read, own or bit_order or "", knows_order=own is not None)

    def _in_order(self, label: str, job: Sequence[list[CountRow]], bit_order: str | None) -> Source:
        def source_for(export: Export) -> Source:
            if len(job) != len(export.to_run):
                raise InputError(
                    f"There are {len(job):,} results in {label}, and manifest.json lists "
                    f"{len(export.to_run):,} circuits. Results that name no circuit must be those "
                    "of all, in its order. Otherwise key each by its circuit's `file`."
                )
            pairs = zip(export.to_run, job, strict=True)
            rows = [row._replace(circuit=task.file) for task, own in pairs for row in own]
            return self._source(label, rows, bit_order)

        for export in self._exports[:-1]:  # It may be an earlier export's job, given again.
            with contextlib.suppress(InputError):
                if self._has_earlier_counts(source := source_for(export)):
                    return source
        return source_for(self._exports[-1])

    def _has_earlier_counts(self, source: Source) -> bool:
        """Whether a file holds counts that the machine has given already, beyond all chance."""
        jobs = jobs_in(source.rows, self._known_counts)
        again = [c for job in jobs for n, c in job.items() if c in self._known_counts(n)]
        return math.prod(map(chance_of_counts, again)) < _COULD_RECUR

    def _observed(self, name: str, counts: Mapping[str, int]) -> Observed:
        task = self._tasks[name]
        readout = self._readout(task.case)
        return Observed(
            file=task.file,
            setup=task.case,
            counts=counts,
            readout=readout,
            ideal=readout.ideal(np.array([task.bit_chances]))[0],
            qubits=self._setups[task.case]["qubits"],
            is_calibration=task.kind == "readout",
        )

    def _known_counts(self, name: str) -> list[Counts]:
        return [batch["counts"] for batch in self._batches(self._tasks[name])]

    def _unasked(self, source: Source) -> set[str]:
        """Names a file's circuits for which the machine owes no shots.

        A file that holds the machine's earlier counts too is its log, and so needs no name.
        """
        if self._has_earlier_counts(source):
            return set()
        asked: Counter[str] = Counter()
        for export in (each for each in self._exports if each.name == self._name):
            asked |= Counter({circuit_name(t.file): export.shots - t.held for t in export.tasks})
        names = {row.circuit for row in source.rows}
        for name in names:
            own = (b for b in self._batches(self._tasks[name]) if circuit_name(b["file"]) == name)
            asked[name] -= sum(batch["shots"] for batch in own)
        return {name for name in names if asked[name] <= 0}

    def _new_batches(self, job: Mapping[str, Counts]) -> Iterator[Record]:
        """Yields a job's unsigned batches, but for those that the machine already has.

        Counts are known by what they say, so a copy in another format or in a longer file is a
        repeat too. Equal counts are new shots only if chance can explain them, and they answer a
        later export or stand among counts that mostly differ from the earlier ones.
        """
        earlier = {name: self._batches(self._tasks[name]) for name in job}
        answers = {
            name: [batch["counts"] for batch in batches if circuit_name(batch["file"]) == name]
            for name, batches in earlier.items()
        }
        answered = [(counts, answers[n]) for n, counts in job.items() if answers[n]]
        differing = sum(counts not in known for counts, known in answered)
        # Counts of a single outcome would agree in any run, so they say nothing either way.
        agreeing = sum(counts in known and len(counts) > 1 for counts, known in answered)
        job_id = content_id(job)
        for name, counts in job.items():
            if all(batch["counts"] != counts for batch in earlier[name]):
                yield self._batch(self._tasks[name], counts)
            elif (counts not in answers[name] or differing > agreeing) and _could_recur(counts):
                yield self._batch(self._tasks[name], counts, name, job_id)

    def _batches(self, task: ExportedTask) -> list[Record]:
        places = self._folder.batches(signed_id(task.id, self._name), exact=False)
        return [*self._folder.read(places), *self._added.get(task.id, ())]

    def _batch(self, task: ExportedTask, counts: Mapping[str, int], *occasion: str) -> Record:
        return {
            "kind": "batch",
            # As the id comes from the counts, two folders that both imported them can be merged.
            "id": content_id([task.id, counts, *occasion]),
            **task.heading,
            "shots": sum(counts.values()),
            "seed": None,
            **provenance(),
            "file": task.file,
            "counts": counts,
        }

    def _answered(self) -> list[Export]:
        """Returns the exports that the new batches belong to.

        Many share their calibration circuits, so those alone do not revive an abandoned one.
        """
        answered = [
            export
            for export in self._exports
            if any(task.kind == "task" and task.id in self._added for task in export.tasks)
        ]
        rest = self._added.keys() - {task.id for export in answered for task in export.tasks}
        for export in reversed(self._exports):
            if own := rest.intersection(task.id for task in export.tasks):
                answered.append(export)
                rest -= own
        return answered


def _could_recur(counts: Mapping[str, int]) -> bool:
    return chance_of_counts(counts) >= _COULD_RECUR
