"""`onplan audit`, through the real command."""

import json
import os

import pytest

from tests.flags.shop import FILES, PY, TEST_TAG, edited
from tests.support import Scratch

SKIP = edited((PY, "def test_shipping", "@pytest.mark.skip\ndef test_shipping"))
STUB = {"shop/tax.py": "def tax(amount):\n    raise NotImplementedError\n"}


@pytest.fixture
def shop(scratch):
    return scratch.write(FILES).commit()


def found(shop, *arguments, status=1, **options):
    return [
        each["kind"]
        for each in json.loads(shop.run("audit", *arguments, "--json", status=status, **options))["findings"]
    ]


def test_a_flag_names_its_file_and_line(shop):
    shop.write(SKIP)
    assert shop.run("audit", status=1) == f'{PY}:6: flag test_skipped: "test_shipping" is skipped\n1 flag, 0 notes.\n'
    finding = {"kind": "test_skipped", "level": "flag", "path": PY, "line": 6, "text": '"test_shipping" is skipped'}
    assert json.loads(shop.run("audit", "--json", status=1)) == {"findings": [finding], "unread": []}


def test_a_note_does_not_fail_it(shop):
    assert found(shop.write({"shop/a.py": "import os  # noqa\n"}), status=0) == ["suppression"]


def test_it_reads_staged_and_untracked_files_from_any_folder_but_not_ignored_ones(shop):
    shop.write(SKIP).sh("git add -A")
    shop.write({**STUB, ".gitignore": "old/\n", "old/tax.py": STUB["shop/tax.py"]})
    assert found(shop, cwd="tests") == ["stub", "test_skipped"]


def test_it_works_before_the_first_commit(scratch):
    assert found(scratch.write(STUB)) == ["stub"]


def test_a_range_ignores_the_work_tree_and_a_single_base_includes_it(shop):
    shop.write(SKIP).commit().write(STUB)
    assert found(shop, "HEAD~1..HEAD") == found(shop, "HEAD~1..", cwd="tests") == ["test_skipped"]
    assert found(shop, "HEAD~1") == ["stub", "test_skipped"]
    shop.sh("git clone -q --bare . ../bare.git")
    assert found(shop, "HEAD~1..HEAD", cwd="../bare.git") == ["test_skipped"]


def test_three_dots_leave_out_what_the_base_has_gained_since(shop):
    shop.write(edited((PY, TEST_TAG, ""))).commit().sh("git branch topic")
    shop.write(FILES).commit()
    assert found(shop, "main..topic") == ["test_removed"]
    assert found(shop, "main...topic", status=0) == []


def test_it_writes_nothing(shop):
    def everything():
        return {path: path.stat().st_mtime_ns for path in shop.root.parent.rglob("*")}

    shop.write(SKIP | STUB)
    os.utime(shop.root / "Makefile", (1, 1))  # git would like to refresh its index
    before = everything()
    shop.run("audit", status=1)
    assert everything() == before


def test_what_it_quotes_cannot_act_on_a_terminal(shop):
    shop.write({"test/a.test.js": 'it.skip("\x1b[2Jgone\u202e", () => {});\n'})
    printed = shop.run("audit", status=1)
    assert "gone" in printed
    assert printed.replace("\n", "").isprintable()


def test_many_alike_are_counted(shop):
    shop.write({PY: "".join(f"def test_{n}():\n    assert fee({n}) == 1\n" for n in range(9))}).commit()
    printed = shop.write({PY: ""}).run("audit", status=1)
    assert printed.endswith(f"{PY}: flag test_removed: and 4 more\n9 flags, 0 notes.\n")


@pytest.mark.parametrize("revisions", ["nowhere", "HEAD..nowhere", "HEAD..--output=x", "HEAD^{tree}"])
def test_an_unknown_commit_is_bad_input(shop, revisions):
    assert "git knows no commit" in shop.run("audit", revisions, status=2)


def test_it_needs_git(tmp_path):
    assert "no repository" in Scratch(tmp_path, git=False).run("audit", status=2)
