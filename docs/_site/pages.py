"""The manual's pages, changed as the site needs them."""

import base64
import posixpath
import re
from pathlib import Path

CODE_OR_LINK = re.compile(
    r"^```.*?^```$|`[^`\n]+`|\]\((?P<target>[^)#:\s]+)(?=[)#])", re.MULTILINE | re.DOTALL
)
DIAGRAM = re.compile(r"^```mermaid\n(.*?)^```$", re.MULTILINE | re.DOTALL)
LISTED_PAGE = re.compile(r"^- \[(.+?)\]\((.+?)\)", re.MULTILINE)
TABLE_ROW = re.compile(r"^\|.*", re.MULTILINE)


def navigation(index: str) -> dict[str, dict[str, str]]:
    """Each heading of the table of contents is a section, and each list item is a page's title and address."""
    sections = (it.partition("\n") for it in index.split("\n## ")[1:])
    return {
        heading: {title.replace("`", ""): address for title, address in LISTED_PAGE.findall(items)}
        for heading, _, items in sections
    }


def site_pages(root: Path) -> dict[str, str]:
    """Markdown by address: each page of `docs/`, and a page for each file or folder elsewhere that one links to."""
    paths = [it.relative_to(root).as_posix() for it in sorted((root / "docs").rglob("*.md"))]
    pages = {}
    while paths:
        path = paths.pop()
        if not path.endswith(".md"):
            pages[address_of(path)] = listing(root, path)
        elif address_of(path) not in pages:
            text, linked = relink((root / path).read_text(encoding="utf-8"), root, path)
            pages[address_of(path)] = DIAGRAM.sub(draw, TABLE_ROW.sub(unescape_bars, text))
            paths += linked
    return pages


def address_of(path: str) -> str:
    """Where a path of the repository is in the site."""
    if path.startswith("docs/"):
        return path.removeprefix("docs/")
    return f"repository/{path.removesuffix('.md')}.md"


def listing(root: Path, path: str) -> str:
    """A page that shows a file's text, or the names of a folder's files."""
    file = root / path
    if file.is_dir():
        inside = (it for it in file.rglob("*") if it.is_file() and it.suffix != ".pyc")
        language, text = "text", "\n".join(sorted(it.relative_to(file).as_posix() for it in inside))
    else:
        language, text = file.suffix[1:], file.read_text(encoding="utf-8")
    return f"---\nsearch: {{exclude: true}}\n---\n# `{path}`\n\n````{language}\n{text}\n````\n"


def relink(text: str, root: Path, path: str) -> tuple[str, list[str]]:
    """Point a page's links at the site's addresses. Also returns the paths outside `docs/` that it links to."""
    outside = []

    def replace(match: re.Match[str]) -> str:
        if match["target"] is None:
            return match[0]
        target = posixpath.normpath(posixpath.join(posixpath.dirname(path), match["target"]))
        if target.startswith(("..", "/")) or not (root / target).exists():
            raise SystemExit(f"{path}: the link to {match['target']} leads to nothing in the repository")
        if not target.startswith("docs/"):
            outside.append(target)
        return "](" + posixpath.relpath(address_of(target), posixpath.dirname(address_of(path)) or ".")

    return CODE_OR_LINK.sub(replace, text), outside


def unescape_bars(row: re.Match[str]) -> str:
    """GitHub needs a backslash before a bar in a table's code, and Python-Markdown would show it."""
    return re.sub(r"`[^`]+`", lambda code: code[0].replace(r"\|", "|"), row[0])


def draw(diagram: re.Match[str]) -> str:
    """Drawn now, so that a bad diagram fails the build, and a reader's browser fetches no script."""
    import mermaidx  # type: ignore[import-untyped]

    svg = base64.b64encode(mermaidx.render(diagram[1]).svg().encode()).decode()
    return f'<img alt="A diagram" src="data:image/svg+xml;base64,{svg}">'
