import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def prose(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text())


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_relative_link_reaches_a_file_and_its_heading():
    links = [
        (page, page.parent / path if path else page, anchor)
        for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
        for path, anchor in re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)", prose(page))
    ]
    broken = [
        f"{page.name}: {linked.name}#{anchor}"
        for page, linked, anchor in links
        if not linked.exists() or (anchor and anchor not in anchors(linked))
    ]
    assert links
    assert broken == []
