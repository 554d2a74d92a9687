"""The shell guard ahead of Python. It lives in the user's state folder, and knows which Python runs onplan.

It decides nothing. It wakes Python for any payload that holds a word without which no rule applies, and those words
are taken from the rules themselves. No glob may hold a `*`: on a large payload, a shell would take minutes over it.
"""

from __future__ import annotations

import os
import shlex
import sys
from collections.abc import Iterable, Mapping
from importlib import import_module
from importlib.util import find_spec

import onplan
from onplan.core import guard as rules
from onplan.core.limits import PAYLOAD_BYTES
from onplan.hosts import HOOKED_HOSTS
from onplan.hosts.adapters import codex, gemini
from onplan.project.selection import PLAN_FILE
from onplan.store import files
from onplan.store.approvals import state_folder

_IN_TOOL = '"tool*'
_PLAN_MODE = ('"permission_mode":"plan"', '"permission_mode": "plan"', '"plan_mode":true')
_SLASHES = ("/", "[\\\\][/\\\\]")  # JSON may escape one, and must escape a backslash


def write_guard(env: Mapping[str, str]) -> None:
    folder = state_folder(env)
    for name in ("alive", "fired"):
        os.makedirs(os.path.join(folder, name), exist_ok=True)
    path, script = os.path.join(folder, "guard.sh"), _script()
    if files.read_own(path) != script:
        files.replace(path, script.encode(errors="surrogateescape"))
    else:
        os.utime(path)  # it gives way only to an onplan that is newer than itself


def _at_any_time() -> dict[str, list[str]]:
    """By moment: globs for a payload that is worth starting Python for, whether or not a plan is open."""
    state = dict.fromkeys(name.replace("/", slash) for name in rules.STATE_FOLDERS for slash in _SLASHES)
    return {
        "prompt": [
            f"[{rules.SLASHES}]{rules.PROGRAM}[{rules.BEFORE_VERB}]",
            *_PLAN_MODE,
            codex.ACCEPTED,
            codex.ACCEPTED_FILE[1],
        ],
        "shell": [_IN_TOOL + each for each in (*_spellings(rules.PROGRAM), PLAN_FILE, "phase-status")],
        "edit": [_IN_TOOL + each for each in (*state, PLAN_FILE)],
    }


def _hook_folders(host: str) -> str:
    return " ".join(rules.hook_folders(import_module(f"onplan.hosts.adapters.{host}").HOOK_FILES))


def _sweeps() -> str:
    pairs = ((verb, f" && has_word {word} ./" if word else "") for verb, word in rules.SWEEPS.items())
    return " || ".join(f"{{ has_word {verb}{rest}; }}" for verb, rest in pairs)


def _spellings(word: str) -> list[str]:
    """In any case, or with quotes between two of its letters."""
    split = (f"[{word[:-1]}]{quotes}[{word[1:]}]" for quotes in ("'", "''", '[\\\\]"', '[\\\\]"[\\\\]"'))
    return ["".join(f"[{letter}{letter.upper()}]" for letter in word), *split]


def _any_of(globs: Iterable[str]) -> str:
    return " || ".join(f"contains {shlex.quote(glob)}" for glob in globs)


def _script() -> str:
    template = files.read_own(os.path.join(os.path.dirname(__file__), "guard.sh.in")).replace("\r", "")
    # `-S` skips `site`, which costs as much as Python itself; these are the folders it would have found.
    origins = [onplan.__file__, *(spec.origin for name in ("pyromark", "yaml") if (spec := find_spec(name)))]
    folders = list(dict.fromkeys(os.path.dirname(os.path.dirname(origin)) for origin in origins if origin))
    boot = f"import gc, sys; gc.disable(); sys.path += {folders!a}; "
    boot += "from onplan.hosts.hook import main; main(*sys.argv[1:])"
    values = {
        "@PYTHON@": shlex.quote(sys.executable.replace(os.sep, "/")),
        "@VERSION@": shlex.quote(f"onplan {onplan.__version__}"),
        "@BOOT@": shlex.quote(boot),
        "@PAYLOAD_BYTES@": str(PAYLOAD_BYTES + 1),
        "@COMPACTED@": shlex.quote(gemini.COMPACTED),
        "@BRIEFED@": shlex.quote(gemini.BRIEFED),
        "@AT_ANY_TIME@": "\n".join(f"{name}) {_any_of(each)} && wake ;;" for name, each in _at_any_time().items()),
        "@HOOK_FOLDERS@": "\n".join(f"{host}) set -- {_hook_folders(host)} ;;" for host in HOOKED_HOSTS),
        "@SWEEPS@": _sweeps(),
    }
    # A shell reads the whole file at every tool call, so all that is only for people is left out.
    head, *rest = template.split("\n")
    template = "\n".join([head, *(each.strip() for each in rest if not each.lstrip().startswith("#"))])
    for name, value in values.items():
        template = template.replace(name, value)
    return template
