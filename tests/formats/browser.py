"""Drives a headless Chromium over the DevTools protocol, on a pair of pipes."""

import json
import os
import shutil
import subprocess

import tap

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--remote-debugging-pipe"]
KEY_CODES = {"Enter": 13, "Escape": 27, "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39}


class Browser:
    """It has one tab, and keeps the protocol's events since the last page was opened."""

    def __init__(self, folder):
        if not shutil.which("chromium"):
            tap.lack("chromium")
        flags = FLAGS + ["--no-sandbox"] * (os.geteuid() == 0) + [f"--user-data-dir={folder}"]
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *flags],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, env={**os.environ, "TMPDIR": folder})
        self.unread, self.events, self.session = b"", [], {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Network", "Log"):
            self.call(domain + ".enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)
        self.resize(1240, 760)

    def close(self):
        self.process.stdin.close()
        self.process.wait()

    def receive(self):
        while b"\0" not in self.unread:
            more = self.process.stdout.read1()
            assert more, "Chromium ended"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        self.events.append(json.loads(text))
        return self.events[-1]

    def call(self, method, **params):
        request = {"id": 1, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while "id" not in (reply := self.receive()):
            pass
        assert "result" in reply, reply
        return reply["result"]

    def list_events(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def run(self, script):
        reply = self.call("Runtime.evaluate", expression=script, returnByValue=True,
                          awaitPromise=True)
        assert "exceptionDetails" not in reply, (script, reply)
        return reply["result"].get("value")

    def open(self, path):
        self.events = []
        self.call("Page.navigate", url=path.as_uri())
        while not self.list_events("Page.loadEventFired"):
            self.receive()

    def settle(self):
        self.run("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def resize(self, width, height):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=1, mobile=False)

    def set_scheme(self, scheme):
        self.call("Emulation.setEmulatedMedia",
                  features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.settle()

    def texts(self, selector):
        return self.run(f"[...document.querySelectorAll({selector!r})].map(at => at.innerText)")

    def locate(self, selector, share=0.5):
        """The point at `share` of an element's width, and half of its height."""
        box = self.run(f"document.querySelector({selector!r}).getBoundingClientRect().toJSON()")
        assert box["width"] > 0, f"{selector} is not shown"
        return box["x"] + box["width"] * share, box["y"] + box["height"] / 2

    def mouse(self, kind, point, button="left"):
        self.call("Input.dispatchMouseEvent", type=kind, x=point[0], y=point[1], button=button,
                  clickCount=1)

    def hover(self, point):
        self.mouse("mouseMoved", point, "none")

    def drag(self, start, end):
        self.mouse("mousePressed", start)
        if end != start:
            self.mouse("mouseMoved", end)
        self.mouse("mouseReleased", end)

    def click(self, place):
        """`place` is a point or a selector."""
        point = self.locate(place) if isinstance(place, str) else place
        self.drag(point, point)

    def press(self, key):
        for kind in ("keyDown", "keyUp"):
            self.call("Input.dispatchKeyEvent", type=kind, key=key,
                      windowsVirtualKeyCode=KEY_CODES[key])

    def type(self, text):
        self.call("Input.insertText", text=text)
