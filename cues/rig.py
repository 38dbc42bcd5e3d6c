"""A rig as a game sees it. Its numbers are promised as the keys of its file, and not as Python."""

from __future__ import annotations

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from types import MappingProxyType
from typing import Final

import gas
from cues.settings import RigFile
from cues.skeleton import Bone
from gas.files import load


class Rig:
    """The skeleton and the animation settings by which a `Presenter` poses figures. `load_rig` makes one."""

    _file: RigFile

    @property
    def bones(self) -> Mapping[str, Bone]:
        """The bones by name, in the order of `BONES`."""
        return MappingProxyType({bone.name: bone for bone in self._file.skeleton.bones})


def load_rig(path: str | PathLike[str]) -> Rig:
    """Read a game's own copy of `cues/data/rig.toml`. A mistake is a `gas.FileError` with its line and field."""
    rig = Rig()
    rig._file = load(path, RigFile)
    return rig


def file_of(rig: Rig) -> RigFile:
    """The numbers behind a rig, for the rest of this package."""
    if not hasattr(rig, "_file"):
        raise gas.UsageError(f"a presenter takes a rig from `cues.load_rig`, not {rig!r}")
    return rig._file


RIG: Final = load_rig(Path(__file__).with_name("data") / "rig.toml")
"""The kit's own rig."""
