from collections import Counter

import cirq
import numpy as np
import pandas as pd
import pytest

import qbj

ANGLES = {"gamma": 1.1, "theta": 0.7}
ROUND = qbj.circuit("A,3 v A", strategy="H")


def test_every_form_of_the_same_shots_reads_alike():
    result = cirq.Simulator(seed=1).run(ROUND.circuit, ANGLES, repetitions=200)
    bits = result.measurements["round"]
    strings = ["".join(map(str, row)) for row in bits]
    forms = [
        result.histogram(key="round"),
        result.histogram(key="round", fold_func=tuple),
        Counter(strings),
        strings,
        bits,
        bits.astype(bool).tolist(),
        result.records["round"],
        result.data["round"],
        result.data["round"].value_counts(),
        cirq.Simulator(seed=1).sample(ROUND.circuit, params=ANGLES, repetitions=200),
    ]
    expected = Counter(map(ROUND.readout.decode, strings))
    assert [ROUND.readout.outcomes(form) for form in forms] == [expected] * len(forms)


@pytest.mark.parametrize(
    ("shots", "cause"),
    [
        ({"01": 3}, "takes 6 bits"),
        ({64: 1}, "does not fit"),
        ({"00001x": 1}, "0s and 1s"),
        ({"000010": 0.5}, "whole number"),
        ({"000010": -1}, "whole number"),
        ({}, "no shots"),
        (np.full((3, 6), 2), "no shots that can be read"),
        (None, "no shots that can be read"),
        (pd.DataFrame({"m": [1]}), "no column"),
        (pd.DataFrame({"gamma": [0, 1], "round": [2, 2]}), "several values of gamma"),
    ],
)
def test_bad_shots(shots, cause):
    with pytest.raises(qbj.InputError, match=cause):
        ROUND.readout.expectation(shots)


def test_the_observable_gives_the_exact_payoff():
    observable = ROUND.readout.observable(ROUND.circuit[-1].operations[0].qubits)
    (value,) = cirq.Simulator().simulate_expectation_values(ROUND.circuit[:-1], observable, ANGLES)
    chances = qbj.ExactNoiseSimulator().probabilities(ROUND.circuit, ANGLES)
    assert value == pytest.approx(chances[ROUND.readout.indices] @ ROUND.readout.payoffs, abs=1e-6)
    with pytest.raises(qbj.InputError, match="6 measured qubits"):
        ROUND.readout.observable(cirq.LineQubit.range(2))
