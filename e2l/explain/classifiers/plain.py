from dataclasses import dataclass, fields
from typing import ClassVar, Self

from e2l.explain.classifiers import Arrays


@dataclass(frozen=True)
class PlainArrays:
    """A cheap model whose fields are all arrays."""

    costly: ClassVar[bool] = False

    def arrays(self) -> Arrays:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @classmethod
    def restore(cls, arrays: Arrays) -> Self:
        return cls(**arrays)
