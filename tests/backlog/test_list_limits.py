"""Lists that are within 10 MB, and would still take a minute to read."""

import pytest

from sparetime.backlog.lists import read_list
from sparetime.errors import Invalid


@pytest.mark.parametrize("line", ["\n", "a\r", "- a\n"])
def test_millions_of_lines_are_refused_unread(line):
    with pytest.raises(Invalid, match="limit of 200,000 lines"):
        read_list(line * 2_000_000)


def test_millions_of_values_on_one_line_are_refused_before_they_are_built():
    with pytest.raises(Invalid, match="limit of 500,000 values"):
        read_list("[" + "a, " * 3_000_000 + "]", "tasks.yaml")
