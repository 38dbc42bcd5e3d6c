"""The tags that a game declares."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from gas._base.errors import DefinitionError, suggest
from gas._definitions.tag import Tag, Tags, freeze_tags


class TagRegistry:
    """A closed list of tags. A world that has one refuses any other tag, and follows renamed ones.

    It holds each listed tag and each parent that one implies, in their first spelling. `redirects` maps old names
    to new ones, and `comments` maps tags to their authors' notes.
    """

    def __init__(
        self,
        tags: Tags = (),
        *,
        redirects: Mapping[str, str] | None = None,
        comments: Mapping[str, str] | None = None,
    ) -> None:
        self._tags: dict[str, Tag] = {}
        for tag in freeze_tags(tags):
            self._add(tag)
        self._comments = {Tag(name).key: text for name, text in (comments or {}).items()}
        renames = {Tag(old).key: Tag(new) for old, new in (redirects or {}).items()}
        # A redirect that only changes letter case is none.
        self._redirects = _collapse({old: new for old, new in renames.items() if old != new.key})

    def resolve(self, name: str) -> Tag:
        """Return the declared tag for a name or an old name. Raise `DefinitionError` if it is unknown."""
        asked = Tag(name)
        wanted = self._redirects.get(asked.key, asked)
        tag = self._tags.get(wanted.key)
        if tag is None:
            renamed = "" if wanted is asked else f", to which {asked!r} is redirected"
            raise DefinitionError(f"unknown tag {wanted!r}{renamed}{suggest(wanted, self)}")
        return tag

    def comment(self, name: str) -> str:
        """Return what the tag's author wrote about it, or an empty string."""
        return self._comments.get(self.resolve(name).key, "")

    def __contains__(self, name: object) -> bool:
        """Return whether a tag is declared, in any letter case. Redirects are not followed."""
        return isinstance(name, str) and name.casefold() in self._tags

    def __iter__(self) -> Iterator[Tag]:
        """Iterate over the tags, implied parents included."""
        return iter(self._tags.values())

    def __len__(self) -> int:
        """Return the number of tags, implied parents included."""
        return len(self._tags)

    def __repr__(self) -> str:
        return f"<TagRegistry of {len(self)} tags>"

    def _add(self, tag: Tag) -> Tag:
        if tag.key not in self._tags:
            parent = tag.parent
            spelt = tag if parent is None else Tag(f"{self._add(parent)}.{tag.rpartition('.')[2]}")
            self._tags[tag.key] = spelt
        return self._tags[tag.key]


def _collapse(redirects: dict[str, Tag]) -> dict[str, Tag]:
    """Follow each chain of renames to its end."""
    final: dict[str, Tag] = {}
    for old, name in redirects.items():
        chain = {old: name}
        while name.key in redirects and name.key not in final:
            if name.key in chain:
                raise DefinitionError("tag redirects form a loop: " + " -> ".join([name, *chain.values()]))
            chain[name.key] = redirects[name.key]
            name = redirects[name.key]
        final.update(dict.fromkeys(chain, final.get(name.key, name)))
    return final
