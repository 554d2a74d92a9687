"""What must hold for any plan and any sequence of stops."""

from hypothesis import given
from hypothesis import strategies as st

from onplan import Actor
from onplan.core import amendment, gate
from onplan.core.brief import MOST_BYTES, brief
from onplan.core.contract import Contract
from onplan.core.event import Event
from onplan.core.fold import fold
from onplan.core.plan import Plan, Task
from onplan.core.progress import new_progress
from onplan.core.session import Session
from onplan.core.standing import Standing


def standing_of(plan, progress, marks=None):
    contract = Contract(plan_id="p", plan=plan, keys=[task.id for task in plan.tasks])
    progress.contract = "c"
    return Standing(contract, progress, marks or ["pending"] * len(plan.tasks), approved=True)


def happen(progress, kind, task, **data):
    fold(progress, Event(seq=1, at=0, plan="p", task=task, kind=kind, author="", data=data, prev=""))


MOVES = st.sampled_from(["idle", "edit", "note", "start", "tick", "done", "reopen", "resume"])


@given(st.lists(st.tuples(MOVES, st.integers(0, 2)), min_size=1, max_size=30))
def test_every_sequence_of_stops_ends_in_a_release(habits):
    plan = Plan(tasks=[Task(id=str(n), title="t") for n in range(3)])
    progress, session, marks = new_progress("p"), Session(id="s", plan="p"), ["pending"] * 3
    for stops in range(gate.DEFAULT_CAP * 4 + 1):
        move, n = habits[stops % len(habits)]
        if move in ("note", "done"):
            happen(progress, "noted", str(n), type="analysis", text="x")
        if move == "start":
            happen(progress, "started", str(n), holder="s")
        if move in ("done", "reopen"):
            happen(progress, {"done": "done", "reopen": "reopened"}[move], str(n))
        if move == "tick":
            marks[n] = "pending" if marks[n] == "done" else "done"
        if move == "resume":
            session.bind("p")
        standing = standing_of(plan, progress, marks)
        before = session.replace()
        decision = gate.decide(
            standing, session, gate.Stop(now=1), lambda move=move: gate.Look(has_changed=move == "edit")
        )
        assert session == before
        session = decision.session
        if not decision.hold:
            return
    raise AssertionError("the agent was never let go")


LONG = st.text(min_size=1).map(lambda text: text * 300)


@given(LONG, LONG, LONG, st.integers(1, 500))
def test_the_brief_fits_whatever_the_plan(goal, title, name, size):
    tasks = [Task(id=f"{name}{n}", title=title, scope=[title], forbid=[goal]) for n in range(size + 1)]
    progress = new_progress("p").replace(path=title, learned=goal, last_done=tasks[-1].id)
    progress.tasks[tasks[0].id] = {"reason": title}
    standing = standing_of(Plan(goal=goal, tasks=tasks), progress)
    standing.amendment = [amendment.Change(kind="added")]
    text = brief(standing, Actor(), changed=[title] * 50, notes=[goal, goal])
    assert len(text.encode()) <= MOST_BYTES
    assert text.count("\n") == 10


@given(st.permutations(range(6)), st.integers(1, 6))
def test_moved_and_renumbered_tasks_are_known_again(order, kept):
    def plan(numbers):
        return Plan(tasks=[Task(id=str(at), title=f"t{n}", digest=f"d{n}") for at, n in enumerate(numbers)])

    old = Contract(plan_id="p", plan=plan(range(6)), keys=list("012345"))
    new = plan([*order[:kept], 9])
    pairs = amendment.pair(old.plan.tasks, new.tasks)
    assert [pairs[n] for n in order[:kept]] == list(range(kept))
    assert amendment.difference(old.plan, new, amendment.pair(old.plan.tasks, new.tasks))
