"""The graph: its order, critical path, folding and layout."""

from itertools import combinations, pairwise
from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from onplan.board import layout
from onplan.board.rendering import two_lines
from onplan.core.diagram import Dependencies
from onplan.core.plan import Task


def graph_of(needs, states=None, parallel=()):
    tasks = [
        Task(id=str(n), title="", depends_on=None if each is None else list(map(str, each)), parallel=n in parallel)
        for n, each in enumerate(needs)
    ]
    return Dependencies(SimpleNamespace(tasks=tasks, states=states or ["pending"] * len(tasks)))


@st.composite
def any_needs(draw, cycles):
    size = draw(st.integers(1, 30))
    tops = [size if cycles else n for n in range(size)]
    return [draw(st.none() | st.sets(st.integers(0, top - 1), max_size=4)) if top else None for top in tops]


def test_the_critical_path_follows_the_work_that_is_left():
    needs = [[], [0], [1], [0], [2, 3]]
    assert graph_of(needs).critical_path == [0, 1, 2, 4]
    assert graph_of(needs, ["done", "done", "skipped", "pending", "pending"]).critical_path == [0, 3, 4]


@given(any_needs(cycles=False))
def test_arrows_are_dependencies_and_no_chain_is_longer_than_the_critical_one(needs):
    graph, depth = graph_of(needs), []
    for before in graph.before:
        depth.append(1 + max((depth[other] for other in before), default=0))
    assert len(graph.critical_path) == max(depth)
    diagram = graph.diagram()
    assert set(pairwise(diagram.critical)) <= set(diagram.edges)
    reached = []
    for node, before in enumerate(graph.before):
        drawn = {source for source, target in diagram.edges if target == node}
        reached.append(drawn.union(*(reached[source] for source in drawn)))
        assert drawn <= set(before) <= reached[node]


@given(any_needs(cycles=True), st.sets(st.integers(0, 30)), st.sampled_from([layout.WIDE, layout.NARROW]))
def test_boxes_never_overlap_even_for_a_draft_with_cycles(needs, parallel, shape):
    diagram = graph_of(needs, parallel=parallel).diagram()
    assert sorted(index for node in diagram.nodes for index in node) == list(range(len(needs)))
    picture = layout.lay_out(diagram, shape)
    for x, y in picture.boxes:
        assert 0 <= x <= picture.width - shape.width and 0 <= y <= picture.height - layout.HEIGHT
    for (x0, y0), (x1, y1) in combinations(picture.boxes, 2):
        assert abs(x0 - x1) >= shape.width or abs(y0 - y1) >= layout.HEIGHT


def test_wide_stages_stay_within_what_mermaid_draws():
    for size in (80, 20_000):
        diagram = graph_of([None] * size, parallel=set(range(size)) - {size // 2}).diagram()
        assert len(diagram.nodes) <= 24 and 0 < len(diagram.edges) < 500


def test_titles_wrap_by_their_width_on_screen():
    assert two_lines("Cache the order schema and more", 12) == ["Cache the", "order schem…"]
    assert two_lines("注文の合計を検証する", 12) == ["注文の合計を", "検証する"]


@given(any_needs(cycles=False), st.integers(0, 29), st.integers(1, 10), st.sets(st.integers(0, 29)))
def test_a_part_keeps_every_arrow_that_crosses_its_edge(needs, start, length, finished):
    graph = graph_of(needs, ["done" if n in finished else "pending" for n in range(len(needs))])
    start %= len(needs)
    diagram, shown = graph.diagram(start, start + length), set(graph.order[start : start + length])
    node_of = {index: node for node, members in enumerate(diagram.nodes) for index in members}
    crossing = {(a, b) for b, before in enumerate(graph.before) for a in before if (a in shown) != (b in shown)}
    drawn = {(a, b) for a, b in diagram.edges if (a in diagram.inside) != (b in diagram.inside)}
    assert drawn == {(node_of[a], node_of[b]) for a, b in crossing}
    assert len(layout.lay_out(diagram, layout.WIDE).boxes) <= len(shown) + 12
