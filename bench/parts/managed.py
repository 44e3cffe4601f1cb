"""The slowdown of sampling .NET and Mono at 1 kHz, beside each runtime's own sampler."""

import ctypes.util
import json
import os
import shutil
from pathlib import Path

from .timing import (BUILD, DENY_PERF, TIMED, Row, built, compare_slowdowns, get_slowdowns, record,
                     run_once)

SOURCE = str(BUILD.parent / "bench/loads/managed.cs")
LOADS = {"compute": "30 frames deep", "allocate": "LINQ and strings"}
CLASS = """class Shape# {
  List<int> values = new List<int>();
  public int Sum(int n) { for (int i = 0; i < n; i++) values.Add(i * #); return values.Sum(); }
  public string Text() { return string.Join(",", values.Where(v => v > #).Select(v => v + "")); }
}
"""


def write_project(folder: str) -> str:
    classes = "".join(CLASS.replace("#", str(number)) for number in range(1000))
    Path(folder, "project.cs").write_text(
        f"using System.Collections.Generic;\nusing System.Linq;\n{classes}", encoding="ascii")
    return f"{folder}/project.cs"


def compare(loads: dict[str, list[str]], peers: dict[str, list[str]], folder: str,
            rounds: int) -> list[Row]:
    hotwick = record(f"{folder}/session")
    profilers: dict[str, list[str]] = {
        "bare": [], "Hotwick": hotwick, "Hotwick, perf denied": DENY_PERF + hotwick}
    rows = []

    for title, load in loads.items():
        commands = {name: prefix + load for name, prefix in (profilers | peers).items()}
        slower = get_slowdowns(compare_slowdowns(title, commands, 2 * rounds), "Hotwick")
        rows.append(Row(f"Sampling {title}: slower than bare", slower, 8, "%"))
    return rows


def find_references(dotnet: str) -> Path:
    return max(Path(dotnet).resolve().parent.glob("packs/Microsoft.NETCore.App.Ref/*/ref/net*"))


def get_compiler(dotnet: str) -> list[str]:
    roslyn = max(Path(dotnet).resolve().parent.glob("sdk/*/Roslyn/bincore/csc.dll"))
    return [dotnet, str(roslyn), "-nologo", "-optimize+", "-debug:portable",
            *(f"-r:{path}" for path in find_references(dotnet).glob("*.dll"))]


def compile_dotnet(dotnet: str, source: str, folder: str) -> str:
    """Returns the path of the assembly."""
    references = find_references(dotnet)

    run_once([*get_compiler(dotnet), f"-out:{folder}/load.dll", source])
    Path(folder, "load.runtimeconfig.json").write_text(json.dumps({"runtimeOptions": {
        "framework": {"name": "Microsoft.NETCore.App", "version": f"{references.name[3:]}.0"},
        "configProperties": {"System.Globalization.Invariant": True},
    }}), encoding="ascii")
    return f"{folder}/load.dll"


def compare_dotnet(dotnet: str, folder: str, rounds: int) -> list[Row]:
    assembly = compile_dotnet(dotnet, SOURCE, folder)
    loads = {f".NET, {LOADS[load]}": [dotnet, assembly, load] for load in LOADS}
    loads[".NET, Roslyn"] = [*TIMED, *get_compiler(dotnet), "-t:library", "-parallel-",
                             f"-out:{folder}/project.dll", write_project(folder)]
    return compare(loads, {
        "An empty signal handler": ["env", f"LD_PRELOAD={built('libempty-signal.so')}"],
        "Hotwick, wall": record(f"{folder}/session", "--mode=wall"),
        "Hotwick, runtime": record(f"{folder}/session", "--mode=wall", "--sampler=runtime"),
        "EventPipe": ["env", "DOTNET_EnableEventPipe=1",
                      f"DOTNET_EventPipeOutputPath={folder}/trace.nettrace",
                      "DOTNET_EventPipeConfig=Microsoft-DotNETCore-SampleProfiler:0:5"],
    }, folder, rounds)


def compare_mono(folder: str, rounds: int) -> list[Row]:
    peers = {}
    if ctypes.util.find_library("mono-profiler-log"):
        # Its other clock, the process's CPU time, keeps to the kernel's tick.
        peers["Mono's log profiler"] = [
            "env", f"MONO_ENV_OPTIONS=--profile=log:sample-real=1000,output={folder}/log.mlpd"]
    run_once(["mcs", "-optimize+", "-debug", f"-out:{folder}/load.exe", SOURCE])

    loads = {f"Mono, {LOADS[load]}": ["mono", f"{folder}/load.exe", load] for load in LOADS}
    loads["Mono, mcs"] = [*TIMED, "mcs", "-t:library", f"-out:{folder}/project.dll",
                          write_project(folder)]
    return compare(loads, peers, folder, rounds)


def run(folder: str, rounds: int) -> list[Row]:
    rows = []

    if dotnet := os.environ.get("HW_TEST_DOTNET10"):
        rows += compare_dotnet(dotnet, folder, rounds)
    else:
        print("\nThere is no .NET 10 SDK to measure.")
    if shutil.which("mcs"):
        rows += compare_mono(folder, rounds)
    else:
        print("\nThere is no Mono compiler to measure.")
    return rows
