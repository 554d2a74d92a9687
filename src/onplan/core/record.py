"""A keyword-only data class that costs nothing to import.

Importing `dataclasses` would nearly double the start-up time of every hook.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Self, dataclass_transform
else:

    def dataclass_transform(**_options):
        return lambda cls: cls


@dataclass_transform(kw_only_default=True)
class Record:
    """Fields are class annotations. Defaults are class attributes, so they must be immutable."""

    def __init__(self, **fields: Any) -> None:
        self.__dict__ = fields

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        record = cls.__new__(cls)
        record.__dict__ = data
        return record

    def to_data(self) -> dict[str, Any]:
        """The fields that differ from their defaults."""
        cls = type(self)
        return {
            name: value
            for name, value in self.__dict__.items()
            if (default := getattr(cls, name, ...)) != value and (default != () or value != [])
        }

    def replace(self, **changes: Any) -> Self:
        return self.from_data({**self.__dict__, **changes})

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self.to_data() == other.to_data()

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in self.to_data().items())
        return f"{type(self).__name__}({fields})"
