"""Runs written to a file, and run again from it."""

from gas.lab.recording.playback import Difference, Replay, replay
from gas.lab.recording.served import RecordedServer

__all__ = ["Difference", "RecordedServer", "Replay", "replay"]
