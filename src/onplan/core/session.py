"""What onplan remembers about one conversation of a host. It is working memory, not evidence."""

from __future__ import annotations

from onplan.core.actor import Actor
from onplan.core.hashing import digest
from onplan.core.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from onplan.core.progress import Progress
    from onplan.core.questions import Kind

PAUSES: tuple[Kind, ...] = ("waiting_user", "blocked", "pending_verification")
REVIEWING_HOSTS = ("claude", "codex")  # they can be started read-only, and their stop hooks can wait for that
_SCHEDULED_KEPT = 50


def prompt_hash(prompt: str) -> str:
    return digest(" ".join(prompt.split()))[:16]


class Session(Record):
    id: str
    plan: str = ""  # the plan it is bound to
    name: str = ""  # the agent name it last worked under
    tree: str = ""  # the linked worktree it last worked in
    pid: int = 0
    host: str = ""  # one of `REVIEWING_HOSTS`, once its hooks have seen this session

    pause: Kind | None = None
    pause_reason: str = ""
    question: str = ""  # the id of the one that its pause put
    only_paused: bool = False  # it has done no plan work, and is here only so that its pause is seen
    interrupted: bool = False  # a person has written since its last plan work
    under_way: Sequence[str] = ()  # the keys of the tasks that it had in hand when they wrote
    limit: str = ""  # their words, if those limit the work; only they can lift it
    limit_names_tasks: bool = False
    limit_tasks: Sequence[str] = ()
    has_worked: bool = False  # on the plan, since it was last let go
    answers_told: int = 0  # the last event that it knows the answers up to

    holds: int = 0  # since a task was last finished
    idle_holds: int = 0  # in a row, with no progress after them
    held_at: float = 0
    held_moves: str = ""
    held_code: str = ""  # the snapshot at the last hold, if it was looked at
    held_finishes: int = 0
    stalled: bool = False
    stamp: str = ""  # of its last stop

    receipts: Mapping[str, float] | None = None  # the deadline of each child and background job
    scheduled: Sequence[str] = ()  # hashes of the prompts that the agent set up for itself

    told: str = ""  # where the plan stood when it was last told
    told_end: int = 0  # the count of moves at which the person was last told how the plan ended
    needs_brief: bool = False
    recite_at: float = 0  # advisory mode: the earliest time for the next recitation
    lookups: int = 0
    looked_up_at: float = 0
    failures: Mapping[str, int] | None = None
    planning: bool = False

    @property
    def actor(self) -> Actor:
        return Actor(is_agent=True, session=self.id, name=self.name, whole_session=True)

    def bind(self, plan: str, tasks: Sequence[str] = ()) -> None:
        """Plan work, on `tasks` if on any. It ends a pause, and re-arms the gate unless it only finishes old work."""
        if plan != self.plan:
            self.forget_holds()
            self.under_way, self.answers_told = (), 0
        if not tasks or not set(tasks) <= set(self.under_way):
            self.interrupted, self.under_way = False, ()
        self.plan, self.only_paused, self.has_worked = plan, False, True
        self.end_pause()

    def expecting(self, prompts: Sequence[str]) -> Session:
        """With more that the agent has scheduled for itself."""
        hashes = dict.fromkeys([*self.scheduled, *map(prompt_hash, prompts)])
        return self.replace(scheduled=list(hashes)[-_SCHEDULED_KEPT:])

    def end_pause(self) -> None:
        self.pause, self.pause_reason, self.question = None, "", ""

    def awaits_last_word(self, plan: Progress) -> bool:
        is_hosted = not self.id.startswith("name:") and not self.only_paused
        return is_hosted and plan.state == "complete" and plan.totals is not None and self.told_end != plan.moves

    def hear_person(self) -> None:
        self.interrupted = True
        self.end_pause()
        self.forget_holds()

    def forget_holds(self) -> None:
        self.holds, self.idle_holds, self.held_at, self.stalled = 0, 0, 0, False
        self.held_code = ""
