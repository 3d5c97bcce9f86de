"""The examples of every page run as written, from the repository's root, and its relative links lead somewhere."""

import doctest
import re
from pathlib import Path
from urllib.parse import unquote

import pytest

ROOT = Path(__file__).parents[1]
FOLDERS = [path.name for path in ROOT.iterdir() if path.is_dir() and not path.name.startswith(".")]
PATTERNS = ["*.md", "docs/*.md", *[f"{folder}/{depth}README.md" for folder in FOLDERS for depth in ("", "*/")]]
PAGES = sorted({path.relative_to(ROOT).as_posix() for pattern in PATTERNS for path in ROOT.glob(pattern)})
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def prose_of(page):
    return FENCED.sub("", text_of(page))


@pytest.mark.parametrize("page", [page for page in PAGES if ">>>" in text_of(page)])
def test_examples(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    monkeypatch.setenv("MPLBACKEND", "Agg")
    # A blank line in place of each fence ends the expected output, and keeps the line numbers.
    examples = doctest.DocTestParser().get_doctest(re.sub("(?m)^```.*", "", text_of(page)), {}, page, page, 0)
    failed, attempted = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS).run(examples)
    assert attempted and not failed


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(page, link):
    path, _, anchor = unquote(link).partition("#")
    target = (ROOT / page).parent / path if path else ROOT / page
    return target.exists() and (not anchor or target.suffix != ".md" or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES)
def test_links(page):
    links = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose_of(page)))
    assert [link for link in links if ":" not in link and not resolves(page, link)] == []
