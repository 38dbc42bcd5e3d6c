"""Levels, collision, bodies and predicted movement."""
