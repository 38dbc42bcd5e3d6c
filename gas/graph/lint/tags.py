"""Tags that are asked about and never offered, and cues that are played and never handled."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Iterator

from gas.graph.graph import Offers, Topic
from gas.graph.lint.evidence import Evidence, Finding
from gas.graph.lint.spelling import Speller, is_slip
from gas.graph.model import Ask, Fact, Namespace, Offer
from gas.graph.tables import HANDLES, HELD, OF_ABILITY, OF_EFFECT, PLAYS

_MIXED_UP = {
    (OF_ABILITY, HELD): "it is an actor's tag, and this takes the `tags` of abilities",
    (HELD, OF_ABILITY): "it is in an ability's `tags`, which its owner does not hold; see `owned_tags`",
    (HELD, OF_EFFECT): "it is in an effect's `tags`, which its target does not hold; see `granted_tags`",
}
"""By where a tag was looked for, and where it is."""


def unmet_tags(evidence: Evidence) -> Iterator[Finding]:
    facts = evidence.graph.facts
    asks = [(it, it.role.namespace) for it in facts if isinstance(it.role, Ask) and it.sure]
    unmet: dict[Topic, list[Fact]] = defaultdict(list)
    for fact, namespace in asks:
        if namespace.rule and not any(evidence.offers.answering(fact)):
            unmet[namespace, fact.tag.key].append(fact)
    asked = {(namespace, it.tag.key) for it, namespace in asks}

    @functools.cache
    def speller(namespace: Namespace) -> Speller:
        """It knows what is offered, and what a game is meant to offer."""
        offered = (it.tag for it in facts if isinstance(it.role, Offer) and it.role.namespace is namespace)
        expected = (it[0].tag for (home, _), it in unmet.items() if home is namespace)
        rule = str(namespace.rule)
        return Speller([*offered, *(it for it in expected if evidence.is_waived_everywhere(it, rule))])

    for (namespace, _), askers in unmet.items():
        tag, rule = askers[0].tag, str(namespace.rule)
        is_expected = evidence.is_waived_everywhere(tag, rule)
        blamed = [] if is_expected else [it for it in askers if evidence.may_blame(it.line, rule)]
        if evidence.may_be_offered(namespace, tag, noting=bool(blamed)):
            continue
        meant = speller(namespace).near_miss(tag)
        for fact in blamed:
            hint = _mix_up(evidence.offers, fact, namespace) or (meant and f"did you mean {meant!r}?")
            message = f"{namespace.lacking} {fact.tag!r}, which `{fact.via}` names"
            yield Finding(fact.line, rule, f"{message}; {hint}" if hint else message)
        # A library may leave a tag to the game. If the game then offers nearly that tag, the slip is the game's.
        is_left_to_the_game = is_expected or not any(evidence.is_own(it.line) for it in askers)
        if is_left_to_the_game and meant and is_slip(tag, meant) and (namespace, meant.key) not in asked:
            for offer in evidence.offers.of(namespace, meant):
                message = f"nothing asks for {meant!r}, and {namespace.lacking} {tag!r}; did you mean that?"
                yield Finding(offer.line, rule, message)


def _mix_up(offers: Offers, fact: Fact, namespace: Namespace) -> str | None:
    if fact.exact and offers.of(namespace, fact.tag):
        return "there are only children of it, and the query is `exact`"
    hints = (
        hint for (asked, home), hint in _MIXED_UP.items() if asked is namespace and offers.of(home, fact.tag)
    )
    return next(hints, None)


def unhandled_cues(evidence: Evidence) -> Iterator[Finding]:
    """A game with no handlers at all is a server, or is not drawn yet."""
    handled = [it for it in evidence.graph.facts if it.role is HANDLES]
    # A library's function that makes handlers may never be called.
    homes = {
        it.line.file for it in handled if it.origin == "definition" or (it.sure and evidence.is_own(it.line))
    }
    has_handlers = functools.cache(lambda file: not all(evidence.are_apart(file, it) for it in homes))
    keys, speller = {it.tag.key for it in handled}, Speller(it.tag for it in handled)
    for fact in evidence.graph.facts if not evidence.may_be_unseen(HANDLES) else ():
        if (
            fact.role is PLAYS
            and fact.sure
            and keys.isdisjoint(fact.tag.path)
            and has_handlers(fact.line.file)
        ):
            if not evidence.is_waived_everywhere(fact.tag, "unhandled_cue"):
                hint = f"; did you mean {meant!r}?" if (meant := speller.near_miss(fact.tag)) else ""
                yield Finding(fact.line, "unhandled_cue", f"no handler takes the cue {fact.tag!r}{hint}")
