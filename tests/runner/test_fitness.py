"""A run judges the code that lands, and finds out before any agent starts whether it can."""

import re
import shlex
import sys

import pytest

from onplan.runner.lockfiles import implied_setup
from onplan.runner.permissions import allowed_commands
from tests.runner.runs import WORK

SUITE = "import unittest\nimport heron\nclass T(unittest.TestCase):\n def test_a(s): pass\n"


def with_check(runs, command):
    return runs.plan(1, fields={1: [f"**Check:** `{command}`"]})


def proposal(runs, *arguments):
    printed = runs.go(WORK, *arguments, status=1)
    assert not runs.launches() and "No agent was started" in printed
    return shlex.split(re.findall(r"--setup .*", printed)[0])


def environment(runs):
    """An ignored virtual environment, and its folder of packages."""
    runs.write({".gitignore": ".venv\n"}).sh(f"{sys.executable} -m venv --without-pip .venv")
    return next(runs.root.glob(".venv/lib/*/site-packages"))


def test_a_project_check_that_needs_an_ignored_environment(runs):
    (environment(runs) / "heron.py").touch()
    runs.write({"tests/test_a.py": SUITE}).plan(1)
    runs.go(WORK, *proposal(runs))
    assert "set aside" not in runs.run("status") and runs.outcomes(1) == ["landed"]


@pytest.mark.parametrize("check", ["cat data/rows.csv", "sh quiet.sh", "python3 settings.py"])
def test_a_check_that_needs_an_ignored_file(runs, check):
    runs.write({".gitignore": "data/\n.env\n", "data/rows.csv": "1", ".env": "DB_URL=1", "quiet.sh": "test -f .env\n"})
    runs.write({"settings.py": "import os\nos.path.exists('.env') or os.environ['DB_URL']\n"})
    with_check(runs, check).go(WORK, *proposal(runs))


def test_the_lockfile_says_what_to_install(runs):
    runs.write({"uv.lock": 'name = "heron"\n', "pyproject.toml": ""})
    assert proposal(with_check(runs, "python3 -c 'import heron'")) == ["--setup", "uv sync --frozen"]


def test_a_check_that_fails_for_want_of_the_work_is_no_obstacle(runs):
    environment(runs)
    runs.write({"uv.lock": 'name = "other"\n', "pyproject.toml": ""})
    with_check(runs, "python3 -c 'import heron'").go(f"touch heron.py; {WORK}")


def test_a_setup_that_hides_the_persons_test_runner(runs):
    runs.write({".gitignore": ".venv\n", "pytest.ini": "", "test_a.py": "def test_a(): pass\n"}).plan(1)
    printed = runs.go(WORK, "--setup", "python3 -m venv --without-pip .venv", status=1)
    assert "lacks pytest" in printed and not runs.launches()


def test_a_setup_that_fails_or_would_take_over_the_persons_install(runs):
    assert "no registry" in runs.plan(1).go(WORK, "--setup", "echo no registry; exit 3", status=1)
    assert "editable" in runs.go(WORK, "--setup", "pip install -q -e .", status=1) and not runs.launches()


@pytest.mark.parametrize(
    ("files", "folder", "steps"),
    [
        (["package.json", "package-lock.json", ".gitmodules"], "", "git submodule update --init --recursive && npm ci"),
        (["pnpm-lock.yaml", "web/package.json"], "web", "pnpm install --frozen-lockfile"),
        (["api/uv.lock"], "api", "(cd api && uv sync --frozen)"),
        (["requirements.txt"], "", "python3 -m venv .venv && .venv/bin/pip install -q -r requirements.txt"),
        (["go.mod"], "", ""),
    ],
)
def test_the_setup_that_files_imply(runs, files, folder, steps):
    assert " && ".join(implied_setup(runs.write(dict.fromkeys(files, "")).root, folder)) == steps


def test_an_editable_install_leads_neither_the_agent_nor_the_check_to_the_checkout(runs):
    (environment(runs) / "__editable__.calc.pth").write_text(f"{runs.root}/src\n")
    runs.env |= {"VIRTUAL_ENV": f"{runs.root}/.venv", "PATH": f"{runs.root}/.venv/bin:{runs.env['PATH']}"}
    with_check(runs, "python -c 'import app; exit(app.a != 1)'")
    look = 'python -c "import app; print(app.a)" > "$TRACE/seen"'
    runs.go(f"echo a = 22 > src/app.py; {look}; {WORK}", "--attempts", 1, status=1)
    assert runs.outcomes(1) == ["check_failed"] and (runs.trace / "seen").read_text() == "22\n"


