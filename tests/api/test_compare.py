import cirq
import numpy as np
import pytest

import qbj
from qbj.devices.processors import load_processor
from qbj.simulators import density
from tests import reference

# Six deals, quick to compile.
TINY = qbj.Rules(deck=(0, 3, 5))


@pytest.fixture(scope="module")
def willow():
    return qbj.compare()


def test_routed_circuits_give_the_ideal_expectation(willow):
    assert [point.gamma for point in willow.points] == pytest.approx(np.linspace(0, np.pi / 2, 9))
    for point in willow.points:
        assert point.ideal == pytest.approx(qbj.table(gamma=point.gamma).expectation, abs=1e-12)
        assert point.routed == pytest.approx(point.ideal, abs=1e-6)
        assert point.stderr == 0


def test_the_headline_figures_on_willow(willow):
    # The README's figures.
    last = willow.points[-1]
    assert (last.noisy, last.mitigated, last.control) == pytest.approx(
        (0.08257, 0.09975, -0.01736), abs=1e-5
    )
    assert (last.tvd, last.discarded, last.deal_error) == pytest.approx(
        (0.0702, 0.0567, 0.0036), abs=5e-5
    )
    assert np.mean([each.deal_error for each in willow.points]) == pytest.approx(0.00267, abs=1e-5)
    assert (willow.two_qubit_gates, willow.max_two_qubit_gates) == (
        pytest.approx(28.8, abs=0.05),
        55,
    )
    assert last.shots_for_5_sigma == 134
    assert last.gain == last.mitigated - willow.points[0].mitigated


def test_figures_match_a_plain_calculation_deal_by_deal():
    noise, angles = load_processor("rainbow").noise, {"gamma": 1.2, "theta": 1.0}
    expected = np.zeros(5)
    for row in qbj.table(TINY, **angles).deals:
        compiled = qbj.compile(qbj.Deal(row.player, row.up), rules=TINY, device="rainbow", **angles)
        circuit = cirq.resolve_parameters(compiled.circuit, angles)
        noisy, ideal = (
            density.as_table(density.noisy_outcomes(circuit, n)) for n in (noise, cirq.NO_NOISE)
        )
        legal = {int(bits, 2): end.payoff for bits, end in compiled.readout.legal.items()}
        value, kept = noisy[list(legal)] @ list(legal.values()), noisy[list(legal)].sum()
        figures = [value, value / kept, abs(noisy - ideal).sum() / 2, 1 - kept]
        expected += float(row.weight) * np.array([*figures, abs(value / kept - row.value)])
    (point,) = qbj.compare(TINY, device="rainbow", correct_readout=False, **angles).points
    found = [point.noisy, point.mitigated, point.tvd, point.discarded, point.deal_error]
    assert found == pytest.approx(expected, abs=1e-6)


def test_with_no_mitigation_mitigated_is_noisy():
    (point,) = qbj.compare(TINY, gamma=1, correct_readout=False, discard_illegal=False).points
    assert point.mitigated == pytest.approx(point.noisy) != pytest.approx(point.ideal)


def test_a_bare_topology_has_no_noise_unless_asked():
    (clean,) = qbj.compare(TINY, device="line:7", gamma=1).points
    assert (clean.noisy, clean.tvd) == pytest.approx((clean.ideal, 0), abs=1e-6)

    # Each of three CZs leaves the two qubits alone with chance 1 − 16p/15, or mixes them fully.
    (noisy,) = qbj.compare(
        device="line:2", encoding="strategy", gamma="pi/2", depolarize=0.1
    ).points
    survives = (1 - 16 * 0.1 / 15) ** 3
    mixed = sum(row["cases"] * sum(row["payoffs"]) / 4 for row in reference.PAPER.values()) / 168
    assert noisy.noisy == pytest.approx(survives * 43 / 420 + (1 - survives) * mixed)


