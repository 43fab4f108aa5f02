"""`e2l-studio push`: from a matcher's file to a project that is ready to review.

Every step looks at what is there already, so it can be run again at any point.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from e2l.errors import InputError
from e2l.files.columns import Columns
from e2l.files.ids import respelt
from e2l.files.pairs import ScoredPairs
from e2l.files.table import Table
from e2l.options import Options
from ml_backend import views
from ml_backend.commands.matcher_run import MatcherRun
from ml_backend.commands.push_plan import PushPlan
from ml_backend.commands.push_turn import holding, sole_push
from ml_backend.commands.pusher import Pusher
from ml_backend.commands.stored_project import StoredProject
from ml_backend.studio.api import Json
from ml_backend.studio.params import Params
from ml_backend.studio.review_setup import set_up_review, wait_for_queue
from ml_backend.views.held import id_of
from ml_backend.views.reading import ScoredPair
from ml_backend.views.review import NothingSaid

_LONGEST_TITLE = 50
_TABLE_COLUMNS = "name", "cluster_id", "summary", "text"


def default_title(stem: str, view: str) -> str:
    suffix = f" ({view}s)"
    return stem[: _LONGEST_TITLE - len(suffix)] + suffix


@dataclass(frozen=True)
class Push:
    pusher: Pusher
    table: Table
    columns: Columns = field(default_factory=Columns)
    params: Json = field(default_factory=dict)
    """The options that the user gave, for the backend."""
    options: Options = field(default_factory=Options)
    pairs: ScoredPairs | None = None
    audit: int = 0

    def to_title(self, title: str, view: str) -> Json:
        """Returns the project."""
        if view not in views.NEW_CONFIGS:
            known = ", ".join(views.NEW_CONFIGS)
            raise InputError(f"There is no view {view!r}. Use one of: {known}, span.")
        studio, config = self.pusher.studio, views.NEW_CONFIGS[view]()
        blank = StoredProject.of({"title": title, "label_config": config}, {}, Params())
        # Bad input is refused before there is a project.
        plan = None if studio.projects(title=title) else self._plan(blank)
        with sole_push(studio, self.pusher.backend.url, title, config, self.pusher.say) as (
            project,
            is_new,
        ):
            if not (plan and is_new):
                plan = self._plan(self.pusher.pull(project))
            if plan.project.view.WHOLE_CLUSTERS != blank.view.WHOLE_CLUSTERS:
                raise InputError(f"The project {title!r} has another view. Choose another --title.")
            self._carry_out(project, plan)
        return project

    def to_project(self, project_id: int) -> Json:
        pusher = self.pusher
        with holding(pusher.studio, pusher.backend.url, project_id, pusher.say) as project:
            self._carry_out(project, self._plan(pusher.pull(project)))
        return project

    def _plan(self, project: StoredProject) -> PushPlan:
        run = MatcherRun.read(self.table, self.columns, project)
        run.require_overlap(project, len(project.review.records))
        return PushPlan(project, run, self._known_pairs(run), self.audit)

    def _known_pairs(self, run: MatcherRun) -> list[ScoredPair]:
        if not (pairs := self.pairs):
            return []
        ids = {id_of(str(each.record_id)) for each in run.records}
        left, right = respelt(pairs.left, ids), respelt(pairs.right, ids)
        scored = zip(left, right, pairs.score.tolist(), strict=True)
        known = [pair for pair in scored if pair[0] in ids and pair[1] in ids]
        if len(pairs.left) and not known:
            raise InputError("No pair has the ids of two of the file's records. Check --id-column.")
        if left_out := len(pairs.left) - len(known):
            self.pusher.say(
                f"{left_out:,} pairs are left out: the file lacks one of their records."
            )
        return known

    def _carry_out(self, project: Json, plan: PushPlan) -> None:
        self.pusher.say(plan.run.chosen.describe())
        if not plan.project.tasks:
            self._fill(project, plan)
        elif plan.to_ask or plan.outdated:
            self.pusher.say(plan.summary())
            self._update(project, plan)
        else:
            self.pusher.say("The project has these records and clusters already.")
            self.pusher.refresh(project, self.params)

    def _fill(self, project: Json, plan: PushPlan) -> None:
        """Label Studio needs the steps in this order."""
        pusher, (model, wanted) = self.pusher, plan.new_tasks(self.options)
        asked, ledger = [{"data": data} for data in wanted], NothingSaid(plan.run.records)
        layout = views.resolve(project["label_config"], Params(), list(wanted[0]))
        with ThreadPoolExecutor(1) as meanwhile:
            # Until somebody annotates, the backend's model is the one that we have.
            predictions = meanwhile.submit(views.predict, model, asked, layout, ledger)
            tasks = pusher.upload(project, wanted)
            set_up_review(
                pusher.studio, project["id"], [n for n in _TABLE_COLUMNS if n in wanted[0]]
            )
            connection = pusher.connect(project, self.params)
        version = pusher.wait(project, connection, len(tasks), "pulled")
        pusher.import_predictions(project, tasks, predictions.result(), version)
        # Not "ready": ordering the queue touches tasks, and pulling those changes nothing.
        pusher.wait(project, connection, len(tasks), "trained")
        wait_for_queue(pusher.studio, project["id"], connection["title"])

    def _update(self, project: Json, plan: PushPlan) -> None:
        """New tasks come first, so that no record is ever missing from the project."""
        pusher, studio = self.pusher, self.pusher.studio
        wanted: Sequence[Json] = plan.new_tasks(self.options)[1] if plan.to_ask else []
        tasks = pusher.upload(project, wanted) if wanted else []
        kept = studio.worked_on(project["id"], list(plan.outdated))
        kept |= {task_id for task_id, records in plan.outdated.items() if records}
        if unused := [task_id for task_id in plan.outdated if task_id not in kept]:
            studio.delete_tasks(project["id"], unused)
        # Read anew, because the backend's copy lacks a bulk edit that was made within the hour.
        staying = studio.chosen_tasks(project["id"], list(kept), "id,data")
        for task in sorted(staying, key=lambda each: not plan.outdated[each["id"]]):
            studio.update_task(task["id"], data=plan.updated_data(task))
        pusher.say(f"Deleted {len(unused):,} outdated tasks that nobody had worked on.")
        count = len(plan.project.tasks) + len(tasks) - len(unused)
        connection = pusher.connect(project, self.params, thorough=False)
        # Label Studio asks for a missing prediction when a task opens. Importing a few would make
        # it count the whole project again.
        pusher.wait(project, connection, count, "ready")
