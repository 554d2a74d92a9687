"""`go test`, read from its output under `-v`. Unlike `-json`, that leaves a log that people can read."""

from __future__ import annotations

import json
import os
import re

from onplan.core.results import Result
from onplan.evidence.runners.calls import quote
from onplan.evidence.runners.files import is_within, nearest, table
from onplan.evidence.runners.findings import PLACE, located
from onplan.evidence.runners.go_module import Module, test_files, test_places
from onplan.evidence.runners.runner import Reading, Runner, Setup, is_prose

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence

    from onplan.core.results import Outcome
    from onplan.evidence.runners.calls import Call
    from onplan.evidence.runners.runner import Job

_OUTCOMES: dict[str, Outcome] = {"PASS": "passed", "FAIL": "failed", "SKIP": "skipped"}
_PACKAGE_ENDS = r"(?m)^(ok  |FAIL|\?   )\t(\S+)(.*)$"
LACKS_A_NAME = (
    r"^undefined: |^undeclared name: | undefined \(|^unknown field |not declared by package"
    r"|no required module provides|is not in (?:std|GOROOT)|^too many errors"
)


class GoTest(Runner):
    name = "go test"
    edits_calls = True
    verbs = ("test",)
    valued = (
        "-run -skip -count -timeout -tags -p -parallel -cpu -bench -benchtime -coverprofile -covermode -coverpkg "
        "-ldflags -gcflags -mod -shuffle -vet -exec -o"
    ).split()
    cosmetic = "-v -count -timeout -json -failfast -cover -coverprofile -covermode -p".split()
    narrowing = ("-run", "-skip", "-short")

    def reads(self, call: Call) -> bool:
        return call.arguments[:1] == ["test"] and not call.has("-c", "-list", "-fuzz") and not call.is_piped

    def covers_everything(self, operands: Sequence[str], call: Call) -> bool:
        return list(operands) == ["..."]

    def set_up(self, calls: Sequence[Call], job: Job) -> Setup:
        return Setup(is_selected=all(self._selection(call, job) for call in calls))

    def edit(self, call: Call, job: Job) -> Mapping[int, str]:
        verb = "test" if call.has("-v", "-json") else "test -v"
        changes = self._selection(call, job) | {at: "" for at, word in enumerate(call.arguments) if word == "-failfast"}
        return {**changes, 0: verb + changes.get(0, "")}

    def _selection(self, call: Call, job: Job) -> dict[int, str]:
        """Packages in the place of `./...`, and at position 0 a filter to add."""
        if not (only := job.only):
            return {}
        module = Module(call.folder)
        touched = [path for path in only.touched if not is_prose(path)]
        paths = [*only.paths, *touched, *(test.path for test in only.tests)]
        if not all(path.endswith(".go") for path in paths):
            return {}
        changes = {}
        if not (only.paths or touched or call.has("-run")) and only.tests and all(test.name for test in only.tests):
            changes[0] = " -run " + quote(f"^({'|'.join(sorted({test.name for test in only.tests}))})$")
        folders = {os.path.dirname(job.absolute(path)) for path in paths}
        if touched:
            folders |= module.importers(os.path.dirname(job.absolute(path)) for path in touched)
        inside = [f for f in folders if is_within(f, call.folder) and nearest(f, "go.mod") == module.root]
        packages = [f"./{os.path.relpath(f, call.folder)}".replace(os.sep, "/") for f in inside if test_files(f)]
        if packages and "./..." in call.arguments:
            changes[call.arguments.index("./...")] = " ".join(map(quote, sorted(packages)))
        return changes

    def read(self, calls: Sequence[Call], job: Job, log: str) -> Reading:
        log = _as_text(log)
        modules = sorted((Module(call.folder) for call in calls), key=lambda module: -len(module.name))
        items: list[Result] = []
        is_whole, start, ends = True, 0, list(re.finditer(_PACKAGE_ENDS, log))
        for end in ends:
            text, start = log[start : end.start()], end.end()
            folder = next(filter(None, (module.folder_of(end[2]) for module in modules)), "")
            if end[2] == "command-line-arguments":
                files = [os.path.join(c.folder, word) for c in calls for word in c.arguments if word.endswith(".go")]
                folder = os.path.dirname(files[0]) if files else ""
            if re.search(r"\[(?:build|setup) failed\]", end[3]):
                items += _unloadable(end[2], folder, log, calls, job)
                continue
            found = list(_tests(text, job.relative(folder) if folder else end[2], folder, job))
            items += found
            if end[1] == "FAIL":  # a test binary that ends in good order says so
                has_ended = bool(re.search(r"(?m)^FAIL$", text))
                is_whole = is_whole and has_ended and any(item.outcome == "failed" for item in found)
        if not re.search(r"(?m)^=== RUN ", log) and re.search(r"(?m)^(?:--- FAIL|ok  \t(?!.*no tests to run))", log):
            return Reading()  # the flag did not reach it, so passes are not listed
        return Reading(items=items, runs=len(calls) if ends else 0, is_whole=is_whole and "=== RUN " not in log[start:])


