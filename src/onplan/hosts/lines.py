"""The line by which a host reaches onplan.

It is the same on every machine, so a project can commit it. Nobody knows which shell a teammate's host will give it
to, so sh, PowerShell and cmd each find their own part in it. It exits 0 whatever happens, even when onplan is gone:
some hosts deny a tool, or loop, on a failing hook.

Moments: `start`, `prompt`, `stop`, `shell` and `edit` (before such a tool), `after` (any tool), `event`
(anything that matters only while a plan is open) and `always`.
"""

from __future__ import annotations

import os
import re

MOMENTS = ("start", "prompt", "stop", "shell", "edit", "after", "event", "always")
GUARD = "/onplan/guard.sh"
OPENING = "set piped;"  # no earlier release's line has it
_EARLIER_POWERSHELL = "if (Get-Command onplan -ErrorAction Ignore)"


def hook_command(host: str, moment: str, *, otherwise: str = "", denies_by_status: bool = False) -> str:
    """`otherwise` stands in for no answer. With `denies_by_status`, an answer goes to stderr, with status 2."""
    call, sh = f"onplan hook {host} {moment}", posix_command(host, moment)
    powershell = f"try {{ if ($piped) {{ $piped | {call} }} else {{ {call} }} }} catch {{}}"
    cmd = f"{call} 2>nul"
    if otherwise:
        sh = f'said=$({sh}); [ "$said" ] || said="{otherwise}"; printf %s "$said"'
        powershell = f'$said = {powershell}; if ($said) {{ $said }} else {{ "{otherwise}" }}'
    elif denies_by_status:
        sh = f'said=$({sh}); [ -z "$said" ] || {{ printf %s "$said" >&2; exit 2; }}'
        powershell = f"$said = {powershell}; if ($said) {{ [Console]::Error.Write($said -join [char]10); exit 2 }}"
    # Without the variable, cmd would prefer a file called onplan in the project.
    return in_any_shell(sh, powershell, f"set NoDefaultCurrentDirectoryInExePath=1&{cmd}")


def posix_command(host: str, moment: str) -> str:
    """The trap keeps the status even if the guard is damaged. A missing guard is written by `onplan hook`."""
    return (
        f'trap "exit 0" EXIT; g=${{XDG_STATE_HOME:-$HOME/.local/state}}{GUARD}; set -- {host} {moment}; '
        '[ -r "$g" ] && . "$g"; command -v onplan >/dev/null && onplan hook "$@"; exit 0'
    )


def in_any_shell(sh: str, powershell: str, cmd: str) -> str:
    """No part may hold a single quote, nor `&|<>` between double quotes. `set` is a command in all three shells.

    - PowerShell: the first `set` keeps what a host pipes in. `\\'` opens a string, so its part stands unquoted.
    - sh: `\\'` is a plain quotation mark, so that part is quoted. `eval` is last, and takes an appended here-document.
    - cmd: it knows no single quotes, so it runs what follows `&`, and `rem "` hides the rest.
    """
    return f"{OPENING} set cmd '=&{cmd}&exit 0&rem \"'; set pwsh \\' '; {powershell}; exit 0; '\\'; eval '{sh}'"


def is_hook_command(command: object) -> bool:
    """Tells our commands, whichever release wrote them, from the user's own."""
    return isinstance(command, str) and (GUARD in command or _EARLIER_POWERSHELL in command)


def earlier_commands(host: str, moment: str) -> list[str]:
    """Those of release 0.1 that work on this system."""
    sh = (
        f'g="${{XDG_STATE_HOME:-$HOME/.local/state}}{GUARD}"; set -- {host} {moment}; [ -r "$g" ] && . "$g"; '
        'command -v onplan >/dev/null && onplan hook "$@"; exit 0'
    )
    denying = f'said=$({sh}); [ -z "$said" ] || {{ printf %s "$said" >&2; exit 2; }}'
    return [f"{_EARLIER_POWERSHELL} {{ onplan hook {host} {moment} }}; exit 0"] if os.name == "nt" else [sh, denying]


def moment_of(command: str) -> str:
    return found[1] if (found := re.search(r"(?:set --|onplan hook) \w+ (\w+)", command)) else ""
