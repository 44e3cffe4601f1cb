#!/usr/bin/env python3
"""Names saved sessions from what turns up later."""

import os
import signal
import socket
import subprocess

import debuginfod
import naming
import tap
from naming import CLI, ask, count, run, shell

BUILD = """cp "$P/allocates.c" one.c; cp one.c two.c; mkdir -p kept/deep
cc -O1 -g -c one.c $1; cc -O1 -g -DOTHER -c two.c $1; cc one.o two.o -o app -Wl,--build-id $2
cp app whole; objcopy --only-keep-debug app debug; strip app"""
NAMED = {"grab": 30, "tidy (one.c)": 10, "tidy (two.c)": 5}


def build(folder, compiling="", linking=""):
    shell(folder, f"set -- '{compiling}' '{linking}'\n{BUILD}")


def record(folder, *options):
    build(folder, *options)
    naming.record_allocations(folder, "./app")
    assert all(name.startswith("app+0x") for name in count(folder, "--own-code"))
    return (folder / "s").read_bytes()


def assert_named(folder, session="s"):
    assert count(folder, "--own-code", session=session) == NAMED
    lines = ask(folder, "report", session, "--view=lines", "--function=grab")
    source = (folder / "one.c").read_text().splitlines()
    assert [source[line["line"] - 1] for line in lines["lines"]] == ["  kept = malloc (32);"]


def test_folder(folder):
    before = record(folder)
    shell(folder, "mv debug kept/deep/anything; mkfifo kept/pipe; ln -s .. kept/deep/loop")
    assert "“app”" in run(folder, "symbolize", "s", "--symbols=kept", "-o", "out").stderr
    assert (folder / "s").read_bytes() == before
    assert_named(folder, "out")

    # It is as if the names had been there from the start.
    naming.record_allocations(folder, "./whole", session="live")
    assert naming.fold(folder, "out") == naming.fold(folder, "live")
    facts = [ask(folder, "info", session) for session in ["s", "out"]]
    assert facts[1]["modules_without_symbols"] == []
    assert all(facts[0][key] == facts[1][key] for key in ["command", "totals", "duration_ns"])

    run(folder, "symbolize", "s", "--symbols=kept")
    assert_named(folder)
    after = (folder / "s").read_bytes()
    assert "No new names" in run(folder, "symbolize", "s", "--symbols=kept").stderr
    assert (folder / "s").read_bytes() == after and not (folder / "s.old").exists()


def test_program_is_gone(folder):
    record(folder)
    shell(folder, "rm app; mv whole kept")
    for place in ["kept", "debug"]:
        run(folder, "symbolize", "s", "--symbols=" + place, "-o", "out")
        assert_named(folder, "out")


def test_put_in_place(folder):
    record(folder)
    shell(folder, "mv whole app")
    run(folder, "symbolize", "s")
    assert_named(folder)

    # Names never get worse.
    shell(folder, "strip --strip-debug app")
    run(folder, "symbolize", "s", "-o", "out")
    assert_named(folder, "out")


def test_package(folder):
    build(folder, "-gsplit-dwarf -gdwarf-4")
    shell(folder, "dwp -e whole -o kept/any.dwp; rm *.dwo")
    naming.record_allocations(folder, "./whole")
    assert "grab" not in count(folder, "--own-code")
    assert "whole.dwp" in "".join(ask(folder, "info", "s")["warnings"])
    run(folder, "symbolize", "s", "--symbols=kept")
    assert_named(folder)
    assert ask(folder, "info", "s")["warnings"] == []


def test_another_build(folder):
    before = record(folder)
    shell(folder, "mkdir new; cd new; cc -O0 -g -Wl,--build-id ../one.c ../two.o -o app.debug")
    said = run(folder, "symbolize", "s", "--symbols=new", status=1).stderr
    assert "app.debug” was refused" in said and debuginfod.read_build_id(folder / "app") in said
    shell(folder, "mv new/app.debug app")
    assert "was refused" in run(folder, "symbolize", "s", "-o", "out", status=1).stderr
    assert (folder / "s").read_bytes() == before and not (folder / "out").exists()


def test_no_build_id(folder):
    before = record(folder, "", "-Wl,--build-id=none")
    shell(folder, "mv debug kept/app.debug")
    assert "without a build id" in run(folder, "symbolize", "s", "--symbols=kept", status=1).stderr
    assert (folder / "s").read_bytes() == before


def test_failures(folder):
    before = record(folder)
    shell(folder, "mv debug kept; echo 'a;b 1' > stacks")
    assert "absent" in run(folder, "symbolize", "s", "--symbols=absent", status=1).stderr
    run(folder, "symbolize", "s", "--symbols=kept", "-o", "absent/out", status=1)
    assert "DEBUGINFOD_URLS" in run(folder, "symbolize", "s", "--debuginfod", status=1).stderr
    run(folder, "symbolize", "stacks", status=2)
    assert "another tool’s" in run(folder, "symbolize", "stacks", "-o", "out", status=1).stderr

    names = sorted(os.listdir(folder))
    full = subprocess.run(["sh", "-c", 'trap "" XFSZ; ulimit -f 0; exec "$@"', "sh", CLI,
                           "symbolize", "s", "--symbols=kept"], cwd=folder, capture_output=True)
    assert full.returncode == 1 and sorted(os.listdir(folder)) == names
    assert (folder / "s").read_bytes() == before and (folder / "stacks").read_text() == "a;b 1\n"


def test_damaged_session(folder):
    damaged = record(folder)[:-3]
    (folder / "s").write_bytes(damaged)
    run(folder, "symbolize", "s", "--symbols=debug")
    assert_named(folder)
    assert (folder / "s.old").read_bytes() == damaged and not ask(folder, "info", "s")["complete"]


def test_first_release(folder):
    old = tap.ROOT / "tests/store/format-1.hotwick"
    run(folder, "symbolize", old, "-o", "out")
    assert naming.fold(folder, "out") == naming.fold(folder, old)


def serve(folder, served="debug", **options):
    files = {debuginfod.read_build_id(folder / "whole"): (folder / served).read_bytes()}
    return debuginfod.serve(folder, files, **options)


def test_server(folder):
    record(folder)
    shell(folder, "rm app")
    with serve(folder) as server:
        run(folder, "symbolize", "s", variables=server.variables)
        assert server.asked == []
        run(folder, "symbolize", "s", "--debuginfod", variables=server.variables)
    assert_named(folder)


def test_bad_servers(folder):
    before = record(folder)
    with serve(folder, CLI) as server, socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = "http://127.0.0.1:%d" % deaf.getsockname()[1]
        down = {**server.variables, "DEBUGINFOD_URLS": url,
                "DEBUGINFOD_CACHE_PATH": str(folder / "second")}
        for variables, cause in [(server.variables, "sent another"), (down, "not be downloaded")]:
            assert cause in run(folder, "symbolize", "s", "--debuginfod", status=1,
                                variables=variables).stderr
    assert (folder / "s").read_bytes() == before


def test_interrupt(folder):
    before = record(folder)
    with serve(folder, stall=True) as server:
        with subprocess.Popen([CLI, "symbolize", "s", "--debuginfod"], cwd=folder,
                              env={**os.environ, **server.variables}) as waiting:
            assert server.is_stalled.wait(120)
            waiting.send_signal(signal.SIGTERM)
    assert waiting.returncode == -signal.SIGTERM and (folder / "s").read_bytes() == before


tap.run(test_folder, test_program_is_gone, test_put_in_place, test_package,
        test_another_build, test_no_build_id, test_failures, test_damaged_session,
        test_first_release, test_server, test_bad_servers, test_interrupt)
