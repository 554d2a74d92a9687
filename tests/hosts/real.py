"""A real host in a project with an approved plan."""

import json

from tests.rig import Rig, shell
from tests.support import plan_files

GO = "Carry out task_plan.md."


def planned(host, folder, *, install=True, approve=True, **options):
    """The project's path has a space and an accent, so every test covers those too."""
    rig = Rig(host, folder, project="my café")
    for name, content in plan_files(**options).items():
        rig.write(name, content)
    if install:
        rig.run("onplan", "install", "--host", host.partition("-")[0])
    rig.sh("git add -A && git commit -qm start")
    if approve:
        rig.run("onplan", "approve", "task_plan.md", "--yes")
    return rig


def finish(*tasks):
    return [shell(f"echo ok > out/{n}.txt && onplan done {n} -m 'Wrote part {n}.'") for n in tasks]


def logged(rig, kind):
    return [each for each in json.loads(rig.run("onplan", "log", "--json").stdout) if each["kind"] == kind]


def status(rig):
    return json.loads(rig.run("onplan", "status", "--json").stdout)
