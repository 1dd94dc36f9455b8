import numpy as np
import pytest

from billboards.planning.programme import Programme, Unsolved


@pytest.mark.parametrize(("whole", "best"), [(False, [0.5, 0.5, 0.5]), (True, [0, 0, 1])])
def test_whole_values_are_searched_for_where_the_linear_optimum_has_halves(whole, best):
    programme = Programme()
    variables, pairs = programme.variables(np.array([10, 11, 12]), 1), programme.rows(np.ones(3))
    programme.put(pairs, variables)
    programme.put(pairs, np.roll(variables, 1))
    assert programme.solve(whole=whole) == pytest.approx(best)


def test_a_programme_with_no_optimum_is_unsolved():
    programme = Programme()
    programme.put(programme.rows(np.ones(1)), programme.variables(np.ones(1)), -1)
    with pytest.raises(Unsolved, match=r"[Uu]nbounded"):
        programme.solve(whole=False)
