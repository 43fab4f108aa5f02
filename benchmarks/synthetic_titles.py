"""Synthetic, model-labelled video titles. No public set has the label VERSION."""

from benchmarks.synthetic import World
from e2l.ner import Example, Tag

VERSIONS = (
    "Live",
    "Official Video",
    "Acoustic",
    "Radio Edit",
    "Sped Up",
    "Take 2",
    "Remastered 2011",
)
FORMS = (
    "P - T",
    "P - T (V)",
    "P – T [V]",
    "T | P",
    "P - T (feat. P)",
    "P - T ft. P (V)",
    "T by P",
    "P: T - V",
    "T (V) / P",
)


def titles(count: int, seed: int = 0) -> list[Example]:
    world, examples = World(seed, 300), []
    fillers = {
        "P": ("PERSON", lambda: f"{world.given()}{world.maybe(' ' + world.family())}"),
        "T": ("TITLE", lambda: world.words(1, 4)),
        "V": ("VERSION", lambda: world.pick(*VERSIONS)),
    }
    for _ in range(count):
        text, tags = "", []
        for mark in world.pick(*FORMS):
            piece = fillers[mark][1]() if mark in fillers else mark
            if mark in fillers:
                tags.append(Tag(len(text), len(text) + len(piece), fillers[mark][0]))
            text += piece
        examples.append(Example(text, tuple(tags)))
    return examples
