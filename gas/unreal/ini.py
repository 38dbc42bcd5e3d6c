"""The lines of an Unreal .ini file that list or rename tags."""

from __future__ import annotations

import re
from collections.abc import Iterator

import attrs

from gas._base.errors import FileError
from gas.unreal.names import loose, misspelling_of, quote
from gas.unreal.sheet import check_headings

REDIRECTS = "GameplayTagRedirects"
_FIELDS = {
    "GameplayTagList": ("Tag", "DevComment"),
    "RestrictedGameplayTagList": ("Tag", "DevComment"),
    REDIRECTS: ("OldTagName", "NewTagName"),
}
_KEYS = {loose(key): key for key in _FIELDS}

_COMMENT = (";", "#", "//")
_SECTION = re.compile(r"\[([^\]]*)\]\s*(?:(?:;|#|//).*)?")
_TAG_SECTION = re.compile(r"(?:/script/)?gameplaytags?(?:\.|$)")
_SETTING = re.compile(r"([-+.!@*]?)\s*(\w+(?:\[\d+\])?)\s*(?:=\s*(.*))?")
_FIELD = re.compile(r'\s*(\w+)\s*=(?:\s*"([^"\\]*(?:\\.[^"\\]*)*)"\s*|([^,()"]*))(?:,\s*\)|[,)])')
_NAMES_A_TAG = re.compile(r"(?:^|[(,])\s*(?:Tag|OldTagName)\s*=", re.IGNORECASE)
_ESCAPE = re.compile(r"""\\(["'\\nrt])""")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}


@attrs.frozen
class Entry:
    """A line such as `+GameplayTagList=(Tag="A.B",DevComment="")`."""

    line: int
    section: str
    operator: str
    key: str
    subject: str
    """The tag, or a redirect's old name."""
    detail: str
    """The comment, or a redirect's new name."""


def has_tag_section(text: str) -> bool:
    return any(_TAG_SECTION.match(section) for _, section, _ in _lines(text))


def parse_ini(path: str, text: str) -> Iterator[Entry]:
    """Give the entries. Every line of a tag section must be valid, and other settings are not checked."""
    for number, section, line in _lines(text):
        if not line:
            continue
        in_tag_section = _TAG_SECTION.match(section) is not None
        setting = _SETTING.fullmatch(line)
        operator, name, value = setting.groups("") if setting else ("", "", "")
        key = _KEYS.get(loose(name))
        # Older projects keep their redirects among the engine's settings.
        is_old_redirect = key == REDIRECTS and section == "/script/engine.engine"
        if key and (in_tag_section or not section or is_old_redirect):
            yield Entry(number, section, operator, key, *_read_entry(path, number, operator, key, value))
        elif key and _NAMES_A_TAG.search(value):
            cause = f"Unreal does not read {key} in this section; it belongs under [/Script/GameplayTags...]"
            raise FileError(path, cause, number)
        elif in_tag_section and (meant := misspelling_of(name, _FIELDS)):
            raise FileError(path, f"{quote(name)} is unknown; did you mean {meant!r}?", number)
        elif (in_tag_section or not section) and _NAMES_A_TAG.search(line):
            cause = f"expected a line that starts with GameplayTagList= or {REDIRECTS}=, not {quote(line)}"
            raise FileError(path, cause, number)
        elif in_tag_section and (setting is None or (setting[3] is None and operator != "!")):
            raise FileError(path, f"expected [Section], Key=Value or a ; comment, not {quote(line)}", number)


def _lines(text: str) -> Iterator[tuple[int, str, str]]:
    """Give each line's number, section and text, without comments. A section's header has no text."""
    section = ""
    for number, raw in enumerate(text.split("\n"), 1):
        line = raw.lstrip("\ufeff").strip()  # files that were joined keep their byte order marks
        if header := _SECTION.fullmatch(line):
            section = header[1].strip().casefold()
            yield number, section, ""
        elif line and not line.startswith(_COMMENT):
            yield number, section, line


def _read_entry(path: str, line: int, operator: str, key: str, value: str) -> tuple[str, str]:
    if operator == "!":
        return "", ""
    if operator in ("@", "*"):
        raise FileError(path, f"the operator {operator!r} does not apply to {key}; use + . - or !", line)
    subject, detail = _FIELDS[key]
    pairs = _split_fields(value)
    if pairs is None:
        cause = f'expected {key}=({subject}="...",{detail}="..."), not {quote(value)}'
        raise FileError(path, f"{cause}; check its quotes and brackets", line)
    check_headings(path, ((name, line) for name, _ in pairs), _FIELDS[key])
    fields = {loose(name): text for name, text in pairs}
    for name in (subject, detail) if key == REDIRECTS else (subject,):
        if not fields.get(loose(name)):
            raise FileError(path, f"this entry has no {name}", line)
    return fields[loose(subject)], fields.get(loose(detail), "")


def _split_fields(value: str) -> list[tuple[str, str]] | None:
    """Take `(Name="text",Other=word)` apart, or give None if that is not its form."""
    pairs = []
    position = 1
    while value.startswith("(") and (field := _FIELD.match(value, position)):
        name, quoted, bare = field.groups("")
        text = _ESCAPE.sub(lambda escape: _ESCAPED.get(escape[1], escape[1]), quoted) or bare
        pairs.append((name, text.strip()))
        position = field.end()
        if field[0].endswith(")"):
            rest = value[position:].lstrip()
            return pairs if not rest or rest.startswith(_COMMENT) else None
    return None
