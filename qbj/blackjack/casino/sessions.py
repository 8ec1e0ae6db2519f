"""Plays sessions block by block, with the same results for any number of workers.

Workers play a block before the bankrolls at its start are known, as if money were unlimited. The
blocks are then booked in order, and one in which a bankroll could have run short is played again
with the real money.
"""

import collections
import contextlib
import dataclasses
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from qbj.blackjack.casino.blocks import UNLIMITED, Block, block_rounds
from qbj.blackjack.casino.ledger import Ledger
from qbj.blackjack.casino.narration import Narrator
from qbj.blackjack.casino.seating import Seating
from qbj.support.progress import progress_bar, show_progress

MAX_TRACE_STEPS = 1_000
_MAX_TRACE_VALUES = 8_000_000


@dataclasses.dataclass(frozen=True)
class _Task:
    """A block of a session, and the stretch of the trace that falls in it."""

    session: int
    number: int
    start: int
    rounds: int
    points: slice


def play_sessions(seating: Seating, seed: int, hands: int, sessions: int, workers: int) -> Ledger:
    """Plays `sessions` independent sessions of `hands` rounds."""
    seats = seating.game.seats
    steps = min(hands, MAX_TRACE_STEPS, _MAX_TRACE_VALUES // (sessions * len(seats)))
    marks = np.array([hands * step // steps for step in range(steps + 1)])
    ledger = Ledger(seating, sessions, marks)
    narrates = any(seat.verbose for seat in seats)

    def play(task: _Task, funds: Sequence[int]) -> Block:
        block = Block(
            seating, (seed, task.session, task.number), funds, marks[task.points] - task.start
        )
        if narrates:
            narrator = Narrator(seating, task.start, funds)
            for played in range(task.rounds):
                if not block.play(played + 1):
                    break
                print(narrator.tell(block.events))
        block.play(task.rounds)
        return block.close()

    tasks = _tasks(ledger, hands, block_rounds(seating))
    blocks: Iterator[tuple[_Task, Block]]
    if workers == 1 or narrates:
        blocks = ((task, play(task, ledger.funds(task.session))) for task in tasks)
    else:
        blocks = _in_parallel(seating, ledger, tasks, play, workers)
    without_bar = show_progress(False) if narrates else contextlib.nullcontext()
    with without_bar, progress_bar("Dealing", hands * sessions) as advance:
        for task, block in blocks:
            ledger.book(task.session, task.start, task.points, block)
            advance(task.rounds)
    return ledger


def rounds_in_stack(seating: Seating, seed: int) -> tuple[int, int]:
    """Returns how many rounds the stacked cards complete, and how many cards those rounds use."""
    block = Block(seating, (seed, 0, 0), seating.funds)
    stacked = len(seating.game.stacked)
    rounds = used = 0
    while used < stacked and block.play(rounds + 1):
        if block.position > stacked and not (block.voids and stacked == seating.size):
            break
        rounds = rounds + 1
        used = block.position
    return rounds, used


def _tasks(ledger: Ledger, hands: int, length: int) -> Iterator[_Task]:
    for session in range(ledger.sessions):
        for number, start in enumerate(range(0, hands, length)):
            if ledger.is_over(session):
                break
            rounds = min(length, hands - start)
            first, last = np.searchsorted(ledger.marks, [start, start + rounds], side="right")
            yield _Task(session, number, start, rounds, slice(first, last))


def _in_parallel(
    seating: Seating,
    ledger: Ledger,
    tasks: Iterator[_Task],
    play: Callable[[_Task, Sequence[int]], Block],
    workers: int,
) -> Iterator[tuple[_Task, Block]]:
    """Yields the blocks in order. Each must be booked before the next is asked for."""

    def supposed_funds(task: _Task) -> list[int]:
        funds = ledger.funds(task.session)
        if task.number == 0:
            return funds
        return [UNLIMITED if ticks >= seating.least_ticks else ticks for ticks in funds]

    def confirmed(task: _Task, future: Future[Block]) -> tuple[_Task, Block]:
        block = future.result()
        funds = ledger.funds(task.session)
        needed = (block.seats["most"] - block.seats["lowest"]).tolist()
        seats = zip(block.funds, funds, needed, strict=True)
        holds = all(real == supposed or real >= need for supposed, real, need in seats)
        return task, block if holds else play(task, funds)

    # The kernel releases the interpreter lock, so threads share the cores.
    pool = ThreadPoolExecutor(workers)
    pending: collections.deque[tuple[_Task, Future[Block]]] = collections.deque()
    try:
        for task in tasks:
            pending.append((task, pool.submit(play, task, supposed_funds(task))))
            if len(pending) > 2 * workers:
                yield confirmed(*pending.popleft())
        while pending:
            yield confirmed(*pending.popleft())
    finally:
        pool.shutdown(cancel_futures=True)
