"""A diagram as a Mermaid flowchart. Folding keeps it under Mermaid's 500 edges and 50,000 characters."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from onplan.core.diagram import Diagram
from onplan.core.plan import Task
from onplan.core.text import line
from onplan.reporting.accounts import GRADES, most_telling, tally

_STYLES = {
    "verified": "fill:#d9f2e3,stroke:#15733f,stroke-width:2px",
    "checked": "fill:#eef8f1,stroke:#15733f",
    "unverified": "fill:#ffffff,stroke:#0b6f80",
    "skipped": "fill:#eceef1,stroke:#a3adba",
    "ticked": "fill:#fff4d9,stroke:#8f5a00,stroke-dasharray:5 4",
    "pending_verification": "fill:#eee4fc,stroke:#7842c4",
    "blocked": "fill:#fde2e2,stroke:#c0272d",
    "in_progress": "fill:#dfeaff,stroke:#1d5ed0",
    "pending": "fill:#ffffff,stroke:#a3adba",
}
_MOST_ACROSS = 5
# What Mermaid, or the Markdown and HTML in its labels, would act on. Mermaid's own escape is `#35;`,
# which GitHub reads as an issue number, so each becomes its full-width twin instead.
_ACTIVE = re.compile(r"""["#$%&*:;<>@\[\\\]`{|}~]|(?<![^\W_])_|_(?![^\W_])|(?<=www)\.|(?<=GH)-""", re.IGNORECASE)
_TO_FULL_WIDTH = 0xFEE0


def flowchart(diagram: Diagram, tasks: Sequence[Task], grades: Sequence[str]) -> str:
    """The critical path has thick arrows."""
    lines, used = [f"flowchart {'LR' if len(diagram.nodes) <= _MOST_ACROSS else 'TD'}"], {}
    for node, members in enumerate(diagram.nodes):
        counts, first, last = tally(grades[index] for index in members), tasks[members[0]], tasks[members[-1]]
        grade = most_telling(counts)
        if len(members) == 1:
            label = f"Task {_label(first.id, 30)} · {_label(first.title, 60)}<br>{GRADES[grade]}"
        else:
            label = f"Tasks {_label(first.id, 30)} to {_label(last.id, 30)}"
            label += "".join(f"<br>{number} {GRADES[each]}" for each, number in counts.items())
        lines.append(f'  n{node}["{label}"]:::{grade}')
        used[grade] = f"  classDef {grade} {_STYLES[grade]},color:#1b2129"
    critical = set(pairwise(diagram.critical))
    lines += [f"  n{edge[0]} {'==>' if edge in critical else '-->'} n{edge[1]}" for edge in diagram.edges]
    return "\n".join([*lines, *used.values()])


def _label(text: str, most_bytes: int) -> str:
    label = _ACTIVE.sub(lambda match: chr(ord(match[0]) + _TO_FULL_WIDTH), line(text, most_bytes))
    # Mermaid takes any line with these words for a statement, even inside quotes.
    return re.sub(r"direction(?= (?:TB|TD|BT|LR|RL))", "direction\u200b", label)
