"""Whether a fresh worktree can run the checks, found out before any agent is paid.

A check may well fail before the work is done. What counts is a failure for want of something that the person's
checkout has and git does not, or that a lockfile would install.
"""

from __future__ import annotations

import os
import posixpath
import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from onplan.core.checks import Check, Run
from onplan.core.commands import purpose_of
from onplan.core.errors import RefusedError
from onplan.core.facts import Checked
from onplan.core.mentions import files_to_create
from onplan.core.text import line, some, word
from onplan.evidence.runners.files import text_of
from onplan.evidence.snapshots.names import CACHES, is_by_product, is_secret
from onplan.project.checker import Checker, timeout_of
from onplan.runner import escapes, lockfiles, uncommitted
from onplan.runner.repository import Worktree
from onplan.runner.trees import submodules_in
from onplan.store.places import STATE
from onplan.system.git import GitError
from onplan.system.process import ask, find_program

_MOST_TRIED = 6
_SECONDS = 15  # a check that lacks something says so at once
_PROGRAM = r"""^\s*(?:(?:source|\.|sh|bash) +)?"?([\w.-]+/[\w./-]+)"""
_LACKS = r"(?im)^.*(?:no such file|not found|cannot (?:find|open|access|stat|load)|can't open|ENOENT|not exist).*$"
_FILE_TEST = r"""(?:\btest|\[) +-[defrsx] +["']?([\w./@+-]+)"""  # it fails in silence
_LIKE_A_PATH = r"\.?\w[\w@+-]*[./][\w./@+-]+"
_PACKAGE = (
    r"No module named '?(\w+)(?![\w.])|Cannot find (?:module|package) '((?:@[\w.-]+/)?\w[\w.-]*)"
    r"|^([\w./-]+) (?:is not installed|was not found|is missing)"
)
_HAS_MODULE = "import importlib.util, sys; sys.exit(not importlib.util.find_spec(sys.argv[1]))"
_INSTALLED = (
    "{}",
    ".bin/{}",
    "bin/{}",
    "Scripts/{}.exe",
    "[lL]ib/site-packages/{}",
    "lib/*/site-packages/{}",
    "lib/*/site-packages/{}.py",
)


