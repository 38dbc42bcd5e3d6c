"""The buff handler of Evennia 5, with no database. It is optional: `.venv/bin/pip install evennia`."""

import functools
import importlib.util
import os

CALLS = 200


class Attributes(dict):
    def has(self, key):
        return key in self

    def add(self, key, value):
        self[key] = value


class Owner:
    dbref = "#1"

    def __init__(self):
        self.attributes = Attributes()


@functools.cache
def buffed():
    """A handler with ten buffs, and the class of an eleventh."""
    if importlib.util.find_spec("evennia") is None:
        return None, None
    os.environ["DJANGO_SETTINGS_MODULE"] = "evennia.settings_default"
    import django
    import evennia

    django.setup()
    evennia.Command = object
    from evennia.contrib.rpg import buffs

    class Handler(buffs.BuffHandler):
        owner = Owner()

    def buff(number):
        mod = buffs.Mod("speed", "mult", 0.1) if number % 2 else buffs.Mod("speed", "add", 5)
        return type(
            f"Buff{number}", (buffs.BaseBuff,), {"key": f"buff{number}", "duration": -1, "mods": [mod]}
        )

    handler = Handler(Handler.owner)
    for number in range(10):
        handler.add(buff(number))
    return handler, buff(10)


def read():
    handler, _ = buffed()

    def work():
        for _ in range(CALLS):
            handler.check(100, "speed")

    return None if handler is None else work


def lasting():
    handler, extra = buffed()

    def work():
        for _ in range(CALLS):
            handler.add(extra)
            handler.check(100, "speed")
            handler.remove(extra.key)
            handler.check(100, "speed")

    return None if handler is None else work
