"""A pytest plugin for a Python that Panda3D has no wheel for: what fails for want of it is skipped.

`dev.py` loads it on such a Python and on no other, so it cannot hide a broken installation.
"""

import pytest

SIGNS = ("levels need the extra `shooter`", "No module named 'panda3d'", "this needs more packages")


def skip_if_it_needs_panda3d(report):
    if report.failed and any(sign in report.longreprtext for sign in SIGNS):
        report.outcome, report.longrepr = "skipped", (report.fspath, 0, "it needs Panda3D")
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return skip_if_it_needs_panda3d((yield))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return skip_if_it_needs_panda3d((yield))
