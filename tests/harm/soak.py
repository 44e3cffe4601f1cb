"""Records a program that does everything at once, at the highest rate. It must give right results
and keep going, its session must make sense, and memory must be level."""

import argparse
import json
import os
import re
import shutil
import sys
import tempfile
import time
from pathlib import Path
from statistics import median_low

from harness import (DENY_PERF, HERE, METRICS, MODES, OWN_PROGRAMS, PATIENCE, PROGRAMS, Missing,
                     Recording, Session, get_status, read_proc, run)

RUNTIMES = ["native", "dotnet", "mono"]
CLOCKS = ["perf", "timer"]
SOURCE = HERE / "programs/Soak.cs"
MIN_ROUNDS = 12
# A runtime takes about this long to compile its code and size its heap.
SECONDS_TO_JUDGE_MEMORY = 60
# What the recorder may keep for each row of the session, in bytes.
ROW_SIZES = {"samples": 100, "threads": 400, "processes": 1000}
MIB = 1 << 20


def build_for_dotnet(folder):
    if not (dotnet := os.environ.get("HW_TEST_DOTNET10")):
        raise Missing("the .NET 10 SDK")
    root = Path(dotnet).resolve().parent
    references = max(root.glob("packs/Microsoft.NETCore.App.Ref/*/ref/net*"))
    parts = ["Runtime", "Runtime.InteropServices", "Collections", "Console", "Diagnostics.Process",
             "ComponentModel.Primitives", "Linq", "Reflection.Emit.*", "Reflection.Primitives",
             "Threading", "Threading.Thread"]
    run(dotnet, max(root.glob("sdk/*/Roslyn/bincore/csc.dll")), "-nologo", "-optimize+",
        *(f"-r:{path}" for part in parts for path in references.glob(f"System.{part}.dll")),
        f"-out:{folder}/Soak.dll", SOURCE)
    (folder / "Soak.runtimeconfig.json").write_text(json.dumps({"runtimeOptions": {
        "framework": {"name": "Microsoft.NETCore.App", "version": f"{references.name[3:]}.0"},
        "configProperties": {"System.Globalization.Invariant": True},
    }}))
    return [dotnet, folder / "Soak.dll"]


def build(runtime, mode, folder):
    if runtime == "native":
        return [OWN_PROGRAMS / ("soak-traced" if mode == "calls" else "soak")]
    if runtime == "dotnet":
        return build_for_dotnet(folder)
    if not shutil.which("mcs"):
        raise Missing("Mono")
    run("mcs", "-optimize+", f"-out:{folder}/Soak.exe", SOURCE)
    return ["mono", folder / "Soak.exe"]


def weigh(name, pid):
    return {f"{name}'s memory": 1024 * int(get_status(pid, "RssAnon")),
            f"{name}'s mappings": read_proc(pid, "maps").count("\n"),
            f"{name}'s descriptors": len(os.listdir(f"/proc/{pid}/fd")),
            f"{name}'s timers": read_proc(pid, "timers").count("signal:")}


def watch(recording, seconds):
    """Returns the rounds done, and readings at even steps."""
    start = time.monotonic()
    rounds, advanced, readings = {}, {}, []

    while time.monotonic() < start + seconds or min(rounds.values(), default=0) < MIN_ROUNDS:
        pid, *counts = recording.ask()
        for name, count in (word.split("=") for word in counts):
            if rounds.get(name) != int(count):
                rounds[name], advanced[name] = int(count), time.monotonic()
            assert time.monotonic() < advanced[name] + PATIENCE, f"“{name}” hangs"
        readings.append(weigh("target", pid))
        if recording.recorder.pid != int(pid):
            readings[-1] |= weigh("supervisor", get_status(pid, "PPid"))
            readings[-1] |= weigh("recorder", recording.recorder.pid)
        time.sleep(min(max(seconds / 100, 0.05), 1))
    return rounds, readings


def measure_growth(readings, rows, say):
    """Returns how much each reading grew from the second quarter of the run to the last, and how
    much it may."""
    quarter = len(readings) // 4
    growth, noise = {}, {}

    for name in readings[0]:
        early, late = (median_low(reading[name] for reading in part)
                       for part in (readings[quarter:2 * quarter], readings[-quarter:]))
        is_memory = name.endswith("memory")
        growth[name] = late - early
        noise[name] = early / 20 + (2 * MIB if is_memory else 16)
        if name == "recorder's memory":
            noise[name] += sum(ROW_SIZES[kind] * count for kind, count in rows.items()) / 2
        if is_memory:
            say(f"{name:26}{early / MIB:8.1f} → {late / MIB:.1f} MiB")
        elif late > 0:
            say(f"{name:26}{early:8} → {late}")
    return growth, noise


