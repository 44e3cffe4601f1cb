#!/usr/bin/env python3
"""A child is recorded however it is started, or the session has its CPU time and says why not."""

import os
import re
import shlex
import shutil
import struct
import subprocess
from functools import partial
from pathlib import Path

from harness import (BUILD, CLI, MODES, OWN_PROGRAMS, PROGRAMS, Missing, Session,
                     assert_unrecorded, need, record, run, tap)

STARTER = OWN_PROGRAMS / "starter"
STATIC = OWN_PROGRAMS / "starter-static"
NARROW = OWN_PROGRAMS / "starter-32"
WAYS = ["execve", "execv", "execvp", "execvpe", "execl", "execlp", "execle", "fexecve", "execveat",
        "syscall", "vfork", "posix_spawn", "posix_spawnp", "system", "popen"]
MILLISECOND = 1000000
NOBODY = 65534


def assert_followed(folder, *command):
    """The command ends in one piece of work, and prints what it would without us."""
    output, session = record(folder, "alloc", *command)
    assert sorted(output.splitlines()) == sorted(run(*command).splitlines()), output
    assert session.sum("allocations", ";work$") == 1000
    assert session.info["unrecorded_processes"] == 0, session.warnings


def test_cleared(folder, way):
    assert_followed(folder, STARTER, "clear", "start", way, STARTER, "print", "work", "0")


def test_own_variables(folder, way):
    assert_followed(folder, STARTER, "clear", "set", "LD_PRELOAD=libm.so.6", "set", "A=it's",
                    "set", "ASAN_OPTIONS=", "start", way, STARTER, "print", "work", "0")


def test_generations(folder):
    many = [f"NAME{number}=value" for number in range(2000)]
    assert_followed(folder, "env", "-i", *many, "sh", "-c", '"$0" print work 0; true', STARTER)


def test_many(folder):
    """None is taken for unrecorded at any moment of its start."""
    ways = [word for way in ("vfork", "posix_spawn", "system") * 50
            for word in ("start", way, STARTER, "clear", "work", "0")]
    session = record(folder, "alloc", STARTER, "clear", *ways)[1]
    assert session.sum("allocations", ";work$") == 150 * 1000
    assert session.info["unrecorded_processes"] == 0, session.warnings


def test_word_sizes(folder):
    if not NARROW.exists():
        raise Missing("the 32-bit agent was not built")
    for way in "execv", "posix_spawn", "popen":
        assert_followed(folder, "env", "-i", NARROW, "start", way, STARTER, "print", "work", "0")
    assert_followed(folder, NARROW, "clear", "start", "execv", NARROW, "print", "work", "0")


def test_space_in_path(folder):
    """The loader then finds the agent by LD_LIBRARY_PATH."""
    (copy := folder / "my apps").mkdir()
    run("sh", "-c", 'cp --parents -t "$0" src/engine/base/uninstalled src/cli/hotwick-cli'
        " src/agent/*.so src/launch/hotwick-supervisor", copy, cwd=BUILD)
    path, variable = folder / "session.hotwick", "LD_LIBRARY_PATH=/nowhere"
    output = run(copy / "src/cli/hotwick-cli", "record", "--mode=alloc", "-o", path, "--", "env",
                 "-i", variable, "env", STARTER, "print", "work", "0")
    assert output == f"{variable}\nworked\n"
    assert Session(path).sum("allocations", ";work$") == 1000


def test_sanitizer(folder):
    session = record(folder, "cpu", "env", "-i", "ASAN_OPTIONS=detect_leaks=0",
                     PROGRAMS / "scenario-with-asan", "work", "100")[1]
    assert session.sum("cpu", ";main;") > 0


def test_inner_recording(folder):
    inner = folder / "inner.hotwick"
    record(folder, "cpu", CLI, "record", "--mode=alloc", "-o", inner, "--", "env", "-i", STARTER,
           "work", "0")
    assert ";work 1000\n" in run(CLI, "export", inner, "--format=folded", "--metric=allocations")


