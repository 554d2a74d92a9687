"""`onplan run` from beginning to end: the refusals, the set-up, and what the person is told last."""

from __future__ import annotations

import os
import socket
from contextlib import ExitStack, closing
from dataclasses import replace

from onplan.core.actor import Actor
from onplan.core.errors import InputError, RefusedError
from onplan.core.hashing import digest
from onplan.core.standing import Standing
from onplan.core.text import count, line, some, word
from onplan.ops import landed
from onplan.ops.attempts import LANDING_TREE
from onplan.project import binding, leases, marking, reading, selection
from onplan.project.project import Project
from onplan.runner import agents, escapes, mailbox, preflight
from onplan.runner.attempts import Attempts
from onplan.runner.branch import Branch
from onplan.runner.clerk import Clerk
from onplan.runner.context import Run
from onplan.runner.coordinator import Coordinator
from onplan.runner.display import Display
from onplan.runner.ending import Account, Ending, ending
from onplan.runner.interrupts import Interrupts
from onplan.runner.job import Options
from onplan.runner.landing import Landing
from onplan.runner.member import new_member
from onplan.runner.performer import Performer
from onplan.runner.repository import Repository
from onplan.runner.spending import Spending
from onplan.system.git import GitError
from onplan.system.headless import clean_environment
from onplan.wiring import WiredProject


def run(project: Project, plan: str | None, options: Options, display: Display) -> Ending:
    standing = _approved(project, plan)
    standing.required(options.until)  # refuses an --until that names no task, before anything is set up
    repository = Repository(project.tree)
    performer = Performer(project, repository, standing.id, options.agent)
    if not performer.occupy():
        raise RefusedError(f"another `onplan run` is at work on plan {standing.id}; see `onplan status`")
    branch = Branch(repository, standing.id)
    standing = _without_what_is_gone(project, standing, branch, display)
    if standing.state == "complete" and not standing.required(options.until) and not Attempts(project, standing.id):
        branch.close()
        return ending(project, marking.write_marks(project, standing.progress, {}), branch, options, Account())
    options = _with_agent(options)
    with ExitStack() as stack:
        parts = _assemble(stack, project, standing, performer, branch, options, display)
        coordinator = Coordinator(parts)
        try:
            reason = coordinator.carry_out()
        except KeyboardInterrupt:
            reason = "it was interrupted"
        finally:
            coordinator.wind_down()
    if options.database_url and not parts.interrupts.seen:
        _share_at_last(parts)
    account = Account(reason, parts.spending.text, parts.kept)
    result = ending(project, reading.load(project, standing.progress), branch, options, account)
    return result._replace(status=130, is_known=parts.interrupts.is_by_keyboard) if parts.interrupts.seen else result


def _without_what_is_gone(project: Project, standing: Standing, branch: Branch, display: Display) -> Standing:
    if gone := landed.reopen_what_is_gone(project, standing, branch.start()):
        last = list(gone.values())[-1][:12]
        display.say(
            "warning",
            f"The work of {count(len(gone), 'task')} ({some(list(gone))}) is neither on {branch.name} nor merged "
            f"here, so it is done again. It was in the commit {last}.",
        )
    return reading.load(project, standing.progress)


def _share_at_last(parts: Run) -> None:
    try:
        with parts.interrupts.immediate():
            parts.branch.share(parts.options.remote)
    except GitError as error:
        parts.display.say("warning", f"{parts.branch.name} could not be pushed: {error}")


def _approved(project: Project, plan: str | None) -> Standing:
    if project.env.get(mailbox.VARIABLE):
        raise RefusedError("you are inside a run already; do your own task")
    standing = selection.current(project, plan)
    if not standing.progress.contract:
        path = standing.progress.path
        raise RefusedError(f"{line(path)} is not approved; a person runs: onplan approve {word(path)}")
    return binding.enter(project, standing)


def _with_agent(options: Options) -> Options:
    if not options.jobs and not options.database_url:
        raise InputError("-j 0 leaves every task to workers, which need --database-url")
    agent = options.agent or (agents.installed_agent() if options.jobs else None)
    if not agent and not options.database_url:
        raise InputError("no agent host is on PATH; install one, or give --agent-cmd CMD")
    if agent and options.jobs:
        agents.require_installed(agent)
    if options.max_cost and not agents.preset_of(agent).reports_cost:
        raise InputError("--max-cost needs a host that reports its cost (--agent claude); use --timeout instead")
    return replace(options, agent=agent, jobs=options.jobs if agent else 0)


def _assemble(
    stack: ExitStack,
    checkout: Project,
    standing: Standing,
    performer: Performer,
    branch: Branch,
    options: Options,
    display: Display,
) -> Run:
    repository, spending = performer.repository, Spending(options.max_cost, standing.progress.reviews)
    escapes.require_private_install(options.setup, checkout.env)
    clerk = stack.enter_context(closing(_clerk(performer, options)))
    branch.open()
    stack.callback(branch.close)
    worktree = performer.new_worktree(LANDING_TREE, branch.tip)
    stack.callback(worktree.remove)
    runner = Actor(is_agent=True, name=leases.runner_of(standing.id), pid=os.getpid())
    env = {**clean_environment(checkout.env), "PLAN_ID": standing.id}
    project = stack.enter_context(WiredProject(worktree.path, env=env, actor=runner))
    landing = Landing(project, worktree, branch, options, repository.tree, spending.purse)
    landing.uncommitted, remarks = preflight.survey(checkout, project, worktree, branch, standing, options)
    interrupts = Interrupts()
    leases.renew(project)
    stack.callback(leases.release, project)
    standing = reading.load(project, standing.progress)
    required = standing.required(options.until)
    with interrupts.immediate():
        remarks += landing.try_out(standing, required) if required else []
    host = options.agent["host"] if options.agent else ""
    free = [index for index in required if standing.states[index] not in ("blocked", "pending_verification")]
    how = f"{options.jobs} at a time{f' with {host}' if host else ''}" if options.jobs else "waiting for workers"
    display.say("heading", f"Running {count(len(free), 'task')} on {branch.name}, {how}.")
    for remark in filter(None, [*branch.remarks, *remarks, agents.shortfall_of(options.agent)]):
        display.say("warning", remark)
    return Run(
        project=project,
        standing=reading.load(project, standing.progress),
        options=options,
        runner=runner,
        owners={name.casefold() for name in (host, checkout.actor.name) if name},
        branch=branch,
        landing=landing,
        performer=performer,
        clerk=clerk,
        attempts=Attempts(project, standing.id),
        display=display,
        interrupts=interrupts,
        spending=spending,
    )


def _clerk(performer: Performer, options: Options) -> Clerk:
    me = new_member(f"run-{digest(f'{socket.gethostname()} {performer.folder}')[:16]}", options.jobs)
    if not options.database_url:
        return Clerk(performer.folder / "engine.db", me, performer.perform)
    from onplan.runner.roster import Roster

    return Clerk(Roster(options.database_url, performer.repository), me, performer.perform)