def _as_text(log: str) -> str:
    """What `-json` prints holds the text of `-v`, with packages interleaved."""
    if '"Action":' not in log:
        return log
    parts: dict[str, list[str]] = {}
    for line in log.splitlines(keepends=True):
        try:
            event = table(json.loads(line))
        except (ValueError, RecursionError):
            event = {"Output": line}
        parts.setdefault(str(event.get("Package", "")), []).append(str(event.get("Output", "")))
    return "".join("".join(texts) for texts in parts.values())


def _tests(text: str, package: str, folder: str, job: Job) -> Iterator[Result]:
    printed: dict[str, list[str]] = {}
    outcomes: dict[str, Outcome] = {}
    current: list[str] = []
    for line in text.split("\n"):
        if match := re.search(r"=== (?:RUN|CONT|NAME|PAUSE) +(\S+)$", line):
            current = printed.setdefault(match[1], [])
        elif (match := re.search(r"--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$", line)) and match[2] in printed:
            if outcomes.get(match[2]) != "failed":  # under -count, one failure is enough
                outcomes[match[2]] = _OUTCOMES[match[1]]
        elif line not in ("", "PASS", "FAIL") and len(current) < 40:
            current.append(line.strip())
    places = test_places(folder) if printed else {}
    failing_parents = {title.rpartition("/")[0] for title in printed if outcomes.get(title, "failed") == "failed"}
    outcomes |= dict.fromkeys(_hollow(outcomes), "skipped")
    for title, lines in printed.items():
        outcome, name = outcomes.get(title, "failed"), title.partition("/")[0]
        if outcome == "failed" and title in failing_parents and "panic: " not in text:
            continue  # its subtests say why
        path, number = places.get(name, ("", 0))
        yield Result(
            id=f"{package}::{title}",
            outcome=outcome,
            path=job.relative(path) if path else package,
            name=name,
            line=number,
            message="\n".join(lines) if outcome == "failed" else "",
        )


def _hollow(outcomes: Mapping[str, Outcome]) -> list[str]:
    """Go passes a test whose subtests were all skipped."""
    above = {title: [title[: cut.start()] for cut in re.finditer("/", title)] for title in outcomes}
    parents = {parent for each in above.values() for parent in each}
    leaves_run = (title for title in outcomes if title not in parents and outcomes[title] != "skipped")
    filled = {parent for title in leaves_run for parent in above[title]}
    return [title for title in parents - filled if outcomes.get(title) == "passed"]


def _unloadable(package: str, folder: str, log: str, calls: Sequence[Call], job: Job) -> Iterator[Result]:
    """The test files that have errors. If the error lies elsewhere, all of the package's."""
    own = re.findall(rf"(?m)^# \[?{re.escape(package)}(?:_test)?\]?(?: .*)?\n((?:(?!# |FAIL|ok |=== |\? ).*\n)*)", log)
    errors: dict[str, list[re.Match[str]]] = {}
    for error in re.finditer(rf"(?m)^{PLACE % 'go'}: (?P<message>.*)", "".join(own) or log):
        errors.setdefault(located(error["file"], (call.folder for call in calls), job), []).append(error)
    files = [job.relative(path) for path in test_files(folder)]
    is_in_tests = bool(errors) and errors.keys() <= {*files}
    every = [error for each in errors.values() for error in each]
    for path in list(errors) if is_in_tests else files or [job.relative(folder) if folder else package]:
        shown = errors[path] if is_in_tests else every
        yield Result(
            id=path,
            outcome="unloadable",
            path=path,
            line=int(shown[0]["line"]) if is_in_tests else 0,
            message="\n".join(error[0] for error in shown[:20]),
            lacked_a_name=is_in_tests and all(re.search(LACKS_A_NAME, error["message"]) for error in shown),
        )


RUNNER = GoTest()
