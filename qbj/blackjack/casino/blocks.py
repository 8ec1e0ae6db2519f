"""A block: a fixed run of rounds whose cards depend on the seed and its own number alone."""

from collections.abc import Sequence

import numpy as np

from qbj.blackjack.casino import layout
from qbj.blackjack.casino.kernel import close_shoe, play_rounds
from qbj.blackjack.casino.seating import Seating
from qbj.support.seeds import derive_seed

UNLIMITED = 2**62
"""More ticks than a block can lose."""


def block_rounds(seating: Seating) -> int:
    """A block starts with a shuffle, so it is long enough for that to cut few shoes short."""
    return max(2**18, 100 * seating.size)


class Block:
    """The state of the kernel during one block.

    Attributes:
        funds: Each seat's ticks at the start.
        seats: Each seat's `layout.SEAT` record, which holds its results.
        trace: Each seat's net ticks at each mark, shape (marks, seats).
        arrays: What `kernel.play_rounds` takes, in its order.
    """

    def __init__(
        self,
        seating: Seating,
        seed: tuple[int, int, int],
        funds: Sequence[int],
        marks: Sequence[int] | np.ndarray = (),
    ) -> None:
        """Readies a block.

        Args:
            seating: The table.
            seed: The run's seed, the session's number and the block's number.
            funds: Each seat's ticks.
            marks: The rounds of this block after which the trace takes a point.
        """
        stacked = seating.game.stacked if seed[2] == 0 else ()
        self.funds = funds
        self.seats = seating.seats.copy()
        self.seats["funds"] = [min(ticks, UNLIMITED) for ticks in funds]
        self.cards = seating.cards(stacked)
        self._table = seating.table.copy()
        self._table["stacked"] = len(stacked)
        shuffle_state, random_state = divmod(derive_seed(*seed), 2**64)
        self._table["shuffle_state"] = shuffle_state
        self._table["random_state"] = random_state
        self.trace = np.zeros((len(marks), len(funds)), dtype=np.int64)
        self._log = np.empty((layout.MAX_EVENTS if self._table["logs"][0] else 0, 4), np.int64)
        self.arrays = {
            "tables": self._table,
            "seats": self.seats,
            "hands": seating.hands,
            "plans": seating.plans,
            "automaton": seating.automaton,
            "cards": self.cards,
            "tags": seating.tags,
            "running": np.zeros(len(seating.tags) * seating.room, dtype=np.int32),
            "marks": np.append(np.asarray(marks, dtype=np.int64), -1),
            "trace": self.trace,
            "log": self._log,
        }

    def play(self, rounds: int) -> bool:
        """Plays on to `rounds` rounds in all. Returns False if every seat is ruined before."""
        play_rounds(*self.arrays.values(), rounds)
        return self.rounds == rounds

    def close(self) -> "Block":
        """Ends the last shoe, and completes the trace of a block that ended in ruin."""
        close_shoe(self.seats)
        self.trace[self._table["mark"][0] :] = self.seats["net"]
        return self

    @property
    def rounds(self) -> int:
        return int(self._table["round"][0])

    @property
    def position(self) -> int:
        """How many cards of this shoe are dealt."""
        return int(self._table["position"][0])

    @property
    def voids(self) -> int:
        return int(self._table["voids"][0])

    @property
    def events(self) -> list[list[int]]:
        """What happened in the last round, if the table logs."""
        return self._log[: self._table["events"][0]].tolist()
