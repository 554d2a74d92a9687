"""Tasks as the rows of a table."""

from __future__ import annotations

from onplan.formats import vocabulary
from onplan.formats.labels import key_of
from onplan.formats.matching import pattern
from onplan.formats.outline import Head, TaskList, distinct
from onplan.formats.status import read_value, unknown_value
from onplan.formats.titles import NOUN_LEXICON, NOUNS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.formats.blocks import Block
    from onplan.formats.outline import Outline

_ID = pattern(
    r"[*_`#]*([A-Za-z]{0,4}-?\d{1,6}(?:\.\d{1,4})*[A-Za-z]?|[A-Z](?=[*_`]*$|[.:]))(?:[*_`.:：、)\\]+|\s|$)[\s—–-]*"
)


def labelled_rows(outline: Outline, blocks: list[Block], kind: str) -> list[Head]:
    """The first table with a status column whose header or rows say `Phase`, or the like.

    Later tables with the same columns continue it.
    """
    tables = _tables(outline, blocks)
    for header, rows in tables:
        nouns = [_noun(cell) for cell in header.cells[:2]] + [cell.title.noun for cell in rows[0].cells[:2]]
        if any(NOUNS.get(noun) == kind for noun in nouns) and _status_column(header) is not None:
            alike = (table for table in tables if _names(table[0]) == _names(header))
            return [head for table in alike for head in _heads(*table)]
    return []


def status_table(outline: Outline) -> TaskList:
    heads = []
    for header, rows in _tables(outline, outline.blocks):
        has_status = _status_column(header) is not None
        if outline.role(header.section) == "steps" or (has_status and outline.under(header, "work", "progress")):
            heads += _heads(header, rows)
    return TaskList("table", distinct(outline, heads))


def _tables(outline: Outline, blocks: list[Block]) -> list[tuple[Block, list[Block]]]:
    tables: list[tuple[Block, list[Block]]] = []
    for block in blocks:
        if block.kind == "header":
            tables.append((block, []))
        elif block.kind == "row" and tables and any(cell.text for cell in block.cells):
            tables[-1][1].append(block)
    return [(header, rows) for header, rows in tables if rows and not outline.under(header, "notes", "aside")]


def _names(header: Block) -> list[str]:
    return [cell.text.strip("*_ ").lower() for cell in header.cells]


def _noun(cell: Block) -> str:
    return NOUN_LEXICON.match(cell.text.strip("*_ "))


def _status_column(header: Block) -> int | None:
    named = (n for n, cell in enumerate(header.cells) if key_of(cell.text) == "status" or cell.text == "Done")
    return next(named, None)


def _heads(header: Block, rows: list[Block]) -> list[Head]:
    column = _status_column(header)
    names = _names(header)
    titled = [n for n, name in enumerate(names) if name in vocabulary.TITLE_COLUMNS.split() or name in NOUNS]
    heads = []
    for row in rows:
        cells = [row.cells[n] for n in dict.fromkeys([0, *titled, *range(len(names))]) if n != column]
        head = _head(row, [cell for cell in cells if cell.text] or [row.cells[0]])
        # A row that is too short has no cell to write in.
        if column is not None and (cell := row.cells[column]).start < row.end:
            head.cell = read_value(cell.text, cell.start) or unknown_value(cell.text, cell.start)
        head.details = _details(header, row, head.named, column)
        heads.append(head)
    return heads


def _details(header: Block, row: Block, named: Block, status_column: int | None) -> list[Block]:
    """The cells after the first, less working notes. A column may be a field, such as `Check`."""
    details = []
    for column, (name, cell) in enumerate(zip(header.cells, row.cells, strict=False)):
        is_note = any(word in name.text.lower() for word in vocabulary.NOTE_COLUMNS.split())
        if column and column != status_column and cell is not named and cell.text and not is_note:
            if (key := key_of(name.text)) in ("check", "depends", "protect", "scope", "forbid"):
                cell.key, cell.name, cell.value = key, name.text.strip("*_"), cell.text.replace("\\|", "|")
            cell.index = row.index
            details.append(cell)
    return details


def _head(row: Block, cells: list[Block]) -> Head:
    first = cells[0]
    number, position = first.title.number, first.title.position
    if not number and (found := _ID.match(first.text, position)):
        number, position = found[1], found.end()
    head = Head(row, number, position)
    head.named = first
    if not any(map(str.isalnum, first.text[position:])) and len(cells) > 1:
        head.named, head.position = cells[1], cells[1].title.position
    return head
