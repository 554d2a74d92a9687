"""A plan's dependencies at a size that can be drawn: a long plan is folded into runs of tasks.

Every task of a parallel stage shares one list of predecessors. Each such list is visited once, by
identity, so two wide stages cost their sum and not their product.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from onplan.core.graph import predecessors
from onplan.core.progress import FINISHED
from onplan.core.standing import Standing

Edge = tuple[int, int]
_MOST_TASKS = 80  # drawn one by one
_MOST_RUNS = 24
_MOST_EDGES = 400  # Mermaid refuses more than 500
_MOST_OUTSIDE = 6  # boxes on each side of a part, for what it is joined to
_RUN_LENGTHS = (5, 10, 25, 50, 100, 250, 500, 1000)


@dataclass(frozen=True)
class Diagram:
    nodes: list[list[int]]  # the positions of each node's tasks; every edge leads to a later node
    edges: list[Edge]
    critical: list[int]  # the nodes that the critical path goes through, in order
    inside: range  # the nodes of the part that was asked for; those before and after stand for tasks outside it


class Dependencies:
    def __init__(self, standing: Standing) -> None:
        self.before = predecessors(standing.tasks)
        self.order = _ordered(self.before)
        self._unfinished = [state not in FINISHED for state in standing.states]
        self.critical_path = self._longest_chain(self._unfinished)

    def after(self, indexes: Collection[int]) -> list[int]:
        """The tasks that wait for any of those."""
        wanted = set(indexes)
        lists = {id(before): before for before in self.before}
        waiting = {identity for identity, before in lists.items() if not wanted.isdisjoint(before)}
        return [index for index, before in enumerate(self.before) if id(before) in waiting]

    def unfinished_first(self, indexes: Iterable[int]) -> list[int]:
        return sorted(indexes, key=lambda index: (not self._unfinished[index], index))

    def diagram(self, start: int = 0, stop: int | None = None) -> Diagram:
        """The picture of `order[start:stop]`."""
        shown = self.order[start:stop]
        lengths = [length for length in _RUN_LENGTHS if len(shown) <= length * _MOST_RUNS] or [len(shown)]
        drawn = self._folded(shown, 1 if len(shown) <= _MOST_TASKS else lengths[0])
        drawn = drawn if len(drawn.edges) <= _MOST_EDGES else self._folded(shown, lengths[0])
        return drawn if len(shown) == len(self.order) else self._with_neighbours(drawn, set(shown))

    def _with_neighbours(self, part: Diagram, shown: set[int]) -> Diagram:
        earlier = self._grouped(self._needed_by(shown) - shown)
        later = self._grouped(set(self.after(shown)) - shown)
        nodes, inside = [*earlier, *part.nodes, *later], range(len(earlier), len(earlier) + len(part.nodes))
        edges = [(source + inside.start, target + inside.start) for source, target in part.edges]
        for target in range(inside.start, len(nodes)):
            needed, sources = self._needed_by(nodes[target]), range(inside.start) if target in inside else inside
            edges += [(source, target) for source in sources if not needed.isdisjoint(nodes[source])]
        return Diagram(nodes, sorted(edges), [node + inside.start for node in part.critical], inside)

    def _grouped(self, outside: set[int]) -> list[list[int]]:
        """Where there are too many for a box each, the unfinished keep theirs and the rest share one."""
        ranked = self.unfinished_first(outside)
        if len(ranked) <= _MOST_OUTSIDE:
            return [[index] for index in ranked]
        alone = [index for index in ranked[: _MOST_OUTSIDE - 1] if self._unfinished[index]]
        return [*([index] for index in alone), sorted(ranked[len(alone) :])]

    def _needed_by(self, members: Iterable[int]) -> set[int]:
        return set[int]().union(*{id(self.before[index]): self.before[index] for index in members}.values())

    def _longest_chain(self, unfinished: Sequence[bool]) -> list[int]:
        """The chain with the most unfinished tasks; of several, the longest."""
        weight: dict[int, tuple[int, int]] = {}
        heaviest: dict[int, int] = {}
        for index in self.order:
            before = self.before[index]
            if id(before) not in heaviest:
                heaviest[id(before)] = max(filter(weight.__contains__, before), key=weight.__getitem__, default=-1)
            left, length = weight.get(heaviest[id(before)], (0, 0))
            weight[index] = (left + unfinished[index], length + 1)
        chain = [max(weight, key=weight.__getitem__)]
        while (previous := heaviest[id(self.before[chain[-1]])]) >= 0:
            chain.append(previous)
        return chain[::-1]

    def _folded(self, shown: list[int], length: int) -> Diagram:
        node_of = {index: place // length for place, index in enumerate(shown)}
        nodes = [shown[at : at + length] for at in range(0, len(shown), length)]
        sources = []
        for node, members in enumerate(nodes):
            sources.append({node_of[i] for i in self._needed_by(members) if node_of.get(i, node) < node})
        critical = list(dict.fromkeys(node_of[index] for index in self.critical_path if index in node_of))
        edges = {(source, node) for node, found in enumerate(sources) for source in found}
        if length > 1 or len(edges) > 2 * len(nodes):
            edges = _without_shortcuts(sources) | set(pairwise(critical))
        return Diagram(nodes, sorted(edges), critical, range(len(nodes)))


def _ordered(before: Sequence[Sequence[int]]) -> list[int]:
    """The file's order, but each task after what it needs. A draft's cycle is cut where it closes."""
    order: list[int] = []
    seen: set[int] = set()
    opened: set[int] = set()
    stack = [(index, False) for index in reversed(range(len(before)))]
    while stack:
        index, is_ready = stack.pop()
        if is_ready:
            order.append(index)
        elif index not in seen:
            seen.add(index)
            stack.append((index, True))
            if id(before[index]) not in opened:
                opened.add(id(before[index]))
                stack += [(other, False) for other in reversed(before[index])]
    return order


def _without_shortcuts(sources: Sequence[set[int]]) -> set[Edge]:
    """Only the edges that no longer way implies."""
    ancestors: list[set[int]] = []
    edges: set[Edge] = set()
    for node, direct in enumerate(sources):
        indirect = set[int]().union(*(ancestors[source] for source in direct))
        edges |= {(source, node) for source in direct - indirect}
        ancestors.append(direct | indirect)
    return edges
