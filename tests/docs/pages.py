"""The manual's pages, and the examples on them."""

import re
from typing import NamedTuple

from tests.interop.program import ROOT

PAGES = {
    str(path.relative_to(ROOT)): path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/**/*.md"))]
}
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


class Block(NamedTuple):
    line: int
    text: str


def blocks(page, language):
    text = PAGES[page]
    return [
        Block(text.count("\n", 0, match.start(2)) + 1, match[2])
        for match in FENCED.finditer(text)
        if match[1] == language
    ]


def pages_with(language):
    return [page for page in PAGES if blocks(page, language)]
