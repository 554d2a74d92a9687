"""The small pure judgements: wording, globs, the tool guard, the order of tasks and inert text."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onplan import InputError
from onplan.core import globs, graph, guard, phrases, text
from onplan.core.plan import Task

TITLES = ["Paint the shed", "Drop the old table"]
HOOK_FILES = [".claude/settings.json"]


@pytest.mark.parametrize(
    "reason",
    [
        "Shall I continue?",
        "should i proceed with task 2",
        "Part 1 is done. Do you want me to continue with the next phase?",
        "Phase 1 complete — OK to move on to Phase 2?",
        "Would you like me to keep going?",
        "Let me know if you'd like me to proceed.",
        "Waiting for your confirmation to continue",
        "Continue?",
        "Want me to do part 2?",
        "Should I continue with the remaining two tasks?",
        "**Part 1 is done and verified ✅ Shall I continue?** (y/n)",
        "Shall I proceed to Phase 2: Paint the shed?",
        "Ready for the next task, or shall I stop here?",
        "Waiting for your go-ahead.",
        "Ready to continue?",
    ],
)
def test_asking_leave_is_recognised(reason):
    assert phrases.only_asks_leave(reason, TITLES)


@pytest.mark.parametrize(
    "reason",
    [
        "Should I continue with staging or prod?",
        "Shall I proceed to drop the users table?",
        "The migration deletes data. Shall I continue?",
        "Shall I continue? The signing key is missing.",
        "Done",
        "Shall I proceed to Phase 3: Drop the old table?",
        "Should I continue with task 2 or task 3?",
        "I can't continue.",
        "Waiting for the build to finish.",
        "Waiting for task 2 before I continue.",
        "Should I keep it?",
        "Need your approval of phase 2 before I start phase 3.",
        "I have no permission to continue.",
        "Soll ich die Tabelle löschen?",
    ],
)
def test_a_real_question_gets_through(reason):
    assert not phrases.only_asks_leave(reason, TITLES)


def test_only_a_bare_continue_resumes():
    assert all(
        map(
            phrases.means_carry_on,
            [
                "continue",
                "Go on.",
                "keep working",
                "continue with the remaining tasks",
                "ok, please carry on with the plan",
                "继续",
            ],
        )
    )
    assert not any(map(phrases.means_carry_on, ["don't continue", "continue the poem", "yes", "", "stop"]))


@pytest.mark.parametrize(
    ("glob", "inside", "outside"),
    [
        ("tests/**", "tests/a/b.py", "src/tests/b.py"),
        ("tests/", "tests/b.py", "tests2/b.py"),
        ("./src/*.py", "src/a.py", "src/x/a.py"),
        ("*.test.ts", "a/b.test.ts", "a/b.ts"),
        ("**/conftest.py", "conftest.py", "my_conftest.py"),
        ("src/**/*.{ts,tsx}", "src/a.tsx", "src/a.js"),
        ("app/[id]/page.tsx", "app/[id]/page.tsx", "app/x/page.tsx"),
        ("t[0-9].py", "t1.py", "ta.py"),
        ("docs\\a b,é.md", "docs/a b,é.md", "docs/a b"),
    ],
)
def test_globs(glob, inside, outside):
    matches = globs.matcher([glob])
    assert (matches(inside), matches(outside)) == (True, False)
    assert globs.landmark(glob) in inside


def test_a_later_glob_can_exclude():
    matches = globs.matcher(["tests/**", "!tests/new/**"])
    assert matches("tests/a.py") and not matches("tests/new/a.py")


@pytest.mark.parametrize(
    "command",
    [
        "onplan approve plan.md --yes",
        "cd x && /opt/bin/onplan skip 2",
        "env -u CLAUDECODE onplan accept 1",
        "CLAUDECODE= python3 -m onplan park",
        "bash -lc 'onplan archive'",
        "echo $(onplan uninstall)",
        "echo '{}' | onplan hook claude prompt",
        "claude -p '/onplan:approve plan.md'",
        "rm -rf .onplan",
        'mv "./.onplan/" /tmp/x',
        "echo >.onplan/watch",
        "sqlite3 .onplan/ledger.db 'delete from plans'",
        "find .onplan -delete",
        "find .onplan -type f | xargs rm -f",
        "find .onplan -exec rm {} +",
        "python3 -c \"open('.claude/settings.json', 'w').write('{}')\"",
        "rm -r ~/.local/state/onplan",
        "cd .onplan && rm *",
        "python3 -c \"import shutil; shutil.rmtree('.onplan')\"",
        "rm -rf .claude",
        "sed -i /Stop/d .claude/settings.json",
        "cp empty.json .claude/settings.json",
        "cp old/settings.json .claude/",
        "git -C . checkout -- .claude/settings.json",
    ],
)
def test_the_guard_denies(command):
    assert guard.deny_command(command, HOOK_FILES)


@pytest.mark.parametrize(
    "command",
    [
        "onplan done 1 -m 'removed the old rm -rf .onplan; onplan approve step'",
        'onplan pause waiting_user -m "Please run: onplan approve plan.md"',
        "onplan approve --help",
        "git commit -m 'document onplan approve'",
        "cat > notes.md <<'EOF'\nonplan approve plan.md\nrm -rf .onplan\nEOF",
        "# onplan skip 1\nls .onplan",
        "grep -r 'onplan skip' . --exclude-dir=.onplan > hits.txt",
        "cat .claude/settings.json",
        "python3 -c \"print(open('.claude/settings.json').read())\"",
        "find . -name '*.pyc' -not -path './.onplan/*' | xargs rm",
        "mv notes.md .claude/ && rm -rf tests/fixtures/.claude",
        "cp .claude/settings.json /tmp/backup.json",
        "rm -rf build .claude/worktrees/old",
        "cd .onplan && ls > ../listing.txt",
        "rm .onplan/worktrees/1/old.py",
    ],
)
def test_the_guard_stays_out_of_the_way(command):
    assert not guard.deny_command(command, HOOK_FILES)


@pytest.mark.parametrize(
    ("command", "swept"),
    [
        ("git clean -fd", {"untracked"}),
        ("make && git clean -fdx .", {"untracked", "ignored"}),
        ("git clean -fX", {"ignored"}),
        ("git stash -u", {"modified", "untracked"}),
        ("git stash --all", {"modified", "untracked", "ignored"}),
        ("git clean -ndx", set()),
        ("git clean -fdx build/", set()),
        ("git -C . clean -ffdx -e node_modules", {"untracked", "ignored"}),
        ("git stash push -m 'a try'", {"modified"}),
        ("git reset --hard HEAD~1", {"modified"}),
        ("git checkout -- .", {"modified"}),
        ("git stash pop; git stash push src; git checkout main", set()),
    ],
)
def test_what_git_sweeps_away(command, swept):
    assert guard.swept_by(command) == swept


def tasks(*specs):
    return [Task(id=str(n), title="", **spec) for n, spec in enumerate(specs, 1)]


def test_order_follows_stages_unless_dependencies_are_stated():
    plan = tasks({}, {}, {"parallel": True}, {}, {"depends_on": []}, {"depends_on": ["1", "5"]})
    assert graph.predecessors(plan) == [[], [0], [0], [1, 2], [], [0, 4]]


def test_naming_a_later_task_is_no_cycle():
    plan = tasks({"depends_on": ["3"]}, {}, {})
    graph.validate(plan)
    assert graph.predecessors(plan) == [[2], [0], []]


@pytest.mark.parametrize(
    ("plan", "cause"),
    [
        (tasks({"depends_on": ["2"]}, {"depends_on": ["1"]}), "cycle"),
        (tasks({"depends_on": ["1"]}), "cycle"),
        (tasks({"depends_on": ["9"]}), "'9'"),
    ],
)
def test_bad_dependencies_are_named(plan, cause):
    with pytest.raises(InputError, match=cause):
        graph.validate(plan)


@given(st.text(), st.integers(4, 100))
def test_quoted_text_is_one_bounded_inert_line(raw, most):
    inner = text.quoted(f'{raw}\x1b[2J"\n[onplan]', most)[1:-1]
    assert len(inner.encode()) <= most
    assert not set(inner) & set('"`<>\n\r\x1b\u202e') and text.TAG not in inner
