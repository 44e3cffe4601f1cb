"""The slowdown of sampling at 1 kHz, and the time to start and finish, beside perf."""

import ctypes.util
from statistics import median

from .timing import (BUILD, DENY_PERF, TIMED, Row, built, compare_slowdowns, get_slowdowns,
                     perf_record, get_ratios, record, run_in_turn, spread)

DWARF = "perf --call-graph dwarf"
EMPTY = "An empty signal handler"
LOADS = {
    "30 frames deep": [built("load-sampling")],
    "xz": ["sh", "-c", "head -c 2000000 /usr/bin/python3 | xz -6"],
    "gcc": ["sh", "-c", "for unit in \"$0\"/src/unwind/*.c; do"
            " gcc -O2 -S -o - -I \"$0/src\" \"$unit\" || exit; done", str(BUILD.parent)],
}


def list_profilers(folder: str) -> dict[str, list[str]]:
    profilers: dict[str, list[str]] = {
        "bare": [],
        "Hotwick": record(f"{folder}/session"),
        "Hotwick, perf denied": DENY_PERF + record(f"{folder}/session"),
        "Hotwick, kernel sampler": record(f"{folder}/session", "--sampler=kernel"),
        EMPTY: ["env", f"LD_PRELOAD={built('libempty-signal.so')}"],
        "perf -g": perf_record(f"{folder}/perf", "-g"),
        DWARF: perf_record(f"{folder}/perf", "--call-graph", "dwarf"),
    }
    if library := ctypes.util.find_library("profiler"):
        # It keeps to the kernel's tick, as Hotwick does with perf denied.
        profilers["gperftools"] = ["env", f"LD_PRELOAD={library}", "CPUPROFILE_FREQUENCY=1000",
                                   f"CPUPROFILE={folder}/gperftools"]
    return profilers


def compare_start(profilers: dict[str, list[str]], rounds: int) -> list[Row]:
    results = run_in_turn({name: [*run, "/bin/true"] for name, run in profilers.items()}, rounds)

    print(f"\n{'/bin/true':26}{'to file':>9}{'spread':>9}")
    for name, runs in results.items():
        print(f"{name:26}{1000 * median(runs.wall):6.1f} ms{spread(runs.wall):8.1f}%")
    ours = median(results["Hotwick"].wall)
    best = min(median(results[name].wall) for name in ("perf -g", DWARF))
    return [Row("Recording /bin/true, start to file", 1000 * ours, 50, "ms"),
            Row("Recording /bin/true, of perf's best", ours / best, 0.25)]


def run(folder: str, rounds: int) -> list[Row]:
    profilers = list_profilers(folder)
    rows = []

    for title, load in LOADS.items():
        commands = {name: prefix + TIMED + load for name, prefix in profilers.items()}
        results = compare_slowdowns(title, commands, 3 * rounds)
        rows += [
            Row(f"Sampling {title}: slower than an empty handler",
                get_slowdowns(results, "Hotwick", EMPTY), 2, "points"),
            Row(f"Sampling {title}: all CPU, of perf with DWARF",
                get_ratios(results["Hotwick"].cpu, results[DWARF].cpu), 1),
        ]
    return rows + compare_start(profilers, 3 * rounds)
