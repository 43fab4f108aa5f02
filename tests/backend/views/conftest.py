from itertools import count

import pytest

from tests.backend.desk import Desk


@pytest.fixture
def desk(tmp_path, example_path):
    numbers = count()

    def make(view, rows=example_path, **columns):
        return Desk(tmp_path / str(next(numbers)), view, rows, **columns)

    return make