class Fitness:
    def __init__(self, checker: Checker, worktree: Worktree, required: Sequence[int], setup: str) -> None:
        self._checker, self._worktree, self._setup = checker, worktree, setup
        self._standing, self._required = checker.standing, required
        self._checkout, self._folder = worktree.repository.tree, checker.standing.contract.folder
        checked_out = (path for path in submodules_in(worktree.path) if (self._checkout / path / ".git").exists())
        self._submodules = [path for path in checked_out if not (worktree.path / path / ".git").exists()]
        self._set_aside: list[str] = []
        self._absent = self._only_in_checkout()

    def require(self) -> list[str]:
        """Returns what else the person should know."""
        checks = self._checks()
        commands = [check.command for check in checks]
        scripts = escapes.scripts_of(self._worktree.path, self._folder, commands)
        escapes.require_no_escape(self._worktree, scripts)
        escapes.require_no_isolated_import(self._worktree, [*commands, *scripts.values()], self._output_of)
        for command in commands:
            if paths := self._among_absent(re.findall(_PROGRAM, command)):
                raise self._refusal(f"git ignores {word(paths[0])}, so a fresh worktree cannot run it", paths[0])
        if commands and (link := escapes.packages_out(self._worktree, self._folder)):
            raise self._refusal(f"{link}, as with an editable install, so a check would not judge the work")
        if self._setup or self._absent or lockfiles.implied_setup(self._worktree.path, self._folder):
            for check in self._worth_trying(checks):
                self._try(check)
        return self._remarks()

    def _output_of(self, command: str) -> str:
        run = self._checker.run_in(self._checker.project.tree, Check(command=command, timeout=_SECONDS))
        return run.output if run else ""

    def _checks(self) -> list[Check]:
        contract = self._standing.contract
        rules = [*(self._standing.tasks[index] for index in self._required), contract.plan]
        return [*contract.checks_of_project, *(check for each in rules for check in contract.checks_of(each))]

    def _worth_trying(self, checks: Sequence[Check]) -> list[Check]:
        """One of each kind. An unknown command is run only if its task could start now."""
        standing = self._standing
        ready = (standing.rules(index) for index in standing.unblocked() if index in self._required)
        due = {command for rules in ready if not rules.requires_merge for command in rules.checks}
        kinds: dict[tuple[str, ...], Check] = {}
        for check in checks:
            if check.origin == "project" or purpose_of(check.command):
                kinds.setdefault(tuple(each for each in check.command.split()[:3] if "." not in each[1:]), check)
            elif check.command in due:
                kinds.setdefault((re.sub(r"\d+", "", check.command),), check)
        return list(kinds.values())[:_MOST_TRIED]

    def _try(self, check: Check) -> None:
        hurried = check.replace(timeout=min(timeout_of(self._checker.project, check), _SECONDS))
        run = self._checker.run_in(self._checker.project.tree, hurried)
        if run and not run.passed and not run.timed_out:
            if lack := next(self._lacks(check, run), ""):
                raise self._refusal(f"`{line(check.command)}` cannot run in a fresh worktree, which lacks {lack}", lack)
            if run.cannot_start and check.origin != "stated":
                self._set_aside.append(f"`{line(check.command)}` will be set aside: {line(run.cannot_start)}.")

    def _lacks(self, check: Check, run: Run) -> Iterator[str]:
        said = "\n".join([run.cannot_start, run.output, *(each.message for each in run.failures)])
        for name in (name for groups in re.findall(_PACKAGE, said, re.MULTILINE) for name in groups if name):
            is_needed = check.origin == "stated" or check.purpose == "test"  # a linter that nobody has is set aside
            is_declared = is_needed and not self._setup and lockfiles.declares(self._worktree.path, self._folder, name)
            if is_declared or self._is_installed_in_checkout(name) or self._is_on_the_persons_path(name):
                yield name
        yield from (path for path in self._absent if is_secret(path) and self._is_missed(path, said))
        yield from self._among_absent(_words_of_lack(self._worktree, said))
        if not self._setup:  # a script may fail in silence. With a set-up, the person has had their say
            scripts = escapes.scripts_of(self._worktree.path, self._folder, [run.command])
            own = [text for path, text in scripts.items() if path.endswith(".sh")]
            named = self._among_absent(uncommitted.words_in([run.command, *own]))
            yield from (path for path in named if is_secret(path) or self._is_a_dependency(path))

    def _is_missed(self, env_file: str, said: str) -> bool:
        """A program passes over a missing `.env` in silence, and then complains of one of its variables."""
        names = re.findall(r"(?m)^(?:export )?([A-Z]\w{3,})=", text_of(str(self._checkout), env_file))
        complaints = re.findall(r"(?im)^.*(?:error|missing|required|not set|undefined).*$", said)
        return not set(names).isdisjoint(re.findall(r"\w+", " ".join(complaints)))

    def _only_in_checkout(self) -> list[str]:
        """Ignored files and folders, and the submodules that the worktree has only as empty folders."""
        repository, tree = self._worktree.repository, self._worktree.path
        listed = repository.git("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        paths = (each.rstrip("/") for each in listed.split("\0") if each)
        ignored = [path for path in paths if not path.startswith(STATE) and CACHES.isdisjoint(path.split("/"))]
        return [*(path for path in ignored if not os.path.lexists(tree / path)), *self._submodules]

    def _among_absent(self, words: Iterable[str]) -> list[str]:
        """The paths that the checkout has and the worktree lacks, unless a task is to make them."""
        paths = uncommitted.as_paths(words, self._folder)
        found = [path for path in paths if _holder_of(path, self._absent)]
        texts = (self._standing.tasks[index].text for index in self._required if found)
        coming = tuple(name for text in texts for name in files_to_create(text))
        return [path for path in found if os.path.lexists(self._checkout / path) and not path.endswith(coming)]

    def _is_a_dependency(self, path: str) -> bool:
        return is_by_product(path) or bool(_holder_of(path, [*self._submodules, "vendor"]))

    def _is_installed_in_checkout(self, name: str) -> bool:
        places = (self._checkout / path for path in self._absent if path.endswith(("env", "node_modules", "vendor")))
        patterns = [each.format(posixpath.basename(name)) for each in _INSTALLED]
        return name in self._absent or any(any(place.glob(each)) for place in places for each in patterns)

    def _is_on_the_persons_path(self, name: str) -> bool:
        """An environment that `--setup` makes takes the place of the one that is active."""
        env = self._checker.project.env
        python = find_program("python", env) or find_program("python3", env)
        if not (self._setup and python and name.isidentifier()):
            return False
        answer = ask([python, "-I", "-c", _HAS_MODULE, name], env=env, timeout=10)
        return bool(find_program(name, env) or (answer and not answer.status))

    def _refusal(self, cause: str, lack: str = "") -> RefusedError:
        environments = [each for each in self._absent if (self._checkout / each / "pyvenv.cfg").exists()]
        if not (more := self._steps_to_add(lack, environments)):
            return RefusedError(f"{cause}. No agent was started. Give the command that makes it with --setup CMD")
        steps = [self._setup, *more] if self._setup else more
        advice = f"Run again with: --setup {shlex.quote(' && '.join(steps))}"
        if environments and (link := self._bringing("ln -s", environments[0])) not in steps:
            advice += f"\nOr, to lend it your own environment: --setup {shlex.quote(link)}"
        return RefusedError(f"{cause}. No agent was started. {advice}")

    def _steps_to_add(self, lack: str, environments: Sequence[str]) -> list[str]:
        """What `--setup` should also do: install, and bring from the checkout what no install makes."""
        name = posixpath.basename(environments[0]) if environments else ".venv"
        steps = lockfiles.implied_setup(self._worktree.path, self._folder, name)
        home = _holder_of(lack, self._absent)
        is_installed = home in self._submodules or (steps and (home in environments or self._is_a_dependency(lack)))
        if home and not is_installed:
            steps.append(self._bringing("ln -s" if home in environments else "cp -R", home))
        return [each for each in steps if each not in self._setup]

    def _bringing(self, program: str, path: str) -> str:
        return f"{program} {_quoted(self._checkout / path)} {_quoted(path)}"

    def _remarks(self) -> list[str]:
        unseen = [*self._submodules, *(path for path in self._absent if is_secret(path))]
        if not unseen:
            return self._set_aside
        return [*self._set_aside, f"Not in a fresh worktree, unless --setup brings it: {some(unseen)}"]


def ignored_lacks(worktree: Worktree, folder: str, failed: Checked) -> list[str]:
    """The files that a failed check missed in the worktree, and that git ignores, so that no commit brings them."""
    tested = () if failed.output.strip() else re.findall(_FILE_TEST, failed.command)
    paths = uncommitted.as_paths([*_words_of_lack(worktree, failed.output), *tested], folder)
    inside = (path for path in paths if re.fullmatch(_LIKE_A_PATH, path))
    absent = [path for path in inside if not os.path.lexists(worktree.path / path)]
    try:
        listed = worktree.start("check-ignore", "-z", "--stdin").output(os.fsencode("\0".join(absent)))
    except GitError:  # none is ignored
        return []
    return os.fsdecode(listed).split("\0")[:-1]


def _holder_of(path: str, places: Iterable[str]) -> str:
    """The first of `places` that is `path` or a folder above it, or nothing."""
    return next((each for each in places if f"{path}/".startswith(f"{each}/")), "")


def _words_of_lack(worktree: Worktree, output: str) -> list[str]:
    lines = [each.replace(f"{worktree.path}/", "") for each in re.findall(_LACKS, output)]
    return [each.rstrip(":,.") for each in uncommitted.words_in(lines)]


def _quoted(path: str | Path) -> str:
    """In double quotes, which stay readable inside the single ones around the whole of `--setup`."""
    return str(path) if re.fullmatch(r"[\w./@+-]+", str(path)) else f'"{path}"'
