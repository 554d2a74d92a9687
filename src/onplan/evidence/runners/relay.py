"""Editing the lines of a Makefile or a package script as they run, since their files must not change.

make and the package managers let the caller choose their shell. Ours edits the line and hands it to theirs.
"""

from __future__ import annotations

import json
import os
import re
import sys

import onplan
from onplan.core.results import Result
from onplan.evidence.runners.calls import quote
from onplan.evidence.runners.editing import edited, led_by
from onplan.evidence.runners.files import json_of, text_of, upward
from onplan.evidence.runners.prepared import Selection
from onplan.evidence.runners.runner import Job

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from onplan.evidence.runners.expansion import Expansion

# The line is the last argument, after a flag such as -c. If editing fails, it runs as it is.
_SHELL = """#!/bin/sh
left=$# before=
for word do
  shift
  left=$((left - 1))
  case $left$before in 0-*c | 0pipefail) new=$({editor} "$word" 2>/dev/null </dev/null) && word=$new ;; esac
  before=$word
  set -- "$@" "$word"
done
exec {shell} "$@"
"""


def install(expansion: Expansion, job: Job, prefixes: Mapping[str, str]) -> tuple[dict[str, str], set[str]]:
    """The variables that put the relay to use, and the sources of the calls that it reaches."""
    variables: dict[str, str] = {}
    sources: set[str] = set()
    if sys.platform == "win32":
        return variables, sources
    only = job.only and {**job.only.as_dict(), "tests": [test.to_data() for test in job.only.tests]}
    with open(os.path.join(job.reports, "relay.json"), "w", encoding="utf-8") as file:
        json.dump({"tree": job.tree, "only": only, "prefixes": prefixes}, file)
    shells = {makefile.expand("$(SHELL)") for makefile in expansion.makefiles}
    is_one_word = quote(job.reports) == job.reports  # make splits the path of its shell
    if is_one_word and len(shells) == 1 and all(makefile.is_fully_read for makefile in expansion.makefiles):
        shell = shells.pop()
        if re.fullmatch(r"[\w./ -]*\b(?:ba|da|z)?sh(?: [\w -]+)?", shell) and (path := _write("make", shell, job)):
            variables["MAKEFLAGS"] = f"{job.env.get('MAKEFLAGS', '')} SHELL={path}".strip()
            sources.add("make")
    if expansion.managers and not _has_own_shell(expansion, job) and (path := _write("package", "/bin/sh", job)):
        variables["npm_config_script_shell"] = variables["pnpm_config_script_shell"] = path
        sources.add("package")
    return variables, sources


def _has_own_shell(expansion: Expansion, job: Job) -> bool:
    folders = {job.env.get("HOME", job.tree), *(up for call in expansion.calls for up in upward(call.folder))}
    settings = [text_of(folder, name) for folder in folders for name in (".npmrc", ".yarnrc", "pnpm-workspace.yaml")]
    return any(re.search(r"(?i)script[-_]?shell|shell-?emulator", text) for text in (*settings, *job.env))


def _write(name: str, shell: str, job: Job) -> str:
    """Its path, or nothing if programs cannot be run from this folder."""
    # It must import what we import, whatever the project's environment says.
    code = f"import sys; sys.path[:] = sys.argv[1].split(':'); from {__name__} import main; main(*sys.argv[2:])"
    places = [os.path.dirname(os.path.dirname(onplan.__file__)), *filter(os.path.isabs, sys.path)]
    editor = " ".join(map(quote, (sys.executable, "-I", "-S", "-c", code, ":".join(places), job.reports)))
    path = os.path.join(job.reports, f"{name}-sh")
    with open(path, "w", encoding="utf-8") as file:
        file.write(_SHELL.format(editor=editor, shell=shell))
    os.chmod(path, 0o700)
    return path if os.access(path, os.X_OK) else ""


def main(reports: str, line: str) -> None:
    settings = json_of(reports, "relay.json")
    only = settings["only"]
    if only:
        only = Selection(**{**only, "tests": [Result.from_data(test) for test in only["tests"]]})
    job = Job(tree=settings["tree"], reports=reports, env=os.environ, only=only)
    line = edited(line, os.getcwd(), job, settings["prefixes"])
    for name, prefix in settings["prefixes"].items():  # a Makefile may export a value of its own
        if "ONPLAN_PROBE" in os.environ and prefix not in os.environ.get(name, ""):
            line = f"export {name}={quote(led_by(prefix, name, os.environ.get(name, '')))}; {line}"
    sys.stdout.buffer.write(os.fsencode(line))
