import pytest

from tests.abilities.games import PLACES, play


@pytest.fixture(params=PLACES)
def game(request):
    """On a client, the test also requires that no key is rejected, nothing flickers and the server agrees."""
    yield from play(request.param)


@pytest.fixture
def alone():
    yield from play("alone")


@pytest.fixture
def client():
    yield from play("client")
