"""`cargo test`, read from its output."""

from __future__ import annotations

import os
import re

from onplan.core.results import Result
from onplan.evidence.runners.calls import quote
from onplan.evidence.runners.files import folders_matching, nearest, strings, table, text_of, toml_of, upward
from onplan.evidence.runners.runner import Reading, Runner, Setup

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence

    from onplan.core.results import Outcome
    from onplan.evidence.runners.calls import Call
    from onplan.evidence.runners.runner import Job

_TARGET = (
    r"(?m)^ +(?:Running (?:unittests )?(?P<file>.+?\.rs) \(.*[/\\](?P<binary>[\w-]+)-\w+(?:\.exe)?\)"
    r"|Doc-tests (?P<documented>\S+))$"
)
_SOME_TARGETS = "--lib --bin --bins --test --tests --doc --example --examples --bench --benches".split()
_LACKS_A_NAME = frozenset("E0405 E0412 E0422 E0425 E0432 E0433 E0531 E0560 E0583 E0599 E0609".split())


class Cargo(Runner):
    name = "cargo test"
    edits_calls = True
    verbs = ("test", "t")
    valued = (
        "-p --package --features -F --manifest-path --target --target-dir --test --bin --example --bench --exclude "
        "-j --jobs --profile --color --test-threads --skip"
    ).split()
    cosmetic = "-q --quiet -v --verbose --no-fail-fast --color --nocapture --locked --offline -j --jobs".split()
    narrowing = [*_SOME_TARGETS, "-p", "--package", "--exclude", "--skip", "--ignored"]
    everything = ()

    def reads(self, call: Call) -> bool:
        return self._verb(call) is not None and not call.has("--no-run", "--list") and not call.is_piped

    def set_up(self, calls: Sequence[Call], job: Job) -> Setup:
        return Setup(is_selected=all(self._selection(call, job) for call in calls))

    def edit(self, call: Call, job: Job) -> Mapping[int, str]:
        changes = {position: "" for position, word in enumerate(call.arguments) if word in ("-q", "--quiet")}
        flags = [] if call.has("--no-fail-fast") else ["--no-fail-fast"]
        targets, filters = self._selection(call, job) or ([], [])
        changes[self._verb(call) or 0] = " ".join(["test", *flags, *map(quote, targets)])
        if filters:
            last = len(call.words) - 1
            dashes = [] if "--" in call.arguments else ["--"]
            changes[last] = " ".join([changes.get(last, call.words[last].raw), *dashes, *map(quote, filters)])
        return changes

    def _verb(self, call: Call) -> int | None:
        operands = ((at, word) for at, word in call.operands(self.valued).items() if not word.startswith("+"))
        position, word = next(operands, (0, ""))
        return position if word in self.verbs else None

    def _selection(self, call: Call, job: Job) -> tuple[list[str], list[str]] | None:
        """Flags for targets, and filters for names."""
        only = job.only
        if not only or only.touched:
            return None
        paths = {*only.paths, *(test.path for test in only.tests)}
        stems = [re.fullmatch(r"(.*?)/?tests/([\w-]+)\.rs", job.absolute(path).replace(os.sep, "/")) for path in paths]
        targets, filters = [], []
        is_here = all(stem and os.path.isfile(stem[0]) and os.path.samefile(stem[1], call.folder) for stem in stems)
        names_its_targets = call.has(*_SOME_TARGETS, "--all-targets", "-p", "--package")
        # A manifest's own list of tests may rename them, or need features.
        if is_here and not names_its_targets and "test" not in toml_of(call.folder, "Cargo.toml"):
            targets = sorted(f"--test={stem[2]}" for stem in stems if stem)
        # An example in the documentation has no name, and its title starts with its file.
        names = {test.name or os.path.basename(test.path) for test in only.tests if test.outcome != "unloadable"}
        if not only.paths and all(test.outcome != "unloadable" for test in only.tests):
            if len(call.operands(self.valued)) > 1:
                return targets, []  # the user's own filter already picks few
            filters = sorted(names)
        return (targets, filters) if targets or filters else None

    def read(self, calls: Sequence[Call], job: Job, log: str) -> Reading:
        root, packages = _workspace(calls[0])
        items = list(_unloadable(log, root, job))
        is_whole = not items and "could not compile" not in log  # or else no test of any package has run
        headers = list(re.finditer(_TARGET, log))
        seen: set[str] = set()
        package = ""
        for header, end in zip(headers, [*(each.start() for each in headers[1:]), len(log)], strict=False):
            crate = header["binary"] or header["documented"]
            # A target's path is printed from its package. The library comes first, and bears the package's name.
            named = [folder for folder, names in packages.items() if crate in names]
            holders = [*named, package, *packages] if header["file"] else named
            paths = ((folder, os.path.join(folder, header["file"] or "Cargo.toml")) for folder in holders if folder)
            fitting = sorted((pair for pair in paths if os.path.isfile(pair[1])), key=lambda pair: pair[1] in seen)
            package, target = fitting[0] if fitting else (root, os.path.join(root, header["file"] or ""))
            seen.add(target)
            text = log[header.end() : end]
            found = list(_tests(text, target if header["file"] else "", [root, package], job))
            counted = re.findall(r"(?m)^test result: \w+\. (\d{1,9}) passed; (\d{1,9}) failed; (\d{1,9}) ignored", text)
            has_harness = re.search(r"(?m)^running \d+ tests?$", text)
            is_counted = bool(counted) and len(found) == sum(int(each) for counts in counted for each in counts)
            is_whole = is_whole and (is_counted if has_harness else "error: test failed" not in text)
            items += found
        is_whole = is_whole and not re.search(r"(?m)^error: test failed(?s:(?!.*^error: \d+ targets? failed))", log)
        return Reading(items=items, runs=len(calls) if headers or items else 0, is_whole=is_whole)


