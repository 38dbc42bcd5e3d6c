import subprocess
import sys

import pytest

GOOD = "duration = 0.1\n[players.alice]\n[[expect]]\nmachine = 'alice'\nno_tags = 'A'\n"


def test_the_lab_has_a_slow_network_by_default(lab):
    assert lab.network.up.latency + lab.network.down.latency == 0.2


@pytest.mark.gas_lab(rtt=0.05, seed=3)
def test_a_marker_sets_the_labs_options(lab):
    assert (lab.network.up.latency, lab.seed) == (0.025, 3)


def test_the_plugin_does_not_import_the_lab():
    code = "import sys, gas.lab.plugin; sys.exit(bool({'gas.net', 'rich', 'cattrs', 'typer'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_marker_repeats_a_test_over_networks_topologies_and_seeds(pytester):
    pytester.makepyfile("""
        import pytest
        @pytest.mark.gas_networks("perfect", "bad", host="alice", seeds=2)
        def test_it(lab):
            print("ran", lab.network.up.loss, lab.join("alice").machine, lab.seed)
    """)
    result = pytester.runpytest("-sv", "--strict-markers")
    result.assert_outcomes(passed=8)
    result.stdout.fnmatch_lines(
        ["*perfect-dedicated-seed0* ran 0.0 alice 0", "*bad-listen-seed1* ran 0.05 server 1"]
    )


def test_a_misspelt_network_or_host_is_reported(pytester):
    test = "import pytest\n@pytest.mark.gas_networks({})\ndef test_it(lab): lab.join('alice')"
    pytester.runpytest(pytester.makepyfile(a=test.format("'avrage'"))).stdout.fnmatch_lines(
        ["*mean 'average'*"]
    )
    result = pytester.runpytest(pytester.makepyfile(b=test.format("'perfect', host='alise'")))
    result.assert_outcomes(passed=1, failed=1)


@pytest.mark.parametrize("failure", ["assert False", "gas.lab.assert_order(lab, 'key.open')"])
def test_a_failure_prints_the_timeline_once(pytester, failure):
    pytester.makepyfile(f"import gas\ndef test_it(lab):\n lab.spawn('boss').server.add_tag('A')\n {failure}")
    assert pytester.runpytest("-rN").stdout.str().count("+tag A") == 1


def test_a_golden_trace_is_written_only_when_asked_and_then_compared(pytester):
    test = "def test_it(lab, golden_trace):\n lab.spawn('boss').server.add_tag('{}')\n golden_trace(lab)"
    pytester.makepyfile(test_game=test.format("A"))
    pytester.runpytest().stdout.fnmatch_lines(["*no golden trace*--gas-update-golden*"])
    pytester.runpytest("--gas-update-golden").assert_outcomes(passed=1)
    written = (pytester.path / "golden/test_game/test_it.txt").read_text()
    assert written == "# gas golden trace, version 1\n0.0000 server: tag.add A for boss\n"
    pytester.runpytest().assert_outcomes(passed=1)
    pytester.makepyfile(test_game=test.format("Other"))
    pytester.runpytest().stdout.fnmatch_lines(
        ["*-0.0000 server: tag.add A *", "*+0.0000 server: tag.add Other *"]
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [("# gas golden trace, version 2\n", "version 1, not 2; upgrade"), ("", "starts with '# gas")],
)
def test_a_golden_trace_of_a_newer_version_or_of_none_is_refused(pytester, text, cause):
    pytester.makepyfile(test_game="def test_it(golden_trace): golden_trace([])")
    pytester.makefile(".txt", **{"golden/test_game/test_it": text})
    result = pytester.runpytest()
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines([f"*test_it.txt:1: *{cause}*"])


def test_a_second_golden_trace_needs_a_name(pytester):
    test = "def test_{}(golden_trace):\n golden_trace([])\n golden_trace([], {!r})\n"
    pytester.makepyfile(test_game=test.format("named", "a/b") + test.format("unnamed", ""))
    result = pytester.runpytest("--gas-update-golden")
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["*second golden trace needs a `name`*"])
    assert len(list(pytester.path.glob("golden/test_game/test_named*.txt"))) == 2


CASED = """
import pytest
@pytest.mark.parametrize("tag", ["a", "A"])
def test_it(lab, golden_trace, tag):
    lab.spawn("boss").server.add_tag("Upper" if tag.isupper() else "Lower")
    golden_trace(lab)
"""


def golden_names(pytester):
    return sorted(it.name for it in pytester.path.glob("golden/test_game/*"))


def test_golden_traces_whose_names_differ_only_in_case_get_files_that_differ_by_more(pytester):
    named = "def test_named(golden_trace):\n golden_trace([], 'x')\n golden_trace([], 'X')\n"
    pytester.makepyfile(test_game=CASED + named)
    pytester.runpytest("--gas-update-golden").assert_outcomes(passed=3)
    written = golden_names(pytester)
    assert len({name.lower() for name in written}) == 4
    pytester.runpytest("test_game.py::test_it[A]").assert_outcomes(passed=1)
    pytester.runpytest("--gas-update-golden").assert_outcomes(passed=3)
    assert golden_names(pytester) == written


def test_a_golden_trace_keeps_its_plain_name_if_no_other_is_like_it(pytester):
    pytester.makepyfile(test_game=CASED)
    pytester.runpytest("test_game.py::test_it[A]", "--gas-update-golden").assert_outcomes(passed=1)
    assert golden_names(pytester) == ["test_it[A].txt"]


