"""What we ask of Label Studio's API."""

import json
import re
import time
from collections.abc import Iterator
from datetime import datetime
from email.utils import parsedate_to_datetime
from itertools import count
from typing import Any

import msgspec

from e2l.errors import InputError
from ml_backend.settings import MOST_TASKS, webhook_key
from ml_backend.studio.transport import StudioError, Transport

Json = dict[str, Any]

MODEL_TITLE = "E2L"
_PAGE = 1000
_IDS_IN_A_URL = 300
_LOOPBACK = re.compile(r"//(127\.0\.0\.1|\[::1\])(?=[:/]|$)")
_HEARS_EVERYTHING = ("is_active", "send_for_all_actions", "send_payload")
# Few, large requests: after each, Label Studio counts the whole project again.
_BYTES_A_REQUEST = 30_000_000
_LONGEST_POLL_PAUSE = 5.0
# `include` filters the keys of annotations too, and makes the listing three times faster.
TASK_KEYS = (
    "id,data,meta,created_at,updated_at,annotations,"
    "result,was_cancelled,ground_truth,parent_prediction,lead_time,completed_by,updated_by"
)


class Studio(Transport):
    def check(self) -> None:
        """Raises unless the URL and the token work."""
        self.call("GET", "/api/current-user/whoami")

    def project(self, project_id: int) -> tuple[Json, datetime]:
        """The project, and the time on Label Studio's own clock."""
        response = self._authorised("GET", f"/api/projects/{project_id}/", None, {})
        return self._parse(response), parsedate_to_datetime(response.headers["Date"])

    def projects(self, **query: object) -> list[Json]:
        found: list[Json] = []
        for number in count(1):
            page = self.call("GET", "/api/projects/", page=number, page_size=100, **query)
            found += page["results"]
            if not page["next"]:
                break
        return found

    def find_project(self, title: str) -> Json | None:
        found = [each for each in self.projects(title=title) if each["title"] == title]
        if len(found) > 1:
            raise InputError(
                f"Projects {', '.join(str(each['id']) for each in found)} are all called "
                f"{title!r}. Rename all but one."
            )
        return next(iter(found), None)

    def connections(self, project_id: int) -> list[Json]:
        """The project's models. Unlike /api/ml, this does not make Label Studio call each."""
        path = f"/api/projects/{project_id}/model-versions/"
        return self.call("GET", path, extended="true", include_live_models="true")["live"] or []

    def connection(self, project_id: int, backend_url: str) -> Json | None:
        found = self.connections(project_id)
        return next((each for each in found if same_address(each["url"], backend_url)), None)

    def webhook(self, project_id: int, backend_url: str) -> bool:
        return any(
            all(each[key] for key in _HEARS_EVERYTHING)
            for each in self._webhooks(project_id, [backend_url])
        )

    def connect(self, project_id: int, backend_url: str, **settings: object) -> Json:
        """Make the backend the project's model, in place of an earlier connection of ours."""
        found = self.connections(project_id)
        earlier = [
            each
            for each in found
            if each["title"] == MODEL_TITLE or same_address(each["url"], backend_url)
        ]
        if found and found[0] not in earlier:
            raise other_model_error(found[0])
        title = earlier[0]["title"] if earlier else MODEL_TITLE
        body = {"project": project_id, "url": backend_url, "title": title}
        body |= {"auth_method": "NONE", "auto_update": True, **settings}
        if earlier:  # changed in place, so that it stays the one that Label Studio asks
            connection: Json = self.call("PATCH", f"/api/ml/{earlier[0]['id']}", body)
        else:
            connection = self.call("POST", "/api/ml/", body)
        for old in earlier[1:]:
            self.call("DELETE", f"/api/ml/{old['id']}")
        self._prelabel_with(project_id, title)
        addresses = [backend_url, *(each["url"] for each in earlier)]
        self._replace_webhooks(project_id, addresses, str(settings.get("basic_auth_pass", "")))
        return connection

    def _prelabel_with(self, project_id: int, title: str) -> None:
        wanted = {"model_version": title, "show_collab_predictions": True}
        project = self.project(project_id)[0]
        if any(project[key] != value for key, value in wanted.items()):
            self.call("PATCH", f"/api/projects/{project_id}/", wanted)

    def _replace_webhooks(self, project_id: int, backend_urls: list[str], password: str) -> None:
        """Leaves one, to the first address."""
        url, old = f"{backend_urls[0]}/webhook", self._webhooks(project_id, backend_urls)
        headers = {key: value for hook in old for key, value in hook["headers"].items()}
        if password:  # which Label Studio omits from webhooks
            headers["Authorization"] = f"Bearer {webhook_key(password)}"
        wanted = {"url": url, "headers": headers, **dict.fromkeys(_HEARS_EVERYTHING, True)}
        if len(old) == 1 and wanted.items() <= old[0].items():
            return
        self.call("POST", "/api/webhooks/", {"project": project_id, **wanted})
        for hook in old:
            self.call("DELETE", f"/api/webhooks/{hook['id']}/")

    def _webhooks(self, project_id: int, backend_urls: list[str]) -> list[Json]:
        return [
            hook
            for hook in self.webhooks(project_id)
            if any(same_address(hook["url"], f"{url.rstrip('/')}/webhook") for url in backend_urls)
        ]

    def webhooks(self, project_id: int) -> list[Json]:
        return list(self.call("GET", "/api/webhooks/", project=project_id))

    def add_marker(self, project_id: int, backend_url: str, path: str, **settings: object) -> Json:
        """A webhook that is never sent. Label Studio's guards let the backend's address pass."""
        body = {"project": project_id, "url": backend_url.rstrip("/") + path, **settings}
        body |= {"is_active": False, "send_for_all_actions": False, "send_payload": False}
        return dict(self.call("POST", "/api/webhooks/", body))

    def annotators(self, project_id: int) -> dict[int, str]:
        """The e-mail address of each user who has annotated in the project."""
        found = self.call("GET", f"/api/projects/{project_id}/annotators/")
        return {user["id"]: user["email"] for user in found}

    def import_tasks(self, project_id: int, tasks: list[Json]) -> list[int]:
        """Takes `{"data": ...}` objects, and returns their ids in the same order."""
        answers = self._import(project_id, "import", tasks, return_task_ids="true")
        return [task_id for answer in answers for task_id in answer["task_ids"]]

    def import_predictions(self, project_id: int, predictions: list[Json]) -> None:
        """Label Studio drops an invalid prediction without a word, so they are counted."""
        answers = self._import(project_id, "import/predictions", predictions)
        created = sum(
            each["created" if "created" in each else "prediction_count"] for each in answers
        )
        if created != len(predictions):
            raise StudioError(
                f"Label Studio took only {created:,} of {len(predictions):,} predictions. "
                "Run `e2l-studio doctor`."
            )

    def _import(self, project_id: int, route: str, items: list[Json], **query: str) -> list[Json]:
        """One batch after the other, because the order of import is the order of review."""
        answers = []
        for batch in batches(items):
            answer = self.call(
                "POST", f"/api/projects/{project_id}/{route}", storable(batch), **query
            )
            # Editions other than Community import in the background.
            answers.append(
                self._finished_import(project_id, answer["import"])
                if "import" in answer
                else answer
            )
        return answers

    def _finished_import(self, project_id: int, import_id: int) -> Json:
        deadline, pause = time.monotonic() + self._patience, 0.1
        while time.monotonic() < deadline:
            found: Json = self.call("GET", f"/api/projects/{project_id}/imports/{import_id}/")
            if found["status"] == "completed":
                return found
            if found["status"] == "failed":
                reason = found.get("error") or "see its log"
                raise StudioError(f"Label Studio could not import the tasks: {reason:.600}")
            time.sleep(pause)  # ever longer: each answer repeats all the tasks
            pause = min(2 * pause, _LONGEST_POLL_PAUSE)
        raise StudioError(
            f"Label Studio has not finished the import after {self._patience:.0f} seconds. Check "
            "that its workers run. Once the tasks show in the project, run the command again."
        )

    def first_task(self, project_id: int) -> list[Json]:
        return self.first_tasks(project_id, 1)

    def first_tasks(self, project_id: int, size: int, keys: str = TASK_KEYS) -> list[Json]:
        return self._listing(project_id, [], "tasks:id", size, keys)["tasks"]

    def newest_tasks(
        self, project_id: int, since: str, size: int, keys: str = TASK_KEYS
    ) -> list[Json]:
        newest_first = "-tasks:updated_at"
        return self._listing(project_id, [_since(since)], newest_first, size, keys)["tasks"]

    def chosen_tasks(
        self, project_id: int, task_ids: list[int], keys: str = TASK_KEYS, **more: object
    ) -> list[Json]:
        """Three times as quick as `newest_tasks` in a large project."""
        found = []
        for start in range(0, len(task_ids), _IDS_IN_A_URL):
            ids = task_ids[start : start + _IDS_IN_A_URL]
            query = {"selectedItems": _selection(ids), **more}
            found += self._listing(project_id, [], "tasks:id", len(ids), keys, query)["tasks"]
        return found

    def worked_on(self, project_id: int, task_ids: list[int]) -> set[int]:
        """Those of the tasks that have an annotation, a skip or a draft at this moment."""
        signs = [
            _filter("total_annotations", "greater", "Number", 0),
            _filter("cancelled_annotations", "greater", "Number", 0),
            _filter("draft_exists", "equal", "Boolean", True),
        ]
        any_sign = {"conjunction": "or", "items": signs}
        return {
            each["id"] for each in self.chosen_tasks(project_id, task_ids, "id", filters=any_sign)
        }

    def update_task(self, task_id: int, **fields: object) -> None:
        """Each field, such as `data` or `meta`, is replaced whole."""
        self.call("PATCH", f"/api/tasks/{task_id}/", storable(fields))

    def delete_tasks(self, project_id: int, task_ids: list[int]) -> None:
        chosen = {"selectedItems": _selection(task_ids)}
        self.call("POST", "/api/dm/actions/", chosen, id="delete_tasks", project=project_id)

    def task_pages(
        self, project_id: int, since: str = "", keys: str = TASK_KEYS
    ) -> Iterator[list[Json]]:
        """Pages follow the task id, so that a deletion meanwhile cannot make one skip a task."""
        last = 0
        while True:
            after = _filter("id", "greater", "Number", last)
            filters = [after, _since(since)] if since else [after]
            listing = self._listing(project_id, filters, "tasks:id", _PAGE, keys)
            if page := listing["tasks"]:
                yield page
            # A short page proves nothing: a server may cap the page size.
            if not page or len(page) >= listing["total"]:
                return
            last = page[-1]["id"]

    def _listing(
        self,
        project_id: int,
        filters: list[Json],
        order: str,
        size: int,
        keys: str,
        more: Json | None = None,
    ) -> Json:
        return self.call(
            "GET",
            "/api/tasks/",
            project=project_id,
            query=json.dumps(
                {"filters": {"conjunction": "and", "items": filters}, "ordering": [order]}
                | (more or {})
            ),
            page_size=size,
            include=keys,
            fields="all" if "annotations" in keys else "task_only",
            resolve_uri="false",
            review="true",  # or the listing may ask this very backend for predictions
        )


