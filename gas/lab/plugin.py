"""The pytest plugin. Every pytest run loads it, so it imports the lab only when a test asks for it."""

from __future__ import annotations

import itertools
import os
from collections.abc import Callable, Generator, Iterable, Iterator
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any, cast

import pytest

from gas._base.errors import FileError, UsageError, suggest

if TYPE_CHECKING:
    from gas._base.trace import TraceEvent
    from gas.lab.explorer.front import Exploration
    from gas.lab.lab import Lab
    from gas.lab.network import Network

_MAX_EVENTS_SHOWN = 150
_MARKERS = (
    "gas_lab(**options): make the `lab` fixture with these options",
    "gas_allow(*kinds): do not fail on the checker's findings of these kinds, or with none of any",
    "gas_networks(*networks, host=None, seeds=1): repeat a test with `lab` on each network and seed, "
    "on a dedicated server and, if a host is named, on that player's listen server too",
    "gas_explore(golden=False, **options): run a test with `lab` under every timing of its `lab.sometime` actions; "
    "the options are those of gas.lab.explore",
)
_LAB: pytest.StashKey[Lab] = pytest.StashKey()
_EXPLORED: pytest.StashKey[Lab] = pytest.StashKey()
"""While a test is being explored, the lab of the present run."""


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("gas_scenarios", "Patterns of scenario files to collect as tests", type="args")
    add = parser.getgroup("gas").addoption
    add("--gas-update-golden", action="store_true", help="Write golden files instead of comparing with them.")
    add("--gas-timing", metavar="TIMING", help="Run only this timing of each test that is explored.")


def pytest_configure(config: pytest.Config) -> None:
    for marker in _MARKERS:
        config.addinivalue_line("markers", marker)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix != ".toml":
        return None
    from gas.lab.collection import ScenarioFile, is_scenario, matches

    config = parent.config
    wanted = parent.session.isinitpath(file_path) or any(
        matches(PurePath(os.path.relpath(file_path, config.rootpath)).parts, PurePath(pattern).parts)
        for pattern in config.getini("gas_scenarios")
    )
    return ScenarioFile.from_parent(parent, path=file_path) if wanted and is_scenario(file_path) else None


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    marker = metafunc.definition.get_closest_marker("gas_networks")
    if marker is None or "_gas_conditions" not in metafunc.fixturenames:
        return
    try:
        runs = dict(_runs(*marker.args, **marker.kwargs))
    except (UsageError, TypeError) as error:
        cause = str(error).replace("_runs()", "it")
        raise pytest.fail.Exception(f"gas_networks on {metafunc.definition.name}: {cause}", False) from None
    metafunc.parametrize("_gas_conditions", list(runs.values()), ids=list(runs), indirect=True)


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem: pytest.Function) -> bool | None:
    """A test marked `gas_explore` is called once for each timing."""
    item = pyfuncitem
    if (marked := _keywords(item, "gas_explore")) is None:
        return None
    if "lab" not in item.fixturenames:
        pytest.fail("a test that is marked gas_explore must use the `lab` fixture", pytrace=False)
    from gas.lab.collection import explore_test

    def use(lab: Lab) -> None:
        item.stash[_EXPLORED] = lab

    options = (_keywords(item, "gas_lab") or {}) | cast(dict[str, Any], item.funcargs["_gas_conditions"])
    options |= {"dedicated": "host" in marked} | marked  # a host from another marker is the only one
    del item.stash[_LAB]  # each run is checked and drawn by the explorer
    explore_test(item, options, use)
    return True


def _keywords(item: pytest.Item, name: str) -> dict[str, Any] | None:
    """Those of all the markers of this name, where the nearest to the test wins. None if there is no marker."""
    markers = list(item.iter_markers(name))
    if any(marker.args for marker in markers):
        pytest.fail(f"{name} takes only keywords, as in {name}(rtt=0.1)", pytrace=False)
    return {key: it for marker in reversed(markers) for key, it in marker.kwargs.items()} if markers else None