def test_stored_golden_traces_that_differ_only_in_case_still_match_and_an_update_parts_them(pytester):
    pytester.makepyfile(test_game=CASED)
    for name, tag in ("a", "Lower"), ("A", "Upper"):
        text = f"# gas golden trace, version 1\n0.0000 server: tag.add {tag} for boss"
        pytester.makefile(".txt", **{f"golden/test_game/test_it[{name}]": text})
    if len(golden_names(pytester)) == 1:
        pytest.skip("needs a file system that tells letter case apart")
    pytester.runpytest().assert_outcomes(passed=2)
    pytester.runpytest("--gas-update-golden").assert_outcomes(passed=2)
    assert len({name.lower() for name in golden_names(pytester)}) == len(golden_names(pytester)) == 2
    pytester.runpytest().assert_outcomes(passed=2)


WITH_A_FINDING = """
import gas, pytest, unittest

class Free(gas.Ability):
    async def activate(self):
        if self.is_local:
            self.commit()

def play(lab):
    lab.join("alice", abilities=[Free]).client.activate(Free)
    lab.settle()
"""


@pytest.mark.parametrize("strict", [False, True])
def test_a_finding_is_the_failure_that_xfail_expects(pytester, strict):
    pytester.makepyfile(f"{WITH_A_FINDING}@pytest.mark.xfail(strict={strict})\ndef test_it(lab): play(lab)")
    pytester.runpytest().assert_outcomes(xfailed=1)
    result = pytester.runpytest("--runxfail")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["the lab's checker found:", "*timeline*"])


@pytest.mark.skipif(pytest.version_tuple < (9,), reason="needs subtests")
@pytest.mark.parametrize(
    "test",
    [
        """
def test_it(lab, subtests):
    play(lab)
    for _ in range(2):
        with subtests.test():
            pass
    print("findings so far:", len(lab.trace.select(kind="finding")))
""",
        """
class TestIt(unittest.TestCase):
    @pytest.fixture(autouse=True)
    def keep(self, lab):
        self.lab = lab

    def test_it(self):
        play(self.lab)
        for _ in range(2):
            with self.subTest():
                pass
        print("findings so far:", len(self.lab.trace.select(kind="finding")))
""",
    ],
    ids=["pytest", "unittest"],
)
def test_the_checker_runs_once_after_the_last_subtest(pytester, test):
    pytester.makepyfile(WITH_A_FINDING + test)
    result = pytester.runpytest("-rN")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["findings so far: 0"])
    assert result.stdout.str().count("the lab's checker found:") == 1


@pytest.mark.skipif(pytest.version_tuple < (9,), reason="needs subtests")
def test_the_host_may_join_after_a_subtest(pytester):
    pytester.makepyfile("""
        import pytest
        @pytest.mark.gas_networks("perfect", host="alice")
        def test_it(lab, subtests):
            with subtests.test():
                pass
            lab.join("alice")
    """)
    pytester.runpytest().assert_outcomes(passed=2)


def test_a_scenario_that_is_not_text_fails_and_is_not_passed_by(pytester):
    (pytester.path / "damaged.toml").write_bytes(GOOD.encode() + b"\0")
    pytester.runpytest("damaged.toml").assert_outcomes(failed=1)


def test_a_misspelt_kind_of_finding_is_not_allowed_in_silence(pytester):
    pytester.makepyfile("import pytest\n@pytest.mark.gas_allow('flickr')\ndef test_it(lab): lab.step()")
    result = pytester.runpytest()
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*did you mean 'flicker'*"])


def test_a_golden_trace_with_a_finding_holds_no_path_of_this_machine(pytester):
    pytester.makepyfile(
        test_game="""
        import gas

        class Free(gas.Ability):
            async def activate(self):
                if self.is_local:
                    self.commit()

        def test_it(lab, golden_trace):
            lab.join("alice", abilities=[Free]).client.activate(Free)
            lab.settle()
            lab.check()
            golden_trace(lab)
    """
    )
    pytester.runpytest("--gas-update-golden").assert_outcomes(passed=1)
    written = (pytester.path / "golden/test_game/test_it.txt").read_text()
    assert written.endswith(" alice: finding lost_commit for alice\n")


def test_scenarios_that_match_the_patterns_are_tests(pytester):
    pytester.makepyprojecttoml("[tool.pytest.ini_options]\ngas_scenarios = ['plays/**/*.toml', '*.toml']")
    files = {"plays/a": GOOD, "plays/deep/b": GOOD, "other/c": GOOD, "plays/ruff": "line-length = 1"}
    pytester.makefile(".toml", **files)
    pytester.runpytest().assert_outcomes(passed=2)


def test_without_patterns_only_a_named_scenario_is_a_test(pytester):
    pytester.makefile(".toml", a=GOOD)
    pytester.runpytest().assert_outcomes()
    pytester.runpytest("a.toml").assert_outcomes(passed=1)


def test_a_failed_or_bad_scenario_fails_without_our_traceback(pytester):
    pytester.makefile(".toml", failed=GOOD.replace("no_tags", "tags"), bad=GOOD + "= 1")
    result = pytester.runpytest("failed.toml", "bad.toml")
    result.assert_outcomes(failed=2)
    result.stdout.fnmatch_lines(["*failed.toml:5: there are no tags", "*bad.toml:6: not valid TOML*"])
    result.stdout.no_fnmatch_line("*.py:*")
