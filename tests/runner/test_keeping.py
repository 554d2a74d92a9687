"""All that an agent made lands or is kept, and nothing that `--setup` made is committed."""

import re

import pytest

from tests.runner.runs import BRANCH, GIT, WORK, until

SUBMODULES = ("--setup", "git submodule -q update --init")


def all_objects(runs):
    return runs.sh("git cat-file --batch-all-objects --batch | tr -cd '[:print:]\\n'")


@pytest.fixture
def library(runs):
    runs.sh(f"git init -q ../lib && cd ../lib && echo old > core.txt && git add -A && {GIT} commit -qm start")
    runs.sh("git submodule -q add ../lib lib")
    return runs.plan(1)


@pytest.mark.parametrize("more", ["", f"; (cd lib; {GIT} commit -qam mine)"], ids=["edited", "committed"])
def test_work_in_a_submodule_waits_for_a_person_who_can_land_it(library, more):
    printed = library.go(f"echo new > lib/core.txt{more}; {WORK}", *SUBMODULES, status=1)
    assert library.states() == ["blocked"] and library.launches() == ["1-1"]
    if more:
        library.run("accept", 1)
        printed = library.go(status=1)
        assert "not pushed yet" in printed and not library.landed()
    library.sh(re.findall(r"To land it: (.*)", printed)[-1])
    library.go(WORK, *SUBMODULES)
    library.sh(f"git merge {BRANCH} && git submodule -q update && grep -q new lib/core.txt")


def test_files_in_a_submodule_that_was_not_checked_out(library):
    assert "git submodule update" in library.go(f"echo new > lib/more.txt; {WORK}", status=1)
    assert library.kept() == {"lib/more.txt": "new\n"}


def test_a_submodule_that_only_the_setup_touched_or_that_moves_to_a_published_commit(library):
    library.sh(f"cd ../lib && {GIT} commit -q --allow-empty -m later")
    library.go(f"git -C lib checkout -q origin/HEAD; {WORK}", "--setup", f"{SUBMODULES[1]} && touch lib/built")
    assert library.files_landed() == ["lib", "out/1.txt"] and not library.kept()


def test_a_repository_that_the_agent_made_lands_as_files(runs):
    made = "git init -q web/deep; touch web/deep/b; git init -q web; touch web/a"
    staged = f"git init -q api; touch api/c; git -C api add c; {GIT} -C api commit -qm s; git add api 2>&1"
    printed = runs.plan(1).go(f"{made}; {staged}; {WORK}")
    assert runs.files_landed() == ["api/c", "out/1.txt", "web/a", "web/deep/b"]
    assert "web/.git/HEAD" in runs.kept() and ".onplan/kept/" in printed


def test_ignored_output_is_kept_and_packages_are_not(runs):
    runs.write({".gitignore": "exports/\nnode_modules/\n*.log\n"}).plan(1)
    work = "echo 1 > exports/rows.csv; mkdir node_modules; touch node_modules/x forced.log; git add -f forced.log"
    printed = runs.go(f"{work}; {WORK}", "--setup", "mkdir exports; touch exports/of-setup")
    assert runs.kept() == {"exports/rows.csv": "1\n"} and "exports/rows.csv" in printed.partition("complete")[2]
    assert runs.files_landed() == ["forced.log", "out/1.txt"]


@pytest.mark.parametrize("folder", ["exports", "htmlcov"])
def test_a_task_whose_whole_output_is_ignored_waits_for_a_person(runs, folder):
    runs.write({".gitignore": f"{folder}/\n", "task_plan.md": f"- [ ] Write `{folder}/rows.csv`\n"}).commit()
    runs.run("approve", "-y")
    assert "onplan accept 1" in runs.go(f"mkdir {folder}; echo 1 > {folder}/rows.csv; echo Done.", status=1)
    runs.run("accept", 1)
    assert "is flagged" not in runs.go()
    assert runs.launches() == ["1-1"] and runs.kept() == {f"{folder}/rows.csv": "1\n"}


def test_only_the_plans_own_files_stay_out_of_the_commit(runs):
    runs.write({"docs/plan.md": "- [ ] Write the notes\n"}).commit().run("approve", "docs/plan.md", "-y")
    names = [".planning/RESEARCH.md", "findings.md", "progress.md"]
    files = " ".join([*names, "docs/progress.md", "docs/plan.md"])
    runs.go(f"mkdir .planning; echo heron | tee -a {files}")
    assert runs.sh("git diff --name-only HEAD onplan/plan").split() == names
    assert "heron" in runs.read("docs/progress.md") and "heron" in runs.kept()["docs/plan.md"]


@pytest.mark.parametrize(
    "work",
    [
        "true",
        "echo MORE=1 >> .env",
        "cp .env .env.test; echo A=1 >> .env.test",
        f"git switch -qc mine; git add -A; {GIT} commit -qm all",
    ],
)
def test_what_setup_made_is_in_no_commit(runs, work):
    runs.plan(1).write({".env.local": "KEY=heron-1234\n"})
    runs.sh("echo .env.local >> .git/info/exclude")
    printed = runs.go(f"{WORK}; {work}", "--setup", f"cp {runs.root}/.env.local .env; mkdir -p gen; touch gen/a")
    assert "1 file changed" in printed
    assert runs.files_landed() == ["out/1.txt"] and "heron" not in all_objects(runs)
    assert bool(runs.kept()) == (".env" in work)


