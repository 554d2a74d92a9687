"""Files that onplan keeps for itself: the owner's alone, and whole or absent, whoever else writes them."""

from __future__ import annotations

import os


def make_folder(path: str) -> str:
    """Unlike `os.makedirs`, this also keeps others out of the parents that it makes."""
    if not os.path.isdir(path):
        make_folder(os.path.dirname(os.path.abspath(path)))
        os.makedirs(path, 0o700, exist_ok=True)
    return path


def read(path: str) -> bytes | None:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return None


def write(path: str, content: bytes) -> None:
    make_folder(os.path.dirname(path))
    draft = f"{path}.{os.urandom(6).hex()}"
    with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(content)
    try:
        os.replace(draft, path)
    except PermissionError:  # on Windows, while another process reads what a third has just written
        os.unlink(draft)
        if not os.path.exists(path):
            raise


def remove(path: str) -> None:
    try:
        os.unlink(path)
    except OSError:
        return  # another process was first, or the next one will try again
