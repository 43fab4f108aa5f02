"""Random reviews, checked against the rules after every step. E2L_SEEDS=0:500 runs more of them."""

# pytest shows what was printed, which is the story of a review that failed.
# ruff: noqa: T201

import os
from collections import defaultdict
from copy import deepcopy
from itertools import combinations, count
from random import Random

import pytest

from ml_backend import views
from ml_backend.views.held import id_of
from tests.backend.desk import CONFIGS
from tests.backend.views import rules
from tests.backend.views.annotator import ClusterScreen, RecordScreen

SEEDS = range(*map(int, os.environ.get("E2L_SEEDS", "0:3").split(":")))
STEPS = 30
THINGS = "Kestrix KD-750 drill", "Oddo PX-1 lamp", "Norvane Aero headphones", "Velto R9 robot"
EXTRAS = "new", "boxed", "used", "sale", "black", "spare"
# A twin (E), a stray (in B) and a merge (C), as indexes into THINGS.
CLUSTERS = {"A": [0, 0, 0], "B": [1, 1, 1, 0], "C": [2, 2, 3, 3], "D": [3, 3], "E": [1]}


class WholeProject:
    """A ledger without the store's look-up."""

    def __init__(self, store):
        self.latest_problems, self._readings = store.latest_problems, store.snapshot()[1]

    def readings_about(self, keys):
        return self._readings