def assert_time(session, milliseconds):
    assert 0.9 < session.info["unrecorded_cpu_ns"] / MILLISECOND / milliseconds < 1.3, session.info


def test_static(folder, setting):
    session = record(folder, setting, "sh", "-c", '"$0" work 200; "$1" work 0', STATIC, STARTER)[1]
    assert_unrecorded(session, "statically linked")
    assert "starter-static" in [process["name"] for process in session.info["processes"]]
    assert_time(session, 200)
    if setting in ("cpu", "timer", "wall"):
        assert session.sum("cpu", r"\[not recorded\]") == session.info["unrecorded_cpu_ns"]


def test_brief_static(folder):
    """None is there for long enough to be found from outside."""
    steps = [word for way in ("vfork", "posix_spawn", "system")
             for word in ("start", way, STATIC, "clear", "work", "0")]
    assert_unrecorded(record(folder, "alloc", STARTER, *steps)[1], "statically linked", 3)


def test_script(folder):
    (script := folder / "script").write_text(f"#! {STATIC} set\n")
    script.chmod(0o755)
    session = record(folder, "alloc", "env", f"PATH=/nowhere:{folder}", "script")[1]
    assert_unrecorded(session, "statically linked")


def test_failed_start(folder):
    assert_followed(folder, STARTER, "fail", STATIC, "work", "0")


def test_through_static(folder):
    session = record(folder, "alloc", "env", STATIC, "start", "vfork", STARTER, "clear", "work",
                     "0")[1]
    assert session.sum("allocations", ";work$") == 1000
    assert_unrecorded(session, "statically linked")


def test_cleared_by_static(folder):
    session = record(folder, "alloc", "env", STATIC, "clear", "start", "vfork", STARTER, "clear",
                     "work", "200")[1]
    assert_unrecorded(session, "environment was cleared", 2)
    assert_time(session, 200)


def make_old_system(folder):
    """Copies the loader and the C library without the version that the agent needs. Returns the
    commands that run a program on them from @folder."""
    for path in re.findall(r"/\S*/(?:ld-linux|libc\.so)\S*", run("ldd", STARTER)):
        copy = Path(shutil.copy(path, folder))
        copy.write_bytes(copy.read_bytes().replace(b"GLIBC_2.35\0", b"GLIBC_2.00\0"))
    name, program = b"/lib64/ld-linux-x86-64.so.2\0", STARTER.read_bytes()
    own_name = name.replace(b"/lib64", b".//./.")
    # As patchelf leaves it, with the name far from the headers.
    offset, far = (struct.pack("<IIQ", 3, 4, at) for at in (program.index(name), len(program)))
    assert offset in program
    for file, content in (("near", program.replace(name, own_name)),
                          ("far", program.replace(offset, far) + own_name)):
        (folder / file).write_bytes(content)
        (folder / file).chmod(0o755)
    return "./near", "./far", f"./ld-linux-x86-64.so.2 {shlex.quote(str(STARTER))}"


def test_old_glibc(folder):
    for command in make_old_system(folder):
        for option in "", "-i":
            script = f"env {option} LD_LIBRARY_PATH=. {command} work 0"
            output, session = record(folder, "alloc", "sh", "-c", script, cwd=folder)
            assert output == "worked\n"
            assert_unrecorded(session, "older than 2.35")


def test_own_glibc(folder):
    assert_followed(folder, "env", "-i", shutil.copy("/lib64/ld-linux-x86-64.so.2", folder),
                    STARTER, "print", "work", "0")


def need_root():
    if os.geteuid() != 0:
        raise Missing("only root can be another user")


