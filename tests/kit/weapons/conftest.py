import pytest

from tests.kit.weapons.firing_range import open_range


@pytest.fixture
def lab():
    """The firing range at 200 ms. The checker must have nothing to say."""
    lab = open_range()
    yield lab
    assert lab.check() == []


@pytest.fixture(params=[None, "alice"], ids=["dedicated", "listen host"])
def any_server(request):
    lab = open_range(host=request.param)
    yield lab
    assert lab.check() == []
