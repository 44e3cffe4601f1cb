#!/usr/bin/env python3
"""The scenarios that tests/record runs under the agent's CPU sampler, in the other modes and under
the other samplers. Each checks its own behaviour, and its work must show up in the right place."""

import re
import shutil
import signal
from functools import partial

from harness import DENY_PERF, METRICS, OWN_PROGRAMS, PROGRAMS, SETTINGS, Recording, Session, tap

ALL_SETTINGS = {**SETTINGS, "wall-timer": ("wall", ["--mode=wall"], DENY_PERF),
                "coverage": ("coverage", ["--mode=coverage", "--cover=*"], [])}
WHOLE = PROGRAMS / "scenario"
BRIEF = OWN_PROGRAMS / "scenario-brief"
WITH_ASAN = OWN_PROGRAMS / "scenario-brief-with-asan"
PLUGINS = [OWN_PROGRAMS / "libbrief-a.so", OWN_PROGRAMS / "libbrief-b.so"]
CHURN = ["churn", *PLUGINS, PROGRAMS / "libthrower.so"]
# A brief scenario can end before the ptrace sampler has read its mappings, and on a busy machine it
# can fall between the timer's ticks.
NEED_WHOLE = ("ptrace", "timer", "wall-timer")

# A name, the command, and a stack that must be there.
CASES = [
    *((name, [BRIEF, name], pattern) for name, pattern in {
        "wait-without-retry": "main;wait_without_retry",
        "block-everything": "blocked_worker;work",
        "reset-handlers": "main;reset_handlers;work",
        "own-sigprof": "main;own_sigprof;work",
        "own-sigurg": "main;own_sigurg;work",
        "close-everything": "main;close_everything;work",
        "small-alternate-stack": "busy_handler;work",
        "minimal-stack": "use_most_of_stack;leaf",
        "catch-faults": "main;catch_faults",
        "big-fork": "main;big_fork",
        "start-every-way": "main;just_work;work",
        "exec-with-nothing": "main;exec_with_nothing",
        "eight-threads": "named_worker;work",
        "short-threads": "brief_worker|short_threads",
        "in-handler": "main;in_handler;.*busy_handler;work",
        "in-vdso": "main;in_vdso",
        "deep": "main;(deep;)?(recurse;){10000}leaf",
        "wide": "main;(wide;)?(wide_frame;){30}leaf",
    }.items()),
    ("churn", [BRIEF, *CHURN], "churn"),
    ("linked-allocator", [OWN_PROGRAMS / "scenario-brief-with-allocator", *CHURN], "churn"),
    ("address-sanitizer", [WITH_ASAN, "work", "200"], "work"),
    *((path.name, [path, "work", "200"], "main;just_work;work")
      for path in sorted(OWN_PROGRAMS.glob("linked-by-*")) if path.is_file()),
]

# A name and a setting that need another command or stack, or that must warn of what is missing.
EXCEPTIONS = {
    # The brief scenario can fall between that sampler's samples.
    ("exec-with-nothing", "kernel"): {"command": [WHOLE, "exec-with-nothing"]},
    # In the whole scenario, just_work ends in a tail call.
    ("start-every-way", "wall-timer"): {"pattern": "main;work"},
    # It follows no children, and main only waits for them.
    ("start-every-way", "ptrace"): {"pattern": "start_thread;keep_busy"},
    # Counting an allocation may use this many bytes of the caller's stack.
    ("minimal-stack", "alloc"): {"command": [BRIEF, "minimal-stack", "5120"]},
    # LeakSanitizer is a tracer too, and gives up if it meets a stop.
    ("address-sanitizer", "ptrace"): {
        "command": ["env", "LSAN_OPTIONS=detect_leaks=0", WITH_ASAN, "work", "1000"]},
    ("linked-allocator", "alloc"): {"warning": "allocator linked into it"},
    ("short-threads", "kernel"): {"command": [WHOLE, "short-threads"],
                                  "warning": "less than one interval"},
}
# The samplers from outside see only the top of a stack, and must say that the rest is missing.
CUT_OFF = {"deep": r"^\[truncated\];(recurse;)+leaf", "wide": r"^\[truncated\];.*leaf"}


