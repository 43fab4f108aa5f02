import pickle
from dataclasses import fields, replace

import pytest

from e2l import Record, Span
from e2l.records import cleaned
from e2l.results import many


def test_making_many_refuses_to_leave_a_field_out():
    assert many(Span, start=[0], end=[2], score=[1.0]) == [Span(0, 2, 1.0)]
    with pytest.raises(TypeError, match="score"):
        many(Span, start=[0], end=[2])
    with pytest.raises(ValueError, match="differ in length"):
        many(Span, start=[0, 1], end=[2], score=[1.0])


def test_cleaning_and_sending_keep_every_field():
    record = Record(**{field.name: f"its {field.name}" for field in fields(Record)})
    assert pickle.loads(pickle.dumps(record)) == record
    assert cleaned([replace(record, record_id=7)]) == [replace(record, record_id="7")]
