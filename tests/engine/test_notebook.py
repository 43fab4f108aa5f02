"""The library as it is used in a notebook."""

import dataclasses

import dask.dataframe
import msgspec
import pandas as pd
import pyarrow as pa
import pytest

import e2l


@pytest.fixture
def people():
    return pd.DataFrame(
        {
            "unique_id": pd.array([12, 11, 13, 14], dtype="int32"),
            "cluster_id": pd.array([7, 3, 7, None], dtype="Int64"),
            "name": ["Ann Lee", "Bob Stone", "Ann Lee", "Ida Norr"],
            "born": pd.to_datetime(["1970-01-02", None, "1970-01-02", None]),
        },
        index=["d", "c", "b", "a"],
    )


def test_frames_join_back_on_the_user_s_ids(people):
    labelling = e2l.label(people)
    entities, records = labelling.entities_frame(), labelling.records_frame()
    assert entities.cluster_id.dtype == people.cluster_id.dtype
    assert entities.set_index("cluster_id").born[7] == "1970-01-02"
    assert people.merge(entities, on="cluster_id").e2l_name.tolist() == list(people.name[:3])
    assert records[["unique_id", "cluster_id"]].equals(people[["unique_id", "cluster_id"]])
    assert records.e2l_name.fillna("").tolist() == ["Ann Lee", "Bob Stone", "Ann Lee", ""]


def test_a_frame_comes_back_in_its_own_library(people):
    table = pa.Table.from_pandas(people, preserve_index=False)
    labelling = e2l.label(table, e2l.Options(entities=("7",)))
    assert labelling.entities_frame()["cluster_id"].to_pylist() == [7]
    assert labelling.records_frame()["unique_id"].to_pylist() == [12, 13]


def test_frames_of_a_list(example_model):
    labelling = example_model.labelling
    joined = labelling.records_frame().merge(
        labelling.entities_frame(), left_on="entity_id", right_on="e2l_entity_id"
    )
    assert len(joined) == sum(entity.size for entity in labelling.entities)


def test_look_up_by_id_and_a_short_repr(people):
    labelling = e2l.label(people)
    assert labelling.entity(7) is labelling.entity("7") is labelling.record(13).entity
    assert labelling.record(14).entity is None
    with pytest.raises(KeyError):
        labelling.entity(8)
    assert repr(labelling) == "Labelling(entities: 2, records: 4, without a cluster: 1)"
    assert len(repr(labelling.entity(7))) < 80
    for encoded in dataclasses.asdict(labelling), msgspec.to_builtins(labelling):
        assert list(encoded) == ["entities", "unclustered"]


def test_names_as_a_series(people):
    names = pd.Series({7: "Ann M. Lee", 3: None}, dtype="string")
    assert [each.confirmed for each in e2l.label(people, names=names).entities] == [False, True]
    with pytest.raises(e2l.InputError, match="Series with the entity ids as its index"):
        e2l.label(people, names=people)


def test_a_lazy_frame_is_explained(people):
    with pytest.raises(e2l.InputError, match=r"\.compute\(\) in Dask"):
        e2l.label(dask.dataframe.from_pandas(people))


def test_entities_are_written(people, tmp_path):
    e2l.write_entities(e2l.label(people), tmp_path / "entities.parquet")
    assert pd.read_parquet(tmp_path / "entities.parquet").name.tolist() == ["Bob Stone", "Ann Lee"]
