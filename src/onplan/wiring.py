"""The project that every way in opens: with all that follows from a change to its ledger."""

from __future__ import annotations

from onplan.project.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence

    from onplan.core.event import Event
    from onplan.core.facts import Fact
    from onplan.core.progress import Progress
    from onplan.project.recorded_secrets import Watcher


class WiredProject(Project):
    _watcher: Watcher | None = None

    def record(self, plan: str, fact: Fact, task: str = "") -> Event:
        with self.ledger:
            event = super().record(plan, fact, task)
            if event.data:
                from onplan.project.recorded_secrets import Watcher

                self._watcher = self._watcher or Watcher(self)
                self._watcher.read(event)
        return event

    def before_commit(self, plans: Collection[str]) -> None:
        from onplan.project.plan_watch import refresh_watch

        for plan in plans:
            refresh_watch(self, plan)

    def after_commit(self, advanced: Sequence[Progress]) -> None:
        super().after_commit(advanced)
        for progress in advanced:
            if progress.published:
                from onplan.publish.sync import nudge

                nudge(self, progress)
