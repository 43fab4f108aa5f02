"""A simulated annotator's screen: what it shows, and what random changes to it mean."""

from collections import defaultdict
from copy import deepcopy
from itertools import combinations

from ml_backend.views.held import id_of
from ml_backend.views.record.task import RecordTask
from tests.backend.views.rules import Act


def cluster_side(cluster_id, without=None):
    """A cluster that is named, whose records are therefore whichever it has at the time."""
    return frozenset([("cluster", cluster_id, without)])


class Screen:
    """Its `items` are lines and other clusters. Those with the same place are one entity."""

    def __init__(self, editor, is_released):
        self.editor, self.is_released, self.offer = editor, is_released, editor.offer
        self._suggested, self.changes = deepcopy(editor.results), {}
        self.slots = {slot: e for slot, e in self.offer.places.items() if slot.startswith("→")}

    def change(self, random, clusters, name):
        """Makes one more change, or takes one back."""
        if self.changes and random.random() < 0.4:
            del self.changes[random.choice(sorted(self.changes))]
        else:
            self.changes |= random.choice(self._possible(random, clusters, name))
        self.editor.results = deepcopy(self._suggested)
        self._press()

    def acts(self):
        """What was changed, and what was left as it stood."""
        blocks, before, after = defaultdict(set), self.places({}), self.places(self.changes)
        for item in after:
            was = before.get(item, item)
            blocks[was, after[item], () if isinstance(item, str) else item].update(
                [item] if isinstance(item, str) else item
            )
        deliberate, left = set(), set()
        anchors = {}
        for block in sorted(blocks, key=self._anchor_first):
            anchors.setdefault(block[1], block)
        for (a, first), (b, second) in combinations(blocks.items(), 2):
            act = Act(
                "together" if a[1] == b[1] else "apart", (frozenset(first), frozenset(second))
            )
            # What comes into a group is said to be one with those that were there.
            is_direct = a[1] != b[1] or anchors[a[1]] in (a, b)
            is_changed = (a[0] == b[0]) != (a[1] == b[1])
            (deliberate if is_changed and is_direct and self._compares(a, b) else left).add(act)
        for keys in blocks.values():
            keys = sorted(key for key in keys if key in self.shown)
            left |= {
                Act("together", (frozenset([a]), frozenset([b]))) for a, b in combinations(keys, 2)
            }
        for name, keys, typed, *home in self._names(after):
            if name and keys:
                (deliberate if typed else left).add(Act(name, (frozenset(keys), *home)))
        return deliberate, left


class ClusterScreen(Screen):
    def _anchor_first(self, block):
        return bool(block[2]), block[0] != block[1]

    @property
    def shown(self):
        return set(self.offer.lines)

    def places(self, changes):
        joined = {s for s, each in self.slots.items() if changes.get(s, each.joined)}
        lines = {key: changes.get(key, place) for key, place in self.offer.lines.items()}
        main = min((place for place in lines.values() if len(place) == 1), default="A")
        found = {
            key: key if place == "Out" else main if place in joined else place
            for key, place in lines.items()
        }
        found |= {frozenset(e.records): main if s in joined else s for s, e in self.slots.items()}
        return found | {cluster_side(key): main for key in changes.get("same_as", ())}

    def _compares(self, a, b):
        both_out = a[1] in self.shown and b[1] in self.shown
        return not (a[2] and b[2]) and not both_out

    def _possible(self, random, clusters, name):
        lines = list(self.offer.lines)
        places = ["A", "Out", "B", *([] if self.is_released else self.slots)]
        moved = random.sample(lines, min(random.choice([1, 1, 2]), len(lines)))
        others = sorted(set(clusters) - {self.editor.task["data"]["cluster_id"]})
        others = [key for key in others if key not in (e.entity_id for e in self.slots.values())]
        return [
            {"name": name},
            *[dict.fromkeys(moved, random.choice(places))] * 2 * (len(lines) > 1),
            *({"same_as": [key]} for key in random.sample(others, min(1, len(others)))),
            *({slot: not each.joined} for slot, each in self.slots.items()),
        ]

    def _press(self):
        editor, changes = self.editor, self.changes
        for key, place in self.offer.lines.items():
            if changes.get(key, place) != place:
                editor.put(changes[key], key.rpartition("#")[0])
        ticked = {s: e for s, e in self.slots.items() if changes.get(s, e.joined)}
        typed = changes.get("same_as", [])
        if self.is_released:
            typed = [*(each.entity_id for each in ticked.values()), *typed]
            if any(changes.get(key) == "B" for key in self.shown):
                editor.set(verdict="Several entities")
        else:
            editor.set(**{f"same{s[1:]}": "Same entity" * (s in ticked) for s in self.slots})
        if typed != editor["same_as"]:
            editor.set(same_as=typed)
        if "name" in changes:
            editor.set(name=changes["name"])

    def _names(self, places):
        def lines_in(letter):
            return [key for key in self.shown if places[key] == letter]

        if "name" in self.changes:
            only = len({places[key] for key in self.shown}) == 1
            is_here = only and not str(places[min(self.shown)]).startswith("→")
            yield self.changes["name"], self.shown if is_here else lines_in("A"), True
        for slot, place in self.offer.places.items():  # a twin's name goes to both
            for letter in "ABCDE" if slot in self.slots else [slot]:
                yield place.name, lines_in(letter), False


