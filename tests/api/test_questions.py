"""Where the loss comes from: budget, deals, adapted moves, the witness and a dealer who moves."""

import cirq
import numpy as np
import pytest

import qbj
from tests import reference
from tests.pipeline.helpers import FLAGS, QUICK

PAIR = {"encoding": "strategy", "gamma": "pi/2"}
DECLINING = qbj.Rules(decks=2, peek=True, double="any", surrender=True)


def test_the_budgets_sources_add_up_to_the_whole_when_errors_are_small(tmp_path):
    arguments = {"device": "rainbow", "noise_scale": 0.01, "budget": True} | PAIR
    result = qbj.compare(out=tmp_path, **arguments)
    (point,) = result.points
    sources = {entry.source: entry for entry in point.budget}
    assert list(sources) == ["decoherence", "readout", "two_qubit", "one_qubit", "coherent"]
    for name in ("noisy", "mitigated"):
        parts = [getattr(entry, name) for entry in point.budget]
        assert sum(parts) == pytest.approx(getattr(point, name) - point.ideal, rel=0.02)
    assert all(entry.tvd > 1e-7 for entry in point.budget)
    assert sources["readout"].mitigated == pytest.approx(0, abs=1e-9)
    assert qbj.report(tmp_path).to_dict() == {"runs": [result.to_dict()]}
    assert [axes.get_title()[:12] for axes in result.plot().axes] == ["", "Error budget"]


def test_depolarising_gates_are_the_whole_budget():
    (point,) = qbj.compare(gamma=1, budget=True, shots=50, **QUICK).points
    (exact,) = qbj.compare(gamma=1, **QUICK).points
    changes = [entry.noisy for entry in point.budget]
    assert changes == pytest.approx([0, 0, exact.noisy - exact.ideal, 0, 0], abs=1e-9)


def test_scaling_the_noise_scales_a_small_loss_on_the_same_circuits():
    none, half, whole, plain = (
        qbj.compare(noise_scale=scale, **PAIR) for scale in (0, 0.5, 1, None)
    )
    assert none.points[0].tvd == pytest.approx(0, abs=1e-9)
    assert half.points[0].tvd == pytest.approx(whole.points[0].tvd / 2, rel=0.02)
    assert (whole, half.noise) == (plain, "calibration × 0.5")
    doubled = qbj.compare(gamma=1, noise_scale=2, **QUICK)
    assert doubled.points == qbj.compare(gamma=1, **QUICK | {"depolarize": 0.1}).points


@pytest.mark.parametrize("scale", [7, 1_000])
def test_a_scaled_rate_stops_where_it_is_random(scale):
    (point,) = qbj.compare(device="weber", noise_scale=scale, **PAIR).points
    assert point.tvd > 0.4
    assert abs(point.mitigated) < 0.2  # Inverting such a readout would blow rounding errors up.


def test_the_deals_add_up_to_the_point(tmp_path):
    arguments = {"gamma": 0.8, "shots": 400, "seed": 1, "by_deal": True, "out": tmp_path}
    result = qbj.compare(DECLINING, **arguments, **QUICK)
    (point,), rows = result.points, qbj.table(DECLINING, gamma=0.8).deals
    assert [(d.player, d.up, d.move) for d in point.deals] == [
        (r.player, r.up, r.best[0]) for r in rows
    ]
    assert {"double", "Y"} <= {deal.move for deal in point.deals}
    for name in ("ideal", "noisy", "mitigated", "tvd", "discarded"):
        total = sum(deal.weight * getattr(deal, name) for deal in point.deals)
        assert total == pytest.approx(getattr(point, name))
    assert np.hypot.reduce([d.weight * d.stderr for d in point.deals]) == pytest.approx(
        point.stderr
    )
    assert 0 < point.on_chip < 1
    assert qbj.report(tmp_path, by_deal=True).runs[0].points == result.points


def test_a_deals_move_can_be_played_again():
    (point,) = qbj.compare(gamma=1, theta=1, strategy="su2", by_deal=True, **QUICK).points
    moves = {qbj.Deal(deal.player, deal.up): deal.move for deal in point.deals}
    assert any("," in move for move in moves.values())
    (again,) = qbj.compare(gamma=1, theta=1, strategy=moves, **QUICK).points
    assert again.noisy == pytest.approx(point.noisy, abs=1e-5)


def test_adapted_plays_each_deals_best_noisy_move_whatever_the_shots():
    arguments = {"device": "weber", "by_deal": True} | PAIR

    def deals(strategy, **more):
        return qbj.compare(strategy=strategy, **arguments, **more).points[0].deals

    values = np.array([[deal.noisy for deal in deals(move)] for move in "IXYZ"])
    adapted = deals("adapted")
    assert [deal.noisy for deal in adapted] == pytest.approx(values.max(axis=0), abs=1e-6)
    assert [deal.move for deal in adapted] != [deal.move for deal in deals("best")]
    assert [deal.move for deal in deals("adapted", shots=3)] == [deal.move for deal in adapted]


