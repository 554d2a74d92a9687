"""The manual stays true: its examples run, its links lead somewhere, and its reference is the real help."""

import re
import runpy
import sys
from pathlib import Path

import pytest

from onplan.core import limits

CHECKOUT = Path(__file__).parent.parent
PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]


def blocks(page, opening):
    return re.findall(rf"(?ms)^{opening}\n(.*?)^```$", page.read_text())


def pages_with(opening):
    return [pytest.param(blocks(page, opening), id=page.name) for page in PAGES if blocks(page, opening)]


@pytest.mark.parametrize("examples", pages_with("<!-- example -->\n```sh"))
def test_the_shell_examples_run(scratch, examples):
    scratch.write({"../examples.sh": "".join(examples)}).commit().sh("bash -euo pipefail ../examples.sh </dev/null")


@pytest.mark.parametrize("examples", pages_with("```python"))
def test_the_python_examples_run(scratch, examples):
    scratch.write({"../examples.py": "".join(examples)}).sh(f"'{sys.executable}' ../examples.py")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?ms)^```.*?^```$|`[^`\n]*`", "", page.read_text())
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", linked.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_the_command_reference_is_current():
    generate = runpy.run_path(str(CHECKOUT / "scripts/docs"))["command_reference"]
    assert (CHECKOUT / "docs/commands.md").read_text() == generate(), "run scripts/docs"


def test_the_stated_limits_are_the_real_ones():
    pages = "".join((CHECKOUT / "docs" / name).read_text() for name in ("ledger.md", "plan-format.md"))
    pages = " ".join(pages.split())
    for name, value in vars(limits).items():
        if name.isupper():
            assert (f"{value // 10**6} MB" if name.endswith("BYTES") else f"{value:,} ") in pages