def record(folder, setting, command, status=0, environment=None):
    mode, options, restriction = ALL_SETTINGS[setting]
    with Recording(folder / "session", options, command, restriction, environment) as recording:
        found, output = recording.finish()
        assert found == (0 if recording.is_attached else status), f"status {found}"
        assert status != 0 or re.search(r"cpu \d+\n$", output), "its output is missing"
    session = Session(recording.path)
    assert session.info["complete"]
    return session, METRICS[mode]


def assert_seen(session, metric, pattern):
    if session.info["mode"] == "coverage":  # it has no stacks
        pattern = "|".join(re.split(r"[;)*}]", part)[-1] + "$" for part in pattern.split("|"))
    assert session.sum(metric, pattern) > 0, \
        f"no {pattern} in {[stack[-200:] for stack, _ in session.get_stacks(metric)[:9]]}"


def test_case(folder, setting, name, command, pattern, warning=None):
    if setting in NEED_WHOLE and command[1:] == ["work", "200"]:
        command = [*command[:-1], "1000"]
    if setting in NEED_WHOLE and command == [BRIEF, name]:
        command = [WHOLE, name]
    session, metric = record(folder, setting, command)
    if setting in ("kernel", "ptrace") and name in CUT_OFF:
        pattern += "|" + CUT_OFF[name]
    if warning:
        assert warning in session.warnings, session.warnings
    else:
        assert_seen(session, metric, pattern)
    if name == "start-every-way" and setting not in ("alloc", "ptrace"):
        assert_seen(session, metric, "fork_and_work;in_child")


def test_preloaded_allocator(folder, setting):
    preload = 'LD_PRELOAD="$LD_PRELOAD:$0" exec "$@"'
    command = ["sh", "-c", preload, PROGRAMS / "liballocator.so", BRIEF, *CHURN]
    assert_seen(*record(folder, setting, command), "churn")


def test_same_address(folder, setting):
    command = [BRIEF, "swap-libraries", *PLUGINS]
    if setting in NEED_WHOLE:
        command = [WHOLE, "swap-libraries",
                   PROGRAMS / "libplugin-a.so", PROGRAMS / "libplugin-b.so"]
    session, metric = record(folder, setting, command)
    assert_seen(session, metric, "plugin;inside_a")
    assert_seen(session, metric, "plugin;inside_b")


def test_replaced_program(folder, setting):
    """It has its own names or none, in a path that could be taken for markup."""
    program = shutil.copy(BRIEF, folder / "brief & <böse> name")
    script = '"$0" work 300 && rm "$0" && cp "$1" "$0"'
    if setting == "ptrace":  # it follows no children
        script = 'exec 3<"$0"; rm "$0" && cp "$1" "$0" && exec /proc/self/fd/3 work 3000'
    session, metric = record(folder, setting, ["sh", "-c", script, program, OWN_PROGRAMS / "soak"])
    assert_seen(session, metric, r"main;just_work;work|böse> name\+0x\w+")
    assert session.sum(metric, "soak_|add_up") == 0


def test_crash(folder, setting):
    program = WHOLE if setting in NEED_WHOLE else BRIEF
    command = ["sh", "-c", 'ulimit -c 0; exec "$@"', "sh", program, "die", str(+signal.SIGSEGV)]
    session, metric = record(folder, setting, command, 128 + signal.SIGSEGV)
    assert setting == "ptrace" or session.info["exit_status"] == 128 + signal.SIGSEGV
    assert_seen(session, metric, "main;die;work")


tests = {}
for setting in ALL_SETTINGS:
    for name, command, pattern in CASES:
        if setting not in ("cpu", "timer") or name.startswith("linked-by"):
            case = {"command": command, "pattern": pattern, **EXCEPTIONS.get((name, setting), {})}
            tests[f"/pitfalls/{name}/{setting}"] = partial(
                test_case, setting=setting, name=name, **case)
    for test in [test_preloaded_allocator, test_same_address, test_replaced_program, test_crash]:
        name = test.__name__[5:].replace("_", "-")
        tests[f"/pitfalls/{name}/{setting}"] = partial(test, setting=setting)
# A stop can cut a system call short, as that sampler says when it starts.
del tests["/pitfalls/wait-without-retry/ptrace"]
tap(tests)
