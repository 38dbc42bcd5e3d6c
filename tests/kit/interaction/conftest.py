import logging

import pytest

from tests.kit.interaction.room import Room


def checked(room, caplog):
    yield room
    assert room.misled or [finding.message for finding in room.lab.check()] == []
    assert [it.message for it in caplog.get_records("call") if it.levelno >= logging.ERROR] == []


@pytest.fixture
def room(caplog):
    """A dedicated server, 100 ms away."""
    yield from checked(Room(), caplog)


@pytest.fixture(params=[None, "alice"], ids=["dedicated", "listen host"])
def either(request, caplog):
    yield from checked(Room(host=request.param), caplog)


@pytest.fixture
def host(caplog):
    yield from checked(Room(host="alice"), caplog)
