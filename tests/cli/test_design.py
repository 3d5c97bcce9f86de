import pytest

DESIGN = 'design "binomial(n,k)*p^k*(1-p)^(n-k)" --space "p in [0,1]" --outcomes "k in 0..n"'


def test_the_region_and_its_chances(exactev, tmp_path):
    line = f'{DESIGN} --size "n = 20" --for "p > 1/2" --at "p = 1/2" --format json --plot {tmp_path}/power.svg'
    found = exactev(line).json
    assert found["region"] == ["k in 15..20"]
    assert found["misleading"]["exact"] == found["chances"]["against"]["exact"] == "5425/262144"
    assert "<svg" in (tmp_path / "power.svg").read_text()


def test_the_least_size(exactev):
    outcome = exactev(f'{DESIGN} --size n --for "p = 1/2" --against "p = 1/5" --at "p = 1/2" --probability 0.8')
    assert outcome.code == 0 and "n = 19" in outcome.out and "53763/65536" in outcome.out


@pytest.mark.parametrize("options", ["--size n", '--size "n = 5" --probability 0.8', '--size "n = 5" --at 0.8'])
def test_incomplete_questions(exactev, options):
    outcome = exactev(f'{DESIGN} --for "p > 1/2" {options}')
    assert outcome.code == 2 and "as in" in outcome.err
