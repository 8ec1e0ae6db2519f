"""The best classical strategy for a nonlocal game, by branch and bound.

Shared randomness only mixes deterministic strategies, so one of those is best. The search fixes
the answers of all players but one, who then simply gives the best reply to each question. What
those replies must already lose is the bound.
"""

import dataclasses
from typing import NamedTuple

import numpy as np

from qbj.games.nonlocal_games.referees import Numbers, Referee
from qbj.support.errors import InputError

MAX_WORK = 120_000_000
"""The table entries that a search may fill, which take a second or two. The problem is NP-hard."""

# Enough entries at once to hide NumPy's overhead, which counts as this many.
_BATCH_ENTRIES = 50_000
_OVERHEAD_ENTRIES = 2_000
# Sums of the same weights in another order differ by less than this.
_ROUNDING = 1e-13


@dataclasses.dataclass(frozen=True)
class ClassicalPlay:
    """The highest classical chance of winning, and each player's answer to each question."""

    value: float
    answers: tuple[Numbers, ...]


class _Step(NamedTuple):
    """One player's question to answer next, and the sets of questions which that completes."""

    player: int
    question: int
    completed: np.ndarray


class _Branches(NamedTuple):
    """Some partial strategies.

    Attributes:
        chosen: The answer at each step so far, shape (steps, branches).
        losses: What each reply loses so far, shape (questions, answers, branches).
    """

    chosen: np.ndarray
    losses: np.ndarray

    def bounds(self) -> np.ndarray:
        return self.losses.min(axis=1).sum(axis=0)

    def take(self, columns: np.ndarray) -> "_Branches":
        return _Branches(self.chosen[:, columns], self.losses[..., columns])


def best_classical(referee: Referee) -> ClassicalPlay:
    """Returns an optimal strategy, or raises InputError past `MAX_WORK`."""
    counts = referee.questions.max(axis=0) + 1
    # The player with the most strategies is the one whose strategies are never listed.
    replier = int(np.argmax((counts * np.log(referee.wins.shape[1:]))[::-1]))
    replier = referee.players - 1 - replier
    order = [*(player for player in range(referee.players) if player != replier), replier]
    wins = referee.wins.transpose(0, *(player + 1 for player in order))
    found = _search(Referee(referee.questions[:, order], referee.weights, wins))
    answers = tuple(tuple(found[order.index(player)].tolist()) for player in range(len(order)))
    return ClassicalPlay(referee.value(answers), answers)


def _search(referee: Referee) -> list[np.ndarray]:
    """Goes depth first, a batch at a time. The last player replies."""
    counts = referee.questions.max(axis=0) + 1
    steps, step_of = _steps(referee)
    start = _Branches(np.zeros((0, 1), np.uint8), np.zeros((counts[-1], referee.wins.shape[-1], 1)))
    stack, best, least, work = [start], start, np.inf, 0
    while stack:
        branches = stack.pop()
        branches = branches.take(np.flatnonzero(branches.bounds() < least - _ROUNDING))
        depth, size = branches.chosen.shape
        if not size:
            continue
        if depth == len(steps):
            best = branches.take(branches.bounds().argmin(axis=0, keepdims=True))
            least = best.bounds()[0]
            continue
        longer = _extended(referee, branches, steps[depth], step_of)
        work += longer.losses.size + _OVERHEAD_ENTRIES * (len(steps[depth].completed) + 1)
        if work > MAX_WORK:
            raise InputError(
                "The game is too large for its classical value to be found exactly. Any game of "
                "two players is accepted if one has at most 2¹⁸ strategies and the other at most "
                "100 answers over all questions; a larger one, if few strategies are near the best."
            )
        ranked = longer.bounds().argsort(kind="stable")
        # The first descent is greedy, so that there is soon a strategy to beat.
        batch = 1 if least == np.inf else max(_BATCH_ENTRIES // start.losses.size, 1)
        stack += [longer.take(ranked[at : at + batch]) for at in range(0, len(ranked), batch)][::-1]

    answers = [np.zeros(count, dtype=int) for count in counts[:-1]]
    for step, answer in zip(steps, best.chosen[:, 0], strict=True):
        answers[step.player][step.question] = answer
    return [*answers, best.losses[..., 0].argmin(axis=1)]


def _steps(referee: Referee) -> tuple[list[_Step], np.ndarray]:
    """Orders the questions so that the bound rises early, and gives the steps of each set.

    The next question is the one most tied to the replies that earlier answers already bear on.
    """
    asked, replies = referee.questions[:, :-1], referee.questions[:, -1]
    labels = asked * referee.players + np.arange(referee.players - 1)
    names, variables = np.unique(labels, return_inverse=True)
    variables = variables.reshape(asked.shape)
    ties = np.zeros((len(names), replies.max() + 1))
    np.add.at(ties, (variables, replies[:, None]), referee.weights[:, None])
    overlaps = ties @ ties.T

    pull, order = overlaps.diagonal().copy(), []
    for _ in names:
        order.append(pull.argmax())
        pull += overlaps[order[-1]]
        pull[order[-1]] = -np.inf
    step_of = np.argsort(order)[variables]
    last = step_of.max(axis=1)
    steps = []
    for index, name in enumerate(names[order].tolist()):
        question, player = divmod(name, referee.players)
        steps.append(_Step(player, question, np.flatnonzero(last == index)))
    return steps, step_of


def _extended(referee: Referee, branches: _Branches, step: _Step, step_of: np.ndarray) -> _Branches:
    """Gives each branch every answer to one more question."""
    count, size = referee.wins.shape[step.player + 1], branches.chosen.shape[1]
    answers = np.arange(count, dtype=np.uint8).repeat(size)
    chosen = np.vstack([np.tile(branches.chosen, count), answers])
    losses = np.tile(branches.losses, count)
    for row in step.completed:
        lost = referee.weights[row] * ~referee.wins[row]
        losses[referee.questions[row, -1]] += lost[tuple(chosen[step_of[row]])].T
    return _Branches(chosen, losses)
