"""Learning from the confirmed names of all shards."""

from collections.abc import Mapping, Sequence

from e2l.arrays.tallies import Tallies
from e2l.naming import Convention
from e2l.naming.excerpt import Excerpt, facts_of
from e2l.naming.from_fields import Pattern
from e2l.text.project_terms import ProjectTerms

# More would teach nothing new, and one process holds all their records.
_MOST_NAMES = 2000


def teachers(names: Mapping[int, str]) -> dict[int, str]:
    return dict(sorted(names.items())[:: len(names) // (_MOST_NAMES + 1) + 1])


def learn(
    excerpts: Sequence[Excerpt],
    pattern: Pattern | None,
    names: Mapping[int, str],
    usual: Convention,
    project_terms: ProjectTerms,
    totals: Tallies,
) -> Convention:
    """`names` are those of the `teachers`, and `usual` is what the project's habits suggest."""
    if pattern:
        return Convention(usual.weights, pattern=pattern)
    names = dict(enumerate(names.values()))
    return usual.taught(facts_of(excerpts, len(names), project_terms, totals), names, project_terms)
