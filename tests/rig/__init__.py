"""Run a real agent host against a scripted model, with a fresh HOME and no network.

    from tests.rig import Rig, say, shell

    def test_a_lazy_agent_is_sent_back(tmp_path):
        with Rig("claude", tmp_path) as rig:
            rig.write("task_plan.md", PLAN)                    # "~/x" writes under HOME
            rig.sh("onplan install --host claude && onplan approve task_plan.md --yes")
            rig.script(shell("onplan start 1"), say("Done."), shell("onplan done 1 -m ok"))
            rig.prompt("Carry out the plan.")                  # headless; resume=True continues it
            assert rig.model.saw("onplan done 1") and not rig.model.unplayed

- `rig.project` is a new git repository. `onplan` and the host are on PATH, and `rig.env` is the whole
  environment. `rig.sh` and `rig.run` are the person's commands; the model is up for them too, so they
  can start the host themselves (`onplan run --agent claude`). `rig.start` leaves one running.
- A step is one model answer (see `steps`), or a function from the `Request` to one. A script that has
  run out says "Done.". `rig.script(..., lane="TEXT")` answers the conversations whose prompt holds TEXT,
  such as a sub-agent's: `subagent("TEXT")`.
- `rig.model.requests` is all that reached the model, and `rig.model.stops` counts the agent's stops.
- `rig.terminal(*args)` opens the host's own interface: `.wait(regex)`, `.type(text)`, `.keys("Enter")`.
- `rig.listen()` gives a socket that commands in the rig can reach, for a fake server of the test's own.

A scripted model shows what the hooks enforce, and nothing about how a real model behaves.
"""

from tests.rig.model import Request
from tests.rig.rig import Rig
from tests.rig.steps import Step, api_error, compact, say, shell, subagent, tool, write

__all__ = ["Request", "Rig", "Step", "api_error", "compact", "say", "shell", "subagent", "tool", "write"]