def test_set_uid(folder):
    need_root()
    if os.statvfs(folder).f_flag & os.ST_NOSUID:
        raise Missing("the temporary folder is mounted nosuid")
    program = shutil.copy(STARTER, folder)
    os.chown(program, NOBODY, NOBODY)
    os.chmod(program, 0o4755)
    session = record(folder, "alloc", "env", program, "work", "200")[1]
    assert_unrecorded(session, "set-uid")
    assert_time(session, 200)
    # Denying perf also takes away the bit's effect.
    assert record(folder, "timer", "env", program, "work", "0")[1].info["unrecorded_processes"] == 0


def test_other_user(folder):
    need_root()
    assert_unrecorded(record(folder, "alloc", PROGRAMS / "restrict", "--nobody", "sleep", "0")[1],
                      "another user")


def sandbox(*options):
    need("bwrap")
    command = ["bwrap", "--dev-bind", "/", "/", *options]
    if subprocess.run([*command, "true"], capture_output=True).returncode != 0:
        raise Missing("bwrap cannot make a sandbox")
    return command


def test_sandbox(folder, options, cause):
    session = record(folder, "alloc", *sandbox(*options), "sh", "-c", '"$0" work 200; true',
                     STARTER)[1]
    assert "“starter” was not recorded" in session.warnings, session.warnings
    assert all(cause in line for line in session.info["warnings"] if "not recorded" in line), \
        session.warnings
    assert_time(session, 200)


def test_unshared(folder):
    """It is too brief to be found from outside."""
    command = ["unshare", "--net", *(["--user"] if os.geteuid() != 0 else []), "true"]
    if subprocess.run(command, capture_output=True).returncode != 0:
        raise Missing("unshare cannot make a namespace")
    assert_unrecorded(record(folder, "alloc", *command)[1], "network namespace")


def test_open_sandbox(folder):
    assert_followed(folder, *sandbox("--clearenv"), STARTER, "print", "work", "0")


def test_snap(folder):
    """A snap's launcher is a Go program, which starts the next without the C library."""
    place = folder / "snap" / "app"
    place.mkdir(parents=True)
    shutil.copy(STARTER, place / "app")
    root = ["--tmpfs", "/", *(word for name in os.listdir("/") if name != "snap"
                              for word in ("--dev-bind-try", "/" + name, "/" + name))]
    command = sandbox(*root, "--bind", place.parent, "/snap")
    session = record(folder, "alloc", *command, STATIC, "clear", "start", "vfork", "/snap/app/app",
                     "clear", "work", "200")[1]
    assert_unrecorded(session, "snap", 2)
    assert_time(session, 200)


HIDDEN = ["--tmpfs", BUILD / "src/agent"]

tap({**{f"/children/cleared/{way}": partial(test_cleared, way=way) for way in WAYS},
     **{f"/children/own-variables/{way}": partial(test_own_variables, way=way)
        for way in ("execve", "system")},
     "/children/generations": test_generations,
     "/children/many": test_many,
     "/children/word-sizes": test_word_sizes,
     "/children/space-in-path": test_space_in_path,
     "/children/sanitizer": test_sanitizer,
     "/children/inner-recording": test_inner_recording,
     **{f"/children/static/{setting}": partial(test_static, setting=setting)
        for setting in [*MODES, "timer"]},
     "/children/static/brief": test_brief_static,
     "/children/static/script": test_script,
     "/children/static/failed-start": test_failed_start,
     "/children/static/passes-variables": test_through_static,
     "/children/static/clears-variables": test_cleared_by_static,
     "/children/glibc/old": test_old_glibc,
     "/children/glibc/own": test_own_glibc,
     "/children/set-uid": test_set_uid,
     "/children/other-user": test_other_user,
     "/children/sandbox/open": test_open_sandbox,
     "/children/sandbox/files": partial(test_sandbox, options=HIDDEN, cause="mount namespace"),
     "/children/sandbox/processes": partial(test_sandbox, options=[*HIDDEN, "--unshare-pid"],
                                            cause="mount namespace"),
     "/children/sandbox/network": partial(test_sandbox, options=["--unshare-net"],
                                          cause="network namespace"),
     "/children/unshared": test_unshared,
     "/children/snap": test_snap})
