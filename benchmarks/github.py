"""`publish`, and what a published plan costs the hooks, against the loopback fake."""

from benchmarks import hooks
from benchmarks.commands import ONPLAN
from tests.github.fake import REPO
from tests.github.machines import settle

_EVENTS = ("prompt", "stop", "ordinary command")


def measure(watch, sample, fake):
    def hook_figures(state):
        figures = hooks.measure(watch, sample, ["claude"])
        return [(f"hook: {name}, {state}", figure) for _, name, figure in figures if name in _EVENTS]

    yield from hook_figures("unpublished")
    sample.env |= fake.env
    watch.run(sample, [ONPLAN, "publish", "--repo", REPO])
    yield "onplan publish, again", watch.measure(sample, lambda: watch.run(sample, [ONPLAN, "publish"]), repeats=3)
    fake.answering.clear()
    watch.run(sample, [ONPLAN, "note", "-m", "This one waits in the outbox."])
    yield from hook_figures("GitHub hanging")
    fake.answering.set()
    settle(sample.root.parent)
