"""The books of a run: what the blocks add up to, in memory that does not grow with the rounds."""

import numpy as np

from qbj.blackjack.casino import layout
from qbj.blackjack.casino.blocks import Block
from qbj.blackjack.casino.seating import Seating


class Ledger:
    """Sums over blocks, which must be booked in order. Arrays have a row for each seat.

    Attributes:
        marks: The numbers of rounds after which the trace has a point.
        sums: Rounds, chips wagered and ticks won, as exact integers.
        tallies: The same at each true count, and the sum of squared ticks won.
        shoe_sums: The sums over shoes of `layout.SEAT`.
        traces: Ticks won so far, shape (seats, sessions, marks).
        ruined_at: The round in which each session ruined the seat, or −1.
    """

    def __init__(self, seating: Seating, sessions: int, marks: np.ndarray) -> None:
        seats = len(seating.seats)
        self.sessions = sessions
        self.marks = marks
        self.voids = 0
        self.sums = np.zeros((seats, 3), dtype=object)
        self.tallies = np.zeros((seats, len(layout.COUNTS), 4))
        self.shoe_sums = np.zeros((seats, 4))
        self.traces = np.zeros((seats, sessions, len(marks)))
        self.ruined_at = np.full((seats, sessions), -1)
        self.ruined_at[[ticks < seating.least_ticks for ticks in seating.funds]] = 0
        self._seating = seating
        self._session = 0
        self._funds = seating.funds

    def funds(self, session: int) -> list[int]:
        """Returns each seat's ticks after the blocks of a session that are booked so far."""
        return self._funds if session == self._session else self._seating.funds

    def is_over(self, session: int) -> bool:
        return bool((self.ruined_at[:, session] >= 0).all())

    def book(self, session: int, start: int, points: slice, block: Block) -> None:
        """Adds a block that begins after `start` rounds, and holds the marks at `points`."""
        seats = block.seats
        before = self.funds(session)
        so_far = [
            float(now - first) for now, first in zip(before, self._seating.funds, strict=True)
        ]
        self.traces[:, session, points] = (block.trace + so_far).T
        # This is final if every seat is now ruined; otherwise later blocks write over it.
        self.traces[:, session, points.stop :] = (seats["net"] + so_far)[:, None]
        self.sums += seats["tallies"].sum(axis=1)[:, :3].astype(object)
        self.tallies[..., :3] += seats["tallies"][..., :3]
        self.tallies[..., 3] += seats["squares"]
        self.shoe_sums += seats["shoe_sums"]
        self.voids += block.voids
        self._session = session
        self._funds = [
            ticks + net for ticks, net in zip(before, seats["net"].tolist(), strict=True)
        ]
        for number, (then, now) in enumerate(zip(before, self._funds, strict=True)):
            if now < self._seating.least_ticks <= then:
                self.ruined_at[number, session] = start + seats["lowest_round"][number]
