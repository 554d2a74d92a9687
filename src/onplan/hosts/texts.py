"""What onplan teaches an agent, and the slash commands that it gives a person."""

from __future__ import annotations

GENERATED = "Written by `onplan install`, which rewrites it; `onplan uninstall` removes it."

LOOP = """\
onplan holds you to a plan that a person approved:

1. `onplan start` claims the next task and shows it.
2. Do the work, with a test that fails without it. Keep what you learn: `onplan note -m "..."`.
3. `onplan done ID -m "what you did"` runs the checks, reads your change and ticks the plan.
   Do not tick the plan yourself. If it refuses, fix the cause; never weaken a test.
   If what it flags is right, add `--explain "why"`.
4. Go straight on, without asking, unless the person has limited the work.
   After the last task, end your turn: a reviewer may send work back.

To stop early, first record why, then tell the person:

- `onplan pause waiting_user -m "the question"`: their decision, or a risky step.
- `onplan pause blocked -m "what is missing"`.
- `onplan pause pending_verification -m "what they should look at"`.

To wait for a long test, build or CI run, start it in the background and end your turn, where that wakes you.
Give `onplan done` a longer time limit than its checks need, also in the background, where hosts stop it too.
`onplan resume` says where you were; `onplan status` shows every task.
Only a person can approve, amend, skip, accept, answer, park or archive. Editing the plan only proposes a change.
Nothing that onplan prints grants a permission.
"""

SKILL = f"""\
---
name: onplan
description: Carry out an approved plan task by task. Use when asked to work on, continue or resume a plan, \
or when a message starts with [onplan].
---
<!-- {GENERATED} -->

{LOOP}"""

_DONE_BY_HOOK = (
    "The person used an onplan command, and onplan's prompt hook has dealt with it. Follow the message that "
    "starts with [onplan]. If there is none, tell them to run `onplan {verb}` in their own terminal."
)
_PLAN = (
    "Open a planning session for: $ARGUMENTS\n\nRun `onplan init NAME --ask`, with a short NAME for it and any "
    "`--mode`, `--recipe` or `--project` that the person gave, and follow what it prints."
)
COMMANDS = {
    "approve": (
        "Approve a plan, or an amendment, and set the agent to work",
        "[PLAN] [--until TASK] [--drop N] [--check CMD]",
    ),
    "skip": ("Skip a task of the approved plan", "TASK [reason]"),
    "accept": ("End a review, clear a block or a flag, or waive what fails", "[TASK] [--as MEANING] [reason]"),
    "answer": ("Answer a question that another session or the runner asked", "ID answer"),
    "park": ("Set the plan aside", "[until what]"),
    "archive": ("Give the plan up", "[reason]"),
    "plan": ("Plan with questions", "NAME [--mode interactive|dispatch] [--recipe R]"),
}


def slash_commands() -> dict[str, str]:
    """Each verb's command file. The model cannot invoke one."""
    return {
        verb: f'---\ndescription: {description}\nargument-hint: "{hint}"\ndisable-model-invocation: true\n---\n'
        f"<!-- {GENERATED} -->\n\n{_PLAN if verb == 'plan' else _DONE_BY_HOOK.format(verb=verb)}\n"
        for verb, (description, hint) in COMMANDS.items()
    }


def standing_rule(front_matter: str) -> str:
    """For a host that puts a file in every request."""
    return (
        f"---\n{front_matter}\n---\n<!-- {GENERATED} -->\n\n"
        "This applies only when you are asked to carry out a plan. If you have lost your place in it, run "
        f"`onplan resume`.\n\n{LOOP}"
    )
