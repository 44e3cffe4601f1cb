#!/usr/bin/env python3
"""Whatever befalls the recording, the target goes on, and the session opens and says what it
lacks. HW_TEST_KILLS sets the number of random kills, and HW_TEST_SEED the noise's seed."""

import os
import resource
import signal
import subprocess
from functools import partial

import kills
from beating import Beating
from harness import CLI, MODES, PATIENCE, PROGRAMS, SETTINGS, Session, tap, wait_for


def limit(pid, kind, value):
    """Lowers a soft limit, and returns what it was."""
    old = resource.prlimit(pid, kind)
    resource.prlimit(pid, kind, (value, old[1]))
    return old[0]


def assert_whole(beating):
    """The last beats are there. A sampler may pass over a few."""
    session, last = beating.open_session()
    assert session.info["complete"]
    assert last > 0 and (last == len(beating.get_times()) or beating.mode in ("cpu", "wall"))
    return session


def test_kills(folder):
    results = kills.try_many(int(os.environ.get("HW_TEST_KILLS", 28)), seed=1, jobs=4)
    assert all(missing is not None for _, missing in results)


def test_recorder_stopped(folder, setting):
    with Beating(folder, setting) as beating:
        beating.begin()
        os.kill(beating.recorder.pid, signal.SIGSTOP)
        beating.ask("children 20\n")
        beating.let_beat(3)
        os.kill(beating.recorder.pid, signal.SIGCONT)
        beating.let_beat(3)
        beating.end(0)
    assert len(assert_whole(beating).info["processes"]) == 21 or setting in ("kernel", "ptrace")


def test_supervisor_stopped(folder, setting):
    with Beating(folder, setting) as beating:
        beating.begin()
        os.kill(beating.supervisor, signal.SIGSTOP)
        beating.let_beat(3)
        os.kill(beating.supervisor, signal.SIGCONT)
        beating.end(0)
    assert_whole(beating)


def test_disk_fills(folder, setting):
    with Beating(folder, setting) as beating:
        beating.begin()
        wait_for(lambda: beating.open_session()[1] > 0, "a beat in the session")
        limit(beating.recorder.pid, resource.RLIMIT_FSIZE, beating.path.stat().st_size + 40)
        beating.let_beat(3)
        beating.end(125)
        assert "beats.hotwick" in beating.get_errors()
    session, last = beating.open_session()
    assert last > 0 and not session.info["complete"] and session.warnings


def test_disk_is_cleared(folder):
    with Beating(folder, "calls") as beating:
        beating.begin()
        old = limit(beating.recorder.pid, resource.RLIMIT_FSIZE, beating.path.stat().st_size + 40)
        beating.let_beat(12)
        limit(beating.recorder.pid, resource.RLIMIT_FSIZE, old)
        beating.end(0)
    n_beats = len(beating.get_times())
    assert assert_whole(beating).sum("calls", ";descend$") == n_beats * (n_beats + 1) / 2


def test_recorder_without_descriptors(folder, setting):
    with Beating(folder, setting) as beating:
        beating.begin()
        wait_for(lambda: beating.open_session()[1] > 0, "a beat in the session")
        limit(beating.recorder.pid, resource.RLIMIT_NOFILE, 3)
        beating.ask("children 3\n")
        beating.let_beat(3)
        beating.end(0)
    assert "open files" in assert_whole(beating).warnings or setting in ("kernel", "ptrace")


def test_few_descriptors(folder):
    """At each limit it either records, or says why not."""
    n_recorded = 0
    for count in range(5, 26):
        path = folder / str(count)
        done = subprocess.run(
            ["sh", "-c", f'ulimit -n {count}; exec "$@"', "sh", CLI, "record", "-o", path, "--",
             PROGRAMS / "scenario", "work", "20"], capture_output=True, text=True, timeout=PATIENCE)
        assert done.returncode in (0, 125), f"{count}: status {done.returncode}, {done.stderr}"
        if done.returncode == 125:
            assert "open files" in done.stderr, f"{count}: {done.stderr}"
        else:
            session = Session(path)
            assert session.sum("cpu", ";main;") > 0 or "open files" in session.warnings, \
                f"{count}: no names; {session.warnings}"
            n_recorded += 1
    assert n_recorded > 0


def test_target_without_descriptors(folder, setting):
    with Beating(folder, setting) as beating:
        beating.begin()
        beating.ask("descriptors\n")
        beating.let_beat(3)
        beating.end(0)
    session = assert_whole(beating)
    assert session.sum(beating.metric, "aside") > 0
    assert len(session.info["processes"]) == 11


def test_noise(folder, setting):
    for seed, spacing in enumerate([1, 3, 30], int(os.environ.get("HW_TEST_SEED", 0))):
        (place := folder / str(seed)).mkdir()
        with Beating(place, setting) as beating:
            beating.begin()
            beating.let_beat(1)
            beating.ask(f"scribble {seed} {spacing}\n")
            beating.let_beat(2)
            beating.end(0)
        session = beating.open_session()[0]
        assert spacing > 1 or "overwrote" in session.warnings


def for_each(name, test, settings):
    return {f"/faults/{name}/{setting}": partial(test, setting=setting) for setting in settings}


tap({"/faults/kills": test_kills,
     **for_each("recorder-stopped", test_recorder_stopped, SETTINGS),
     **for_each("supervisor-stopped", test_supervisor_stopped, ["cpu"]),
     **for_each("disk-fills", test_disk_fills, SETTINGS),
     "/faults/disk-is-cleared": test_disk_is_cleared,
     **for_each("recorder-without-descriptors", test_recorder_without_descriptors, SETTINGS),
     "/faults/few-descriptors": test_few_descriptors,
     **for_each("target-without-descriptors", test_target_without_descriptors, MODES),
     **for_each("noise", test_noise, MODES)})
