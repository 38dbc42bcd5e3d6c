"""The format of a recording, and writing one. `gas.lab.recording` is its public front, and replays it."""
