"""The manual's links lead somewhere, and the README's lead everywhere."""

import re

from tests.docs.pages import FENCED, PAGES
from tests.interop.program import ROOT


def links(page):
    prose = re.sub(r"`[^`\n]*`", "code", FENCED.sub("", PAGES[page]))
    return [target for target in re.findall(r"\]\(([^)\s]+)\)", prose) if "://" not in target]


def anchors(path):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", path.read_text(encoding="utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def is_broken(page, link):
    name, _, anchor = link.partition("#")
    path = (ROOT / page).parent / name if name else ROOT / page
    return not path.exists() or (anchor and anchor not in anchors(path))


def test_no_link_is_broken():
    assert [(page, link) for page in PAGES for link in links(page) if is_broken(page, link)] == []


def test_the_readme_links_every_page():
    assert PAGES.keys() - set(links("README.md")) == {"README.md"}
