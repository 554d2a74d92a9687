"""PowerShell, and Windows' Python under Wine. conda-forge has both, so each is fetched once if micromamba is here."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[2]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "onplan-tests"


def required(name):
    return shutil.which(name) or pytest.skip(f"this needs {name} on PATH")


def _once(name, fill):
    import fcntl

    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (CACHE / name / "installed").exists():
            shutil.rmtree(CACHE / name, ignore_errors=True)
            fill(CACHE / name)
            (CACHE / name / "installed").touch()
    return CACHE / name


def _conda(folder, *arguments):
    create = [required("micromamba"), "create", "-yq", "-p", folder, "--override-channels", "-c", "conda-forge"]
    subprocess.run([*create, *arguments], check=True)


def powershell():
    return shutil.which("pwsh") or str(_once("powershell", lambda folder: _conda(folder, "powershell")) / "bin/pwsh")


def windows_python():
    """Its folder, and the variables that Wine needs."""
    required("wine")
    folder = _once("windows-python-3.12", _set_up_windows)
    return folder, _wine_variables(folder)


def _wine_variables(folder):
    return {"WINEPREFIX": str(folder / "wine"), "WINEDEBUG": "-all", "WINEDLLOVERRIDES": "mscoree,mshtml="}


def _set_up_windows(folder):
    linker = required("x86_64-w64-mingw32-ld")
    _conda(folder, "--platform", "win-64", "python=3.12")
    needs = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]["dependencies"]
    for_windows = ["--platform", "win_amd64", "--python-version", "3.12", "--only-binary=:all:"]
    target = ["--target", folder / "Lib/site-packages"]
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", *for_windows, *target, *needs], check=True)
    # Wine 8 hangs in the first, and lacks the second, which libraries written in Rust load.
    (folder / "DLLs/_wmi.pyd").unlink()
    (folder / "prng.def").write_text("LIBRARY bcryptprimitives\nEXPORTS\nProcessPrng=advapi32.SystemFunction036\n")
    subprocess.run([linker, "-shared", "-e", "0", "-o", "bcryptprimitives.dll", "prng.def"], cwd=folder, check=True)
    for command in (["wineboot", "-i"], ["winecfg", "-v", "win10"]):
        subprocess.run(command, env=os.environ | _wine_variables(folder), check=True)
