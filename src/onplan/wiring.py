"""The project that every way in opens: with all that follows from a change to its ledger."""

from __future__ import annotations

from onplan.project.project import Project
from onplan.store.approvals import notifies
from onplan.store.files import read_own

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence

    from onplan.core.actor import Actor
    from onplan.core.event import Event
    from onplan.core.facts import Fact
    from onplan.core.progress import Progress
    from onplan.project.recorded_secrets import Watcher


class WiredProject(Project):
    _watcher: Watcher | None = None
    _kinds: frozenset[str] = frozenset()  # of the events that were recorded since the last commit

    def record(self, plan: str, fact: Fact, task: str = "", *, by: Actor | None = None) -> Event:
        with self.ledger:
            event = super().record(plan, fact, task, by=by)
            self._kinds |= {event.kind}
            if event.data:
                self._note_secrets(event)
        return event

    def _note_secrets(self, event: Event) -> None:
        from onplan.project.recorded_secrets import Watcher, secrets_at_hand

        self._watcher = self._watcher or Watcher(self, secrets_at_hand(self))
        self._watcher.read(event.data)
        if event.kind in ("opened", "approved") and (progress := self.ledger.progress(event.plan)):
            self._watcher.read(read_own(self.plan_file(progress)))

    def before_commit(self, plans: Collection[str]) -> None:
        from onplan.project.plan_watch import refresh_watch

        for plan in plans:
            refresh_watch(self, plan)

    def after_commit(self, advanced: Sequence[Progress]) -> None:
        kinds, self._kinds = self._kinds, frozenset()
        if kinds != {"held"}:  # a hold is no evidence, so a stop need not wait for the disk
            super().after_commit(advanced)
        for progress in advanced:
            if progress.published:
                from onplan.publication.sync import nudge

                nudge(self, progress)
        if notifies(self.env):
            from onplan.notify import sync

            sync.nudge(self, kinds)

    def catch_up(self) -> None:
        """At the end of a hook."""
        if notifies(self.env) and self.has_ledger:
            from onplan.notify import sync

            sync.catch_up(self)
