"""The marker `gas_explore`, golden outcomes, and scenarios with ranges as tests."""

from pathlib import Path

import pytest

MAGE = Path(__file__).with_name("mage.py").read_text("utf-8")
HEAD = "import gas, pytest\nfrom gas.lab import assert_never\nfrom mage import *\n"


@pytest.fixture
def run(pytester):
    pytester.syspathinsert()
    pytester.makepyfile(mage=MAGE)

    def run(text, *arguments):
        if text is not None:
            pytester.makepyfile(test_it=HEAD + text)
        return pytester.runpytest("-p", "no:cacheprovider", "-W", "ignore", *arguments)

    return run


FAILING = """
@pytest.mark.gas_explore(rtt=[0.1, 0.2])
def test_it(lab):
    race(lab)
    assert not lab.trace.select(kind="key.reject")
"""


def test_a_failure_gives_its_timeline_and_the_argument_that_runs_it(run):
    result = run(FAILING)
    result.assert_outcomes(failed=1)
    lines = [
        "Every timing was run: 66 runs*",
        "FAIL  in 20 runs*at 0.25 s*",
        "*test_it.py:8: AssertionError*",
    ]
    result.stdout.fnmatch_lines(
        [*lines, "*REJECTED*", "*pytest test_it.py::test_it --gas-timing rtt=0.1,at1=15"]
    )
    run(None, "--gas-timing", "rtt=0.1,at1=15").assert_outcomes(failed=1)
    run(None, "--gas-timing", "rtt=0.1,at1=14").assert_outcomes(passed=1)


def test_each_run_has_new_fixtures_that_use_the_lab_and_keeps_the_others(run):
    text = """
events = []

@pytest.fixture
def alice(lab):
    events.append("up")
    yield lab.join("alice", [Vitals], [Fireball])
    events.append("down")

@pytest.fixture
def stunned(lab, alice):
    lab.sometime(lambda: alice.server.apply(stun), within=0.1)

@pytest.fixture
def runs():
    events.append("other")

class TestIt:
    @pytest.mark.gas_lab(seed=7)
    @pytest.mark.gas_explore(rtt=0.1)
    @pytest.mark.usefixtures("stunned")
    def test_it(self, lab, alice, runs, tmp_path):
        lab.settle()
        assert lab.seed == 7 and lab.players["alice"] is alice and alice.client.has_tag("State.Stunned")

def test_after():
    assert events.count("up") == events.count("down") > 8 and events.count("other") == 1
"""
    run(text).assert_outcomes(passed=2)


def test_the_other_markers_are_heeded(run):
    text = """
class Greedy(gas.Ability):
    async def activate(self):
        if not self.is_authority:
            self.commit()

@pytest.mark.gas_networks("perfect", "average", host="alice")
@pytest.mark.gas_allow("lost_commit")
@pytest.mark.gas_explore
def test_it(lab, request):
    alice = lab.join("alice", [Vitals], [Greedy])
    assert (alice.machine == "server") == ("listen" in request.node.name)
    assert (lab.network.up.latency == 0) == ("perfect" in request.node.name)
    lab.sometime(lambda: alice.client.activate(Greedy), within=0.05)
    lab.settle()
"""
    run(text).assert_outcomes(passed=4)
    run(text.replace('@pytest.mark.gas_allow("lost_commit")\n', "")).assert_outcomes(passed=2, failed=2)


def test_a_sample_passes_with_a_warning(run):
    result = run("@pytest.mark.gas_explore(budget=5)\ndef test_it(lab):\n    race(lab)\n", "-W", "default")
    result.assert_outcomes(passed=1)
    result.stdout.fnmatch_lines(["*NOT COMPLETE: * of about 33 timings*"])


@pytest.mark.parametrize(
    ("marker", "test", "message"),
    [
        ("gas_explore(0.1)", "def test_it(lab)", "*takes only keywords*"),
        ("gas_explore(rt=0.1)", "def test_it(lab)", "*did you mean 'rtt'*"),
        ("gas_explore()", "def test_it()", "*must use the `lab` fixture*"),
    ],
)
def test_a_marker_that_is_misused_says_how(run, marker, test, message):
    result = run(f"@pytest.mark.{marker}\n{test}:\n    pass\n")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines([message])


MARKED = """
@pytest.mark.gas_explore(kinds=["ability.commit", "cue"], golden=True)
def test_it(lab):
    race(lab, {})
"""
CALLED = """
def test_it(golden_trace):
    golden_trace(gas.lab.explore(lambda lab: race(lab, {}), kinds=["ability.commit", "cue"]))
"""


@pytest.mark.parametrize("text", [MARKED, CALLED])
def test_an_order_that_is_new_or_gone_fails_and_is_shown(run, pytester, text):
    run(text.format(0.30)).stdout.fnmatch_lines(["*no golden outcomes*--gas-update-golden*"])
    run(None, "--gas-update-golden").assert_outcomes(passed=1)
    assert (pytester.path / "golden" / "test_it" / "test_it.txt").read_text("utf-8") == (
        "# gas golden outcomes, version 1\n\n#\n(no events)\n\n#\n"
        "alice: ability.commit Fireball for alice (predicted)\nalice: cue.execute Cue.Cast for alice (predicted)\n"
    )
    run(None).assert_outcomes(passed=1)

    longer = run(text.format("0.500"))
    longer.assert_outcomes(failed=1)
    longer.stdout.fnmatch_lines(
        [
            "*1 new and 0 gone*",
            "This order is new*. It comes of * at 0.4 s*(rtt=0.2,at1=24):",
            "  alice: cue.execute Cue.Cast for alice (predicted)",
            "+ server: ability.commit Fireball for alice",
        ]
    )
    run(text.format("0.10000")).stdout.fnmatch_lines(["*0 new and 1 gone*", "This order no longer happens:"])


def test_a_run_that_fails_is_never_pinned(run, pytester):
    run(FAILING.replace("0.2])", "0.2], golden=True)"), "--gas-update-golden").assert_outcomes(failed=1)
    assert not any(it.read_text("utf-8") for it in pytester.path.glob("golden/*/*"))


def test_a_scenario_with_a_range_is_explored_and_pinned(run, pytester):
    text = """
load = ["mage.py"]
explore = {{ rtt = [0.2], golden = "orders/stun.txt" }}
players.alice = {{ attributes = ["Vitals"], abilities = ["Fireball"] }}
step = [
  {{ at = {{ from = 0, to = {} }}, player = "alice", apply = "stun" }},
  {{ at = 0.3, player = "alice", activate = "Fireball" }},
]
"""
    pytester.makefile(".toml", stun=text.format(0.1))
    run(None, "stun.toml").assert_outcomes(failed=1)
    run(None, "stun.toml", "--gas-update-golden").assert_outcomes(passed=1)
    run(None, "stun.toml").assert_outcomes(passed=1)
    pytester.makefile(".toml", stun=text.format(0.25))
    run(None, "stun.toml").stdout.fnmatch_lines(["+ alice: key.reject Fireball for alice (blocked_tags)"])
