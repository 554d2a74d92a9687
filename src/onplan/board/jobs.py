"""Actions that are under way, and how they ended. One may run the closing checks, so each has a thread."""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

from onplan.core.errors import OnplanError
from onplan.core.text import ending, line

_OUTPUT_SHOWN = 2000


def bug_text(error: Exception) -> str:
    return f"a bug in onplan: {line(repr(error), 400)}; the board's terminal shows where"


@dataclass
class Job:
    id: str
    request: Hashable
    typed: str  # the person's words, which a refusal must not lose
    output: str = ""  # of the checks that it runs
    said: str = ""
    is_refused: bool = True
    ended: threading.Event = field(default_factory=threading.Event)

    @property
    def is_running(self) -> bool:
        return not self.ended.is_set()

    def show(self, text: str) -> None:
        self.output = ending(self.output + text, _OUTPUT_SHOWN)

    def run(self, perform: Callable[[Job], str]) -> None:
        try:
            self.said, self.is_refused = perform(self), False
        except (OnplanError, OSError) as error:
            self.said = str(error)
        except Exception as error:
            self.said = bug_text(error)
            raise
        finally:
            self.ended.set()


class Jobs:
    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}

    def get(self, job_id: str) -> Job | None:
        return self._jobs.get(job_id)

    def start(self, request: Hashable, perform: Callable[[Job], str], typed: str) -> Job:
        """A second click joins the first."""
        if same := next((job for job in self._jobs.values() if job.is_running and job.request == request), None):
            return same
        job = Job(str(len(self._jobs) + 1), request, typed)
        self._jobs[job.id] = job
        threading.Thread(target=job.run, args=[perform], daemon=True).start()
        return job
