"""The label configs that `push` sets up. They repeat themselves, so they are templates."""

from functools import cache

ROWS = 24
"""The most lines of a cluster. The editor takes longer to open a task with each."""
COLOURS = dict(
    zip(
        "ABCDEFGH",
        ["#0060ff", "#c86400", "#a000ff", "#008490", "#806040", "#d0208c", "#5a8000", "#404080"],
        strict=True,
    )
)
"""The groups that lines can be put in."""
SLOTS = {1: "j", 2: "k", 3: "l"}
"""Each candidate's key. None is a group's letter, which a newcomer may well press."""


@cache
def render(name: str) -> str:
    import jinja2

    loader = jinja2.PackageLoader(__name__, "")
    environment = jinja2.Environment(loader=loader, keep_trailing_newline=True)
    return environment.get_template(name).render(rows=ROWS, colours=COLOURS, slots=SLOTS)
