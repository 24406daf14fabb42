"""Every relative link in the docs leads to a file, and to a heading where it names one."""

import re
from collections import Counter
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def prose(path):
    """The page without its fenced blocks and comments."""
    hidden = r"^ *(```+).*?^ *\1$|<!--.*?-->"
    return re.sub(hidden, "", path.read_text("utf-8"), flags=re.MULTILINE | re.DOTALL)


def anchors(path):
    """The anchors that GitHub gives to the headings. It numbers those that repeat."""
    seen, found = Counter(), set()
    for heading in re.findall(r"^#+ +(.*)$", prose(path), re.MULTILINE):
        words = re.sub(r"\]\(.*?\)", "", heading).strip().lower()
        anchor = re.sub(r"[^\w\- ]", "", words).replace(" ", "-")
        found.add(f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor)
        seen[anchor] += 1
    return found


def broken_links(page):
    text, broken = re.sub(r"`[^`\n]*`", "", prose(page)), []
    for link in re.findall(r"\]\(([^)\s]+)[^)]*\)", text):
        parts = urlsplit(link)
        if parts.scheme:
            continue
        target = page.parent / unquote(parts.path) if parts.path else page
        names_a_heading = parts.fragment and target.suffix == ".md"
        if not target.exists() or (
            names_a_heading and unquote(parts.fragment) not in anchors(target)
        ):
            broken.append(link)
    return broken


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_the_links_of_a_page_resolve(page):
    assert broken_links(page) == []


def test_a_missing_file_or_heading_is_found(tmp_path):
    (tmp_path / "other.md").write_text("## Tübingen's `pairs`\n```sh\n# comment\n```\n", "utf-8")
    page = tmp_path / "page.md"
    page.write_text(
        "# Top\n# Top\n[a](#top-1) [b](other.md#tübingens-pairs) [c](https://example.org/x.md)\n"
        "`[d](code)` [e](other.md#comment) ![f](absent.png) [g](#bottom)\n",
        "utf-8",
    )
    assert broken_links(page) == ["other.md#comment", "absent.png", "#bottom"]
