"""Runs written to a file, and run again from it."""

from gas.lab.recording.playback import Difference, Replay, replay

__all__ = ["Difference", "Replay", "replay"]
