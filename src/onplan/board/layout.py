"""Where a diagram's boxes and arrows go.

Nodes are put in layers, left to right. Most plans are long and thin, so the layers wind down the page
like a ribbon: each band runs against the one above, upside down, so that no arrows cross in the turn.
An arrow that skips a layer gets a thin slot in it, and so never passes behind a box.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

from onplan.core.diagram import Diagram, Edge

Slot = tuple[int, int]  # a node and a layer: its box, or its arrows passing through a later layer
HEIGHT = 60
_BOX_PITCH, _ARROW_PITCH, _BAND_GAP = HEIGHT + 12, 12, 22
_MOST_IN_LAYER = 8
_SWEEPS = 3


@dataclass(frozen=True)
class Shape:
    name: str
    columns: int
    width: int  # of a box
    gap: int
    margin: int  # room for the turns
    letters: int  # in one line of a title


WIDE = Shape("wide", columns=5, width=180, gap=42, margin=62, letters=24)
NARROW = Shape("narrow", columns=2, width=140, gap=28, margin=30, letters=18)


@dataclass(frozen=True)
class Picture:
    shape: Shape
    width: int
    height: int
    boxes: list[tuple[int, int]]  # each node's top left corner
    arrows: list[tuple[Edge, str, bool]]  # with its SVG path, and whether it is critical; those come last


def lay_out(diagram: Diagram, shape: Shape) -> Picture:
    layer_of = _assign_layers(diagram)
    routes = {
        (source, target): [
            *((source, layer) for layer in range(layer_of[source], layer_of[target])),
            (target, layer_of[target]),
        ]
        for source, target in diagram.edges
    }
    layers = _untangled(layer_of, list(routes.values()))
    middles, height = _stack(layers, layer_of, shape)
    critical = set(pairwise(diagram.critical))
    arrows = [(edge, _path(route, middles, shape), edge in critical) for edge, route in routes.items()]
    columns = min(len(layers), shape.columns)
    return Picture(
        shape=shape,
        width=2 * shape.margin + columns * (shape.width + shape.gap) - shape.gap,
        height=height,
        boxes=[(_left(layer, shape), middles[node, layer] - HEIGHT // 2) for node, layer in enumerate(layer_of)],
        arrows=sorted(arrows, key=lambda arrow: arrow[2]),
    )


def _assign_layers(diagram: Diagram) -> list[int]:
    """Each node goes in the first layer with room that follows all it needs."""
    layer_of: list[int] = []
    for node in range(len(diagram.nodes)):
        layer = max((layer_of[source] + 1 for source, target in diagram.edges if target == node), default=0)
        while layer_of.count(layer) >= _MOST_IN_LAYER:
            layer += 1
        layer_of.append(layer)
    return layer_of


def _untangled(layer_of: list[int], routes: list[list[Slot]]) -> list[list[Slot]]:
    """The slots of each layer, each moved toward those it is joined to."""
    links = {link for route in routes for link in pairwise(route)}
    slots = sorted({*enumerate(layer_of), *(slot for route in routes for slot in route)})
    layers: list[list[Slot]] = [[] for _ in range(max(layer_of) + 1)]
    earlier: dict[Slot, list[Slot]] = {slot: [] for slot in slots}
    later: dict[Slot, list[Slot]] = {slot: [] for slot in slots}
    for slot in slots:
        layers[slot[1]].append(slot)
    for source, target in links:
        earlier[target].append(source)
        later[source].append(target)
    place = {slot: at - len(layer) / 2 for layer in layers for at, slot in enumerate(layer)}
    for sweep in range(_SWEEPS):
        neighbours, ordered = (later, layers[::-1]) if sweep % 2 else (earlier, layers)
        for layer in ordered:
            layer.sort(key=lambda slot: fmean(place[other] for other in neighbours[slot] or [slot]))
            place.update({slot: at - len(layer) / 2 for at, slot in enumerate(layer)})
    return layers


def _stack(layers: list[list[Slot]], layer_of: list[int], shape: Shape) -> tuple[dict[Slot, int], int]:
    """The height of each slot's middle, and of the whole picture."""
    pitch = {slot: _BOX_PITCH if layer_of[slot[0]] == slot[1] else _ARROW_PITCH for layer in layers for slot in layer}
    middles, top = {}, 0
    for first in range(0, len(layers), shape.columns):
        band = layers[first : first + shape.columns]
        height = max(sum(map(pitch.__getitem__, layer)) for layer in band)
        for layer in band:
            y = top + (height - sum(map(pitch.__getitem__, layer))) // 2
            for slot in layer if _runs_right(first, shape) else reversed(layer):
                middles[slot] = y + pitch[slot] // 2
                y += pitch[slot]
        top += height + _BAND_GAP
    return middles, top - _BAND_GAP


def _runs_right(layer: int, shape: Shape) -> bool:
    return layer // shape.columns % 2 == 0


def _left(layer: int, shape: Shape) -> int:
    step = layer % shape.columns
    column = step if _runs_right(layer, shape) else shape.columns - 1 - step
    return shape.margin + column * (shape.width + shape.gap)


def _path(route: list[Slot], middles: dict[Slot, int], shape: Shape) -> str:
    parts: list[str] = []
    for source, target in pairwise(route):
        rightward = _runs_right(source[1], shape)
        heading = 1 if rightward else -1
        x0, y0, y1 = _left(source[1], shape) + shape.width * rightward, middles[source], middles[target]
        parts.append(f"{'L' if parts else 'M'}{x0} {y0}")
        if target[1] % shape.columns:
            x1 = x0 + heading * (shape.gap - 7)
            parts.append(f"C{(x0 + x1) // 2} {y0} {(x0 + x1) // 2} {y1} {x1} {y1}h{heading * 6}")
        else:  # the longer the turn, the wider it swings
            x1 = x0 + heading * (7 + (shape.margin - 10) * (y1 - y0) // (y1 - y0 + 200))
            near = x0 + heading * 7
            bend = min(abs(x1 - near), (y1 - y0) // 2)
            parts.append(f"H{near}Q{x1} {y0} {x1} {y0 + bend}V{y1 - bend}Q{x1} {y1} {near} {y1}h{-heading * 6}")
    return "".join(parts)
