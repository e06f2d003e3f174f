import pytest

from tests.faults.spending import PROTOCOLS, spend


@pytest.mark.slow
@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_the_bill_stays_under_the_cap_and_accords_figure_covers_it(protocol, tmp_path):
    outcomes = [each for seed in range(3) for each in spend(protocol, seed, tmp_path / str(seed))]
    assert any(outcome.bill for outcome in outcomes)
    for outcome in outcomes:
        assert outcome.bill - 1e-6 <= outcome.figure <= outcome.cap + 1e-6, outcome
