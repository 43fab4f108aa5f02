import pytest
import requests

from ml_backend.commands import local
from ml_backend.studio.transport import StudioError
from tests.e2e.driver import LOGIN, eventually, values


def test_submits_edits_skips_and_deletions(new_project, studio):
    project, other = new_project(), new_project()
    first, second, third = project.tasks[:3]
    original = project.suggested(second)

    project.submit(first, skip=True, name="Skipped")
    assert project.suggested(second) == original
    version = project.trained()
    annotation = project.submit(third, name="Mine")
    assert project.suggested(second) == ["Mine"]
    assert project.trained() != version
    assert other.suggested(other.tasks[1]) == original

    next(each for each in annotation["result"] if each["from_name"] == "name")["value"]["text"] = [
        "Edited"
    ]
    studio.call("PATCH", f"/api/annotations/{annotation['id']}/", {"result": annotation["result"]})
    assert project.suggested(second) == ["Edited"]
    studio.call("DELETE", f"/api/annotations/{annotation['id']}/")
    assert project.suggested(second) == original
    assert project.trained() == version


def test_a_corrected_cluster_id_moves_the_record(new_project):
    project = new_project(
        [{"text": text, "cluster_id": 1} for text in ("Aero X200", "Kestrix KS-410")]
    )
    project.submit(project.tasks[1], cluster="2")
    project.trained()
    assert [project.suggested(task) for task in project.tasks] == [
        ["Aero X200"],
        ["Kestrix KS-410"],
    ]


def test_records_without_a_cluster(new_project):
    project = new_project()
    assert project.suggested(project.tasks[-2], "cluster") == ["117"]
    assert project.suggested(project.tasks[-1], "cluster") is None


def test_imports_data_edits_and_task_deletions(new_project, studio):
    project = new_project([])
    drill, saw = project.add(
        [
            {"text": "Kestrix KD-750", "cluster_id": "a"},
            {"text": "Kestrix KS-410", "cluster_id": "b"},
        ]
    )
    eventually(lambda: project.suggested(drill) == ["Kestrix KD-750"])
    project.submit(saw, name="Saw")
    studio.call(
        "PATCH", f"/api/tasks/{drill}/", {"data": {"text": "Kestrix KD-900", "cluster_id": "a"}}
    )
    studio.call("POST", f"/api/ml/{project.connection['id']}/train")
    eventually(lambda: project.suggested(drill) == ["Kestrix KD-900"])
    (late,) = project.add([{"text": "Kestrix KS-410", "cluster_id": "b"}])
    assert project.suggested(late) == ["Saw"]
    studio.call("DELETE", f"/api/tasks/{saw}/")
    eventually(lambda: project.suggested(late) == ["Kestrix KS-410"])


CHOICES = '<Choice value="101"/><Choice value="103"/>'


@pytest.mark.parametrize(
    ("kind", "inner", "value"),
    [
        ("TextArea", "", lambda key: {"text": [key]}),
        ("Choices", CHOICES, lambda key: {"choices": [key]}),
        (
            "Taxonomy",
            f'<Choice value="Audio">{CHOICES}</Choice>',
            lambda key: {"taxonomy": [["Audio", key]]},
        ),
        ("Number", "", lambda key: {"number": int(key)}),
    ],
)
def test_clusters_given_as_annotations_in_a_users_own_config(
    new_project, example, kind, inner, value
):
    config = (
        f'<View><Text name="body" value="$title"/><{kind} name="group" '
        f'toName="body">{inner}</{kind}>'
        '<TextArea name="answer" toName="body"/></View>'
    )
    result = {"from_name": "group", "to_name": "body", "type": kind.lower()}
    tasks = [
        {
            "data": {"title": each.text},
            "annotations": [{"result": [result | {"value": value(each.entity_id)}]}],
        }
        for each in example
        if each.entity_id in ("101", "103")
    ]
    project = new_project([*tasks, {"data": {"title": "used Norvane Pulse 5 speaker"}}], config)
    prediction = project.prediction(project.tasks[-1])
    assert "Pulse 5" in values(prediction, "answer")[0]
    assert [values(prediction, "group")] == list(value("103").values())


def test_extra_params_choose_the_composer(new_project):
    project = new_project(extra_params='{"composer": "top-k", "k": 1}')
    assert project.suggested(project.tasks[0]) == ["X200"]


