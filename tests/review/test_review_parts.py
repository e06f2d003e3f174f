from hypothesis import given
from hypothesis import strategies as st

from accord.git.change import FileChange, Hunk
from accord.git.parts import size, split

rows = st.lists(
    st.builds(str.__add__, st.sampled_from("+- "), st.text("ab +-", max_size=60)), min_size=1, max_size=40
)
hunks = st.lists(st.builds(Hunk, start=st.integers(1, 999), body=rows.map("\n".join)), max_size=4)
shapes = st.lists(st.tuples(st.sampled_from(["modified", "deleted"]), hunks), max_size=6)


def numbered(files):
    return [(file.path, row) for file in files for hunk in file.hunks for row in file.rows(hunk)]


@given(shapes, st.integers(200, 3000))
def test_every_line_is_in_one_part_with_its_number_and_no_part_is_too_large(shapes, budget):
    files = [FileChange(path=f"f{n}", status=status, hunks=hunks) for n, (status, hunks) in enumerate(shapes)]
    parts = split(files, budget)
    pieces = [piece for part in parts for piece in part]
    assert numbered(pieces) == numbered(files)
    assert {piece.path for piece in pieces} == {file.path for file in files}
    assert all(sum(map(size, part)) <= budget for part in parts)
    assert all(file in pieces for file in files if size(file) <= budget)
