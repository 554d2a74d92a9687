"""A stated check means what it would mean pasted into bash, in the plan's own project."""

import os

import pytest

import onplan
from onplan.formats.markdown import MarkdownDocument
from tests.support import Scratch

SUITE = {"suite.sh": "grep -qx ripe fruit.txt\n", "fruit.txt": "green\n"}


def plan(*fields, top=""):
    return f"# Orchard\n\n{top}\n\n" + "".join(
        f"### Phase {n}: Step {n}\n{each}\n\n" for n, each in enumerate(fields, 1)
    )


def fenced(*lines):
    return "\n".join(["- **Check:**", *(f"  {each}" for each in ("```bash", *lines, "```"))])


def tells_wrong_from_right(scratch, **options):
    folder = options.get("cwd", ".")
    scratch.write({f"{folder}/fruit.txt": "rotten\n"}).run("done", 1, "-m", "x", status=1, **options)
    scratch.write({f"{folder}/fruit.txt": "ripe\n"}).run("done", 1, "-m", "x", **options)


@pytest.mark.parametrize(
    "check",
    [
        "- **Check:** `sh suite.sh | cat`",
        "- **Check:** `(yes | head -1) && sh suite.sh 2>&1 | tail -1`",
        fenced("sh suite.sh && echo fine", "true"),
        fenced("cat <<EOF >/dev/null", "text", "EOF", "sh suite.sh"),
        fenced("script=suite.sh", "sh $script"),
    ],
    ids=["pipe", "closed pipe", "list in a fence", "here-document", "one shell"],
)
def test_a_failure_anywhere_fails_the_check(scratch, check):
    scratch.write({**SUITE, "plan.md": plan(check)}).commit().run("approve", "plan.md", "-y")
    tells_wrong_from_right(scratch)


def in_a_package(scratch, text, files):
    inner = {f"libs/pear/{name}": content for name, content in {**files, "go.mod": "", "plan.md": text}.items()}
    return scratch.write({**inner, "suite.sh": "true\n"}).commit().run("approve", "plan.md", "-y", cwd="libs/pear")


def test_checks_run_in_the_package_where_the_plan_was_approved(scratch):
    assert "in libs/pear/" in in_a_package(scratch, plan("- **Check:** `sh suite.sh`"), SUITE)
    tells_wrong_from_right(scratch, cwd="libs/pear")
    scratch.run("verify")


def test_globs_start_from_the_package(scratch):
    in_a_package(scratch, plan("- **Scope:** `src/**`", top="**Protect:** `seeds/*`"), {"seeds/a": "1"})
    scratch.write({"libs/pear/seeds/a": "2", "libs/pear/src/b": "1"})
    assert "protected files differ" in scratch.run("done", 1, "-m", "x", status=1)
    scratch.write({"libs/pear/seeds/a": "1", "src/b": "1"})
    assert "changed src/b" in scratch.run("done", 1, "-m", "x", status=1)
    scratch.sh("rm -r src")
    scratch.run("done", 1, "-m", "x")


def test_an_absolute_cd_judges_the_work_tree_that_the_agent_is_in(scratch, tmp_path):
    text = plan(f"- **Check:** `cd {scratch.root} && sh suite.sh`")
    scratch.write({**SUITE, "fruit.txt": "ripe\n", "plan.md": text}).commit().run("approve", "plan.md", "-y")
    side = Scratch(tmp_path, name="side", git=False)
    scratch.sh(f"git worktree add -q '{side.root}' -b side")
    tells_wrong_from_right(side.change())


def test_a_repository_of_dotfiles_is_not_the_project(tmp_path):
    inside = Scratch(tmp_path / "home", name="notes", git=False)
    inside.env["HOME"] = str(inside.root.parent)
    inside.sh("git init -q ..")
    inside.write({**SUITE, "plan.md": plan("- **Check:** `sh suite.sh`")}).run("approve", "plan.md", "-y")
    tells_wrong_from_right(inside)
    assert not (inside.root.parent / ".onplan").exists()


def test_a_name_with_onplan_in_it_is_no_way_round_forbid(scratch):
    scratch.write({"plan.md": plan("- **Forbid:** `.github/**`")}).commit().run("approve", "plan.md", "-y")
    scratch.write({".github/workflows/onplan.yml": "# Written by `onplan install`\n"})
    assert "against its constraint" in scratch.run("done", 1, "-m", "x", status=1)


def test_a_mode_that_git_ignores_is_no_change(scratch):
    scratch.write({"a/tool": "0", "plan.md": plan("- **Scope:** `a/`", "- **Scope:** `b/`")}).commit()
    scratch.sh("git config core.fileMode false && chmod +x a/tool")
    scratch.run("approve", "plan.md", "-y")
    scratch.write({"a/tool": "1"}).run("done", 1, "-m", "x")
    scratch.commit().write({"b/file": "1"}).run("done", 2, "-m", "x")


@pytest.mark.parametrize("options", ["", "-C . ", "-c color.ui=never --no-pager "])
def test_the_guard_wakes_for_a_sweep_whatever_options_git_is_given(app, options):
    app.run("install", "--host", "claude")
    app.run("start", session="s1")
    assert "would undo" in app.before("Bash", command=f"git {options}stash -u")


def test_a_save_that_arrives_while_a_mark_is_written_survives(app, monkeypatch):
    plan_file, fsync = app.root / "task_plan.md", os.fsync

    def save_once(descriptor):
        monkeypatch.setattr(os, "fsync", fsync)
        plan_file.write_text(plan_file.read_text() + "## Notes\nSaved just then.\n")

    app.work(1)
    monkeypatch.setattr(os, "fsync", save_once)
    with app.project() as project:
        onplan.done(project, "1", "x")
    assert "Saved just then." in plan_file.read_text() and "complete" in plan_file.read_text()


@pytest.mark.skipif(not hasattr(os, "getuid") or os.getuid() != 0, reason="only root can write another's file")
def test_a_mark_leaves_the_file_its_owners(app):
    os.chown(app.root / "task_plan.md", 4321, 4321)
    app.finish(1)
    assert (app.root / "task_plan.md").stat().st_uid == 4321 and "complete" in app.read("task_plan.md")


def test_the_approved_task_list_stays_the_one_that_is_read(scratch):
    scratch.write({"plan.md": "# Pears\n\n- [ ] Pick\n- [ ] Wash\n"}).run("approve", "plan.md", "-y")
    scratch.write({"plan.md": scratch.read("plan.md") + "\n## Later\n\n### Phase 1: Dream\n"})
    status = scratch.status()
    assert not [change for change in status["amendment"] if change["kind"] == "removed"]


def test_a_mark_that_would_change_the_plan_stays_in_the_ledger(scratch, monkeypatch):
    text = "- [ ] Pick\n- [ ] Wash\n"
    scratch.write({"plan.md": text}).run("approve", "plan.md", "-y")
    monkeypatch.setattr(MarkdownDocument, "_edits", lambda self, index, mark: [(6, 10, "Drop")])
    with scratch.change().project() as project:
        onplan.done(project, "1", "x")
    assert (scratch.read("plan.md"), scratch.states(), scratch.status()["amendment"]) == (text, ["done", "pending"], [])
