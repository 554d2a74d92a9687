"""Where an agent's own onplan commands go during an attempt.

The ledger may be out of its sandbox's reach, or on another machine, and only the runner may finish its task.
"""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from onplan.core.errors import InputError, RefusedError
from onplan.core.phrases import only_asks_leave
from onplan.core.text import line, word
from onplan.ops.note import checked_text
from onplan.store.places import STATE

VARIABLE = "ONPLAN_MAILBOX"
FOLDER = f"{STATE}/mailbox"  # in the attempt's worktree
_REPLIES = {
    "note": "Noted.",
    "done": "Noted. End your turn: `onplan run` now runs the checks and lands your work.",
    "pause": "Paused. End your turn; a person will see the reason.",
}


class Mailbox:
    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self.brief, self._letters = self.folder / "brief", self.folder / "letters"

    def open(self, brief: str) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / ".gitignore").write_text("*\n")
        self.brief.write_text(brief, encoding="utf-8", errors="replace")

    def answer(self, verb: str, given: Mapping[str, Any]) -> dict[str, Any]:
        task, names = os.environ.get("ONPLAN_TASK", ""), given.get("task") or ()
        for named in [names] if isinstance(names, str) else names:
            if task.casefold() not in (named.casefold(), named.casefold().rpartition(" ")[2]):
                raise RefusedError(f"`onplan run` gave you task {word(task)} alone; leave {line(named)} to it")
        if verb not in _REPLIES:
            return {"message": self.brief.read_text(encoding="utf-8"), "next": {"id": task}}
        text = checked_text(given["message"])
        if not text and verb != "done":
            raise InputError(f'a {verb} cannot be empty; give it with -m "text"')
        if verb == "pause" and only_asks_leave(text):
            raise RefusedError("the plan is already approved, so you need not ask to go on. Carry on.")
        letter = {"verb": verb, "text": text, "kind": given.get("state") or given.get("type") or "reflection"}
        letter["explain"] = checked_text(given.get("explain", ""))
        self.folder.mkdir(parents=True, exist_ok=True)  # the agent may have run `git clean`
        with self._letters.open("a", encoding="utf-8") as file:
            file.write(json.dumps(letter) + "\n")
        return {"message": _REPLIES[verb], "next": None}

    def letters(self) -> list[dict[str, Any]]:
        text = self._letters.read_text(encoding="utf-8") if self._letters.exists() else ""
        return [json.loads(each) for each in text.split("\n")[:-1]]
