"""Speed, memory and bandwidth. Run them with `python dev.py bench`."""