def test_two_standard_errors_cover_the_exact_value_95_times_in_100():
    # Each point has a stream of its own, so 400 all but equal points are 400 independent runs.
    gammas = np.pi / 2 + np.arange(400) * 1e-9
    (exact,) = qbj.compare(TINY, device="rainbow", gamma="pi/2").points
    frame = qbj.compare(TINY, device="rainbow", gamma=gammas, shots=400, seed=1).to_dataframe()
    scores = (frame.mitigated - exact.mitigated) / frame.stderr
    assert 0.925 <= (scores.abs() <= 2).mean() <= 0.98
    assert scores.std() == pytest.approx(1, abs=0.1)


def test_the_quoted_shots_show_the_gain_at_five_standard_errors():
    arguments = {"encoding": "strategy", "gamma": [0, 0.6]}
    shots = qbj.compare(**arguments).points[1].shots_for_5_sigma
    control, point = qbj.compare(shots=1000 * shots, seed=2, **arguments).points
    sigmas = point.gain / np.hypot(control.stderr, point.stderr) / 1000**0.5
    assert sigmas == pytest.approx(5, rel=0.03)
    assert control.shots_for_5_sigma is None


def test_a_seed_repeats_a_point_whatever_the_grid():
    (alone,) = qbj.compare(TINY, gamma=1, shots=100, seed=3).points
    among = qbj.compare(TINY, gamma=[0.5, 1], shots=100, seed=3).points[1]
    (other,) = qbj.compare(TINY, gamma=1, shots=100, seed=4).points
    assert alone.noisy == pytest.approx(among.noisy) != other.noisy


def test_large_circuits_fall_back_to_trajectories_and_say_so(monkeypatch, caplog):
    (exact,) = qbj.compare(TINY, device="rainbow", gamma=1).points
    monkeypatch.setattr("qbj.pipeline.model.DeviceModel.is_exact", property(lambda _: False))
    (sampled,) = qbj.compare(TINY, device="rainbow", gamma=1, shots=300, seed=5).points
    assert "sampled by trajectories" in caplog.text
    assert abs(sampled.mitigated - exact.mitigated) < 4 * sampled.stderr < 0.2


def test_the_plot_shows_three_curves_and_the_classical_line(willow):
    (axes,) = willow.plot().axes
    labels = axes.get_legend_handles_labels()[1]
    assert {"ideal", "noisy", "mitigated", "classical, ideal (-1.67%)"} < set(labels)


def test_extrapolating_to_zero_noise_lowers_the_deal_error_of_a_poor_chip():
    plain, point = (
        qbj.compare(TINY, device="rainbow", gamma="pi/2", extrapolate=each).points[0]
        for each in (False, True)
    )
    assert point.noisy == pytest.approx(plain.noisy, abs=1e-7)
    assert point.deal_error < 0.8 * plain.deal_error


def test_extrapolation_is_the_straight_line_through_one_and_three_times_the_noise():
    arguments = {"device": "line:2", "encoding": "strategy", "gamma": "pi/2", "extrapolate": True}
    (point,) = qbj.compare(depolarize=0.01, **arguments).points
    kept = 1.5 * (1 - 16 * 0.01 / 15) ** 3 - 0.5 * (1 - 16 * 0.01 / 15) ** 9
    mixed = sum(row["cases"] * sum(row["payoffs"]) / 4 for row in reference.PAPER.values()) / 168
    assert point.mitigated == pytest.approx(kept * 43 / 420 + (1 - kept) * mixed)


def test_extrapolated_standard_errors_are_honest():
    arguments = {"device": "weber", "encoding": "strategy", "extrapolate": True}
    (exact,) = qbj.compare(gamma=1, **arguments).points
    frame = qbj.compare(
        gamma=1 + np.arange(400) * 1e-9, shots=200, seed=6, **arguments
    ).to_dataframe()
    assert ((frame.mitigated - exact.mitigated) / frame.stderr).std() == pytest.approx(1, abs=0.1)
