"""Tagging without training: a built-in rule set, spaCy patterns and word lists."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import msgspec

from e2l.errors import InputError
from e2l.ner import music
from e2l.ner.alignment import disjoint
from e2l.ner.examples import Example, Imported, Tag

RULE_SETS = {"music": music}
_USERS_OWN = 0.9


class _Pattern(msgspec.Struct):
    label: str
    pattern: str | list[dict[str, Any]]


@dataclass(frozen=True)
class Rules:
    name: str | None = None
    patterns: Sequence[Mapping[str, Any]] = ()
    """As spaCy's EntityRuler takes them: a `label`, and a `pattern` that is a phrase or tokens."""
    word_lists: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Phrases by label. Like the patterns' phrases, they match in any letter case."""

    def __post_init__(self) -> None:
        if self.name and self.name not in RULE_SETS:
            raise InputError(
                f"There are no rules called {self.name!r}. Use one of: {', '.join(RULE_SETS)}."
            )

    def __bool__(self) -> bool:
        return bool(self.name or self.patterns or self.word_lists)

    def tag(self, texts: Sequence[str], imported: Imported | None = None) -> list[Example]:
        """A text's imported spans take the rule set's place. The user's own patterns beat both."""
        examples = []
        for text in texts:
            if imported and text in imported:
                others = imported[text]
            else:
                others = RULE_SETS[self.name].tag(text) if self.name else ()
            tags = disjoint(others, preferred=self.own_tags(text))
            examples.append(Example(text, tags, min((tag.score for tag in tags), default=0)))
        return examples

    def own_tags(self, text: str) -> list[Tag]:
        """What the patterns and word lists find."""
        spans = self._ruler(text).ents if self.patterns or self.word_lists else ()
        return [Tag(each.start_char, each.end_char, each.label_, _USERS_OWN) for each in spans]

    def word_kind(self, word: str) -> str | None:
        """What the rule set knows of a word by itself."""
        return RULE_SETS[self.name].word_kind(word) if self.name else None

    @cached_property
    def _ruler(self) -> Any:
        import spacy  # slow to import, and the built-in rules do without it

        pipeline = spacy.blank("en")
        ruler: Any = pipeline.add_pipe(
            "entity_ruler", config={"phrase_matcher_attr": "LOWER", "validate": True}
        )
        listed = [
            {"label": label, "pattern": phrase}
            for label, phrases in self.word_lists.items()
            for phrase in phrases
        ]
        try:
            for each in self.patterns:  # spaCy passes over a pattern of the wrong type
                msgspec.convert(each, _Pattern)
            ruler.add_patterns([*self.patterns, *listed])
            pipeline("a")  # a pattern that needs a tagger or a parser fails only in use
        except (msgspec.ValidationError, ValueError) as error:
            raise InputError(
                f'A pattern is not like {{"label": "X", "pattern": [{{"LOWER": "x"}}]}}: {error}'
            ) from error
        return pipeline
