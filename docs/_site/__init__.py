"""Builds the manual as a site, for `python dev.py docs`.

The pages are written to be read in the repository. They are copied to `build/manual/` with the few changes that a site
needs, the API reference is added, and Zensical builds the result. A broken link or anchor fails the build.
"""
