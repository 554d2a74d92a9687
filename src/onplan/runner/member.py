"""A process that takes attempts from a queue."""

from __future__ import annotations

import os
from typing import NamedTuple


class Member(NamedTuple):
    executor: str
    queue: str
    jobs: int


def new_member(queue: str, jobs: int) -> Member:
    return Member(os.urandom(8).hex(), queue, jobs)
