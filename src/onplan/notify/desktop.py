"""The desktop, through a program that the system has. The text is always data to it, never part of a script."""

from __future__ import annotations

import html
import json
import sys
from collections.abc import Mapping

from onplan.core.text import line
from onplan.notify.message import Message, UndeliveredError
from onplan.system.process import ask, find_program

# A host may start its hooks without these.
SESSION_VARIABLES = ("DBUS_SESSION_BUS_ADDRESS", "DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR")
_SECONDS = 30
_APPLESCRIPT = ("on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run")
# Windows shows a toast only for a registered application, so it comes in PowerShell's name.
_TOAST = (
    "$ErrorActionPreference = 'Stop'",
    "$message = [Console]::In.ReadToEnd() | ConvertFrom-Json",
    "$manager = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, "
    "ContentType = WindowsRuntime]",
    "$xml = $manager::GetTemplateContent([Windows.UI.Notifications.ToastTemplateType]::ToastText02)",
    "$texts = $xml.GetElementsByTagName('text')",
    "$null = $texts.Item(0).AppendChild($xml.CreateTextNode($message.title))",
    "$null = $texts.Item(1).AppendChild($xml.CreateTextNode($message.body))",
    r"$app = '{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\WindowsPowerShell\v1.0\powershell.exe'",
    "$manager::CreateToastNotifier($app).Show([Windows.UI.Notifications.ToastNotification]::new($xml))",
)


def program_for(env: Mapping[str, str]) -> tuple[str, str]:
    """Its name and path."""
    names = {"darwin": ["osascript"], "win32": ["powershell"]}.get(sys.platform, ["notify-send"])
    for name in ["powershell.exe", *names] if env.get("WSL_DISTRO_NAME") else names:
        if path := find_program(name, env):
            return name, path
    package = "; it comes with libnotify (libnotify-bin on Debian and Ubuntu)" if names == ["notify-send"] else ""
    raise UndeliveredError(f"the desktop needs `{names[0]}`, which is not on PATH{package}")


def show(message: Message, env: Mapping[str, str]) -> None:
    name, path = program_for(env)
    arguments, feed = _call(name, message)
    answer = ask([path, *arguments], env=env, timeout=_SECONDS, feed=feed)
    if not answer:
        raise UndeliveredError(f"`{name}` did not answer", may_have_arrived=True)
    if answer.status:
        raise UndeliveredError(f"`{name}` exited {answer.status}: {line(answer.errors or answer.output)}".rstrip(": "))


def _call(name: str, message: Message) -> tuple[list[str], str]:
    """The arguments and the standard input."""
    if name == "notify-send":  # it reads the body as markup, with backslash escapes
        body = html.escape(message.body, quote=False).replace("\\", "\\\\")
        return ["--app-name=onplan", "--", message.title, body], ""
    if name == "osascript":
        return [*(word for each in _APPLESCRIPT for word in ("-e", each)), "--", message.title, message.body], ""
    return ["-NoProfile", "-NonInteractive", "-Command", "; ".join(_TOAST)], json.dumps(message.as_dict())
