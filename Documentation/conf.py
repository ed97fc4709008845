# SPDX-License-Identifier: GPL-2.0
"""Sphinx's settings. The version comes from the Makefile."""

import sys
from pathlib import Path

here: Path = Path(__file__).resolve().parent
sys.path.insert(0, str(here / "sphinx"))

project: str = "gpuline"
author: str = ""
extensions: list[str] = ["kerneldoc"]
highlight_language: str = "none"
# Options are written with two dashes, which must stay two.
smartquotes: bool = False

html_show_copyright: bool = False
html_show_sourcelink: bool = False
html_theme_options: dict[str, str] = {
    "description": "Why was this GPU job late?",
    "page_width": "1200px",
}


def man_page(source: Path) -> tuple[str, str, str, list[str], int]:
    """A page's title is its name, a dash, and its summary."""
    lines = source.read_text(encoding="utf-8").splitlines()
    title = next(line for line in lines if line.startswith("gpuline"))
    return source.stem, source.stem, title.partition(" - ")[2], [], 1


man_pages: list[tuple[str, str, str, list[str], int]] = [
    man_page(source) for source in sorted(here.glob("man/gpuline*.rst"))
]
