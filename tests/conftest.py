import pytest


@pytest.fixture(autouse=True, scope="session")
def _state_outside_the_home_folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GAS_STATE_DIR", str(tmp_path_factory.mktemp("state")))
        yield