class RecordScreen(Screen):
    def __init__(self, editor, is_released, layout):
        super().__init__(editor, is_released)
        self.key = RecordTask.of(editor.task, layout).key
        self.shown, self.home = {self.key}, self.offer.main.entity_id

    def places(self, changes):
        joined = {s for s, e in self.slots.items() if changes.get("twins", {}).get(s, e.joined)}
        if self.home == f"record:{id_of(self.key)}" and changes.get("place") == "Out":
            changes, joined = {}, set()
        offered = "Out" if self._was("Wrong record") else self.offer.lines.get(self.key, "A")
        place = changes.get("place", offered)
        found = {cluster_side(self.home, self.key): "A"}
        for slot, each in self.slots.items():
            found[cluster_side(each.entity_id, self.key)] = "A" if slot in joined else slot
        if place not in ("A", "Out", *self.slots):
            place = found.setdefault(cluster_side(place, self.key), place)
        return {self.key: "A" if place in joined else place} | found

    def _anchor_first(self, block):
        return block[2] != self._own, not block[2]

    @property
    def parts(self):
        """Of a cluster that seems mixed."""
        return [frozenset(e.records) for s, e in self.offer.places.items() if s.startswith("part")]

    def acts(self):
        deliberate, left = super().acts()
        parts = [frozenset(("part", self.home, key) for key in each) for each in self.parts]
        left |= {
            Act("together", (each, self._own if not n else each)) for n, each in enumerate(parts)
        }
        for pair in combinations(parts, 2):
            if "whole" in self.changes:
                deliberate.add(Act("together", pair))
            else:
                left.add(Act("apart", pair))
        return deliberate, left

    def _was(self, flag):
        return flag in (each.value for each in self.offer.flags)

    def _compares(self, a, b):
        """The screen asks about this record and about its cluster, not about two others."""
        if a[2] and b[2]:
            return self._own in (a[2], b[2])
        other, sent = a if a[2] else b, self.offer.lines.get(self.key)
        return other[2] == self._own or (other[0] == sent != "A") or a[1] == b[1] != "A"

    @property
    def _own(self):
        return cluster_side(self.home, self.key)

    def _possible(self, random, clusters, name):
        shown = {self.home, *(each.entity_id for each in self.slots.values())}
        places = ["A", "Out", *random.sample(sorted(set(clusters) - shown) or ["A"], 1)]
        twins = [{slot: not each.joined} for slot, each in self.slots.items()]
        if self.is_released:
            twins = [{s: False for s, each in self.slots.items() if each.joined}]
        else:
            places += [slot for slot, each in self.slots.items() if not each.joined]
        return [
            {"name": name},
            *[{"place": random.choice(places), "twins": {}}] * 2,
            *(
                {"twins": each}
                for each in twins
                if each and self.changes.get("place") not in self.slots
            ),
            *[{"whole": True}] * len(self.parts),
        ]

    def _press(self):
        editor, changes = self.editor, self.changes
        flags, place = set(editor["flags"]), changes.get("place")
        for slot, joined in changes.get("twins", {}).items():
            flags.discard("Duplicate cluster")
            if not self.is_released:
                editor.set(**{f"same{slot[1:]}": "Same entity" * joined})
        if "whole" in changes:
            flags.discard("Mixed cluster")
            if not self.is_released:
                editor.set(whole="No, it is one entity")
        if place:
            flags = flags - {"Wrong record"} | ({"Wrong record"} if place == "Out" else set())
            for slot in () if self.is_released else self.slots:
                if place == slot or editor[f"same{slot[1:]}"] == ["Only this record"]:
                    editor.set(**{f"same{slot[1:]}": "Only this record" * (place == slot)})
            if place not in ("A", "Out", *self.slots):
                editor.set(cluster=place)
        if flags != set(editor["flags"]):
            editor.set(flags=sorted(flags))
        if "name" in changes:
            editor.set(name=changes["name"])

    def _names(self, places):
        if "name" in self.changes:
            there = [e for e in places if e != self.key and places[e] == places[self.key]]
            yield self.changes["name"], [self.key], True, (*there, frozenset([self.key]))[0]
        elif places[self.key] == "A":
            yield self.offer.main.name, [self.key], False
