"""Scoring shots for all deals at once, against scoring them a deal at a time."""

import json

import numpy as np
import pytest

import qbj
from qbj.blackjack.encodings.shoe import pool, pool_kernel
from qbj.blackjack.encodings.shoe.encoding import ShoeEncoding
from qbj.blackjack.encodings.shoe.readout import ShoeReadout
from qbj.blackjack.exact.payoffs import payoffs
from qbj.mitigation.base import Estimator
from qbj.mitigation.scoring import estimate
from qbj.pipeline import disk_store
from qbj.readouts.pooled import PooledShots
from qbj.simulators import distributions, packed_shots
from qbj.simulators.distributions import BatchedShots, Histogram
from qbj.simulators.packed_shots import PackedShots
from qbj.support import progress

SIX_DECKS = qbj.load_rules("blackjack")
SCARCE = qbj.Rules(deck=(4, 3, 5), max_hits=None, peek=True, natural_pays="3/2")
WIDE = SCARCE.replace(decks=8, target=11, dealer_stands=9)
RUN = {"rules": WIDE, "encoding": "shoe", "gamma": 0.9, "theta": 1.2, "seed": 1}


def noisy_shots(wiring, shots, rng):
    """Legal rounds with every pair of strategy bits, of which one bit in fifty is then flipped."""
    strategy = rng.integers(0, 2, (2, shots))
    owners = [*[strategy[0]] * wiring.registers.player, 1, *[strategy[1]] * wiring.registers.dealer]
    columns = list(strategy)
    for field, draws in zip(wiring.fields[2:], owners, strict=True):
        codes = draws * rng.choice(np.flatnonzero(np.array(field.values) > 0), shots)
        columns += [codes >> place & 1 for place in reversed(range(len(field.bits)))]
    bits = np.column_stack(columns) ^ (rng.random((shots, wiring.width)) < 0.02)
    return PackedShots.of(bits.astype(np.uint8))


def assert_same(found, plain):
    np.testing.assert_allclose(found.value, plain.value, atol=1e-12)
    np.testing.assert_allclose(found.stderr, plain.stderr, rtol=1e-7)
    np.testing.assert_allclose(found.shot_variance, plain.shot_variance, rtol=1e-7, atol=1e-12)


@pytest.mark.parametrize(
    ("rules", "corrects", "discard"),
    [
        (SIX_DECKS, True, True),
        (SIX_DECKS.replace(peek=False, hit_soft=True, max_hits=1), True, False),
        (SIX_DECKS.replace(charlie=4), True, True),
        # Here cards run out. The two then stop looking at other fields, so their draws differ.
        (SIX_DECKS.replace(decks=1), False, True),
        (SCARCE, False, False),
    ],
)
def test_each_deal_and_their_sum_have_the_figures_of_the_plain_path(rules, corrects, discard):
    rng = np.random.default_rng(1)
    deals = [row.deal for row in payoffs(rules) if row.deal.up in (1, 2)]
    readouts = [ShoeEncoding()._readout_(rules, deal) for deal in deals]
    wiring = readouts[0].wiring
    shots = Histogram.from_batches([[noisy_shots(wiring, 8 * pool_kernel._NODES, rng)]])
    pooled = PooledShots(
        shots,
        np.arange(1),
        [pool.ShoePool(rules, wiring, dict(zip(readouts, deals, strict=True)), shots.batches(0))],
    )
    inverse = np.linalg.inv(np.tile([[0.99, 0.03], [0.01, 0.97]], (wiring.width, 1, 1)))
    estimator = Estimator(np.zeros((wiring.width, 2)), inverse if corrects else None, discard)
    sums = [0.0, 0.0]
    for readout in readouts[::3]:
        both = [estimate(readout, each, estimator, ["task"]) for each in (pooled, shots)]
        assert_same(*both)
        weight = rng.normal()
        sums = [total + weight * each for total, each in zip(sums, both, strict=True)]
        for name, value in vars(readout._tally_(pooled)).items():
            np.testing.assert_allclose(value, getattr(readout._tally_(shots), name), atol=1e-12)
    assert_same(*sums)
    np.testing.assert_allclose(readout._strategy_shares_(pooled), readout._strategy_shares_(shots))


@pytest.fixture
def short_batches(monkeypatch):
    for module in (packed_shots, distributions, disk_store):
        monkeypatch.setattr(module, "BATCH_SHOTS", 1024)
    monkeypatch.setattr(pool, "_SHOTS_KEPT", 1024)


def test_cutting_and_pooling_batches_lose_no_shot(short_batches):
    counts = {"0" * 70: 2_500, "0" * 69 + "1": 1, "1" * 70: 571}
    parts = list(PackedShots.from_counts(counts).cut())
    assert [part.shots for part in parts] == [1024] * 3
    both = BatchedShots([parts, parts[:1]])
    assert list(both.take([1, 0]).weights()) == [{"0" * 70: 1024}, counts]


def figures(result):
    (point,) = result.points
    return {name: value for name, value in vars(point).items() if isinstance(value, float)}


@pytest.mark.slow
def test_batches_give_the_plain_paths_figures_from_memory_and_from_records(
    tmp_path, monkeypatch, request
):
    with monkeypatch.context() as plain:
        plain.setattr(ShoeReadout, "_pooled_", lambda self, distribution, readers: distribution)
        expected = figures(qbj.compare(**RUN, shots=3_000))
    assert figures(qbj.compare(**RUN, shots=3_000)) == pytest.approx(expected, rel=1e-8)

    request.getfixturevalue("short_batches")
    steps = []
    monkeypatch.setattr(progress._SpokenBar, "advance", lambda bar, amount: steps.append(amount))
    batched = figures(qbj.compare(**RUN, shots=3_000))
    assert sum(steps) == pytest.approx(2)
    assert max(steps) < 0.1
    # The shots are the same, and only the draws of readout correction are others.
    for name in ("noisy", "noisy_stderr", "tvd", "discarded"):
        assert batched[name] == pytest.approx(expected[name], rel=1e-8)
    assert 0 < abs(batched["mitigated"] - expected["mitigated"]) < expected["stderr"]

    assert figures(qbj.compare(**RUN, shots=3_000, out=tmp_path)) == pytest.approx(batched)
    assert figures(qbj.report(tmp_path).runs[0]) == pytest.approx(batched)
    lines = [line for path in tmp_path.glob("*.jsonl") for line in path.read_text().splitlines()]
    batches = [record for record in map(json.loads, lines) if record["kind"] == "batch"]
    assert {batch["shots"] for batch in batches} == {1024, 952}
    assert qbj.compare(**RUN, shots=3_000, out=tmp_path).computed == 0
    assert qbj.compare(**RUN, shots=6_000, out=tmp_path).shots == 6_000