@pytest.hookimpl(wrapper=True, trylast=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    """Run the checker as the test's last step, so that `xfail` treats a finding like any other failure."""
    yield
    lab = item.stash.get(_LAB, None)
    if lab is None:
        return
    if findings := _new_findings(item, lab):
        pytest.fail("\n".join(["the lab's checker found:", *findings]), pytrace=False)
    host = getattr(item, "funcargs", {}).get("_gas_conditions", {}).get("host")
    if host and host not in lab.players:
        pytest.fail(f"gas_networks names {host!r} as the host, and no such player joined", pytrace=False)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
    """Show the timeline under any failure of a test that used the lab."""
    report = (yield).get_result()
    lab = item.stash.get(_LAB, None)
    if lab is None or call.when != "call" or not report.failed:
        return
    shown = call.excinfo is not None and hasattr(call.excinfo.value, "has_timeline")
    if lab.trace.events and not shown:
        from gas.lab.timeline import draw_timeline

        events = lab.trace.events[-_MAX_EVENTS_SHOWN:]
        title = "timeline" if len(events) == len(lab.trace) else f"timeline (the last {len(events)} events)"
        whole = lab.trace if len(events) == len(lab.trace) else events
        report.sections.append((title, draw_timeline(whole, ascii_only=True)))


def _new_findings(item: pytest.Item, lab: Lab) -> list[str]:
    """Those that the test neither allowed nor saw for itself by calling `lab.check()`."""
    from gas.lab.checker.findings import KINDS, identity
    from gas.lab.finishing import finish, is_finished
    from gas.lab.lab import simulation_of

    sim, markers = simulation_of(lab), list(item.iter_markers("gas_allow"))
    if not sim.keeps_history or any(not marker.args for marker in markers):
        return []
    seen, allowed = set(sim.reported), {kind for marker in markers for kind in marker.args}
    if unknown := sorted(map(str, allowed - set(KINDS))):
        return [f"(gas_allow names no kind of finding, {unknown[0]!r}{suggest(unknown[0], KINDS)})"]

    def new() -> list[str]:
        return [str(it) for it in lab.check() if identity(it) not in seen and it.kind not in allowed]

    if (findings := new()) or is_finished(lab):
        return findings
    lab.close()  # a recording holds only what the test did
    finish(lab)
    return new()


@pytest.fixture
def _gas_conditions(request: pytest.FixtureRequest) -> dict[str, Any]:
    return getattr(request, "param", {})


@pytest.fixture
def lab(request: pytest.FixtureRequest, _gas_conditions: dict[str, Any]) -> Iterator[Lab]:
    """A `gas.Lab` with a round trip of 0.2 s. The markers `gas_lab` and `gas_networks` change it."""
    from gas.lab.lab import Lab
    from gas.lab.network import DEFAULT_RTT

    if _EXPLORED in request.node.stash:
        yield request.node.stash[_EXPLORED]
        return
    options = (_keywords(request.node, "gas_lab") or {}) | _gas_conditions
    if "network" not in options:
        options.setdefault("rtt", DEFAULT_RTT)
    made = request.node.stash[_LAB] = Lab(**options)
    yield made
    if _LAB in request.node.stash:
        del request.node.stash[_LAB]
    made.close()


@pytest.fixture
def golden_trace(request: pytest.FixtureRequest) -> Callable[..., None]:
    """Call it with a lab, some events or an exploration to compare them with a file in `golden/`, beside the test."""
    from gas.lab.collection import golden_file, pin
    from gas.lab.golden import UPDATE_FLAG, golden_fault, write_golden
    from gas.lab.lab import Lab

    used: set[str] = set()

    def compare(source: Lab | Exploration | Iterable[TraceEvent], name: str = "") -> None:
        __tracebackhide__ = True
        if name in used:
            raise UsageError("a test's second golden trace needs a `name` of its own")
        used.add(name)
        if not isinstance(source, Lab | Iterable):
            return pin(request.node, source, name)
        path, events = golden_file(request.node, name), source.trace if isinstance(source, Lab) else source
        if request.config.getoption(UPDATE_FLAG):
            return write_golden(path, events)
        try:
            fault = golden_fault(path, events)
        except FileError as error:
            fault = str(error)
        return None if fault is None else pytest.fail(fault)

    return compare


def _runs(
    *networks: str | Network, host: str | None = None, seeds: int | Iterable[int] | None = None
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each run's id, and its options for the lab."""
    from gas.lab.network import PRESETS, as_network

    numbers = range(seeds) if isinstance(seeds, int) else seeds
    # Each table maps a part of an id to the options that it stands for.
    hosts: dict[str, Any] = (
        {"": {}} if host is None else {"-dedicated": {"host": None}, "-listen": {"host": host}}
    )
    seeded = {"": {}} if numbers is None else {f"-seed{seed}": {"seed": seed} for seed in numbers}
    for position, network in enumerate(networks or PRESETS, 1):
        label = network if isinstance(network, str) else f"network{position}"
        for where, which in itertools.product(hosts, seeded):
            yield label + where + which, {"network": as_network(network), **hosts[where], **seeded[which]}
