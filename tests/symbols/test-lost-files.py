#!/usr/bin/env python3
"""Names libraries that are in a memfd, or were deleted or replaced after they were loaded."""

import functools
import os
import re
import subprocess
import time

import naming
import tap
from naming import CLI

# Root could open any mapped file through /proc.
WITHOUT_RIGHTS = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.getuid() == 0 else []
TIMER = [naming.BUILD / "tests/record/programs/restrict", "--deny-perf"]
PATIENCE = 120


def build(folder, linker):
    naming.shell(folder, f"""
        cc -O1 -g -Wl,--build-id -fuse-ld={linker} -shared -fPIC -DLIBRARY "$P/loses.c" -o plugin.so
        cc -O0 -Wl,--build-id -shared -fPIC -DLIBRARY -Dinner=wrong "$P/loses.c" -o other.so
        mkdir kept; cp plugin.so kept; cc "$P/loses.c" -o loses -ldl""")


def read_stacks(folder):
    return subprocess.run([CLI, "export", "s", "--format=folded"], cwd=folder, capture_output=True,
                          text=True).stdout


def check(how, sampler, linker, module, folder):
    naming.need("ld." + linker)
    build(folder, linker)
    command = ["./loses", how, "./plugin.so"]
    # A sample during loading may let the recorder reach the file itself, which has the static name.
    middle = "hidden" if how == "memfd" else rf"(hidden|{re.escape(module)}\+0x\w+)"
    wanted = f"main;outer;{middle};inner "
    if sampler == "ptrace":
        command = ["bash", "-c", '"$@" <&0 & while [ -e plugin.so ]; do sleep 0.02; done; '
                   'exec "$0" record -o s --sampler=ptrace --pid=$!', CLI, *command]
    else:
        command = [*TIMER, CLI, "record", "-o", "s", "--", *command]

    with subprocess.Popen([*WITHOUT_RIGHTS, *command], cwd=folder, stdin=subprocess.PIPE,
                          stderr=subprocess.PIPE, text=True) as recorder:
        deadline = time.monotonic() + PATIENCE
        while (not re.search(wanted, read_stacks(folder)) and recorder.poll() is None
               and time.monotonic() < deadline):
            time.sleep(0.2)
        said = recorder.communicate()[1]
    assert recorder.returncode == 0 and "by address" not in said, said
    assert re.search(wanted, naming.fold(folder)), naming.fold(folder)
    rows = naming.ask(folder, "report", "s")["functions"]
    assert [row["module"] for row in rows if row["name"] == "inner"] == [module]

    naming.run(folder, "symbolize", "s", "--symbols=kept")
    assert "main;outer;hidden;inner " in naming.fold(folder)


def make_test(*settings):
    test = functools.partial(check, *settings)
    test.__name__ = "_".join(settings[:3])
    return test


tap.run(make_test("memfd", "agent", "bfd", "memfd:plugin"),
        make_test("memfd-closed", "agent", "lld", "memfd:plugin"),
        make_test("deleted", "agent", "bfd", "plugin.so"),
        make_test("replaced", "agent", "mold", "plugin.so"),
        make_test("memfd", "ptrace", "lld", "memfd:plugin"),
        make_test("deleted", "ptrace", "gold", "plugin.so"))
