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
