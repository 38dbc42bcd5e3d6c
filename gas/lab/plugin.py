"""The pytest plugin."""

import pytest

from gas.lab.lab import Lab


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("gas_scenarios", "Patterns of scenario files to collect as tests", type="args")


@pytest.fixture
def lab() -> Lab:
    return Lab(rtt=0.2)
