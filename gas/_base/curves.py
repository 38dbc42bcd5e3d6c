"""A number that depends on a level."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Literal, TypeAlias, get_args

import attrs

from gas._base.errors import DefinitionError, check_choice, finite

Interpolation: TypeAlias = Literal["linear", "stepped", "cubic"]


@attrs.frozen(init=False)
class Curve:
    """A number that depends on a level, given by its values at some levels: `Curve({1: 10, 5: 50})`.

    It is interpolated between those levels, and flat beyond the first and the last.

    A cubic curve is a Hermite spline. Its slope at a key is that of the line through the key's two
    neighbours, and it is level at the first and last key.
    """

    levels: tuple[float, ...]
    values: tuple[float, ...]
    interpolation: Interpolation

    def __init__(
        self,
        keys: Mapping[int, float] | Mapping[float, float] | Iterable[tuple[float, float]],
        interpolation: Interpolation = "linear",
    ) -> None:
        check_choice("a curve's interpolation", interpolation, get_args(Interpolation))
        try:
            given = [(level, value) for level, value in (keys.items() if isinstance(keys, Mapping) else keys)]
        except (TypeError, ValueError):
            raise DefinitionError(f"a curve takes {{level: value}} or pairs, not {keys!r}") from None
        pairs = sorted(
            (
                finite("a curve's level", level, DefinitionError),
                finite("a curve's value", value, DefinitionError),
            )
            for level, value in given
        )
        if not pairs:
            raise DefinitionError("a curve needs at least one key")
        for (level, _), (following, _) in pairwise(pairs):
            if level == following:
                raise DefinitionError(f"a curve has two keys at level {level:g}")
        levels, values = zip(*pairs, strict=True)
        self.__attrs_init__(levels, values, interpolation)

    def __call__(self, level: float) -> float:
        """Return the value at a level."""
        levels, values = self.levels, self.values
        right = bisect_right(levels, finite("a level", level))
        if right == 0:
            return values[0]
        left = right - 1
        if right == len(levels) or self.interpolation == "stepped":
            return values[left]
        width = levels[right] - levels[left]
        part = (level - levels[left]) / width
        rise = values[right] - values[left]
        if self.interpolation == "linear":
            return values[left] + rise * part
        leaving, arriving = self._slope(left) * width, self._slope(right) * width
        square = 3 * rise - 2 * leaving - arriving
        cube = leaving + arriving - 2 * rise
        return values[left] + part * (leaving + part * (square + part * cube))

    def __mul__(self, factor: float) -> Curve:
        """Return a curve with every value multiplied by `factor`."""
        scaled = (value * factor for value in self.values)
        return Curve(zip(self.levels, scaled, strict=True), self.interpolation)

    __rmul__ = __mul__

    def __neg__(self) -> Curve:
        """Return a curve with every value negated."""
        return self * -1

    def _slope(self, index: int) -> float:
        if index in (0, len(self.levels) - 1):
            return 0.0
        rise = self.values[index + 1] - self.values[index - 1]
        return rise / (self.levels[index + 1] - self.levels[index - 1])
