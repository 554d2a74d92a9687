"""The shell guard ahead of Python, and the command by which a host reaches it.

The command is the same on every machine, so a project can commit it and Codex keeps trusting it. The
guard lives in the user's state folder and knows which Python runs onplan.

Moments: `start`, `prompt`, `stop`, `shell` and `edit` (before such a tool), `after` (any tool), `event`
(anything that matters only while a plan is open) and `always`.
"""

from __future__ import annotations

import os
import shlex
import sys
from collections.abc import Iterable, Mapping
from importlib.util import find_spec

import onplan
from onplan.core.limits import PAYLOAD_BYTES
from onplan.hosts.adapters import gemini
from onplan.store import files
from onplan.store.approvals import state_folder

_SCRIPT = "/onplan/guard.sh"
_IF_INSTALLED = "if (Get-Command onplan -ErrorAction Ignore)"

# Text in a payload that is worth starting Python for, whether or not a plan is open.
_WAKE_ON = {
    "prompt": (
        '"[/$]onplan',
        '"permission_mode":"plan"',
        '"permission_mode": "plan"',
        '"plan_mode":true',
        "approved-plan.md",
        "Implement the plan.",
        "\\\\n[/$]onplan",
    ),
    "shell": ('"tool*onplan', '"tool*task_plan.md', '"tool*phase-status'),
    "edit": ('"tool*[./]onplan[/\\\\]', '"tool*task_plan.md'),
}
# And what is worth it while a plan is open: the hosts' hook files, and git's ways of sweeping them off.
_GUARDED = (
    *("/onplan.js", ".github[!/]", ".github/hooks", " clean -", " stash", "reset --hard"),
    *(f" {verb} {dashes}.[!a-z./]" for verb in ("checkout", "restore") for dashes in ("", "-- ")),
)


def hook_command(host: str, moment: str) -> str:
    """It exits 0 whatever happens, even when onplan is gone: some hosts loop on a failing hook."""
    return (
        f'g="${{XDG_STATE_HOME:-$HOME/.local/state}}{_SCRIPT}"; set -- {host} {moment}; [ -r "$g" ] && . "$g"; '
        'command -v onplan >/dev/null && onplan hook "$@"; exit 0'
    )


def powershell_command(host: str, moment: str) -> str:
    """For a host that runs its hooks without a POSIX shell. Nothing stands ahead of Python there."""
    return f"{_IF_INSTALLED} {{ onplan hook {host} {moment} }}; exit 0"


def native_command(host: str, moment: str) -> str:
    """For a host whose settings take one command for every system."""
    return powershell_command(host, moment) if os.name == "nt" else hook_command(host, moment)


def is_hook_command(command: object) -> bool:
    """Tells our commands, whichever release wrote them, from the user's own."""
    return isinstance(command, str) and (_SCRIPT in command or _IF_INSTALLED in command)


def write_guard(env: Mapping[str, str]) -> None:
    folder = state_folder(env)
    for name in ("alive", "fired"):
        os.makedirs(os.path.join(folder, name), exist_ok=True)
    path, script = os.path.join(folder, "guard.sh"), _script()
    if files.read_own(path) != script:
        files.replace(path, script.encode())


def _any_of(texts: Iterable[str]) -> str:
    return " || ".join(f"contains {shlex.quote(text)}" for text in texts)


def _script() -> str:
    template = files.read_own(os.path.join(os.path.dirname(__file__), "guard.sh.in"))
    # `-S` skips `site`, which costs as much as Python itself; these are the folders it would have found.
    origins = [onplan.__file__, *(spec.origin for name in ("pyromark", "yaml") if (spec := find_spec(name)))]
    folders = list(dict.fromkeys(os.path.dirname(os.path.dirname(origin)) for origin in origins if origin))
    boot = f"import gc, sys; gc.disable(); sys.path += {folders!a}; "
    boot += "from onplan.hosts.hook import main; main(*sys.argv[1:])"
    table = [f"  {moment}) {_any_of(texts)} && wake ;;" for moment, texts in _WAKE_ON.items()]
    values = {
        "@PYTHON@": shlex.quote(sys.executable.replace(os.sep, "/")),
        "@BOOT@": shlex.quote(boot),
        "@PAYLOAD_BYTES@": str(PAYLOAD_BYTES + 1),
        "@COMPACTED@": shlex.quote(gemini.COMPACTED),
        "@BRIEFED@": shlex.quote(gemini.BRIEFED),
        "@GUARDED@": _any_of(_GUARDED),
        "@TABLE@": "\n".join(table),
    }
    for name, value in values.items():
        template = template.replace(name, value)
    return template
