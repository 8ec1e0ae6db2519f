import numba
import numpy as np
import pytest

from qbj.compilers.least_squares import damped_step


@numba.njit
def step(jacobian, errors, rows, damping):
    return damped_step(jacobian, errors, rows, damping)


@pytest.mark.parametrize(("size", "rows"), [(1, 1), (5, 2), (9, 30), (40, 17)])
def test_the_step_is_the_one_that_numpy_solves_for(size, rows):
    rng = np.random.default_rng(size)
    jacobian, errors = rng.normal(size=(size, rows + 3)), rng.normal(size=rows + 3)
    used = jacobian[:, :rows]
    expected = np.linalg.solve(used @ used.T + 0.1 * np.eye(size), -used @ errors[:rows])
    assert step(jacobian, errors, rows, 0.1) == pytest.approx(expected, abs=1e-9)