def test_the_witness(tmp_path):
    ideal = qbj.compare(
        gamma="0:pi/2:3", theta="0.4:pi/2:2", witness=True, **QUICK | {"depolarize": 0}
    )
    for point in ideal.points:
        assert point.witness == pytest.approx(
            (1 + (np.sin(point.gamma) * np.sin(point.theta)) ** 2) / 2
        )
    kept = (1 - 16 * 0.05 / 15) ** 3
    sampled = qbj.compare(gamma="pi/2", witness=True, shots=500, seed=1, out=tmp_path, **QUICK)
    (point,) = sampled.points
    assert point.witness == pytest.approx(kept + (1 - kept) / 4, abs=3 * point.witness_stderr)
    assert 0.001 < point.witness_stderr < 0.004
    assert qbj.report(tmp_path).runs[0].points == sampled.points


def test_a_chip_that_cannot_entangle_fails_the_witness():
    class Forgetful(cirq.NoiseModel):
        def noisy_operation(self, op):
            is_pair = op.gate == cirq.CZ
            return [cirq.phase_flip(0.5).on_each(op.qubits), op] if is_pair else op

    arguments = {"device": "line:2", "noise": Forgetful(), "witness": True} | PAIR
    (point,) = qbj.compare(qbj.Rules(deck=(0, 3, 5)), **arguments).points
    assert point.witness <= 0.5 + 1e-9


@pytest.mark.parametrize("encoding", ["strategy", pytest.param("rank", marks=pytest.mark.slow)])
@pytest.mark.parametrize("move", "ZH")
def test_the_dealers_move_stands_between_j_and_its_inverse(encoding, move):
    rules = qbj.Rules(deck=(0, 3, 5))
    arguments = {"gamma": 1.1, "theta": 0.7, "encoding": encoding, "dealer_move": move}
    (point,) = qbj.compare(rules, **arguments).points
    entangler = reference.entangler(1.1, 0.7)

    def value(row, his):
        state = (
            entangler.conj().T
            @ np.kron(reference.MOVES[his], reference.MOVES[move])
            @ entangler[:, 1]
        )
        return abs(state) ** 2 @ np.array([row.e00, row.stand, row.e10, row.hit], dtype=float)

    best = sum(
        row.weight * max(value(row, his) for his in "IXYZ") for row in qbj.table(rules).deals
    )
    assert (point.ideal, point.routed) == pytest.approx((best, best), abs=1e-6)


def test_an_equilibrium_on_a_device(cli):
    document = cli.json(
        "equilibrium", "--dealer-sees=nothing", "--device=line:2", "--depolarize=0.05"
    )
    kept = (1 - 16 * 0.05 / 15) ** 3
    mixed = sum(row["cases"] * sum(row["payoffs"]) / 4 for row in reference.PAPER.values()) / 168
    expected = kept * -0.1 + (1 - kept) * mixed
    assert (document["noisy"], document["adapted"]) == pytest.approx((expected, expected))
    on_weber = qbj.equilibrium(gamma=1, device="weber")
    assert on_weber.adapted != pytest.approx(on_weber.noisy, abs=1e-5)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"budget": True, "sampler": cirq.Simulator(), "shots": 5}, "sampler's results have none"),
        ({"noise_scale": 2, "sampler": cirq.Simulator(), "shots": 5}, "cannot be scaled"),
        ({"budget": True, "depolarize": None}, "no noise"),
        ({"noise_scale": -1}, "noise_scale must"),
        ({"measure_readout": True}, "takes shots"),
        ({"dealer_move": "best"}, "dealer's move"),
        ({"strategy": lambda deal: "adapted"}, "all deals at once"),
        ({"by_deal": True, "gamma": "0:1:300", "theta": "0:1:300"}, "fewer points"),
        (
            {
                "budget": True,
                "depolarize": None,
                "noise": cirq.ConstantQubitNoiseModel(cirq.bit_flip(0.1)),
            },
            "rates are not known",
        ),
    ],
)
def test_a_question_that_makes_no_sense(arguments, cause):
    with pytest.raises(qbj.InputError, match=cause):
        qbj.compare(**QUICK | arguments)


def test_the_page_shows_the_date_versions_qubits_deals_and_errors(cli, tmp_path):
    cli.text("compare", *FLAGS, "--gamma=1", "--shots=99", "--budget", "--out", tmp_path)
    page = qbj.report(tmp_path).save(tmp_path).read_text()
    date = qbj.load_records(tmp_path).date[0][:10]
    for words in (
        date,
        f"cirq-core {cirq.__version__}",
        "q(0) q(1)",
        "3,3 v 2",
        "gain_stderr",
        "two_qubit",
    ):
        assert words in page