def storable(value: Any) -> Any:
    """JSON without NUL, which PostgreSQL cannot store. Offsets stay as they are."""
    if isinstance(value, str):
        return value.replace("\0", "\N{REPLACEMENT CHARACTER}")
    if b"\\u0000" not in msgspec.json.encode(value):
        return value
    if isinstance(value, dict):
        return {storable(key): storable(item) for key, item in value.items()}
    return list(map(storable, value))


def same_address(one: str, other: str) -> bool:
    """Whatever the letter case, the last slash, and the name for loopback."""
    return len({_LOOPBACK.sub("//localhost", url.lower().rstrip("/")) for url in (one, other)}) == 1


def other_model_error(other: Json) -> StudioError:
    return StudioError(
        f"Project {other['project']} has another model, {other['title']!r}, and Label Studio asks "
        "only one model for suggestions. Delete that one under Settings > Model."
    )


def batches(items: list[Json]) -> Iterator[list[Json]]:
    """As many at a time as one request, to Label Studio or to the backend, should hold."""
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += len(msgspec.json.encode(item))
        if size > _BYTES_A_REQUEST or len(batch) == MOST_TASKS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _selection(task_ids: list[int]) -> Json:
    if not task_ids:
        raise ValueError("To Label Studio, a selection of no tasks means all of them.")
    return {"all": False, "included": task_ids}


def _since(moment: str) -> Json:
    return _filter("updated_at", "greater_or_equal", "Datetime", moment)


def _filter(column: str, operator: str, kind: str, value: object) -> Json:
    return {"filter": f"filter:tasks:{column}", "operator": operator, "type": kind, "value": value}
