#!/usr/bin/env python3
"""Records a stripped program with and without a server that knows it."""

import os
import signal
import socket
import subprocess
from pathlib import Path

import debuginfod
import tap

CLI = Path(os.environ["G_TEST_BUILDDIR"]).parent / "src/cli/hotwick-cli"


def start(folder, variables, *options):
    return subprocess.Popen([CLI, "record", *options, "--", debuginfod.build()[0]], cwd=folder,
                            env={**os.environ, **variables}, stderr=subprocess.PIPE, text=True)


def export(folder, format):
    return subprocess.check_output([CLI, "export", "profile.hotwick", "--format=" + format],
                                   cwd=folder, stderr=subprocess.DEVNULL, text=True)


def record(folder, variables, *options):
    """Returns what it said, and the stacks."""
    with start(folder, variables, *options) as run:
        said = run.stderr.read()
    assert run.returncode == 0, said
    return said, export(folder, "folded")


def test_names_and_lines(folder):
    with debuginfod.serve(folder, debuginfod.build()[1]) as server:
        assert "secret_work" not in record(folder, server.variables)[1]
        assert server.asked == []

        said, stacks = record(folder, server.variables, "--debuginfod")
        assert "main;secret_work " in stacks and "app+0x" not in stacks
        assert "app.c" in export(folder, "callgrind")
        assert "could not" not in said

        server.files = {}
        assert "main;secret_work " in record(folder, server.variables, "--debuginfod")[1]


def test_wrong_file(folder):
    own, shared = debuginfod.build()[1].items()
    with debuginfod.serve(folder, {own[0]: shared[1]}) as server:
        said, stacks = record(folder, server.variables, "--debuginfod")
    assert "The server sent another file" in said and "app+0x" in stacks


def test_server_down(folder):
    with debuginfod.serve(folder, {}) as server, socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = "http://127.0.0.1:%d" % deaf.getsockname()[1]
        said, stacks = record(folder, {**server.variables, "DEBUGINFOD_URLS": url}, "--debuginfod")
    assert said.count("could not be downloaded") == 1 and "app+0x" in stacks


def test_no_server(folder):
    with start(folder, {"DEBUGINFOD_URLS": ""}, "--debuginfod") as run:
        assert "DEBUGINFOD_URLS" in run.stderr.read()
    assert run.returncode == 125


def test_interrupt(folder):
    with debuginfod.serve(folder, debuginfod.build()[1], stall=True) as server:
        with start(folder, server.variables, "--debuginfod") as run:
            assert any("Downloading debug information for “app”" in line for line in run.stderr)
            run.send_signal(signal.SIGINT)
            assert "could not" not in run.stderr.read()
        assert run.returncode == 0 and "app+0x" in export(folder, "folded")

        server.goes_on.set()
        assert "main;secret_work " in record(folder, server.variables, "--debuginfod")[1]


tap.run(test_names_and_lines, test_wrong_file, test_server_down, test_no_server, test_interrupt)
