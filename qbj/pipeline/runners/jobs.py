"""The records of jobs on the Quantum Engine. Each is written before its job is submitted."""

import uuid
from collections.abc import Iterator, Mapping

from qbj.pipeline.recording import now, provenance
from qbj.pipeline.tasks import Tasks
from qbj.records.folder import Folder
from qbj.records.lines import Record
from qbj.simulators.distributions import Histogram
from qbj.support.hashing import content_id


def job_record(tasks: Tasks, routed: Mapping[str, float], place: Record) -> Record:
    """Names a new job, and says all that is needed to record its results without its run.

    Args:
        tasks: What it runs.
        routed: The noiseless value of each task that has one case.
        place: The fields that say where it runs.
    """
    name = uuid.uuid4().hex
    return {
        "kind": "job",
        "id": f"qbj-job-{name}",
        "program_id": f"qbj-program-{name}",
        **place,
        "date": now("microseconds"),
        "setup": tasks.program.id,
        "bits": len(tasks.program.bit_names),
        "shots": tasks.shots,
        "tasks": [
            {"task": task, **fields, "routed": routed.get(task)}
            for task, fields in zip(tasks.ids, tasks.fields, strict=True)
        ],
    }


def failure_record(job: Record, cause: str) -> Record:
    """Says that a job will never give results, so that its tasks may be submitted again."""
    return {"kind": "job_failure", "job_id": job["id"], "cause": cause, "date": now()}


def batch_ids(job: Record) -> list[str]:
    """Names a job's results so that they count once, however often they are fetched."""
    return [content_id([job["id"], task["task"]]) for task in job["tasks"]]


def batch_notes(job: Record) -> Record:
    """Returns the fields by which a batch tells where it came from."""
    return {"job_id": job["id"]} | {n: job[n] for n in ("program_id", "snapshot", "config")}


def fetched_records(job: Record, counts: Histogram) -> list[Record]:
    """Returns the batches of a job whose own run has ended."""
    common = {"setup": job["setup"], "seed": None, **provenance(), **batch_notes(job)}
    return [
        {"kind": "batch", "id": name, **task, "shots": sum(row.values()), **common, "counts": row}
        for name, task, row in zip(batch_ids(job), job["tasks"], counts.weights(), strict=True)
    ]


def live_jobs(folder: Folder) -> Iterator[Record]:
    """Yields the jobs that have given results, or still may."""
    return folder.read([place for job, place in folder.jobs.items() if job not in folder.failures])


def unfetched_tasks(job: Record, folder: Folder) -> list[str]:
    """Returns the tasks whose result from this job is not in the folder."""
    return [
        task["task"]
        for task, name in zip(job["tasks"], batch_ids(job), strict=True)
        if all(batch.id != int(name, 16) for batch in folder.batches(task["task"], exact=False))
    ]
