"""Expected failures. Each message names its cause and the next step."""

from __future__ import annotations


class OnplanError(Exception):
    exit_status = 1


class InputError(OnplanError):
    """Bad usage or unreadable input. Nothing was changed."""

    exit_status = 2


class LedgerError(InputError):
    """The ledger cannot be read or written."""


class RefusedError(OnplanError):
    """The request was understood, and a rule says no."""


class TransientBlockError(RefusedError):
    """Waiting can clear it."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"BLOCKED:TRANSIENT {reason}")


class PersistentBlockError(RefusedError):
    """Only a person can clear it."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"BLOCKED:PERSISTENT {reason}")


class IllegalTransitionError(RefusedError):
    """The event may not follow the state that its plan or task is in."""


class FlagError(RefusedError):
    """The change holds something that the person would want to be told of, and it is not explained."""


class CheckFailedError(RefusedError):
    """A check did not pass. The message ends with its output."""


class ObjectionError(CheckFailedError):
    """The reviewer says that a task is not met."""


class ScopeError(RefusedError):
    """A first change outside a task's `Scope`, or inside its `Forbid`."""

    def __init__(self, message: str, constraint: str) -> None:
        super().__init__(message)
        self.constraint = constraint


class WritebackRequiredError(RefusedError):
    """A task cannot become done without a thought record."""

    def __init__(self, task_id: str, missing_fields: list[str]) -> None:
        super().__init__(f"Writeback required for task {task_id}: missing {', '.join(missing_fields)}")
        self.task_id = task_id
        self.missing_fields = missing_fields
