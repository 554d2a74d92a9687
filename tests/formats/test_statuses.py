"""Statuses that a check asks about are answers, and no failures."""

import subprocess
import sys

import pytest

from onplan.evidence.script import as_script

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the scripts need a POSIX bash")

TWO = "sh -c 'exit 2'"


@pytest.mark.parametrize(
    ("script", "passes"),
    [
        (f"{TWO}\ntest $? -eq 2", True),
        (f"{TWO}  # refused\n\n[ $? -eq 2 ]\necho end", True),
        (f"{TWO} > out 2>&1; status=$?\n[[ $status == 2 ]]", True),
        (f'true && {TWO} | cat\nif [ "$?" != 2 ]; then exit 1; fi', True),
        (f"out=$({TWO})\ncase $? in 2) ;; *) exit 1;; esac", True),
        (f"for n in 1 2; do\n  {TWO}\n  test $? = 2\ndone", True),
        (f"{TWO} <<END\ntext\nEND\n(( $? == 2 ))", True),
        (f"{TWO}\necho $? | grep -qx 2", True),
        ("true\ntest $? -eq 2", False),
        (f"{TWO}\ntest $? -eq 1\ntrue", False),
        (f"false\n{TWO}\ntest $? -eq 2", False),
        (f"{TWO}\ntest $? -eq 2\nfalse\ntrue", False),
        (f"false\n{TWO} || test $? -eq 2", False),
        ("false\ntest '$?' != 0", False),
        ('false\necho "status $?"', False),
        ("grep -r absent . | wc -l | grep -qx ' *0'", True),
        ("n=$(grep -r absent . | grep -v allowed | sort | wc -l)\ntest $n -eq 0", True),
        ("grep absent a | head -5 | wc -l", True),
        ("grep -c absent a | grep -qx 0", True),
        ("grep -r present . | wc -l | grep -qx ' *0'", False),
        ("grep absent missing | wc -l | grep -qx ' *0'", False),
        ("false | grep absent | wc -l", False),
        ("grep absent a | sort", False),
    ],
)
def test_a_status_that_is_asked_about_does_not_fail_the_check(script, passes, tmp_path):
    (tmp_path / "a").write_text("present\n")
    ended = subprocess.run(["bash", "-c", as_script(script)], cwd=tmp_path, capture_output=True, text=True, timeout=20)
    assert (ended.returncode == 0) is passes, ended.stderr
    assert "syntax error" not in ended.stderr
