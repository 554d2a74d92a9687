import pytest

from tests.rig import Rig
from tests.support import plan_files


@pytest.fixture
def claude(tmp_path):
    """The real Claude Code in a project with onplan's hooks and an unapproved plan."""
    with Rig("claude", tmp_path, project="my app é") as rig:
        for name, text in plan_files().items():
            rig.write(name, text)
        rig.sh("git add -A && git commit -qm start && onplan install --host claude")
        yield rig


@pytest.fixture
def approved(claude):
    claude.sh("onplan approve task_plan.md --yes")
    return claude
