"""Runs test functions and reports them in TAP."""

import os
import tempfile
import traceback
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class Skip(Exception):
    """Its text is the reason."""


def lack(what):
    """Skips the test, or in CI fails it."""
    assert os.environ.get("CI") != "true", f"{what} is missing"
    raise Skip(f"{what} is missing")


def run(*tests):
    """Each test is given an empty folder."""
    print(f"1..{len(tests)}")
    for number, test in enumerate(tests, 1):
        try:
            with tempfile.TemporaryDirectory(prefix="hotwick test ") as folder:
                test(Path(folder))
            print(f"ok {number} {test.__name__}")
        except Skip as reason:
            print(f"ok {number} {test.__name__} # SKIP {reason}")
        except AssertionError:
            print(f"not ok {number} {test.__name__}")
            # Of a TAP test's output, Meson's summary shows only this stream.
            traceback.print_exc()


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    if text.startswith("#!"):
        path.chmod(0o755)
