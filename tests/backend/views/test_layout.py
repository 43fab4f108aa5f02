import pytest

from e2l import InputError
from ml_backend.studio import label_config
from ml_backend.studio.params import parse_params
from ml_backend.views import resolve, screens
from tests.backend.desk import CONFIGS

TEXT = '<Text name="t" value="$title"/>'


def roles(tags, columns=("title", "cluster_id"), params=None):
    found = resolve(f"<View>{tags}</View>", parse_params(params), columns)
    return {
        role: getattr(tag, "name", tag)
        for role, tag in vars(found).items()
        if tag and role in ("name", "cluster", "cluster_column")
    }


def control(kind, name, inner=""):
    return f'<{kind} name="{name}" toName="t">{inner}</{kind}>'


def test_the_shipped_configs_choose_their_views():
    columns = ["text", "cluster_id", "records", "e2l"]
    found = [resolve(config, parse_params(None), columns).view for config in CONFIGS.values()]
    assert found == ["cluster", "record", "marked cluster", "record"]


def test_the_config_for_users_to_copy_is_the_one_that_the_template_gives():
    assert label_config.shipped() == screens.render("record.xml"), "run: make label_config.xml"


def test_the_clusters_are_found_under_group_id_and_a_lone_choices_beside_evidence():
    assert roles(TEXT + control("TextArea", "name"), ["title", "group_id"]) == {
        "name": "name",
        "cluster_column": "group_id",
    }
    tags = TEXT + control("Labels", "l", '<Label value="Evidence"/>') + control("Choices", "which")
    assert roles(tags, ["title"]) == {"cluster": "which"}


@pytest.mark.parametrize(
    ("columns", "params", "job"),
    [
        (["title"], None, "tagging"),
        (["title", "entity"], None, "tagging"),
        (["title", "entity"], {"cluster_column": "entity"}, "naming"),
        (["title", "cluster_id"], None, "naming"),
        (["title", "cluster_id"], {"job": "tagging"}, "tagging"),
    ],
)
def test_span_labels_with_no_clusters_mean_tagging(columns, params, job):
    tags = TEXT + control("Labels", "spans", '<Label value="Tool"/>') + control("Choices", "mood")
    assert resolve(f"<View>{tags}</View>", parse_params(params), columns).job == job


def test_a_users_own_names_for_things():
    tags = (
        TEXT
        + control("TextArea", "answer")
        + control("TextArea", "comments")
        + control("Choices", "mood")
    )
    assert roles(tags, ["title", "Cluster ID"]) == {
        "cluster_column": "Cluster ID",
        "name": "answer",
    }
    assert roles(tags, ["title"]) == {"cluster": "mood", "name": "answer"}
    chosen = '{"cluster_column": "g", "name_control": "comments"}'
    assert roles(tags, ["title", "g"], chosen) == {"cluster_column": "g", "name": "comments"}


@pytest.mark.parametrize(
    ("tags", "columns", "message"),
    [
        (
            '<Image name="t" value="$url"/>',
            ["url"],
            "lacks a Text tag.*; and somewhere.*; and the clusters",
        ),
        (
            TEXT + control("TextArea", "name"),
            ["entity_id", "cluster_id"],
            "Choose one in the extra params",
        ),
        ('<Text name="t" value="$url" valueType="url"/>', ["url"], "only addresses"),
        ("<Text", [], "not plain, well-formed XML"),
        (
            TEXT + control("Taxonomy", "cluster", '<Choice value="a">' * 99 + "</Choice>" * 99),
            [],
            "nests",
        ),
    ],
)
def test_an_unusable_config_says_all_that_is_missing(tags, columns, message):
    with pytest.raises(InputError, match=message):
        roles(tags, columns)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("k=3", "JSON object"),
        ({"top_k": 3}, "Unknown extra params: top_k"),
        ({"k": "many"}, "k"),
        ({"k": 0}, "at least 1"),
    ],
)
def test_bad_extra_params(given, message):
    with pytest.raises(InputError, match=message):
        parse_params(given)
