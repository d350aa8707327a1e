"""RESULTS.md, in which names from a corpus stay plain text."""

import re

from pytwin.report.about import About
from pytwin.report.tables import Table, Tables

# An underscore inside a word means nothing, nor does a bracket that no link target follows.
_MARKUP = re.compile(r"[\\`*<>|&~]|(?<![^\W_])_|_(?![^\W_])|\](?=[(\[])")


def results_markdown(about: About, tables: Tables) -> str:
    parts = [
        "# Results",
        f"    {about.command}",
        about.label and f"**{about.label}**",
        _escape(f"{about.description} {tables.missing()}"),
        " ".join(f"`{system}`: {meaning}." for system, meaning in tables.glossary().items()),
        *map(_table, tables.summary() + tables.by_condition()),
    ]
    return "\n\n".join(filter(None, parts))


def _escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def _table(table: Table) -> str:
    rows = [table.header]
    rows += [[label, *(" ".join(cell).strip() for cell in cells)] for label, cells in table.rows]
    lines = [f"| {' | '.join(map(_escape, row))} |" for row in rows]
    lines.insert(1, "|---" + "|--:" * (len(table.header) - 1) + "|")
    return "\n\n".join(filter(None, [f"## {table.title}", _escape(table.note), "\n".join(lines)]))
