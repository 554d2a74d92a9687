"""The demo and the hooks, as a user gets them: installed outside the checkout, with no extras."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import Scratch

CHECKOUT = Path(__file__).parent.parent


def sh(*command, cwd):
    subprocess.run(command, cwd=cwd, check=True, capture_output=True)


@pytest.mark.parametrize("source", ["wheel", pytest.param("git", marks=pytest.mark.slow)])
def test_the_demo_runs_from_a_base_install(tmp_path, source):
    copy = Scratch(tmp_path, name="source")
    shutil.copytree(CHECKOUT / "src", copy.root / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(CHECKOUT / name, copy.root)
    sh(sys.executable, "-m", "venv", "--without-pip", "a venv", cwd=tmp_path)
    wanted = f"git+{copy.commit().root.as_uri()}"
    if source == "wheel":
        sh(sys.executable, "-m", "build", "--wheel", cwd=copy.root)
        wanted = next(copy.root.glob("dist/*.whl"))
    sh(sys.executable, "-m", "pip", "--python", "a venv/bin/python", "install", wanted, cwd=tmp_path)
    shutil.rmtree(copy.root)

    user = Scratch(tmp_path)
    user.env["PATH"] = f"{tmp_path / 'a venv/bin'}:/usr/bin:/bin"
    shown = user.sh("onplan demo </dev/null", CLAUDECODE="1")
    assert shown.index("Sent back") < shown.index("Refused") < shown.index("2 verified, 1 checked")
    assert "'mcp' extra" in user.sh("onplan mcp 2>&1; test $? = 2")
    assert "approve" in user.sh("onplan --help") and "created" in user.sh("onplan init --recipe ship")
