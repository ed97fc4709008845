# SPDX-License-Identifier: GPL-2.0
"""Print Documentation/events.rst, which is made from the kernel-doc comments in include/."""

import re
import sys
import textwrap
from pathlib import Path

TOP: Path = Path(__file__).resolve().parents[2]
WIDTH: int = 90

INTRODUCTION: str = """\
.. SPDX-License-Identifier: GPL-2.0
.. Do not edit: "make events-doc" writes this file from the kernel-doc in include/.

================
Events and flags
================

This is the reference for the trace system ``gpuline``. :doc:`uapi` says what is promised
and how the events relate. A ``string`` is a ``__data_loc char[]``.
"""

# A field's declaration is a line of its own, and its description is indented below it.
FIELD: re.Pattern[str] = re.compile(r"^(``.*``)\n((?:\t.*\n)+)", re.M)
ENUMERATOR: re.Pattern[str] = re.compile(r"^@(\w+): (.*\n(?:\t.*\n)*)", re.M)


def comments(path: Path) -> list[tuple[str, str, str]]:
    """Return each kernel-doc comment's first line, its body, and the code up to a blank line."""
    source = path.read_text(encoding="utf-8")
    found = re.findall(r"^/\*\*\n \* (.*)\n((?: \*(?!/).*\n)*) \*/\n((?:.+\n)*)", source, re.M)
    return [(title, re.sub(r"(?m)^ \* ?", "", body), code) for title, body, code in found]


def markup(text: str) -> str:
    """Turn kernel-doc's %CONSTANT and @name into literals."""
    return re.sub(r"(?<![\w`])[%@](\w+)", r"``\1``", text)


def heading(title: str, rule: str) -> str:
    return f"{title}\n{rule * len(title)}\n"


def table(header: list[str], rows: list[list[str]]) -> str:
    """Return a simple table whose last column is wrapped."""
    widths = [max(map(len, column)) for column in zip(header, *rows)][:-1]
    indent = sum(widths) + 2 * len(widths)
    rule = "  ".join("=" * width for width in [*widths, WIDTH - indent])

    def row(cells: list[str]) -> str:
        start = "".join(cell.ljust(width + 2) for cell, width in zip(cells, widths))
        return textwrap.fill(
            " ".join(markup(cells[-1]).split()),
            WIDTH,
            initial_indent=start,
            subsequent_indent=" " * indent,
            break_long_words=False,
            break_on_hyphens=False,
        )

    return "\n".join([rule, row(header), rule, *map(row, rows), rule, ""])


def prose(text: str) -> list[str]:
    return [markup(text.strip()) + "\n"] if text.strip() else []


def event(name: str, body: str) -> list[str]:
    rows: list[list[str]] = []
    for declarations, meaning in FIELD.findall(body):
        fields: list[tuple[str, str]] = re.findall(r"``(\w+) (\S+?)``", declarations)
        for index, (kind, field) in enumerate(fields):
            rows.append([f"``{field}``", kind, f"See ``{fields[0][1]}``." if index else meaning])
    if not rows:
        sys.exit(f"the comment on the event {name} describes no field")
    return [
        heading(name, "-"),
        *prose(FIELD.sub("", body)),
        table(["Field", "Type", "Meaning"], rows),
    ]


def enum(title: str, body: str, code: str) -> list[str]:
    name, _, summary = title.partition(" - ")
    meanings: dict[str, str] = dict(ENUMERATOR.findall(body))
    values: dict[str, str] = dict(re.findall(r"^\t(\w+)\s*= (.*),$", code, re.M))
    if meanings.keys() != values.keys():
        sys.exit(f"{name} and its comment differ in {sorted(meanings.keys() ^ values.keys())}")
    rows = [[f"``{key}``", value, meanings[key]] for key, value in values.items()]
    return [
        heading(name, "-"),
        *prose(f"{summary[0].upper()}{summary[1:]}."),
        table(["Name", "Value", "Meaning"], rows),
        *prose(ENUMERATOR.sub("", body)),
    ]


def main() -> None:
    parts = [INTRODUCTION, heading("Events", "=")]
    for path in sorted(TOP.glob("include/trace/events/*.h")):
        for title, body, _ in comments(path):
            if title.startswith("DOC: "):
                parts += event(title.removeprefix("DOC: "), body)
    parts.append(heading("Values in <linux/gpuline.h>", "="))
    for title, body, code in comments(TOP / "include/uapi/linux/gpuline.h"):
        if title.startswith("enum "):
            parts += enum(title, body, code)
    sys.stdout.write("\n".join(parts))


if __name__ == "__main__":
    main()
