"""Which background jobs are worth waiting for, and which files are only their output."""

from __future__ import annotations

import re

from onplan.core.commands import purpose_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container

# Commands that end by themselves, besides those that test, build or lint.
_ENDING = (
    r"(?:(?:uv|poetry|pipx) run |uvx |\S*python[\d.]* -m |\S*/)?onplan (?:start|done|verify|review|run|publish|audit)\b"
    r"|gh run watch\b|gh pr checks\b.* --watch|glab (?:ci|pipeline) (?:status\b.* (?:--live|--wait|-l)\b|trace\b)"
    r"|(?:docker|podman) (?:compose |buildx )?build\b"
    r"|(?:npm|pnpm|yarn|bun|pip3?|uv|poetry|bundle) (?:install|ci|sync)\b"
    r"|(?:(?:ba)?sh )?[\w.-]*/(?:[\w.-]+/)*(?:run[_-])?(?:tests?|build|lint|check|ci)(?:\.sh)?(?: (?!.*watch)|$)"
)
_GLUE = (
    r"(?:cd|echo|printf|export|source|set|tee|cat|head|grep|sed|awk|cut|sort|wc|date|true|exit|git push)\b|\. "
    r"|tail(?!.* -\w*[fF])\b"
)
_SHORT_SLEEP = r"sleep \d{1,3}s?$|\w+=\S*$"
_QUOTED = r""""(?:\\.|[^"\\])*"|'[^']*'"""
_OUTPUT = (
    r"(?i)(?:\.(?:log|out|err|pid|stdout|stderr|trace)(?:\.\d+)?"
    r"|(?:^|/)(?:logs?/.*\.(?:txt|jsonl?|csv)|events\.out\..*))$"
)


def will_end(command: str, checks: Container[str] = ()) -> bool:
    """Whether it is a test, build, CI watch or onplan command, or one of the plan's `checks`. A server is none."""
    parts = [part for part in _parts(command) if part and not re.match(f"{_GLUE}|{_SHORT_SLEEP}", part)]
    is_known = bool(parts) and all(part in checks or re.match(_ENDING, part) or purpose_of(part) for part in parts)
    return is_known or command.strip() in checks


def _parts(command: str) -> list[str]:
    """The simple commands, without their redirections."""
    parts = [""]
    for token in re.findall(rf"{_QUOTED}|[\d&]?>>?&?\s*[^\s;&|()]+|&&|.", command[:4000].replace("\\\n", " "), re.S):
        if token == "&":
            return []  # what is put in the background again wakes nobody
        if token in ("&&", ";", "|", "\n", "(", ")"):
            parts.append("")
        elif ">" not in token[:2] or token[0] in "\"'":
            parts[-1] += token
    return [re.sub(r"^(?:(?:time|nohup|timeout \S+|\w+=\S*) )+", "", part.strip()) for part in parts]


def is_output(path: str) -> bool:
    return bool(re.search(_OUTPUT, path))
