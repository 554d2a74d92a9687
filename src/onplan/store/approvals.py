"""The user's state folder. Approval lives here, so a cloned repository brings no right to run commands."""

from __future__ import annotations

import os

from onplan.store.files import keep_to_owner, make_own_folder, read_own, replace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

_ANCHOR_BYTES = 160
_HASH_LENGTH = 64  # an approval is named by its hash, unlike the other files beside it


def state_folder(env: Mapping[str, str]) -> str:
    # The same on every system, because the hook commands spell it out in shell.
    home = env.get("HOME") or os.path.expanduser("~")
    return os.path.join(env.get("XDG_STATE_HOME") or os.path.join(home, ".local", "state"), "onplan")


def targets_folder(env: Mapping[str, str]) -> str:
    """Where notifications go. It exists only while they are on."""
    return os.path.join(state_folder(env), "notify")


def notifies(env: Mapping[str, str]) -> bool:
    return os.path.isdir(targets_folder(env))


class Approvals:
    """One project's share. Its folder mirrors the project's path, so the shell guard can find it too."""

    def __init__(self, env: Mapping[str, str], root: str) -> None:
        drive, path = os.path.splitdrive(root)
        parts = (drive.strip("\\/:").lower(), path.lstrip("\\/"))
        self._state = state_folder(env)
        self.folder = os.path.join(self._state, "projects", *parts, ".approvals")

    def has(self, contract: str) -> bool:
        return os.path.isfile(os.path.join(self.folder, contract))

    def grant(self, contract: str, plan_path: str) -> None:
        make_own_folder(self._state)
        os.makedirs(self.folder, exist_ok=True)
        replace(os.path.join(self.folder, contract), os.fsencode(plan_path), durable=True)

    def revoke_others(self, plan_path: str, keep: set[str]) -> None:
        for contract in self.granted_for(plan_path):
            if contract not in keep:
                os.unlink(os.path.join(self.folder, contract))

    def granted(self) -> dict[str, str]:
        """By contract, the path of its plan."""
        names = os.listdir(self.folder) if os.path.isdir(self.folder) else []
        return {name: read_own(f"{self.folder}/{name}") for name in names if len(name) == _HASH_LENGTH}

    def granted_for(self, plan_path: str) -> list[str]:
        return [contract for contract, path in self.granted().items() if path == plan_path]

    def anchor(self) -> list[str]:
        """The ledger as last seen from outside a sandbox: first hash, last number, last hash."""
        return read_own(os.path.join(self.folder, "head")).split()

    def set_anchor(self, first: str, seq: int, last: str) -> None:
        keep_to_owner(self._state)  # an earlier release left it open
        try:
            # One small write in place: renaming over a file makes some file systems flush it, at every hook.
            flags = os.O_WRONLY | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0)
            with open(os.open(os.path.join(self.folder, "head"), flags, 0o600), "wb", buffering=0) as file:
                file.write(f"{first} {seq} {last}".ljust(_ANCHOR_BYTES).encode())
        except OSError:
            return  # nothing is approved here, or a sandbox keeps us out; the next hook will do it

    def drop_anchor(self) -> None:
        if self.anchor():
            os.unlink(os.path.join(self.folder, "head"))