def test_a_secret_that_the_agent_writes_into_its_work_is_a_strike(runs):
    leak = """[ $ONPLAN_ATTEMPT = 1 ] && echo "token = '$(cut -d= -f2 .env)'" > src/app.py"""
    runs.plan(1).go(f"{leak}; {WORK}", "--setup", "echo API_TOKEN=heron-$((6*7))-x9Yz > .env")
    assert runs.outcomes(1) == ["failed", "landed"] and "src/app.py would commit a secret" in runs.brief(1, 2)
    assert "heron-42" not in all_objects(runs)


def test_what_git_already_has_is_no_secret_and_a_fixture_is_no_environment(runs):
    runs.write({".env.example": "API_TOKEN=change-me-1234\n"}).plan(1)
    work = f"mkdir env; cp .env.example env/example; touch env/pyvenv.cfg; {WORK}"
    runs.go(work, "--setup", "cp .env.example .env")
    assert runs.on_branch("env/example") and "env/pyvenv.cfg" in runs.files_landed()


def test_what_setup_installed_stays_out_when_the_agent_rewrites_gitignore(runs):
    runs.write({".gitignore": "node_modules/\ntarget/\n"}).plan(1)
    setup = "mkdir node_modules target; touch node_modules/a target/b target/CACHEDIR.TAG"
    runs.go(f"echo dist > .gitignore; {WORK}", "--setup", setup)
    assert runs.files_landed() == [".gitignore", "out/1.txt"]


def test_a_change_that_cannot_be_told_from_the_setups_waits_for_a_person(runs):
    runs.write({"lock": "a\nb\n"}).plan(1)
    assert "the same lines of lock" in runs.go(f"sed -i s/b/c/ lock; {WORK}", "--setup", "sed -i s/a/x/ lock", status=1)
    assert not runs.landed() and runs.kept() == {"lock": "x\nc\n"}


def test_an_agent_can_only_add_to_the_persons_notes_and_that_is_not_the_work(runs):
    runs.write({"task_plan.md": "- [ ] Add f to `src/app.py`\n"}).commit().run("approve", "-y")
    runs.write({"findings.md": "mine\n"}).go("echo theirs > findings.md; echo Gave up.", "--attempts", 1, status=1)
    assert runs.read("findings.md") == "mine\ntheirs\n" and runs.outcomes(1) == ["unchanged"]


def test_the_agents_part_of_a_file_that_setup_changed_lands_alone(runs):
    runs.write({"config.ini": "key = none\n\n\n\nsize = 1\n", "old.txt": ""}).plan(1)
    runs.go(f"sed -i s/1$/2/ config.ini; {WORK}", "--setup", "sed -i s/none/heron/ config.ini; rm old.txt")
    assert runs.on_branch("config.ini") == "key = none\n\n\n\nsize = 2\n"
    assert runs.files_landed() == ["config.ini", "out/1.txt"]


def test_every_kind_of_change_to_a_path_lands(runs):
    runs.write({"a": "1", "d/x": "2", "gone": "3", "private": "4", "run.sh": "5"}).plan(1)
    untrack = "git rm -q --cached private; echo private > .gitignore"
    runs.go(f"rm -r a d gone; mkdir a; touch a/x; ln -s src d; chmod +x run.sh; {untrack}; {WORK}")
    listed = runs.sh(f"git diff --no-renames --name-status HEAD {BRANCH}").replace("\t", "").split()
    assert listed == ["A.gitignore", "Da", "Aa/x", "Ad", "Dd/x", "Dgone", "Aout/1.txt", "Dprivate", "Mrun.sh"]


def test_a_killed_run_loses_and_leaks_nothing(runs, background):
    runs.write({".gitignore": "exports/\n"}).plan(1)
    setup = ("--setup", "echo KEY=heron-$((6*7)) > .env")
    work = 'mkdir exports; echo 1 > exports/a; echo fact > findings.md; touch half "$TRACE/hung"; sleep 300'
    run = background(runs.spawn("run", *runs.agent(work), *setup))
    runs.wait_for("hung")
    run.kill()
    until(lambda: not runs.survivors())
    runs.go(WORK, *setup)
    assert runs.kept() == {"exports/a": "1\n"} and runs.read("findings.md") == "fact\n"
    assert "half" in runs.sh("git log --stat --glob=refs/onplan") and "heron-42" not in all_objects(runs)


def test_no_secret_is_in_a_commit_message(runs):
    say, setup = 'echo "I used $DEPLOY_TOKEN and $(cut -d= -f2 .env)."', "echo API_KEY=egret-5678-efgh > .env"
    runs.plan(1).go(f"{WORK}; {say}", "--setup", setup, DEPLOY_TOKEN="heron-1234-abcd")
    assert "I used [redacted] and [redacted]." in runs.sh(f"git log {BRANCH}")
