"""The page in Firefox, driven by its Marionette protocol on loopback, which needs no driver."""

import itertools
import json
import os
import shutil
import socket
import subprocess
import time

import pytest

from gas.lab import write_page
from tests.lab.pages import event, trace_of

TIMEOUT = 60
PREFERENCES = {
    "marionette.port": 0,  # any free one, which it writes into the profile
    # With no names and no proxy it can reach nothing, and the rest keep it from trying.
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "browser.region.network.url": "",
    "dom.push.connection.enabled": False,
    "dom.ipc.processPrelaunch.enabled": False,
}
CATCH_ERRORS = '<script>errors = []; addEventListener("error", (it) => errors.push(it.message))</script>'
READ = """
const [done] = arguments;
requestAnimationFrame(() => requestAnimationFrame(() => {
  const canvas = document.querySelector("canvas");
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const text = (selector) => document.querySelector(selector)?.innerText.split(/\\s+/).join(" ");
  done({
    errors: window.errors, colours: new Set(new Uint32Array(data.buffer)).size,
    moment: text("#moment h2"), state: text("#state dl"), search: document.getElementById("search").value,
  });
}));
"""
HOME, RIGHT, ESCAPE = "\ue011", "\ue014", "\ue00c"


class Marionette:
    """Each message is its length, a colon, and JSON."""

    def __init__(self, stream):
        self._stream, self._numbers = stream, itertools.count()
        self._read()
        self.ask("NewSession")

    def ask(self, command, **parameters):
        data = json.dumps([0, next(self._numbers), f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%b" % (len(data), data))
        self._stream.flush()
        _, _, error, result = self._read()
        assert error is None
        return result

    def read_after(self, keys):
        actions = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self.ask("PerformActions", actions=[{"type": "key", "id": "keyboard", "actions": actions}])
        return self.ask("ExecuteAsyncScript", script=READ, args=[])["value"]

    def _read(self):
        length = b""
        while (digit := self._stream.read(1)).isdigit():
            length += digit
        return json.loads(self._stream.read(int(length)))


@pytest.fixture
def firefox(tmp_path):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None:
        missing = pytest.fail if os.environ.get("GAS_REQUIRE_BROWSER") else pytest.skip
        missing("no Firefox is on PATH; on Debian, `apt-get install firefox-esr`")
    lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in PREFERENCES.items()]
    (profile := tmp_path / "profile").mkdir()
    (profile / "user.js").write_text("".join(lines))
    process = subprocess.Popen(
        [program, "--headless", "--marionette", "--no-remote", "--profile", profile],
        env=os.environ | {"HOME": str(tmp_path), "MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1"},
    )
    try:
        port, deadline = profile / "MarionetteActivePort", time.monotonic() + TIMEOUT
        while not (port.exists() and port.read_text()):
            assert process.poll() is None, "Firefox has exited"
            assert time.monotonic() < deadline, "Firefox did not start in time"
            time.sleep(0.05)
        address = ("127.0.0.1", int(port.read_text()))
        with socket.create_connection(address, TIMEOUT) as link, link.makefile("rwb") as stream:
            yield Marionette(stream)
    finally:
        process.kill()  # its children end when it does
        process.wait()


def test_the_page_paints_and_its_keys_and_filter_work(firefox, tmp_path):
    page = tmp_path / "run.html"
    events = [event(1, "tag.add", "Wet"), event(1, "attribute.change", "Vitals.mana", old=100, new=70)]
    write_page(page, trace_of(events), failures=[(2, "mana is 71", "demo.toml", 9)])
    page.write_bytes(page.read_bytes().replace(b"<head>", f"<head>{CATCH_ERRORS}".encode()))
    firefox.ask("Navigate", url=page.as_uri())
    seen = [firefox.read_after(keys) for keys in ("", HOME + RIGHT, "/wet", ESCAPE)]
    assert [(it["moment"], it["search"], it["state"], it["errors"]) for it in seen] == [
        ("At 2.000 s", "", "mana 70 tags Wet", []),
        ("At 1.000 s", "", "mana 70 tags Wet", []),
        ("At 1.000 s", "wet", "tags Wet", []),
        ("At 1.000 s", "", "mana 70 tags Wet", []),
    ]
    assert seen[0]["colours"] > 20
