"""The shooter kit: its effects and execution calculations."""
