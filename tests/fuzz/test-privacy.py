#!/usr/bin/env python3
"""What Hotwick writes is the user's alone, and what it reads gets no say over the machine."""

import gzip
import json
import os
import pty
import re
import socket
import stat
import sys

import files
from files import cli, tap

# Escape, bell, backspace, carriage return, delete, the one-character CSI, and right-to-left.
CONTROLS = "\x1b[2J\a\b\r\x7f\x9b\u202e"
RAW = re.compile("[\0-\x09\x0b-\x1f\x7f-\x9f\u202e]")


def list_commands(path, other):
    reports = [["report", path, "--view=" + view] for view in files.VIEWS]
    printing = [["info", path], ["diff", path, other], ["diff", other, path], *reports]
    return (printing + [command + ["--json"] for command in printing]
            + [["report", path, option] for option in
               ("--group=thread", "--group=process", "--thread=none", "--process=none",
                "--metric=none", "--focus=none", "--function=none")]
            + [["export", path, "--format=folded", "--group=thread"]])


def assert_printable(run):
    for text in (run.stdout.decode(), run.stderr.decode()):
        assert not RAW.search(text), (run.args, text)


def test_control_characters(folder):
    name = f"a{CONTROLS}z".encode()
    in_json = json.dumps(name.decode())[1:-1].encode()
    facts = b"".join(files.text_fact(number, name) for number in range(5))
    other = folder / "other"
    other.write_bytes(files.session())
    path = folder / name.decode()

    for content in (files.session(name, facts=facts), files.session(name, metric=name)):
        path.write_bytes(content)
        for command in list_commands(path, other):
            assert_printable(cli(*command))
    assert b"a\\x1b[2J" in cli("report", path).stdout

    for make in files.MAKERS[1:]:
        is_json = make()[0] in b"[{"
        whole = make(in_json if is_json else name, depth=2)
        for content in (whole, name + b"\n" + whole + name, whole[:len(whole) // 2] + name):
            path.write_bytes(content)
            assert_printable(cli("report", path))
            assert_printable(cli("info", path))

    for command in (["info", folder / CONTROLS], [CONTROLS], ["info", "--" + CONTROLS],
                    ["export", other, "--format=folded", "-o", folder / CONTROLS / "out"]):
        assert_printable(cli(*command))


def test_recorded_names(folder):
    program = folder / f"a{CONTROLS}"
    tap.write(program, "#!/bin/sh\n")
    run = cli("record", "-o", folder / CONTROLS, "--", program)
    assert run.returncode == 0
    assert_printable(run)
    assert_printable(cli("info", folder / CONTROLS))


def test_terminal(folder):
    """These formats keep names as they are."""
    path = folder / "profile"
    path.write_bytes(files.session(CONTROLS.encode()))
    ours, theirs = pty.openpty()
    for name in set(files.EXPORTS) - {"folded"}:
        for output in ([], ["-o", "-"], ["-o", "/dev/stdout"], ["-o", os.ttyname(theirs)]):
            run = cli("export", path, "--format=" + name, *output, stdout=theirs)
            assert "not for a terminal" in run.said, (name, output)
    os.close(ours)
    os.close(theirs)


def get_mode(path):
    return stat.S_IMODE(os.stat(path).st_mode)


def test_sessions_are_private(folder):
    """The session is private from its first byte, whatever the umask."""
    recorded, exported = folder / "recorded", folder / "exported"
    wait = 'until [ -e "$0" ]; do sleep 0.01; done; stat -c %a "$0"'
    run = cli("record", "-o", recorded, "--", "sh", "-c", wait, recorded, umask=0)
    assert run.stdout == b"600\n"
    cli("export", recorded, "--format=hotwick", "-o", exported, umask=0)
    cli("export", recorded, "--format=hotwick", "--per-thread", "-o", folder / "threads", umask=0)
    for path in (recorded, exported, *(folder / "threads").iterdir()):
        assert get_mode(path) == 0o600, path


def test_exports_leave_out_arguments(folder):
    recorded = folder / "recorded"
    cli("record", "-o", recorded, "--", "env", "API_KEY=sesame", sys.executable, "-c",
        "sum(range(10**7))")

    def read(path):
        content = path.read_bytes()
        if content.startswith(b"\x89HOTWICK"):
            return cli("info", "--json", path).stdout
        return gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content

    for name in set(files.EXPORTS) - {"lcov"}:
        whole, threads, asked = (folder / f"{kind}.{name}" for kind in ("a", "b", "c"))
        for options in (["-o", whole], ["--per-thread", "-o", threads]):
            assert cli("export", recorded, "--format=" + name, *options).returncode == 0
        for path in (whole, *threads.iterdir()):
            assert b"sesame" not in read(path), path
        if name in ("svg", "speedscope", "callgrind", "hotwick"):
            cli("export", recorded, "--format=" + name, "--include-arguments", "-o", asked)
            assert b"env" in read(whole) and b"API_KEY=sesame" in read(asked), name


def test_memory_is_private(folder):
    """It has no name in any folder, and even its descriptor opens for the user alone."""
    script = "import sys; sys.stdout.write(open('/proc/self/maps').read())"
    maps = cli("record", "-o", folder / "out", "--", sys.executable, "-c", script).stdout.decode()
    shared = [line.split(None, 5)[5] for line in maps.splitlines() if line.split()[1] == "rw-s"]
    ours = [name for name in shared if not name.startswith("anon_inode:")]
    assert set(ours) == {"/memfd:hotwick (deleted)"}, shared

    # Only root may look at a mapping's file.
    if os.geteuid() == 0:
        script = ("stat -L -c %a /proc/$$/map_files/"
                  "$(sed -n 's/ .*memfd:hotwick.*//p' /proc/$$/maps | head -n 1)")
        run = cli("record", "-o", folder / "out", "--", "sh", "-c", script, umask=0)
        assert run.stdout == b"600\n"


def test_nothing_is_run_or_fetched(folder):
    """Every text in these files names a program, a pipe or a server, and none is touched."""
    program, pipe, path = folder / "program", folder / "pipe", folder / "profile"
    tap.write(program, f"#!/bin/sh\n: >'{folder}/ran'\n")
    os.mkfifo(pipe)  # to read it would wait for ever

    with socket.create_server(("127.0.0.1", 0)) as server:
        url = "http://127.0.0.1:%d/" % server.getsockname()[1]
        environment = {**os.environ, "DEBUGINFOD_URLS": url}
        for name in (bytes(program), bytes(pipe), b"$('%s')" % bytes(program), url.encode()):
            facts = files.text_fact(0, name) + files.text_fact(1, name)
            path.write_bytes(files.session(name, facts=facts))
            for command in (["info"], ["report"], ["diff", path],
                            *(["export", "--format=" + name] for name in files.EXPORTS)):
                cli(*command, path, env=environment)
            for make in files.MAKERS[1:]:
                path.write_bytes(make(name, depth=2))
                assert cli("report", path, env=environment).returncode == 0

        # The symbols of a recording are not fetched either.
        cli("record", "-o", folder / "out", "--", sys.executable, "-c", "sum(range(10**6))",
            env=environment)
        server.setblocking(False)
        try:
            server.accept()
            assert False, "it connected"
        except BlockingIOError:
            assert not (folder / "ran").exists()


tap.run(test_control_characters, test_recorded_names, test_terminal, test_sessions_are_private,
        test_exports_leave_out_arguments, test_memory_is_private, test_nothing_is_run_or_fetched)
