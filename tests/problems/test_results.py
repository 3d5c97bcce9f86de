"""A batch's results, after an editor has saved them."""

import pytest

from exactev import InvalidInput
from exactev.problems.results import appending, read_results

ROWS = [f'{{"row": {row}, "status": "exact", "fingerprint": "f"}}' for row in (1, 2)]


@pytest.mark.parametrize("ending", ["", "\n", "\n\n \n", '\n{"row": 3, "sta'])
def test_every_whole_row_is_kept(tmp_path, ending):
    path = tmp_path / "results.jsonl"
    path.write_text("\n".join(ROWS) + ending)
    with appending(path) as results:
        assert len(list(results.earlier())) == 2
        results.drop_torn_line()
        results.append({"row": 3, "status": "exact", "fingerprint": "f"})
    assert [record["row"] for record in read_results(path)] == [1, 2, 3]


def test_rows_parted_by_carriage_returns_are_not_one_torn_line(tmp_path):
    path = tmp_path / "results.jsonl"
    path.write_bytes("\r".join(ROWS).encode())
    with pytest.raises(InvalidInput, match="line 1 is not row 1"):
        list(read_results(path))
