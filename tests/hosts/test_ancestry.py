"""Continue's agent is known by the processes above its commands."""

import shlex
import sys

import pytest

LAUNCHER = "require('child_process').spawnSync('sh', ['-c', process.argv[2] + '; true'], {stdio: 'inherit'})"


@pytest.mark.parametrize("reader", ["_from_proc", "_from_ps"])
@pytest.mark.parametrize(
    ("start", "is_found"), [("bin/cn", True), ("--no-warnings dist/cn.js", True), ("bin/other", False)]
)
def test_the_host_is_found_above_a_shell(scratch, reader, start, is_found):
    if reader == "_from_proc" and sys.platform != "linux":
        pytest.skip("only Linux has /proc")
    code = f"from onplan.system import ancestry as a; print(any(map(a._is_continue, a.{reader}())))"
    scratch.write({start.split()[-1]: LAUNCHER})
    assert scratch.sh(f"node {start} {shlex.quote(shlex.join([sys.executable, '-c', code]))} cn") == f"{is_found}\n"


def test_its_agent_cannot_run_a_persons_command(scratch):
    scratch.write({"plan.md": "- [ ] Fit a lid\n", "bin/cn": LAUNCHER, "bin/other": LAUNCHER})
    approve = shlex.quote(shlex.join([sys.executable, "-m", "onplan", "approve", "plan.md", "-y"]))
    assert "person" in scratch.sh(f"node bin/cn {approve} 2>&1")
    assert "Approved" in scratch.sh(f"node bin/other {approve} 2>&1")
