"""Predicted movement for any geometry. Start reading at `mover.py`."""
