#!/usr/bin/env python3
"""A function's instructions, against objdump's and against the function's own cost."""

import functools
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import naming
import tap
from naming import ask

SOURCE = (naming.PROGRAMS / "stalls.c").read_text().splitlines()
scratch = tempfile.TemporaryDirectory(prefix="hotwick-disassembly-")


def find_line(text):
    return next(number for number, line in enumerate(SOURCE, 1) if text in line)


@functools.cache
def record(flags=""):
    """Returns a folder with the program "app" and its session "s"."""
    folder = Path(tempfile.mkdtemp(dir=scratch.name))
    naming.shell(folder, f'cc -O1 -g -Wl,--build-id {flags} "$P/stalls.c" -o app')
    naming.run(folder, "record", "-o", "s", "--", "./app")
    return folder


def disassemble(folder, function, *options):
    """Also checks that the costs add up."""
    code = ask(folder, "report", "s", "--view=disassembly", f"--function={function}", *options)
    total, = (row["total"] for row in ask(folder, "report", "s", *options)["functions"]
              if row["name"] == function)
    assert sum(row["total"] for row in code["instructions"]) == total == code["function_total"] > 0
    assert code["unlisted"] == 0
    return code["instructions"]


def list_addresses(folder, function):
    text = subprocess.check_output(["objdump", "--no-show-raw-insn", f"--disassemble={function}",
                                    "app"], cwd=folder, text=True)
    return [int(address, 16) for address in re.findall(r"^ +([0-9a-f]+):\t", text, re.MULTILINE)]


def find_stall(rows):
    hottest = max(range(len(rows)), key=lambda i: rows[i]["self"])
    assert rows[hottest - 1]["stalls"] and "[" in rows[hottest - 1]["text"], rows
    return rows[hottest - 1]


def test_stalled_load(_):
    rows = disassemble(record(), "reduce")
    assert [row["address"] for row in rows] == list_addresses(record(), "reduce")
    assert find_stall(rows)["line"] == find_line("the stalled load")
    assert all(row["self"] == row["total"] for row in rows)
    assert find_stall(rows) in ask(record(), "report", "s", "--view=disassembly",
                                   "--min-percent=20")["instructions"]


def test_load_before_a_loop(folder):
    tap.write(folder / "a.c", r"""long rounds = 200000000;
        int main (void) {
          __asm__ volatile ("mov %0, %%rcx\n1: loop 1b" : : "m" (rounds) : "rcx", "cc");
        }""")
    naming.shell(folder, "cc -O1 -Wl,--build-id a.c -o app")
    naming.run(folder, "record", "-o", "s", "--", "./app")
    rows = disassemble(folder, "main")
    assert not any(row["stalls"] for row in rows), rows


def test_calls_and_jumps(_):
    rows = disassemble(record(), "main")
    calls = {row["target"]: row for row in rows if row["text"].startswith("call")}
    assert calls.keys() >= {"reduce", "descend", "malloc@plt"}, calls
    assert calls["reduce"]["total"] > calls["descend"]["total"] > 0
    assert calls["reduce"]["text"].endswith(" <reduce>")
    assert calls["reduce"]["line"] == find_line("sum += reduce")
    jumps = [row["text"].split()[1:] for row in rows if row["text"].startswith("j")]
    assert jumps and all(name == f"<+{int(to, 16) - rows[0]['address']:#x}>" for to, name in jumps)


def test_recursion_and_inlining(_):
    whole = disassemble(record(), "descend")
    part = disassemble(record(), "scramble")
    assert [row["address"] for row in part] == [
        row["address"] for row in whole if row["inlined"] == "scramble"]
    assert 0 < len(part) < len(whole)
    assert max(part, key=lambda row: row["self"])["line"] in (
        find_line("i < 200000"), find_line("value = (value >> 3)"))


def test_filters(_):
    narrow = disassemble(record(), "main", "--drop=reduce")
    assert [row["total"] for row in narrow if row["target"] == "reduce" and not row["self"]] in (
        [], [0])
    disassemble(record(), "main", "--merge=reduce")


def test_stripped(_):
    folder = record("-s -fno-plt")
    flat = ask(folder, "report", "s")["functions"]
    rows = disassemble(folder, flat[0]["name"])
    assert flat[0]["name"] == f"app+{rows[0]['address']:#x}"
    assert find_stall(rows)["line"] is None
    caller = ask(folder, "report", "s", "--view=callers")["callers"][0]["name"]
    assert {row["target"] for row in disassemble(folder, caller)} >= {flat[0]["name"], "malloc"}


def test_another_build(folder):
    tap.write(folder / "a.c", "#include <stdlib.h>\nint main (void) { return !malloc (1); }")
    naming.shell(folder, "cc -Wl,--build-id a.c -o app")
    naming.record_allocations(folder, "./app")
    words = ["report", "s", "--view=disassembly", "--function=main"]
    assert "call" in naming.run(folder, *words).stdout

    shutil.copy(record() / "app", folder / "app")
    done = naming.run(folder, *words, status=1)
    assert "Cannot read the code of" in done.stderr and done.stdout == ""

    naming.shell(folder, "cc -Wl,--build-id=none a.c -o app")
    naming.record_allocations(folder, "./app")
    assert "without a build id" in naming.run(folder, *words, status=1).stderr


def test_no_machine_code(folder):
    tap.write(folder / "a.folded", "main;work 3\n")
    assert "can be disassembled" in naming.run(folder, "report", "a.folded", "--view=disassembly",
                                               status=1).stderr


tap.run(test_stalled_load, test_load_before_a_loop, test_calls_and_jumps,
        test_recursion_and_inlining, test_filters, test_stripped, test_another_build,
        test_no_machine_code)
