"""A scratch project in which real runners are run the way a check is."""

import os
import shutil
from pathlib import Path

from onplan.evidence.runners import Selection, prepare
from onplan.system.process import supervise
from tests.rig.packages import CACHE, npm_modules
from tests.support import Scratch


class Run:
    def __init__(self, prepared, status, log):
        self.status, self.log, self.is_selected = status, log.read_text(), prepared.is_selected
        self.results = prepared.results(str(log), status)
        self.items = {item.id: item for item in self.results.items} if self.results else {}
        self.outcomes = {key: item.outcome for key, item in self.items.items()}
        self.lacking = {key for key, item in self.items.items() if item.lacked_a_name}


class Bench(Scratch):
    def __init__(self, folder, name="app"):
        super().__init__(folder, name)
        self.reports = self.root.parent / "reports"
        self.reports.mkdir(exist_ok=True)
        found = [Path(path).parent for program in ("node", "go", "cargo") if (path := shutil.which(program))]
        self.env["PATH"] += "".join(f"{os.pathsep}{folder}" for folder in found)
        self.env |= {
            "npm_config_offline": "true",
            "npm_config_update_notifier": "false",
            "GOCACHE": str(CACHE / "go-build"),
            "GOPROXY": "off",
            "CGO_ENABLED": "0",
            "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup")),
        }

    def install(self, *packages):
        programs = self.root / "node_modules/.bin"
        programs.mkdir(parents=True, exist_ok=True)
        for package in packages:
            modules = npm_modules(package)
            (programs.parent / package).symlink_to(modules / package)
            for program in (modules / ".bin").iterdir():
                if program.resolve().is_relative_to((modules / package).resolve()) or program.name == package:
                    (programs / program.name).symlink_to(program)
        self.env["PATH"] = f"{programs}{os.pathsep}{self.env['PATH']}"
        return self

    def check(self, command, folder="", **only):
        where = str(self.root / folder)
        selection = Selection(**only) if only else None
        prepared = prepare(command, where, str(self.root), self.env, str(self.reports), selection)
        log = self.reports / "log"
        log.write_text("")
        ended = supervise(prepared.command, folder=where, env=prepared.env, timeout=120, log=log)
        return Run(prepared, ended.status, log)