def test_the_fast_model_answers_until_the_slow_one_is_ready(new_project, example):
    pytest.importorskip("torch", reason="needs torch: make neural")
    pytest.importorskip("en_core_web_md", reason="python -m spacy download en_core_web_md")
    tasks = [{"text": each.text, "cluster_id": each.entity_id} for each in example[:40]]
    project = new_project(tasks, extra_params='{"preset": "paper-glove", "k": 1}')
    assert project.suggested(project.tasks[0]) == ["X200"]
    for task in project.tasks[-4:]:
        project.submit(task, name="Mine")
    assert project.suggested(project.tasks[-5]) == ["Mine"]
    # A noun chunk. Asking more often would take the cores from the training.
    eventually(lambda: " " in project.suggested(project.tasks[0])[0], seconds=600, step=2)
    assert project.suggested(project.tasks[-5]) == ["Mine"]


def test_a_missing_pipeline_gives_its_install_command(new_project):
    with pytest.raises(StudioError, match="python -m spacy download xx_core_none"):
        new_project([], extra_params='{"tokens": "chunks", "parser": "xx_core_none"}')


def test_a_restart_and_a_damaged_model(new_project, environment, tmp_path):
    port = local.free_port()
    with local.backend(tmp_path, port, environment, "--workers", "2") as url:
        project = new_project(url=url)
        project.submit(project.tasks[0], name="Kept")
        version = project.trained()
    with local.backend(tmp_path, port, environment | {"LABEL_STUDIO_API_KEY": "revoked"}):
        assert project.suggested(project.tasks[1]) == ["Kept"]
        warning = eventually(lambda: project.suggested(project.tasks[1], "findings"))
        assert "stopped learning. Label Studio refused the token" in warning[0]
    next((tmp_path / project.key / "fast").iterdir()).write_bytes(b"damaged")
    with local.backend(tmp_path, port, environment):
        assert eventually(lambda: project.suggested(project.tasks[1])) == ["Kept"]
        assert project.trained() == version


def test_a_personal_token_and_basic_auth(new_project, personal_token, environment, tmp_path):
    settings = {
        "LABEL_STUDIO_API_KEY": personal_token,
        "BASIC_AUTH_USER": "u",
        "BASIC_AUTH_PASS": "p",
    }
    with local.backend(tmp_path, local.free_port(), environment | settings) as url:
        project = new_project(
            url=url, auth_method="BASIC_AUTH", basic_auth_user="u", basic_auth_pass="p"
        )
        project.submit(project.tasks[0], name="Guarded")
        assert project.suggested(project.tasks[1]) == ["Guarded"]
        assert requests.get(f"{url}/health", timeout=3).status_code == 401


def test_label_studio_shows_why_it_cannot_connect(new_project, environment, tmp_path):
    with pytest.raises(
        StudioError, match=r"E2L cannot work with this project\. It lacks the clusters"
    ):
        new_project(
            [{"text": "Aero"}],
            '<View><Text name="t" value="$text"/><TextArea name="name" toName="t"/></View>',
        )
    wrong = environment | {"LABEL_STUDIO_URL": environment["LABEL_STUDIO_URL"] + "/projects"}
    with (
        local.backend(tmp_path, local.free_port(), wrong) as url,
        pytest.raises(StudioError, match="Check that LABEL_STUDIO_URL"),
    ):
        new_project([], url=url)
    assert LOGIN.token not in (tmp_path / "backend.log").read_text()


def test_several_text_tags_in_a_users_own_config_are_fields(new_project):
    columns = "city", "surname", "first_name"
    tags = "".join(
        f'<Text name="{name}" value="${name}"/><Labels name="in_{name}" toName="{name}">'
        '<Label value="Evidence"/></Labels>'
        for name in columns
    )
    people = [("Leeds", "Okoro", "Ada"), ("York", "Lind", "Bo"), ("Bath", "Ruiz", "Cai")] * 3
    tasks = [dict(zip(columns, row, strict=True)) | {"cluster_id": row[0]} for row in people]
    project = new_project(tasks, f'<View>{tags}<TextArea name="name" toName="city"/></View>')
    prediction = project.prediction(project.tasks[0])
    assert values(prediction, "name") == ["Ada Okoro"]
    spans = [each for each in prediction["result"] if each["type"] == "labels"]
    found = {(each["to_name"], each["value"]["text"]) for each in spans}
    assert found >= {("surname", "Okoro"), ("first_name", "Ada")}
    project.submit(project.tasks[0], name="Ada N. Okoro")
    assert project.suggested(project.tasks[3]) == ["Ada N. Okoro"]