@pytest.mark.parametrize(
    ("check", "is_editable", "is_refused"),
    [
        ("python -I -c 'import app'", True, True),
        ("python -W error -BE -c 'import app'", True, True),
        ("sh isolated.sh", True, True),
        ("python -I -c 'import os'", False, False),
        ("python -Im venv -h && python -I -m venv -h && python -c 'import app' -E", True, False),
    ],
)
def test_a_python_that_ignores_its_variables_cannot_be_redirected(runs, check, is_editable, is_refused):
    (environment(runs) / "__editable__.calc.pth").write_text(f"{runs.root}/src\n" * is_editable)
    runs.env |= {"VIRTUAL_ENV": f"{runs.root}/.venv", "PATH": f"{runs.root}/.venv/bin:{runs.env['PATH']}"}
    printed = with_check(runs.write({"isolated.sh": "python3 -I -m app\n"}), check).go(status=int(is_refused))
    assert ("-I or -E" in printed) == (not runs.launches()) == is_refused


BUILD = "mkdir -p dist; echo ok > dist/app.js"


@pytest.mark.parametrize("check", ["test -s dist/app.js", "grep ok dist/app.js"])
def test_a_check_that_asks_for_ignored_output_is_tried_once(runs, check):
    printed = with_check(runs.write({".gitignore": "dist/\n"}), check).go(f"{BUILD}; {WORK}", status=1)
    assert runs.outcomes(1) == ["ignored"] and "git ignores dist/app.js" in printed and "--setup" in printed
    runs.run("accept", 1)
    runs.go()
    assert runs.launches() == ["1-1"] and runs.landed() == ["1"]


def test_an_agent_is_told_of_ignored_output_that_its_script_could_build(runs):
    runs.write({".gitignore": "dist/\n", "build.sh": ""})
    mend = f"[ $ONPLAN_ATTEMPT = 1 ] || echo '{BUILD}' > build.sh"
    with_check(runs, "sh build.sh && cat dist/app.js").go(f"{BUILD}; {mend}; {WORK}")
    assert runs.outcomes(1)[0] == "check_failed" and "git ignores dist/app.js" in runs.brief(1, 2)


def test_the_brief_names_the_worktree_where_the_plan_names_the_checkout(runs):
    runs.write({"task_plan.md": f"- [ ] Edit {runs.root}/src/a.py, and not {runs.root}-2/b.py.\n"}).commit()
    runs.run("approve", "-y")
    runs.go("touch a; echo Done.")
    assert f"Edit ./src/a.py, and not {runs.root}-2/b.py." in runs.brief(1)


@pytest.mark.parametrize("way", ["script", "link", "workspace"])
def test_a_way_into_the_checkout_that_cannot_be_redirected_is_refused(runs, way):
    runs.write({"outer.sh": "sh inner.sh\n", "inner.sh": f"cd {runs.root}/src\n" * (way == "script")})
    runs.write({".gitignore": "node_modules\n", "node_modules/.keep": ""})
    runs.sh({"link": f"ln -s {runs.root}/src code", "workspace": "ln -s ../src node_modules/app"}.get(way, "true"))
    printed = with_check(runs, "sh outer.sh").go(status=1)
    assert {"script": "inner.sh", "link": "the link code", "workspace": "the package app"}[way] in printed
    assert not runs.launches()


def test_an_agent_may_check_its_work_and_do_no_more(runs):
    scripts = '{"scripts": {"test:unit": "vitest", "deploy": "./ship"}, "devDependencies": {"prettier": "3"}}'
    runs.write({"package.json": scripts, "Makefile": "lint:\nrelease:\n", "uv.lock": "", ".venv/bin/python": ""})
    checks = ["PYTHONPATH=src python3 -m pytest -q tests/a.py | tail -1", "sh checks/1.sh && ls *.txt"]
    checks += ["rm -rf build && make test", "make"]
    allowed = allowed_commands(runs.stand_in("npm", "").root, "", checks, runs.env)

    def allows(command):
        return any(f"{command} ".startswith(f"{each} ") for each in allowed)

    fine = "npm test, npm run test:unit -- a, npx vitest run a, npx prettier --check ., make lint, uv run pytest -k a, "
    fine += ".venv/bin/python -m pytest a, PYTHONPATH=src python3 -m pytest b, sh checks/1.sh, git diff, onplan next"
    wrong = "npm run deploy, npm publish, make release, git push, python3 x.py, sh x.sh, uv run x, onplan accept 1, "
    wrong += "rm -rf build .., make deploy, git apply x"
    assert all(map(allows, fine.split(", "))) and not list(filter(allows, wrong.split(", ")))