def check_session(session, runtime, mode, rounds):
    metric = METRICS[mode]
    frame = "soak_{}" if runtime == "native" else r"Soak[^;]*Main[^;]*;Soak\.{}"

    assert session.info["complete"] and session.info["exit_status"] == 0
    assert not re.search("overwrote|damaged", session.warnings), session.warnings
    if mode == "calls":
        for name, count in rounds.items():
            calls = session.sum(metric, f"(?i);{frame.format(name)}$")
            assert calls == count, f"{count} rounds of {name} were counted as {calls}"
    elif mode == "alloc":
        found = session.sum(metric, f"(?i);{frame.format('allocation')}")
        assert (found == 128 * rounds["allocation"] if runtime == "native"
                else found >= 400 * rounds["allocation"]), f"{found} allocations in {rounds}"
    else:
        assert session.sum(metric, f"(?i);{frame.format('[a-z]+')}") > 0
        assert session.sum("cpu", r"^\[truncated\]") <= session.sum("cpu") / 10
        assert session.sum("cpu") <= 1.05 * session.info["duration_ns"] * os.cpu_count()


def soak(folder, runtime, mode, clock, seconds, seed, say=lambda text: None):
    """The mode "bare" runs the program without Hotwick, for comparison. Returns the growth."""
    command = [*build(runtime, mode, folder), str(seed), PROGRAMS]
    options = [f"--mode={mode}", "--interval=100", "--snapshot-interval=50"]
    environment = os.environ | {"LD_LIBRARY_PATH": str(OWN_PROGRAMS), "TMPDIR": str(folder),
                                "DOTNET_GCgen0size": "400000"}
    rows = {}

    with Recording(folder / "soak.hotwick", options if mode != "bare" else None, command,
                   DENY_PERF if clock == "timer" else [], environment) as recording:
        rounds, readings = watch(recording, seconds)
        status, last = recording.finish()
        assert status == 0, f"status {status}"
        rounds = {name: int(count) for name, count in re.findall(r"(\w+)=(\d+)", last)}
    say(", ".join(f"{count} {name}" for name, count in rounds.items()))

    if mode != "bare":
        session = Session(recording.path)
        processes = session.info["processes"]
        rows = {"samples": session.info["samples"], "processes": len(processes),
                "threads": sum(len(process["threads"]) for process in processes)}
        say(", ".join(f"{count} {kind}" for kind, count in rows.items())
            + f"; {session.info['lost_samples']} lost, {session.info['truncated_samples']} cut off")
        for warning in session.info["warnings"]:
            say(warning)
        check_session(session, runtime, mode, rounds)
    if seconds < SECONDS_TO_JUDGE_MEMORY:
        return {}

    growth, allowed = measure_growth(readings, rows, say)
    rising = [name for name in growth if growth[name] > allowed[name]]
    if mode != "bare" and any(name.startswith("target") for name in rising):
        say("The target grew, so now without Hotwick:")
        own = soak(folder, runtime, "bare", clock, seconds, seed, say)
        rising = [name for name in rising if growth[name] > allowed[name] + own.get(name, 0)]
    assert mode == "bare" or not rising, f"not level: {', '.join(rising)}"
    return growth


def main():
    parser = argparse.ArgumentParser(prog="bench/soak", description=__doc__)
    parser.add_argument("--seconds", type=float, default=60, help="for each run (60)")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--mode", action="append", choices=[*MODES, "bare"],
                        help="may be repeated (cpu); bare runs without Hotwick")
    parser.add_argument("--clock", action="append", choices=CLOCKS, help="may be repeated (perf)")
    parser.add_argument("runtimes", nargs="*", metavar="|".join(RUNTIMES), default=RUNTIMES)
    options = parser.parse_args()
    if not set(options.runtimes) <= set(RUNTIMES):
        parser.error(f"the runtimes are {', '.join(RUNTIMES)}")
    status = 0

    for runtime in options.runtimes:
        for mode in options.mode or ["cpu"]:
            for clock in options.clock or ["perf"]:
                print(f"{runtime}, {mode}, {clock} clock, seed {options.seed}", flush=True)
                folder = Path(tempfile.mkdtemp(prefix="hotwick-soak-"))
                try:
                    soak(folder, runtime, mode, clock, options.seconds, options.seed,
                         lambda text: print("  " + text, flush=True))
                    shutil.rmtree(folder)
                    print("  passed")
                except (AssertionError, Missing) as error:
                    print(f"  FAILED: {error!r}; see {folder}")
                    status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
