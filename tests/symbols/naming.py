"""Builds and records small programs, and reads their names through the command line."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import tap

BUILD = Path(os.environ["G_TEST_BUILDDIR"]).parent
CLI = BUILD / "src/cli/hotwick-cli"
PROGRAMS = Path(__file__).resolve().parent / "programs"
# Only a test's own server is ever asked.
os.environ["DEBUGINFOD_URLS"] = ""


def need(program):
    if shutil.which(program) is None:
        tap.lack(program)


def shell(folder, command):
    """$P is the folder of the sources."""
    done = subprocess.run(["sh", "-ec", command], cwd=folder, capture_output=True, text=True,
                          env={**os.environ, "P": str(PROGRAMS)})
    assert done.returncode == 0, done.stderr


def run(folder, *words, status=0, variables={}):
    done = subprocess.run([CLI, *words], cwd=folder, capture_output=True, text=True,
                          env={**os.environ, **variables})
    assert done.returncode == status, f"{words}: status {done.returncode}\n{done.stderr}"
    return done


def record_allocations(folder, *command, session="s"):
    """Each count is exact."""
    run(folder, "record", "--mode=alloc", "-o", session, "--", *command)


def ask(folder, *words):
    return json.loads(run(folder, *words, "--json").stdout)


def count(folder, *options, session="s", key="self"):
    """Returns the allocations of each function that has any."""
    rows = ask(folder, "report", session, "--metric=allocations", *options)["functions"]
    return {row["name"]: row[key] for row in rows if row[key] != 0}


def fold(folder, session="s"):
    return run(folder, "export", session, "--format=folded").stdout
