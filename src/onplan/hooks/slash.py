"""The slash commands. A person typed one, so the prompt hook carries it out in their name."""

from __future__ import annotations

import argparse
import re
import shlex
from typing import NoReturn

from onplan.core.errors import InputError, OnplanError, RefusedError
from onplan.core.guard import SLASH_COMMANDS, slash_command
from onplan.core.hashing import digest
from onplan.core.text import TAG, line, word
from onplan.hooks.model import HookEvent, Reply
from onplan.ops import approval_options
from onplan.ops.accept import accept, choices
from onplan.ops.answer import answer
from onplan.ops.approval_screen import screen
from onplan.ops.approve import approve
from onplan.ops.archive import archive
from onplan.ops.brief import brief
from onplan.ops.park import park
from onplan.ops.proposal import Proposal
from onplan.ops.skip import skip
from onplan.project import binding, selection
from onplan.project.memos import Memo
from onplan.project.project import Project

_SHOWN = Memo("shown-first:", str)  # by session: a digest of what its person was last shown
_MOST_SHOWN = 9000  # characters; a host may cut a longer message
_QUOTED = r""""(?:\\.|[^"\\])*"|'[^']*'"""
_NO_STEP = f"{TAG} The person's command has been carried out. Do nothing about it."


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(message)


def run_slash_command(project: Project, event: HookEvent) -> Reply | None:
    verb, arguments = slash_command(event.prompt) or ("", "")
    if verb not in SLASH_COMMANDS:
        return None
    agent, project.actor = project.actor, project.actor.replace(is_agent=False)
    try:
        return _approve(project, arguments) if verb == "approve" else _decide(project, verb, arguments)
    except OnplanError as error:
        told = f"{TAG} The person's {verb} command failed, and they have been told why. Do nothing about it."
        return Reply(notice=f"onplan: {error}", context=told)
    finally:
        project.actor = agent


def _approve(project: Project, arguments: str) -> Reply:
    parser = _Parser(add_help=False)
    parser.add_argument("plan", nargs="*")
    approval_options.add_options(parser)
    try:
        given = parser.parse_args(_words(arguments))
    except ValueError as error:
        raise InputError(f"the arguments cannot be read: {error}") from None
    plan = " ".join(given.plan).replace("\\", "/").removeprefix("@")  # hosts complete file names after an @
    proposal = approval_options.proposal_for(project, plan or None, given)
    if proposal.differs:
        shown = "\n".join(text for _, text in screen(proposal, most=12))
        if len(shown) > _MOST_SHOWN:
            raise RefusedError("the difference is too long to show here; run `onplan approve` in your own terminal")
        if not _was_shown(project, f"{shown}{digest(proposal.file)}"):
            return _ask_again(f"{shown}\nTo approve this, send the same command again.")
    return approve_in_session(project, proposal)


def _words(arguments: str) -> list[str]:
    """As a shell splits them, except that a backslash outside quotes is part of a Windows path."""
    return shlex.split(re.sub(rf"({_QUOTED})|\\", lambda found: found[1] or "/", arguments))


def _was_shown(project: Project, text: str) -> bool:
    """A hook cannot ask. So it shows what a command would do, and the same command then does just that."""
    was_shown = _SHOWN.get(project, project.actor.session) == digest(text)
    _SHOWN.set(project, None if was_shown else digest(text), project.actor.session)
    return was_shown


def _ask_again(text: str) -> Reply:
    told = f"{TAG} The person is being shown what their command would do, and has not decided. End your turn."
    shown = f"onplan: nothing is changed yet.\n{text}"
    return Reply(notice=shown, context=told, withhold=shown)


def approve_in_session(project: Project, proposal: Proposal) -> Reply:
    """Approves, shows the person what that allowed, and sets the agent to work."""
    result = approve(project, proposal, run_checks=False)
    shown = "\n".join(text for _, text in screen(proposal, most=12))
    drop = "\nTo drop a command: /onplan:approve --drop NUMBER" if proposal.commands() else ""
    step = "" if project.ledger.session(project.actor.session).limit else " Work through it now."
    return Reply(
        notice=f"onplan: {result.message}\n{shown}{drop}",
        context=f"{TAG} The person approved the plan.{step}\n{brief(project, result.plan)}",
    )


def _decide(project: Project, verb: str, arguments: str) -> Reply:
    plan, rest = _take_option("--plan", arguments)
    meaning, rest = _take_option("--as", rest) if verb == "accept" else (None, rest)
    if flag := re.match(r"(?:\S+ +)?(--(?!message)\S+)", rest):
        raise InputError(f"/onplan:{verb} has no option {line(flag[1])}")
    if verb in ("park", "archive"):
        return _set_aside(project, verb, rest, plan)
    task, *words = re.sub(r"(?i)^(?:task|phase|step) +", "", rest).split(None, 1) or [""]
    reason = _reason("".join(words))
    if not task and verb == "skip":
        raise InputError(f"name the task: /onplan:{verb} TASK [reason]")
    if verb == "answer":
        return Reply(notice=f"onplan: {answer(project, task, reason, plan=plan).message}", context=_NO_STEP)
    if verb == "skip":
        result = skip(project, task, reason, plan=plan, run_checks=False)
    elif task and not meaning and (shown := _choice(project, task, plan)) and not _was_shown(project, shown):
        return _ask_again(shown)
    else:
        result = accept(project, task, reason, meaning=meaning or "", plan=plan, run_checks=False)
    if result.state == "active" and not result.remaining:
        binding.bind(project, selection.current(project, result.plan))
        closing = f"{result.message} The closing checks are still to run: onplan done"
        return Reply(notice=f"onplan: {closing}", context=f"{TAG} {closing}")
    step = " To carry on: onplan resume" if result.state == "active" else ""
    notice = "\n".join([f"onplan: {result.message}", *result.last_word])
    return Reply(notice=notice, context=f"{TAG} {line(result.message)}{step}")


def _take_option(option: str, arguments: str) -> tuple[str | None, str]:
    """Its value, and the other arguments. They are prose, which a shell's rules would trip over."""
    found = re.search(rf"(?<!\S){option}[ =]+(\S+)", arguments)
    return (found[1], arguments.replace(found[0], "").strip()) if found else (None, arguments)


def _set_aside(project: Project, verb: str, arguments: str, plan: str | None) -> Reply:
    if any(arguments in (known.id, known.path) for known in project.plans()):
        plan, arguments = arguments, ""
    result = (park if verb == "park" else archive)(project, _reason(arguments), plan=plan)
    again = f" So does /onplan:approve {result.plan}" if verb == "park" else ""
    return Reply(notice=f"onplan: {result.message}{again}", context=f"{TAG} {result.message} Do not work on it.")


def _choice(project: Project, task: str, plan: str | None) -> str:
    """What to show first, if accepting the task can mean several things."""
    possible = choices(project, task, plan)
    if len(possible) < 2:
        return ""
    first, *others = possible
    ways = [f"/onplan:accept {word(task)} --as {each.name} would {each.text}." for each in others]
    return "\n".join([f"Sent again, this command will {first.text}.", *ways])


def _reason(text: str) -> str:
    """Without quotes around the whole of it. Any others are the person's own."""
    text = text.strip().removeprefix("-m ").removeprefix("--message ").strip()
    return text[1:-1].strip() if re.fullmatch(_QUOTED, text) else text
