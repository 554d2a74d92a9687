"""How each host starts a hook's command on this machine."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from onplan.system.process import find_bash, find_program

# From the command, the file that holds the payload, and the variables: a program with its arguments. For cmd, which
# reads its command line by rules of its own, the whole line.
Shell = Callable[[str, Path, Mapping[str, str]], Sequence[str]]

_IS_WINDOWS = sys.platform == "win32"


def powershell(command: str, payload: Path, env: Mapping[str, str]) -> Sequence[str]:
    return [find_program("pwsh", env) or "powershell", "-NoProfile", "-NonInteractive", "-Command", command]


def system_shell(command: str, payload: Path, env: Mapping[str, str]) -> Sequence[str]:
    return f'{env.get("COMSPEC", "cmd.exe")} /d /s /c "{command}"' if _IS_WINDOWS else ["/bin/sh", "-c", command]


def sh_or_git_bash(command: str, payload: Path, env: Mapping[str, str]) -> Sequence[str]:
    program = find_bash(env) if _IS_WINDOWS else "/bin/sh"
    return [program, "-c", command] if program else powershell(command, payload, env)


def bash_or_powershell(command: str, payload: Path, env: Mapping[str, str]) -> Sequence[str]:
    return powershell(command, payload, env) if _IS_WINDOWS else [find_program("bash", env) or "bash", "-c", command]


def users_shell(command: str, payload: Path, env: Mapping[str, str]) -> Sequence[str]:
    """Hosts fall back on bash for a shell that they do not know, such as fish."""
    shell = env.get("SHELL", "")
    if _IS_WINDOWS or os.path.basename(shell) == "pwsh":
        return powershell(command, payload, env)
    is_known = os.path.basename(shell) in ("sh", "bash", "zsh") and os.path.isfile(shell)
    return [shell, "-c", command] if is_known else bash_or_powershell(command, payload, env)


def with_payload_inside(command: str, payload: Path, env: Mapping[str, str]) -> Sequence[str]:
    """Cursor writes nothing to a hook's standard input. It makes the payload a part of the command."""
    if _IS_WINDOWS or os.path.basename(env.get("SHELL", "")) == "pwsh":
        path = str(payload).replace("'", "''")
        source = f"$OutputEncoding = [Text.Encoding]::UTF8; Get-Content -LiteralPath '{path}' -Raw"
        return powershell(f"{source} | & {{ $input | {command} }}", payload, env)
    text = payload.read_text(encoding="utf-8")
    return users_shell(f"{command} <<'CURSOR_HOOK_EOF'\n{text}\nCURSOR_HOOK_EOF", payload, env)


def from_javascript(command: str, payload: Path, env: Mapping[str, str]) -> Sequence[str]:
    """As `shims/bridge.js` does. On Windows it starts onplan with no shell."""
    if not _IS_WINDOWS:
        return ["sh", "-c", command]
    return [find_program("onplan", env) or "onplan", "hook", *command.partition("set -- ")[2].split(";")[0].split()]


def name_of(started: Sequence[str]) -> str:
    return "cmd" if isinstance(started, str) else Path(started[0]).stem.lower()
