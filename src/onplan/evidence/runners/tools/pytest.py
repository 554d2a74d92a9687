"""pytest, through a plugin that the Python probe adds."""

from __future__ import annotations

import re

from onplan.evidence.runners.files import text_of
from onplan.evidence.runners.probed import PythonRunner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from onplan.evidence.runners.calls import Call

# Each file that can configure pytest, and what it holds if it does.
CONFIGURATIONS = {
    "pytest.toml": "",
    ".pytest.toml": "",
    "pytest.ini": "",
    ".pytest.ini": "",
    "pyproject.toml": "[tool.pytest",
    "tox.ini": "[pytest]",
    "setup.cfg": "[tool:pytest]",
}


class Pytest(PythonRunner):
    name = "pytest"
    valued = "-n -p -c -o -W -r --tb --color --maxfail --durations --junitxml --cov --cov-report --timeout".split()
    cosmetic = (
        "-q -qq -v -vv -vvv -s -x -xq -qx -xv -vx -xvs -sv -vs -l -n -r -ra -rA -rf -rs --quiet --verbose --tb --color "
        "--maxfail --exitfirst --durations --no-header --disable-warnings --showlocals --junitxml --cov-report"
    ).split()
    narrowing = "-k -m --lf --last-failed --sw --stepwise --deselect --ignore --ignore-glob".split()

    def reads(self, call: Call) -> bool:
        return not call.has("--version", "-V", "--help", "-h", "--collect-only", "--co", "--fixtures", "--markers")

    def covers_everything(self, operands: Sequence[str], call: Call) -> bool:
        if not operands or "." in operands:
            return True
        for name in CONFIGURATIONS:
            if match := re.search(r"(?m)^testpaths\s*=\s*(\[[^]]*|.*(?:\n[ \t]+\S.*)*)", text_of(call.folder, name)):
                configured = {path.removeprefix("./").rstrip("/") for path in re.findall(r"[\w./*-]+", match[1])}
                return configured == set(operands)
        return list(operands) in (["tests"], ["test"])


RUNNER = Pytest()
