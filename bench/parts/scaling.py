"""How time and memory grow with ten times the samples, stacks, threads, modules and depth."""

import math
import shutil
from pathlib import Path
from statistics import median

from .timing import CLI, Row, built, read_megabytes, record, run_in_turn, run_once, weighed

SESSION = {"samples": 1_000_000, "stacks": 10_000, "threads": 100, "modules": 10, "depth": 20}
RECORDING = {"samples": 1000, "stacks": 64, "threads": 20, "modules": 20, "depth": 100}
REPORTS = {
    "Open and list": ["report"],
    "Open, invert and draw": ["export", "--format=svg", "--invert"],
}


def list_shapes(usual: dict[str, int]) -> dict[str, dict[str, int]]:
    return {"usual": usual, **{axis: usual | {axis: 10 * size} for axis, size in usual.items()}}


def compare(title: str, commands: dict[str, list[str]], own_work: dict[str, float], folder: str,
            rounds: int) -> list[Row]:
    """`own_work` holds the seconds of CPU time that are not Hotwick's."""
    peaks = {axis: f"{folder}/peak-{axis}" for axis in commands}
    results = run_in_turn({axis: weighed(peaks[axis]) + commands[axis] for axis in commands},
                          rounds)
    times = {axis: median(runs.cpu) - own_work.get(axis, 0) for axis, runs in results.items()}
    sizes = {axis: read_megabytes(path) for axis, path in peaks.items()}

    print(f"\n{title:26}{'CPU':>11}{'growth':>8}{'peak':>11}{'growth':>8}")
    for axis in commands:
        print(f"{axis if axis == 'usual' else f'10 × {axis}':26}"
              f"{1000 * times[axis]:8.0f} ms{times[axis] / times['usual']:8.1f}"
              f"{sizes[axis]:8.1f} MB{sizes[axis] / sizes['usual']:8.1f}")
    return [Row(f"{title}: most growth of {name} at 10 ×", max(values.values()) / values["usual"],
                10, "×") for name, values in (("time", times), ("memory", sizes))]


def compare_reports(folder: str, rounds: int) -> list[Row]:
    paths = {axis: f"{folder}/{axis}" for axis in list_shapes(SESSION)}
    rows = []

    for axis, shape in list_shapes(SESSION).items():
        run_once([built("bench-write"), paths[axis], *map(str, shape.values())])
    for title, arguments in REPORTS.items():
        commands = {axis: [CLI, *arguments, path] for axis, path in paths.items()}
        rows += compare(title, commands, {}, folder, rounds)
    return rows


def compare_recordings(folder: str, rounds: int) -> list[Row]:
    zlib = next(Path("/usr").glob("lib*/**/libz.so.1"))
    copies = [str(shutil.copy(zlib, f"{folder}/libz{number}.so"))
              for number in range(10 * RECORDING["modules"])]
    loads = {
        axis: [built("load-shapes"), str(shape["samples"]), str(round(math.log2(shape["stacks"]))),
               str(shape["threads"]), str(shape["depth"]), *copies[:shape["modules"]]]
        for axis, shape in list_shapes(RECORDING).items()
    }
    # The load stops by its CPU clock, so the agent's time is inside it and the rest is Hotwick's.
    own_work = {axis: shape["samples"] / 1000 for axis, shape in list_shapes(RECORDING).items()}
    commands = {axis: record(f"{folder}/session") + load for axis, load in loads.items()}
    return compare("The recorder", commands, own_work, folder, max(rounds // 2, 2))


def run(folder: str, rounds: int) -> list[Row]:
    return compare_reports(folder, rounds) + compare_recordings(folder, rounds)
