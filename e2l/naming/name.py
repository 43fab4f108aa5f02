from dataclasses import dataclass

from e2l.text.words import fold


@dataclass(frozen=True)
class Name:
    text: str = ""
    confidence: float = 0.0
    alternatives: tuple[str, ...] = ()

    def overruled(self, confirmed: str, alternatives: int) -> Name:
        """A person's name first; ours become its alternatives."""
        others = (
            text
            for text in (self.text, *self.alternatives)
            if text and fold(text) != fold(confirmed)
        )
        return Name(confirmed, 1.0, tuple(others)[:alternatives])