def _workspace(call: Call) -> tuple[str, dict[str, set[str]]]:
    """Its root, and each package's folder with the names of its crates."""
    start = os.path.dirname(os.path.join(call.folder, next(iter(call.values("--manifest-path")), "Cargo.toml")))
    home = nearest(os.path.normpath(start), "Cargo.toml") or call.folder
    root = next((folder for folder in upward(home) if "workspace" in toml_of(folder, "Cargo.toml")), home)
    members = strings(table(toml_of(root, "Cargo.toml"), "workspace").get("members"))
    manifests = {
        each: toml_of(each, "Cargo.toml") for each in (home, root, *folders_matching(root, members, "Cargo.toml"))
    }
    return root, {
        folder: {str(table(manifest, part).get("name")).replace("-", "_") for part in ("package", "lib")}
        for folder, manifest in manifests.items()
    }


def _tests(text: str, target: str, folders: Sequence[str], job: Job) -> Iterator[Result]:
    """`target` is the crate's root file, or nothing for the examples in its documentation."""
    reasons = dict(re.findall(r"(?ms)^---- (.{1,500}?) stdout ----\n(.*?)(?=^---- |^failures:$|\Z)", text))
    failed = {
        line.strip() for block in re.findall(r"(?m)^failures:\n((?:    .*\n)+)", text) for line in block.split("\n")
    }
    has_ended = "\ntest result: " in text
    listed = dict(re.findall(r"(?m)^test (\S.{0,500}?)(?: - should panic| - compile(?: fail)?)? \.\.\. ?(\w*)", text))
    functions: dict[str, dict[str, int]] = {}
    # Tests end in any order, and examples that share a title are numbered by their lines.
    for title in sorted(listed, key=lambda title: [part.zfill(9) for part in re.split(r"(\d+)", title)]):
        word = listed[title]  # a test's own output may stand in its place
        has_failed = title in failed or word == "FAILED" or (word != "ok" and not has_ended)
        outcome: Outcome = "skipped" if word == "ignored" else "failed" if has_failed else "passed"
        message = reasons.get(title, "").partition("note: run with")[0] if outcome == "failed" else ""
        if example := re.fullmatch(r"(.*?) - (.*?) ?\(line (\d{1,9})\)", title):
            paths = [os.path.join(folder, example[1]) for folder in folders]
            path = job.relative(next(filter(os.path.isfile, paths), paths[0]))
            key, name, line = f"{path}::example in {example[2] or 'the module'}", "", int(example[3])
        else:
            file, name = _file_of(title, target or folders[-1]), title.rpartition("::")[2]
            if file not in functions:
                lines = enumerate(text_of(file).split("\n"), 1)
                functions[file] = {found: number for number, each in lines for found in re.findall(r"\bfn (\w+)", each)}
            key, path, line = f"{job.relative(target)}::{title}", job.relative(file), functions[file].get(name, 0)
        yield Result(id=key, outcome=outcome, path=path, name=name, line=line, message=message)


def _file_of(title: str, target: str) -> str:
    modules = title.split("::")[:-1]
    for depth in range(len(modules), 0, -1):
        stem = os.path.join(os.path.dirname(target), *modules[:depth])
        for path in (f"{stem}.rs", os.path.join(stem, "mod.rs")):
            if os.path.isfile(path):
                return path
    return target


def _unloadable(log: str, root: str, job: Job) -> Iterator[Result]:
    # The examples in documentation are compiled while tests run, and are reported as tests.
    compiling = re.split(r"(?m)^ +Doc-tests ", log)[0] if "could not compile" in log else ""
    errors: dict[str, dict[tuple[str, str, str], None]] = {}
    for code, message, file, line in re.findall(
        r"(?m)^error(?:\[(E\d+)\])?: (.*)\n +--> (.*?):(\d{1,9}):\d+$", compiling
    ):
        errors.setdefault(job.relative(file, root), {})[code, message, line] = None
    for path, found in errors.items():
        yield Result(
            id=path,
            outcome="unloadable",
            path=path,
            line=int(next(iter(found))[2]),
            message="\n".join(f"{path}:{line}: {message}" for _, message, line in found),
            lacked_a_name=all(code in _LACKS_A_NAME or "cannot find" in message for code, message, _ in found),
        )


RUNNER = Cargo()
