"""A keyword-only data class that costs nothing to import.

Importing `dataclasses` would nearly double the start-up time of every hook.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any, ClassVar, Self, dataclass_transform
else:

    def dataclass_transform(**_options):
        return lambda cls: cls


@dataclass_transform(kw_only_default=True)
class Record:
    """Fields are class annotations. Defaults are class attributes, so they must be immutable."""

    FIELDS: ClassVar[tuple[str, ...]] = ()
    NESTED: ClassVar[Mapping[str, type[Record]]] = {}  # the fields that hold a record, or a list of them
    _known: ClassVar[frozenset[str]] = frozenset()
    _required: ClassVar[frozenset[str]] = frozenset()

    def __init_subclass__(cls) -> None:
        cls.FIELDS += tuple(name for name in cls.__annotations__ if not name.isupper() and name not in cls._known)
        cls._known = frozenset(cls.FIELDS)
        cls._required = cls._known.difference(*map(vars, cls.__mro__))

    def __init__(self, **fields: Any) -> None:
        if not self._required <= fields.keys() <= self._known:
            raise self._misfit(fields)
        self.__dict__ = fields

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        """For data that `to_data` made, which is not checked again. The record takes `data` over."""
        record = cls.__new__(cls)
        record.__dict__ = data
        if cls.NESTED and not cls.NESTED.keys().isdisjoint(data):
            record.__dict__ = data = dict(data)
            for name, kind in cls.NESTED.items():
                if inner := data.get(name):
                    data[name] = kind.from_data(inner) if isinstance(inner, dict) else list(map(kind.from_data, inner))
                elif inner == {}:
                    data[name] = kind.from_data({})
        return record

    def to_data(self) -> dict[str, Any]:
        """The fields that differ from their defaults, as plain data."""
        cls = type(self)
        data = {
            name: value
            for name, value in self.__dict__.items()
            if name in cls._known and (default := getattr(cls, name, ...)) != value and (default != () or value != [])
        }
        for name in cls.NESTED:
            if inner := data.get(name):
                data[name] = inner.to_data() if isinstance(inner, Record) else [each.to_data() for each in inner]
        return data

    def as_dict(self) -> dict[str, Any]:
        """Every field, defaults included."""
        return {name: getattr(self, name) for name in self.FIELDS}

    def replace(self, **changes: Any) -> Self:
        if not changes.keys() <= self._known:
            raise self._misfit({**self.as_dict(), **changes})
        record = type(self).__new__(type(self))
        record.__dict__ = {**self.__dict__, **changes}
        return record

    def _misfit(self, fields: Mapping[str, object]) -> TypeError:
        name = type(self).__name__
        if unknown := fields.keys() - self._known:
            return TypeError(f"{name} has no field {', '.join(sorted(unknown))}; it has {', '.join(self.FIELDS)}")
        return TypeError(f"{name} needs {', '.join(sorted(self._required - fields.keys()))}")

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self.to_data() == other.to_data()

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={getattr(self, name)!r}" for name in self.to_data())
        return f"{type(self).__name__}({fields})"
