"""The stand-in for bash agrees with bash on all that it takes."""

import os
import subprocess
import sys

import pytest

from onplan.evidence import without_bash
from onplan.evidence.script import as_script
from onplan.system.process import find_bash

SHOW = "python -S -c \"import os, sys; print(sys.argv[1:], os.environ.get('X'), os.path.basename(os.getcwd()))\""


@pytest.mark.parametrize(
    "check",
    [
        "echo start; false",
        "false; echo next",
        "false && echo no || echo yes",
        "true || echo no && false",
        "echo one\nfalse && echo no\necho never",
        "set -e\nfalse || echo mended\n\n# why\necho on \\\n  and on",
        "false || exit 3; echo never",
        f"cd sub && X='a b' {SHOW} 'c \"d\" & e' \"f'g\\\"\" '' h%i^j#k",
    ],
)
def test_it_ends_as_bash_does(check, tmp_path):
    (tmp_path / "sub").mkdir()
    env = {**os.environ, "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])}
    commands = ([sys.executable, "-I", without_bash.__file__, check], [find_bash(env), "-c", as_script(check)])
    ours, theirs = (subprocess.run(each, cwd=tmp_path, env=env, capture_output=True, text=True) for each in commands)
    assert (ours.returncode, ours.stdout) == (theirs.returncode, theirs.stdout)


@pytest.mark.parametrize(
    "check",
    [
        "a | b",
        "a > f",
        "X=1",
        "a $X",
        "a *.py",
        "a &",
        "a &&",
        "; a",
        "! a",
        "if a; then b; fi",
        "find .",
        "a 'b",
        "a ~",
    ],
)
def test_it_takes_nothing_that_it_would_misread(check):
    assert without_bash.steps_of(check) is None
