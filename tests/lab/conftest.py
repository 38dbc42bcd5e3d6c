import pytest


@pytest.fixture(scope="session")
def yard_levels(tmp_path_factory):
    from gas.scene import Levels, load_level
    from tests.lab import yard

    return Levels(
        load_level(yard.write_into(tmp_path_factory.mktemp("yard")) / "levels/yard.toml"), uses=[yard]
    )
