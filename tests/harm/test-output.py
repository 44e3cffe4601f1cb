#!/usr/bin/env python3
"""A recording destroys no file."""

import os
import shutil
import subprocess

from harness import CLI, PATIENCE, PROGRAMS, Recording, Session, tap, wait_for

SCENARIO = PROGRAMS / "scenario"


def record(folder, *arguments):
    return subprocess.run([CLI, "record", *arguments], cwd=folder, capture_output=True, text=True,
                          timeout=PATIENCE)


def read_all(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def assert_refused(folder, output, cause):
    """The program has not run, and no file has changed."""
    before = read_all(folder)
    done = record(folder, "-o", output, "--", "touch", "witness")
    assert done.returncode == 125 and cause in done.stderr, done
    assert read_all(folder) == before


def test_session_is_kept(folder):
    record(folder, "--", SCENARIO, "work", "20")
    for command in (["ls", "--bad-option"], ["true"]):
        earlier = read_all(folder)["profile.hotwick"]
        assert "profile.hotwick.old" in record(folder, "--", *command).stderr
        assert read_all(folder)["profile.hotwick.old"] == earlier
        assert Session(folder / "profile.hotwick").info["command"] == command
    assert len(read_all(folder)) == 2

    before = read_all(folder)
    assert record(folder, "--", "./absent").returncode == 127
    assert read_all(folder) == before


def test_link_is_followed(folder):
    (folder / "link").symlink_to("real")
    record(folder, "-o", "link", "--", "true")
    earlier = read_all(folder)["real"]
    record(folder, "-o", "link", "--", "false")
    assert (folder / "link").is_symlink() and read_all(folder)["real.old"] == earlier


def test_other_contents(folder):
    shutil.copy(SCENARIO, folder / "program")
    (folder / "notes").write_text("x")
    (folder / "link").symlink_to("notes")
    record(folder, "-o", "session", "--", "true")
    (folder / "session.old").write_text("not ours")
    for output in ("program", "notes", "link", "session"):
        assert_refused(folder, output, "not a Hotwick session")


def test_file_appears_meanwhile(folder):
    """The recorder is held until the program has written the file."""
    script = ('recorder=$(cut -d " " -f 4 /proc/$PPID/stat); kill -STOP $recorder;'
              'echo mine >new; mv new out; kill -CONT $recorder')
    record(folder, "-o", "out", "--", "sh", "-c", script)
    assert read_all(folder)["out"] == b"mine\n"


def test_nothing_to_lose(folder):
    (folder / "empty").touch()
    for output in ("empty", os.devnull):
        assert record(folder, "-o", output, "--", "true").returncode == 0
    assert list(read_all(folder)) == ["empty"] and Session(folder / "empty").info["complete"]


def test_other_recorder(folder):
    path = folder / "out"
    (folder / "link").symlink_to("out")
    record(folder, "-o", "other", "--", "true")
    with Recording(path, [], ["cat"]) as first:
        first.ask("ready\n")
        for output in (path, "out", "link"):
            done = record(folder, "-o", output, "--", "touch", "witness")
            assert done.returncode == 125 and "another recording" in done.stderr, done
            wait_for(path.exists, "the session")
        done = subprocess.run([CLI, "export", folder / "other", "--format=hotwick", "-o", path],
                              capture_output=True, text=True)
        assert "another recording" in done.stderr
        assert first.finish()[0] == 0
    assert Session(path).info["command"] == ["cat"]
    assert set(read_all(folder)) == {"out", "link", "other"}


def test_killed_recorder_leaves_no_lock(folder):
    path = folder / "out"
    with Recording(path, [], ["cat"]):
        wait_for(path.exists, "the session")
    assert record(folder, "-o", path, "--", "true").returncode == 0
    assert Session(folder / "out.old").info["command"] == ["cat"]


tap({"/output/" + name[5:].replace("_", "-"): test
     for name, test in list(globals().items()) if name.startswith("test_")})
