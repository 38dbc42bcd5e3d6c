import json
import shutil
import subprocess
import sys
from pathlib import Path

from docs._site.pages import navigation, site_pages
from docs._site.reference import reference_pages

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
BUILD = ROOT / "build" / "manual"


def main() -> int:
    shutil.rmtree(BUILD, ignore_errors=True)
    shutil.copytree(ROOT / "docs", BUILD / "docs", ignore=shutil.ignore_patterns(HERE.name))
    shutil.copy(HERE / "style.css", BUILD / "docs")
    # The reference is read from source, where only a wheel has the arena under its installed name.
    shutil.copytree(ROOT / "examples" / "arena", BUILD / "source" / "gas_arena")

    pages = site_pages(ROOT)
    sections = navigation(pages["index.md"])
    sections["API"] = {}
    for module, text in reference_pages(ROOT).items():
        sections["API"][module] = f"api/{module}.md"
        pages[f"api/{module}.md"] = text
    for address, text in pages.items():
        file = BUILD / "docs" / address
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")

    nav = [{name: [{title: it} for title, it in listed.items()]} for name, listed in sections.items()]
    settings = (HERE / "settings.yml").read_text(encoding="utf-8")
    config = BUILD / "mkdocs.yml"
    config.write_text(f"{settings}\nnav: {json.dumps([{'Contents': 'index.md'}, *nav])}\n", encoding="utf-8")

    command = [sys.executable, "-m", "zensical", "build", "--strict", "--config-file", str(config)]
    status = subprocess.run(command, cwd=ROOT, check=False).returncode
    if status == 0:
        print(f"The site is at {(BUILD / 'site' / 'index.html').as_uri()}")
    return status


if __name__ == "__main__":
    sys.exit(main())
