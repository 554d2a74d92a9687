"""What publishing remembers between sends."""

from __future__ import annotations

from typing import Any

from onplan.core.record import Record
from onplan.project.memos import Memo, record_memo


class SubIssues(Record):
    """The changes that were made once, and are not made again."""

    endings: dict[str, str]
    blockers: list[str]


ORIGINS: Memo[dict[str, Any]] = Memo("origin:", dict)  # by plan: the issue that an agent restored it from
CREATING = Memo("creating:", int)  # by issue that may have been opened: the newest number before the attempt
BOARD_ITEMS: Memo[dict[str, Any]] = Memo("board:", dict)  # by plan: what `update_item` last returned
SUB_ISSUES = record_memo("sub-issues:", SubIssues)  # by the plan's name in its issue
