import pytest

import gas
from tests.solo import Vitals


@pytest.fixture(autouse=True, scope="session")
def _state_outside_the_home_folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GAS_STATE_DIR", str(tmp_path_factory.mktemp("state")))
        patch.setenv("GAS_DATA_DIR", str(tmp_path_factory.mktemp("data")))
        yield


@pytest.fixture(params=[True, False], ids=["traced", "untraced"])
def world(request):
    """An untraced world takes shorter paths, so each test runs in both."""
    return gas.World(trace=request.param)


@pytest.fixture
def hero(world):
    return world.spawn("hero", attributes=[Vitals])
