#!/usr/bin/env python3
"""A program that restricts itself, or runs in an emulator, works as it does without the agent."""

from functools import partial

from harness import MODES, OWN_PROGRAMS, assert_unrecorded, need, record, tap

STARTER = OWN_PROGRAMS / "starter"
STATIC = OWN_PROGRAMS / "starter-static"
WORK = [STARTER, "clear", "work", "100"]


def assert_recorded(session, setting):
    assert session.info["unrecorded_processes"] == 0, session.warnings
    if setting == "alloc":
        assert session.sum("allocations", ";main;take_work;work$") == 1000
    elif setting != "calls":
        assert session.sum("cpu", ";main;take_work;work") > 0


def test_lock(folder, setting):
    assert_recorded(record(folder, setting, STARTER, "lock", "work", "100")[1], setting)


def test_own_limit(folder, setting):
    output, session = record(folder, setting, STARTER, "limit", "200", "fork", "limit", "0",
                             "start", "vfork", STARTER, "clear", "limit", "0", "work", "100")
    assert output == "200 200\n" * 3 + "worked\n"
    assert_recorded(session, setting)


def test_shell_limit(folder, setting):
    for shell in "sh", "bash":
        output, session = record(folder, setting, shell, "-c",
                                 'ulimit -v 204800; ulimit -v; "$0" limit 0 work 100', STARTER)
        assert output == "204800\n200 200\nworked\n"
        assert_recorded(session, setting)


def test_no_sockets(folder, way):
    steps = ["fork", *WORK[1:]] if way == "fork" else ["start", way, *WORK]
    for setting, how in ("alloc", "prctl"), ("timer", "seccomp"):
        output, session = record(folder, setting, STARTER, "filter", how, "socket", *steps)
        assert output == "worked\n"
        assert "seccomp" in session.warnings and session.info["unrecorded_cpu_ns"] > 80e6


def test_unknown_filter(folder):
    output, session = record(folder, "cpu", "env", STATIC, "filter", "prctl", "socket", "start",
                             "vfork", STARTER, "clear", "work", "200")
    assert output == "worked\n"
    assert_unrecorded(session, "seccomp", 2)


def test_harmless_filter(folder, call, way):
    for setting in "cpu", "timer":
        steps = ["filter", "seccomp", call, "start", way, *WORK]
        assert_recorded(record(folder, setting, STARTER, *steps)[1], setting)


def test_grandchild(folder):
    """The child's agent has no copy of the filter, and makes these calls as it starts a program."""
    command = [STARTER, "filter", "prctl", "getgid", "filter", "prctl", "getegid", "start",
               "vfork", "/usr/bin/env", STARTER, "work", "0"]
    output, session = record(folder, "cpu", *command)
    assert output == "worked\n"
    assert_unrecorded(session, "seccomp")


def test_spared_call(folder, call):
    assert_recorded(record(folder, "cpu", STARTER, "filter", "prctl", call, *WORK[1:])[1], "cpu")


def test_no_handlers(folder):
    session = record(folder, "cpu", STARTER, "filter", "prctl", "rt_sigreturn", *WORK[1:])[1]
    assert_unrecorded(session, "seccomp")


def test_emulator(folder, emulator, cause):
    need(emulator[0])
    for setting, launcher in ("cpu", []), ("alloc", ["env"]):
        output, session = record(folder, setting, *launcher, *emulator, *WORK)
        assert output == "worked\n"
        assert_unrecorded(session, cause)
        assert session.info["unrecorded_cpu_ns"] > 90e6


def test_held_sample(folder, setting):
    """The program that unblocks it has no handler."""
    record(folder, setting, STARTER, "hold", STATIC, "hold")


def for_each(name, test, settings):
    return {f"/footprint/{name}/{setting}": partial(test, setting=setting) for setting in settings}


tap({**for_each("lock", test_lock, [*MODES, "timer"]),
     **for_each("own-limit", test_own_limit, ["cpu", "calls", "alloc"]),
     **for_each("shell-limit", test_shell_limit, ["calls", "alloc"]),
     **{f"/footprint/seccomp/no-sockets/{way}": partial(test_no_sockets, way=way)
        for way in ("fork", "execv", "posix_spawn", "system", "popen")},
     "/footprint/seccomp/unknown": test_unknown_filter,
     **{f"/footprint/seccomp/harmless/{call}": partial(test_harmless_filter, call=call, way=way)
        for call, way in (("reboot", "system"), ("perf_event_open", "vfork"))},
     **{f"/footprint/seccomp/spared/{call}": partial(test_spared_call, call=call)
        for call in ("prctl", "timer_create")},
     "/footprint/seccomp/grandchild": test_grandchild,
     "/footprint/seccomp/no-handlers": test_no_handlers,
     "/footprint/qemu": partial(test_emulator, emulator=["qemu-x86_64"], cause="emulator"),
     "/footprint/valgrind": partial(test_emulator, emulator=["valgrind", "-q", "--tool=none"],
                                    cause="Valgrind"),
     **for_each("held-sample", test_held_sample, ["cpu", "timer"])})
