"""The rules of `gas lint`.

A false finding costs more than a missed one. So a rule blames only the game's own files, and is silent about
whatever a place that could not be read might explain.
"""

from __future__ import annotations

from gas.graph.lint import catalogs, cycles, starting, tags
from gas.graph.lint.evidence import Evidence, Finding
from gas.graph.survey import Survey, room_to_read

_RULES = (
    tags.unmet_tags,
    tags.unhandled_cues,
    starting.never_starts,
    cycles.cycles,
    catalogs.not_in_catalog,
    catalogs.unknown_effects,
)


def check(survey: Survey) -> tuple[list[Finding], list[str]]:
    """The findings in the order of their lines, and notes on what could not be checked."""
    with room_to_read():
        evidence = Evidence(survey)
        found = {it for rule in _RULES for it in rule(evidence) if evidence.may_blame(it.line, it.rule)}
    notes = [
        f"at {gap.line}, could not tell {gap.what}, so some findings may be missing"
        for gap in evidence.hiding
    ]
    return sorted(found), [*survey.notes, *dict.fromkeys(notes)]
