"""Compiled record-keeping: a block's sums, its trace and its log."""

import numpy as np
from numpy import uint64

from qbj.blackjack.casino.shoe import Record, compiled, inlined


@inlined
def book(table: Record, seat: Record, count: int, bet: int, won: int) -> None:
    seat.net += won
    seat.shoe_wagered += bet
    seat.tallies[count, 0] += 1
    seat.tallies[count, 1] += bet
    seat.tallies[count, 2] += won
    seat.squares[count] += float(won) * float(won)
    if seat.net < seat.lowest:
        seat.lowest = seat.net
        seat.lowest_round = table.round


@compiled
def close_shoe(seats: np.ndarray) -> None:
    """Adds the shoe just played to the sums behind each seat's standard error."""
    for number in range(len(seats)):
        seat = seats[number]
        net = float(seat.net - seat.shoe_start)
        wagered = float(seat.shoe_wagered)
        seat.shoe_sums[0] += wagered > 0
        seat.shoe_sums[1] += net * net
        seat.shoe_sums[2] += net * wagered
        seat.shoe_sums[3] += wagered * wagered
        seat.shoe_start, seat.shoe_wagered = seat.net, 0


@inlined
def mark(table: Record, seats: np.ndarray, marks: np.ndarray, trace: np.ndarray) -> None:
    if table.round == marks[uint64(table.mark)]:
        for number in range(len(seats)):
            trace[table.mark, number] = seats[number].net
        table.mark += 1


@inlined
def note(table: Record, log: np.ndarray, event: int, seat: int, first: int, second: int) -> None:
    if table.logs:
        row = table.events
        log[row, 0], log[row, 1], log[row, 2], log[row, 3] = event, seat, first, second
        table.events += 1
