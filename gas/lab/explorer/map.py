"""The outcomes of an exploration as one HTML page: a map of timing against network, over a timeline."""

from __future__ import annotations

from collections.abc import Sequence
from os import PathLike

from gas.lab.explorer.results import Failure, Outcome


def write_map(
    path: str | PathLike[str],
    title: str,
    headline: str,
    outcomes: Sequence[Outcome],
    failures: Sequence[Failure],
) -> None:
    raise NotImplementedError
