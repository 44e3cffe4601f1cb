#!/usr/bin/env python3
"""Pins what scripts depend on: commands, options, exit statuses, JSON keys and old sessions.

contract.txt may gain lines. A line that changes or goes breaks somebody's script.
"""

import difflib
import json
import re
import struct

import stage
import tap
from stage import CLI, run

FIXTURE = tap.ROOT / "tests/store/format-1.hotwick"
NEWER_FIXTURE = FIXTURE.with_name("format-1.1.hotwick")
CONTENDER = stage.BUILD / "tests/record/programs/contender"
DOCUMENTS = [
    ("info", "cpu"), ("info", "calls"), ("info", "alloc"), ("info", "fixture"),
    ("report --view=flat --search=handle", "cpu"), ("report --view=flat", "calls"),
    ("report --view=flat", "alloc"), ("report --view=flat --group=thread", "fixture"),
    ("report --view=tree", "fixture"), ("report --view=tree", "calls"),
    ("report --view=callers --function=parse", "fixture"),
    ("report --view=callers --function=handle_request", "calls"),
    ("report --view=lines --function=parse", "fixture"),
    ("report --view=disassembly --function=handle_request", "calls"),
    ("report --view=types", "types"), ("report --view=types --invert", "types"),
    ("report --view=tree --metric=bytes", "types"),
    ("report --view=callers --metric=bytes --function=Shop.Main", "types"),
    ("report --view=events", "fixture"), ("report --view=coverage", "coverage"),
    ("report --view=processes", "cpu"),
    ("report --view=waits", "idle"), ("report --view=locks", "deadlock"),
    ("report --view=memory", "alloc"), ("report --view=flat --metric=leaked", "types"),
    ("report --view=heap --since=1 --type=System.String", "heap"), ("info", "heap"),
    ("report --view=dominators", "heap"),
    ("report --view=tree --search=parse", "fixture"),
    ("report --view=frames", "rough"), ("report --view=marks", "plain"),
    ("report --view=frames", "newer"), ("report --view=events", "newer"),
    ("report --view=memory", "newer"), ("info", "newer"),
    ("diff --fail-above=5", "fixture fixture"),
]


def list_names():
    commands = re.findall(r"^  (\w+)  ", run(CLI, "--help").stdout, re.MULTILINE)
    for command in commands:
        text = run(CLI, command, "--help").stdout
        for name in re.findall(r"^  ((?:-\w, )?--[\w-]+=?)", text, re.MULTILINE):
            if "--help" not in name:
                yield f"{command} {name}"


def list_keys(value, path):
    if isinstance(value, dict):
        for key, member in value.items():
            yield f"{path}.{key}"
            yield from list_keys(member, f"{path}.{key}")
    elif isinstance(value, list):
        for member in value:
            yield from list_keys(member, f"{path}[]")


def names_and_keys_are_pinned(folder):
    stage.build_server(folder, "-finstrument-functions")
    (folder / "fixture").symlink_to(FIXTURE)
    (folder / "newer").symlink_to(NEWER_FIXTURE)
    for mode in ["cpu", "calls", "alloc"]:
        run(CLI, "record", f"--mode={mode}", "-o", mode, "--", "./server", cwd=folder)
    for scene in ["idle", "deadlock"]:
        run(CLI, "record", "--mode=wall", "-o", scene, "--", CONTENDER, scene, cwd=folder)
    marker = stage.BUILD / "tests/record/programs/marker"
    if not marker.exists():
        tap.lack("libsysprof-capture")
    for scene in ["rough", "plain"]:
        run(CLI, "record", "--mode=wall", "-o", scene, "--", marker, scene, cwd=folder)
    # Only managed code has lines and types.
    stage.need("mcs", "mono")
    run("mcs", "-debug", "-out:Shop.exe", stage.HERE / "Shop.cs", cwd=folder)
    run(CLI, "record", "--mode=coverage", "-o", "coverage", "--", "Shop.exe", cwd=folder)
    run(CLI, "record", "--mode=alloc", "-o", "types", "--", "Shop.exe", cwd=folder)
    run(CLI, "record", "--mode=heap", "-o", "heap", "--", "Shop.exe", cwd=folder)

    found = set(list_names())
    for command, files in DOCUMENTS:
        words = command.split()
        document = json.loads(run(CLI, *words, "--json", *files.split(), cwd=folder).stdout)
        name = " ".join(word for word in words if not re.match("--(?!view)", word))
        found.update(list_keys(document, f"{name} --json "))

    pinned = (stage.HERE / "contract.txt").read_text().splitlines()
    assert sorted(found) == pinned, "\n".join(difflib.unified_diff(pinned, sorted(found), n=0))


def overloads_have_a_signature(folder):
    stage.build_shop(folder)
    run(CLI, "record", "--mode=coverage", "--", stage.find_dotnet(), "Shop.dll", cwd=folder)
    report = run(CLI, "report", "profile.hotwick", "--view=coverage", "--json", cwd=folder).stdout
    assert sum("signature" in function for function in json.loads(report)["functions"]) == 2