class RandomReview:
    def __init__(self, make_desk, view, seed):
        self.random, self.view, self._numbers = Random(seed), view, count(1)
        self.file, self.ever = {}, set()
        for cluster, things in CLUSTERS.items():
            for thing in things:
                self._add(cluster, THINGS[thing])
        self.desk = make_desk(view, self._rows())
        self.waiting, self.works, self.echoes, self.last_known = [], {}, {}, {}
        self._export()

    def run(self):
        steps = {
            self.open: 1,
            self.submit: 10,
            self.update: 4,
            self.delete: 3,
            self.push: 2,
            self.retrain: 2,
            self.restart: 1,
        }
        for _ in range(STEPS):
            (step,), before = self.random.choices(list(steps), steps.values()), self.rows
            print(step.__name__, end=" ")
            changes_nothing = step()
            self._export()
            print("\n   ", self._summary())
            rules.check(self.rows, self.clusters, self.works.values(), self.members)
            if changes_nothing:
                assert self.rows == before
            rules.check_ids(before, self.rows)
            self._check_suggestion(self._screen())
        self._check_written()
        self._check_repairs()

    def open(self):
        self.waiting.append(self._screen())
        return True

    def submit(self):
        is_stale = self.waiting and self.random.random() < 0.6
        screen = self.waiting.pop(self.random.choice([0, -1])) if is_stale else self._screen()
        if not is_stale and self.random.random() < 0.5:  # a colleague has the same task open
            self.waiting.append(self._screen(screen.editor.task))
        for _ in range(self.random.choice([0, 0, 0, 1] if is_stale else [0, 1, 1, 2])):
            self._change(screen)
        print("stale" if is_stale else "fresh", end=" ")
        self.works[screen] = rules.Work(screen.shown)
        self._save(screen)
        if screen.changes and self.random.random() < 0.7:  # or opens it next
            self._export()
            self.waiting.insert(0, self._screen(screen.editor.task))

    def update(self):
        if not self.works:
            return True
        screen, is_idle = self.random.choice(list(self.works)), self.random.random() < 0.25
        if not is_idle:
            self._change(screen)
        self._save(screen)
        return is_idle

    def delete(self):
        if self.works:
            screen = self.random.choice([e for e in self.works if e.changes] or list(self.works))
            print(screen.editor.annotation["id"], end="")
            self.desk.withdraw(screen.editor)
            del self.works[screen]

    def retrain(self):
        self.desk.train()
        return True

    def restart(self):
        self.desk.restart()
        return True

    def push(self):
        """Any of the ways in which a matcher's next run differs, and always with new ids."""
        random, file = self.random, self.file
        key, other = random.sample(sorted(file), 2)
        (cluster, text), target = file[key], file[other][0]
        how = random.choice(["same", "new", "changed", "removed", "moved", "split", "merged"])
        own = [each for each in file if file[each][0] == cluster]
        if how == "new":
            self._add(random.choice([cluster, "new"]), random.choice(THINGS))
        elif how == "changed":
            file[key] = cluster, f"{text} v{next(self._numbers)}"
        elif how == "removed":
            del file[key]
        for each in {"moved": [key], "split": own[len(own) // 2 :], "merged": own}.get(how, ()):
            file[each] = "split" if how == "split" else target, file[each][1]
        old = sorted({cluster for cluster, _ in file.values()})
        new = dict(zip(old, random.sample("ABCDEFGHIJKLMNOP", len(old)), strict=True))
        self.file = {key: (new[cluster], text) for key, (cluster, text) in file.items()}
        print(how, key, other, end="")
        annotations = self._annotations()
        unpushed = self._exported(self.desk.exported(self._rows()))
        self.desk.push(self._rows())
        assert self._annotations() == annotations
        assert self._exported(self.desk.exported()) == unpushed
        assert not self.desk.plan(self._rows()).outdated
        self.waiting = [each for each in self.waiting if each.editor.task["id"] in self.desk.tasks]
        return how == "same"

    def members(self, side, with_those_that_left=False):
        found = set()
        for each in side:
            if isinstance(each, str):
                found |= {each} & self.rows.keys()
                continue
            if each[0] == "part":
                moved = {
                    s.key
                    for s in self.works
                    if s.places(s.changes)[s.key] != "A" or s.home != each[1]
                }
                found |= {each[2]} if with_those_that_left or each[2] not in moved else set()
                continue
            own = self.clusters.get(each[1]) or self.last_known.get(each[1], set())
            if with_those_that_left:
                found |= own | {key for key, to in self._placed() if to == each[1]}
            else:
                found |= own - {each[2]} - {key for key, to in self._placed() if to != each[1]}
        return found & self.rows.keys()

    def _placed(self):
        """The records that somebody saw in a cluster that is not today's, or outside any."""
        for screen in self.works:
            places = screen.places(screen.changes)
            if isinstance(screen, RecordScreen):
                key = screen.key
                named = [min(s)[1] for s in places if s != key and places[s] == places[key]]
                yield from ((key, each) for each in named or [None])
                yield from ((each, None) for part in screen.parts[1:] for each in part)

    def _add(self, cluster, thing):
        self.file[f"r{next(self._numbers)}"] = cluster, f"{thing} {self.random.choice(EXTRAS)}"

    def _rows(self):
        return [(key, *row) for key, row in self.file.items()]

    def _annotations(self):
        return deepcopy([each for task in self.desk.tasks.values() for each in task["annotations"]])

    def _export(self):
        export, self.clusters = self.desk.exported(), defaultdict(set)
        self.rows = self._exported(export)
        for key, record in export.review.records.items():
            self.clusters[record.entity_id].add(key)
        self.ever |= self.clusters.keys()
        for key, row in self.rows.items():
            if row["entity_id"] not in self.ever:
                self.last_known.setdefault(row["entity_id"], set()).add(key)
        self.last_known |= self.clusters
        self.clusters = dict(self.clusters)

    def _exported(self, export):
        """The columns that need no model. `_check_written` compares them with the file's."""
        noted = {key for _, keys in export.notes for key in keys}
        return {
            key: {
                "entity_id": export.decided[key],
                "decided_name": export.names.get(export.decided[key]),
                "reviewed": key in export.review.resolution.seen,
                "note": key in noted or bool(export.notes),
            }
            for key in export.keys
        }

    def _summary(self):
        found = defaultdict(list)
        for key, row in self.rows.items():
            found[row["entity_id"], row["decided_name"]].append(id_of(key))
        return "; ".join(f"{key}={name}: {' '.join(own)}" for (key, name), own in found.items())

    def _screen(self, task=None):
        desk = self.desk
        editor = task and desk.open_task(task)
        while not editor:  # an outdated task may have nothing to suggest
            editor = desk.open_task(self.random.choice(list(desk.tasks.values())))
        is_released = self.view.startswith("released")
        if self.view.endswith("cluster"):
            screen = ClusterScreen(editor, is_released)
        else:
            screen = RecordScreen(editor, is_released, desk.store.state().layout)
        self.echoes[screen] = self._echoes(screen)
        return screen

    def _echoes(self, screen):
        """The suggestions that only repeat what somebody did on purpose."""
        accepted = [each for work in self.works.values() for each in work.accepted]
        joins = [self._all(each) for each in accepted if each.kind == "together"]
        anyway = rules.linked(self.rows, [*self.clusters.values(), *joins])
        parted = set().union(*(self._all(each) for each in accepted if each.kind == "apart"))

        def is_echo(act):
            keys = set().union(*map(self.members, act.sides))
            entities = {self.rows[key]["entity_id"] for key in keys}
            if act.kind == "together":
                first, second = ({anyway[key] for key in self.members(s)} for s in act.sides)
                return len(entities) == 1 and first and second and first.isdisjoint(second)
            if act.kind == "apart":
                return len(entities) > 1 and keys in self.clusters.values() and not keys & parted
            return False

        return set(filter(is_echo, screen.acts()[1]))

    def _all(self, act):
        return set().union(*(self.members(side, True) for side in act.sides))

    def _change(self, screen):
        screen.change(self.random, self.clusters, f"Typed {next(self._numbers)}")

    def _save(self, screen):
        self.desk.submit(screen.editor, who=self.random.choice([1, 2]))
        work, (deliberate, left), now = self.works[screen], screen.acts(), next(self._numbers)
        work.acts = {act: work.acts.get(act, now) for act in deliberate}
        work.accepted = left - self.echoes[screen]
        offer = screen.offer
        slots = {s: (e.entity_id, e.joined, e.name, e.records) for s, e in offer.places.items()}
        print(screen.editor.annotation["id"], screen.shown, offer.lines, offer.flags, slots)
        print("   ", screen.changes, end="")

    def _check_suggestion(self, screen):
        """It shows what people decided, and the store's look-up misses nothing."""
        desk, places, rows = self.desk, screen.places({}), self.rows
        asked = desk.model, [screen.editor.task], desk.store.state().layout
        (whole,) = views.predict(*asked, WholeProject(desk.store))
        assert [e | {"origin": "prediction"} for e in whole["result"]] == screen.editor.results
        placed = {
            key for work in self.works.values() for a in work.acts for s in a.sides for key in s
        }
        seen = [key for key in screen.shown & placed if key in rows and rows[key]["reviewed"]]
        for a, b in combinations(seen, 2) if self.view == "cluster" else ():
            together = rows[a]["entity_id"] == rows[b]["entity_id"]
            assert (places[a] == places[b]) == together, (a, b, screen.offer)
        for key in seen:
            name = rows[key]["decided_name"]
            if name and places[key] == "A" and not any(e.joined for e in screen.slots.values()):
                assert screen.offer.main.name == name, (key, screen.offer)

    def _check_written(self):
        unprompted = {
            key for each in self.works if not each.offer.main.rests_on for key in each.shown
        }
        for key, written in zip(self.rows, self.desk.export().values(), strict=True):
            row = self.rows[key]
            assert (written["entity_id"], written["reviewed"]) == (
                row["entity_id"],
                row["reviewed"],
            )
            if written["confirmed"]:
                assert written["name"] == row["decided_name"]
            else:
                assert not (row["decided_name"] and key in unprompted), key

    def _check_repairs(self):
        """Each is marked, and none undoes what somebody did on purpose."""
        rows = dict(zip(self.rows, self.desk.export(repair=True).values(), strict=True))
        for key, row in rows.items():
            assert row["repaired"] == (row["entity_id"] != self.rows[key]["entity_id"])
            assert not (row["repaired"] and row["confirmed"])
            row["decided_name"] = row["confirmed"] and row["name"]
        for act in (act for work in self.works.values() for act in work.acts):
            if all(map(self.members, act.sides)) and rules.holds(act, self.rows, self.members):
                assert rules.holds(act, rows, lambda side: self.members(side, True)), act


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("view", CONFIGS)
def test_suggestions_and_export_follow_the_rules(desk, view, seed):
    RandomReview(desk, view, seed).run()
