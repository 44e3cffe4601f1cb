#!/usr/bin/env python3
"""Runs the commands in the manual's `sh` blocks against real programs, and follows its links."""

import contextlib
import functools
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

import stage
import tap
from stage import CLI, run

README = tap.ROOT / "README.md"
MANUAL = sorted((tap.ROOT / "docs").glob("*.md"))
NOT_RUN = {
    r"tools/|meson |ninja |build/|bench/|bash \.ci|HW_FUZZ": "it builds or measures Hotwick",
    r"sudo (?!hotwick-cli)|flatpak|git clone|cd hotwick": "it installs software",
    r".* (dotnet run|Shop\.csproj)": "the dotnet suite runs it, in a real project",
    r"JAVA_TOOL_OPTIONS=": "the record suite runs it, and removes the perf map",
}

scratch = tempfile.TemporaryDirectory(prefix="hotwick-manual-")
top = Path(scratch.name)
environment = dict(os.environ, HOME=str(top), DOTNET_SYSTEM_GLOBALIZATION_INVARIANT="1",
                   PATH=f"{CLI.parent}:{stage.BUILD}/src/ui:{os.environ['PATH']}")


@functools.cache
def make_native():
    """What every page takes for granted."""
    folder = top / "native"
    folder.mkdir()
    shutil.copy(stage.build_server(folder, "-finstrument-functions"), folder / "app")
    tap.write(folder / "Makefile", "all:\n\t./server\n")
    run(CLI, "record", "-o", "app.hotwick", "--", "./server", cwd=folder)
    for name in ["before", "after", "profile"]:
        shutil.copy(folder / "app.hotwick", folder / f"{name}.hotwick")
    return folder


@functools.cache
def make_dotnet():
    root = stage.find_dotnet().parent
    folder = top / "dotnet"
    folder.mkdir()
    stage.build_shop(folder)
    for name in ["app", "Shop.Tests"]:
        for ending in [".dll", ".runtimeconfig.json"]:
            shutil.copy(folder / f"Shop{ending}", folder / f"{name}{ending}")
    environment.update(DOTNET_ROOT=str(root), PATH=f"{root}:{environment['PATH']}")
    return folder


def provide(folder, command):
    if not folder.exists():
        shutil.copytree(make_native(), folder)
    if re.search(r"Shop|\.dll|shop\.", command):
        shutil.copytree(make_dotnet(), folder, dirs_exist_ok=True)
    if "app.exe" in command and not (folder / "app.exe").exists():
        stage.need("mcs", "mono")
        run("mcs", "-debug", "-out:app.exe", stage.HERE / "Shop.cs", cwd=folder)
    if "app.js" in command:
        stage.need("node")
        tap.write(folder / "app.js", "console.log(1);\n")
    for script in re.findall(r"\w+\.py\b", command):
        tap.write(folder / script, "print(sum(range(10**6)))\n")
    if "game.c" in command:
        if run("pkg-config", "sysprof-capture-4", status=None).returncode != 0:
            tap.lack("libsysprof-capture")
        page = (tap.ROOT / "docs/frames.md").read_text()
        tap.write(folder / "game.c", re.findall(r"^```c\n(.*?)^```", page, re.M | re.S)[0])
    if ".venv/" in command:
        run(sys.executable, "-m", "venv", "--without-pip", ".venv", cwd=folder)
    stage.need(*re.findall(r"(?:^|&& )(genhtml|go|objcopy|perf) ", command))

    if re.search(r"--all|--kernel|^sudo", command) and os.getuid() != 0:
        raise tap.Skip("it needs root")
    if re.search(r"perf\.data|^perf |--pid|--all|--sampler=kernel", command):
        if run(CLI, "record", "--sampler=kernel", "-o", top / "probe", "--", "true",
               status=None).returncode != 0:
            tap.lack("The right to use perf_event_open")
    if re.search(r"perf\.data|^perf ", command) and not (folder / "perf.data").exists():
        stage.need("perf")
        run("perf", "record", "-N", "-B", "--no-bpf-event", "-e", "cpu-clock:u", "-o",
            "perf.data", "./server", cwd=folder, env=environment)


def run_command(page, command):
    for pattern, reason in NOT_RUN.items():
        if re.match(pattern, command):
            raise tap.Skip(reason)
    folder = top / f"page-{page.stem}"
    provide(folder, command)
    command = command.removeprefix("sudo ").replace("ARGUMENT…", "argument")

    with contextlib.ExitStack() as stack:
        if "--pid=1234" in command:
            program = "./Shop" if "shop." in command else "./server"
            process = stack.enter_context(
                stage.running(program, "serve", cwd=folder, env=environment))
            assert process.stdout.readline() == "ready\n"
            command = re.sub(r" --duration=\S+", "", command)
            command = command.replace("--pid=1234", f"--pid={process.pid} --duration=0.3")
        if command.startswith("hotwick "):
            stage.open_window(folder, f"exec {command}", command.split()[-1], environment)
        else:
            run("bash", "-o", "pipefail", "-c", command, cwd=folder, env=environment)


def list_commands():
    for page in MANUAL:
        for block in re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL):
            for line in block.replace("\\\n", "").splitlines():
                command = re.sub(r"(^| +)#.*", "", line)
                if command:
                    test = functools.partial(lambda *case: run_command(*case[:2]), page, command)
                    test.__name__ = f"{page.name}: {command}"
                    yield test


def read_prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def links_lead_somewhere(folder):
    linked = set()
    for page in [README, *MANUAL]:
        for name, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", read_prose(page)):
            target = (page.parent / name).resolve() if name else page
            assert target.exists(), f"{page.name} links to {name}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", read_prose(target).lower(), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]
                assert anchor in anchors, f"{page.name} links to {name}#{anchor}"
            if target != page:
                linked.add(target)
    assert not set(MANUAL) - linked, f"Nothing links to {set(MANUAL) - linked}"


def every_option_is_described(folder):
    text = (tap.ROOT / "docs/command-line.md").read_text()
    options = re.findall(r"^\w+ (?:-\w, )?(--[\w-]+)=?$", (stage.HERE / "contract.txt").read_text(),
                         re.MULTILINE)
    assert len(options) > 50
    assert not {option for option in options if not re.search(rf"{option}(?![\w-])", text)}


def every_json_key_is_described(folder):
    text = (tap.ROOT / "docs/command-line.md").read_text()
    # The keys of "totals" are the names of metrics.
    keys = re.findall(r" --json (?!\.totals\.).*\.(\w+)$",
                      (stage.HERE / "contract.txt").read_text(), re.MULTILINE)
    assert len(keys) > 100
    missing = {key for key in keys if f"`{key}`" not in text}
    assert not missing, f"command-line.md lacks {missing}"


with scratch:
    tap.run(links_lead_somewhere, every_option_is_described, every_json_key_is_described,
            *list_commands())