def choices_are_pinned(folder):
    """Each is refused, if at all, for what it is given and not as bad usage."""
    for view in ["flat", "tree", "callers", "lines", "disassembly", "types", "memory", "heap",
                 "dominators", "waits", "locks", "events", "frames", "marks", "processes",
                 "coverage"]:
        assert run(CLI, "report", FIXTURE, f"--view={view}", status=None).returncode in (0, 1)
    for metric in ["await", "temporary"]:
        run(CLI, "report", NEWER_FIXTURE, f"--metric={metric}")
    run(CLI, "report", NEWER_FIXTURE,
        "--wait=running,lock,condition,sleep,io,child,processor,other")
    for name in ["html", "folded", "svg", "speedscope", "callgrind", "pprof", "lcov", "hotwick"]:
        assert run(CLI, "export", FIXTURE, f"--format={name}", "-o", folder / name,
                   status=None).returncode in (0, 1)
    for group in ["none", "process", "thread", "module"]:
        run(CLI, "report", FIXTURE, f"--group={group}")
    for mode in ["cpu", "wall", "calls", "alloc", "calls,alloc", "coverage", "heap"]:
        run(CLI, "record", f"--mode={mode}", "--", "./absent", status=127, cwd=folder)
    for sampler in ["auto", "agent", "runtime"]:
        options = ["--mode=wall", f"--sampler={sampler}"]
        run(CLI, "record", *options, "--", "./absent", status=127, cwd=folder)
    for option in ["--sampler=kernel", "--sampler=ptrace", "--events=none",
                   "--events=jit,gc,exceptions,threads,loads,classes,transitions",
                   "--events=async,locks,marks,pool"]:
        run(CLI, "record", option, "--", "./absent", status=127, cwd=folder)


def values_are_pinned(folder):
    def get(view, rows, key):
        report = run(CLI, "report", NEWER_FIXTURE, f"--view={view}", "--json").stdout
        return sorted({row[key] for row in json.loads(report)[rows]})

    assert get("flat", "functions", "kind") == [
        "gc", "go", "go-library", "java", "java-library", "javascript", "javascript-library",
        "jit", "library", "managed", "own", "python", "python-library"]
    assert get("locks", "locks", "kind") == ["mutex"]
    assert get("waits", "reasons", "name") == [
        "child", "condition", "io", "lock", "other", "processor", "running", "sleep"]
    assert get("events", "categories", "category") == ["frames", "gc", "pool"]
    assert get("events", "lanes", "name") == ["managed-heap", "pool-queue", "pool-threads"]
    findings = json.loads(run(CLI, "info", NEWER_FIXTURE, "--json").stdout)["findings"]
    assert [row["kind"] for row in findings] == ["starvation", "waiting", "collection", "hot"]


def diff_counts_what_it_omits(folder):
    tap.write(folder / "before", "main;a 1\nmain;b 2\n")
    document = run(CLI, "diff", "before", "before", "--limit=1", "--json", cwd=folder).stdout
    assert json.loads(document)["omitted"] == 2


def exit_statuses_are_pinned(folder):
    tap.write(folder / "before", "main 100\n")
    tap.write(folder / "after", "main 106\n")
    for status, *arguments in [
        (7, "record", "--", "sh", "-c", "exit 7"),
        (128 + 15, "record", "--", "sh", "-c", "kill $$"),
        (0, "record", "--duration=0.1", "--", "sleep", "600"),
        (125, "record", "--mode=none", "--", "true"),
        (125, "record", "--sampler=runtime", "--", "true"),
        (125, "record", "--sampler=none", "--", "true"),
        (125, "record", "--events=absent", "--", "true"),
        (125, "record", "-o", "before", "--", "true"),
        (128 + 9, "record", "-o", "killed", "--", "sh", "-c", "kill -9 $$"),
        (1, "diff", "killed", "killed", "--fail-above=5"), (0, "diff", "killed", "killed"),
        (0, "symbolize", "killed", "-o", "named"), (1, "symbolize", "absent"), (2, "symbolize"),
        (2, "report", "before", "--view=absent"), (2, "report", "before", "--wait=absent"),
        (126, "record", "--", "./before"),
        (127, "record", "--", "./absent"),
        (0, "info", "before"), (1, "info", "absent"), (2, "info"),
        (0, "report", "before"), (1, "report", "absent"), (2, "report", "before", "--absent"),
        (0, "export", "before", "--format=svg"), (1, "export", "absent", "--format=svg"),
        (2, "export", "before", "--format=absent"),
        (0, "diff", "before", "after", "--fail-above=7"), (1, "diff", "before", "absent"),
        (2, "diff", "before"), (3, "diff", "before", "after", "--fail-above=5"),
        (2, "absent"),
    ]:
        run(CLI, *arguments, status=status, cwd=folder)
    assert (folder / "profile.hotwick.old").exists()


def every_format_version_has_a_fixture(folder):
    def get_version(path):
        return struct.unpack_from("<HH", path.read_bytes(), 12)

    fixtures = {get_version(path): path for path in FIXTURE.parent.glob("format-*.hotwick")}
    run(CLI, "record", "--", "true", cwd=folder)
    assert fixtures.keys() >= {(1, 0), (1, 1), get_version(folder / "profile.hotwick")}
    for (major, _), path in fixtures.items():
        facts = json.loads(run(CLI, "info", "--json", path).stdout)
        assert facts["complete"] and facts["format_version"] == major, facts


tap.run(names_and_keys_are_pinned, overloads_have_a_signature, choices_are_pinned,
        values_are_pinned, diff_counts_what_it_omits, exit_statuses_are_pinned,
        every_format_version_has_a_fixture)
