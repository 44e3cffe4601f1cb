"""Runs the recorder, watches its processes through /proc, and reads its sessions."""

import contextlib
import json
import os
import re
import select
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("HW_TEST_BUILD", HERE.parent.parent / "build"))
CLI = BUILD / "src/cli/hotwick-cli"
PROGRAMS = BUILD / "tests/record/programs"
OWN_PROGRAMS = BUILD / "tests/harm"
DENY_PERF = [PROGRAMS / "restrict", "--deny-perf"]
MODES = ["cpu", "wall", "calls", "alloc"]
METRICS = {"cpu": "cpu", "wall": "wall", "calls": "calls", "alloc": "allocations",
           "coverage": "calls"}
# Each way of recording: its mode, its options, and a command to run the recorder under.
SETTINGS = {
    **{mode: (mode, [f"--mode={mode}"], []) for mode in MODES},
    "timer": ("cpu", [], DENY_PERF),
    "kernel": ("cpu", ["--sampler=kernel"], []),
    "ptrace": ("cpu", ["--sampler=ptrace"], []),
}
# That sampler only attaches, so the command is held back until the recording has begun.
ATTACH = """session=$1; shift
{ until [ -e "$session" ]; do sleep 0.02; done; exec "$@"; } <&0 &
exec "$0" record -o "$session" --sampler=ptrace --pid=$!"""
# After this many seconds without progress, something hangs.
PATIENCE = 120


class Missing(Exception):
    """Something that a test needs is not on this machine."""


def wait_for(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return result


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", **options)
    assert done.returncode == 0, f"{command}: status {done.returncode}\n{done.stdout}{done.stderr}"
    return done.stdout


def read_proc(pid, name):
    try:
        return Path(f"/proc/{pid}/{name}").read_text(errors="replace")
    except (FileNotFoundError, ProcessLookupError):
        return ""


def get_status(pid, key):
    found = re.search(rf"^{key}:\s*(\S+)", read_proc(pid, "status"), re.M)
    return found and found[1]


def is_running(pid):
    return get_status(pid, "State") not in (None, "Z", "X")


class Session:
    """A session that opens."""

    def __init__(self, path):
        self.path = path
        self.info = json.loads(run(CLI, "info", "--json", path))
        self.warnings = "\n".join(self.info["warnings"])
        self.stacks = {}

    def get_stacks(self, metric):
        if metric not in self.stacks:
            text = run(CLI, "export", self.path, "--format=folded", "--metric=" + metric)
            self.stacks[metric] = [line.rsplit(" ", 1) for line in text.splitlines()]
        return self.stacks[metric]

    def sum(self, metric, pattern=""):
        """The weight of the stacks that match a regular expression."""
        return sum(float(weight) for stack, weight in self.get_stacks(metric)
                   if re.search(pattern, stack))


class Recording:
    """A recorder with its supervisor and target, in a process group that ends with the block."""

    def __init__(self, path, options, command, prefix=(), environment=None):
        self.path = path
        self.errors = tempfile.TemporaryFile("a+", errors="replace")
        recorder = [CLI, "record", "-o", path, *options, "--"] if options is not None else []
        self.is_attached = options is not None and "--sampler=ptrace" in options
        if self.is_attached:
            recorder = ["bash", "-c", ATTACH, CLI, path]
        self.recorder = subprocess.Popen(
            [*prefix, *recorder, *command], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            stderr=self.errors, bufsize=0, process_group=0, env=environment)

    def __enter__(self):
        return self

    def __exit__(self, kind, error, trace):
        if error is not None:
            print(re.sub("(?m)^", "# ", self.get_errors()[-4000:]), flush=True)
        # While it has not been waited for, the group's number cannot be anybody else's.
        if self.recorder.returncode is None:
            os.killpg(self.recorder.pid, signal.SIGKILL)
        with contextlib.suppress(BrokenPipeError), self.recorder, self.errors:
            pass

    def get_errors(self):
        self.errors.seek(0)
        return self.errors.read()

    def ask(self, question="\n"):
        """Sends a line to the target, and returns the words of its answer."""
        self.recorder.stdin.write(question.encode())
        assert select.select([self.recorder.stdout], [], [], PATIENCE)[0], "the target hangs"
        answer = self.recorder.stdout.readline().decode().split()
        assert answer, f"the target ended, with status {self.recorder.wait(PATIENCE)}"
        return answer

    def finish(self):
        """Ends the target's input, and returns the recorder's status and the remaining output."""
        output = self.recorder.communicate(timeout=5 * PATIENCE)[0]
        return self.recorder.returncode, output.decode(errors="replace")


def need(program):
    if shutil.which(program) is None:
        raise Missing(f"{program} is not installed")


def record(folder, setting, *command, **options):
    """Records a command that must succeed. Returns its output and the session. Nothing but the
    recorder's own messages may be on its standard error."""
    path, (_, flags, prefix) = folder / "session.hotwick", SETTINGS[setting]
    done = subprocess.run([*prefix, CLI, "record", "-o", path, *flags, "--", *command],
                          capture_output=True, text=True, timeout=PATIENCE, **options)
    assert done.returncode == 0, f"{command}: status {done.returncode}\n{done.stdout}{done.stderr}"
    assert not re.search(r"ld\.so|ASan|(?m:^(==|--)\d+)", done.stderr), done.stderr
    return done.stdout, Session(path)


def assert_unrecorded(session, cause, count=1):
    assert session.info["unrecorded_processes"] == count, session.warnings
    assert re.search("was not recorded.*" + cause, session.warnings), session.warnings


def tap(tests):
    """Runs the tests, a dict from a name to a function of a scratch folder, or those of them whose
    names hold an argument."""
    tests = {name: test for name, test in tests.items()
             if any(word in name for word in sys.argv[1:] or [""])}
    print(f"1..{len(tests)}")
    for number, (name, test) in enumerate(tests.items(), 1):
        try:
            with tempfile.TemporaryDirectory(prefix="hotwick-harm-") as folder:
                test(Path(folder))
            print(f"ok {number} {name}", flush=True)
        except Exception as error:
            if isinstance(error, Missing) and os.environ.get("CI") != "true":
                print(f"ok {number} {name} # SKIP {error}")
            else:
                print(traceback.format_exc()[-4000:], file=sys.stderr)
                print(f"not ok {number} {name}", flush=True)
