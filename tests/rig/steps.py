"""What the scripted model can answer, in words that fit every host."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Call:
    """A tool call in one host's own terms. A string input is a free-form call of Codex."""

    name: str
    input: dict | str
    namespace: str | None = None


@dataclass(frozen=True)
class Step:
    """One answer. `action` names a method of the host, and its arguments, that makes the call."""

    text: str = ""
    action: tuple = ()
    fills_context: bool = False
    http_error: int = 0
    error: dict = field(default_factory=dict)  # more for the error's body
    headers: dict = field(default_factory=dict)


def say(text="Done."):
    """End the turn."""
    return Step(text=text)


def shell(command, narration=""):
    return Step(text=narration, action=("shell", command))


def write(path, content):
    """Create or replace a file of the project with the host's edit tool."""
    return Step(action=("write", path, content))


def subagent(prompt):
    """Start a sub-agent: in the background, where the host can."""
    return Step(action=("subagent", prompt))


def tool(name, arguments=None, namespace=None):
    """Call one of the host's tools by its own name."""
    return Step(action=("raw", Call(name, {} if arguments is None else arguments, namespace)))


def compact():
    """Run a command and report a full context, so that the host compacts before its next request."""
    return Step(action=("shell", "seq 1 2000"), fills_context=True)


def api_error(status=402, headers=None, **error):
    """Fail, by default with a status that hosts do not retry: the turn ends without a stop."""
    return Step(http_error=status, error=error, headers=headers or {})
