#!/usr/bin/env python3
"""Pins what scripts depend on: commands, options, exit statuses, JSON keys and old sessions.

contract.txt may gain lines. A line that changes or goes breaks somebody's script.
"""

import difflib
import json
import re

import stage
import tap
from stage import CLI, run

FIXTURE = tap.ROOT / "tests/store/format-1.hotwick"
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
    for view in ["flat", "tree", "callers", "lines", "disassembly", "types", "events", "coverage"]:
        assert run(CLI, "report", FIXTURE, f"--view={view}", status=None).returncode in (0, 1)
    for name in ["html", "folded", "svg", "speedscope", "callgrind", "pprof", "lcov", "hotwick"]:
        assert run(CLI, "export", FIXTURE, f"--format={name}", "-o", folder / name,
                   status=None).returncode in (0, 1)
    for group in ["none", "process", "thread", "module"]:
        run(CLI, "report", FIXTURE, f"--group={group}")
    for mode in ["cpu", "wall", "calls", "alloc", "calls,alloc", "coverage"]:
        run(CLI, "record", f"--mode={mode}", "--", "./absent", status=127, cwd=folder)
    for sampler in ["auto", "agent", "runtime"]:
        options = ["--mode=wall", f"--sampler={sampler}"]
        run(CLI, "record", *options, "--", "./absent", status=127, cwd=folder)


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


def every_format_version_has_a_fixture(folder):
    def get_version(path):
        facts = json.loads(run(CLI, "info", "--json", path).stdout)
        assert facts["complete"], facts
        return facts["format_version"]

    run(CLI, "record", "--", "true", cwd=folder)
    for version in range(1, get_version(folder / "profile.hotwick") + 1):
        assert get_version(FIXTURE.with_name(f"format-{version}.hotwick")) == version


tap.run(names_and_keys_are_pinned, overloads_have_a_signature, choices_are_pinned,
        diff_counts_what_it_omits, exit_statuses_are_pinned, every_format_version_has_a_fixture)
