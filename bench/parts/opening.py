"""Opening about 200,000 samples, beside perf report and Hotspot."""

from pathlib import Path
from statistics import median

from .sessions import count_perf_samples, count_samples, python_load
from .timing import (CAPPED, CLI, Row, built, perf_record, get_ratios, read_megabytes, record,
                     run_in_turn, run_once, spread, weighed)

RATE = 10_000
SECONDS = 20


def run(folder: str, rounds: int) -> list[Row]:
    ours, theirs = f"{folder}/session", f"{folder}/perf"

    # One inside the other, so that both see the same run.
    run_once(perf_record(theirs, "--call-graph", "dwarf", "-m", "4096", rate=RATE)
             + record(ours, f"--interval={1_000_000 // RATE}") + python_load(SECONDS))
    commands = {
        "hotwick-cli report": [CLI, "report", "--view=tree", ours],
        "The window": [built("bench-window"), "open", ours],
        "perf report": [*CAPPED, "perf", "report", "--stdio", "-i", theirs],
    }
    # Hotspot cannot be timed from outside. It draws nothing until its parser has finished.
    for parser in Path("/usr").glob("lib*/**/libexec/hotspot-perfparser"):
        commands["Hotspot's parser alone"] = [*CAPPED, str(parser), "--input", theirs,
                                              "--output", "/dev/null"]
    peaks = {name: f"{folder}/peak-{number}" for number, name in enumerate(commands)}
    results = run_in_turn({name: weighed(peaks[name]) + commands[name] for name in commands},
                          max(rounds // 2, 2))
    times = {name: runs.wall for name, runs in results.items()}
    times["The window"] = [time / 1000 for time in results["The window"].get_figures("open")]

    print(f"\nOpening {count_samples(ours):,} samples; perf has {count_perf_samples(theirs):,}")
    print(f"{'':26}{'time':>9}{'spread':>9}{'peak':>11}")
    for name, values in times.items():
        print(f"{name:26}{median(values):7.3f} s{spread(values):8.1f}%"
              f"{read_megabytes(peaks[name]):8.0f} MB")
    if "Hotspot's parser alone" not in times:
        print("Hotspot is not installed, so the window is compared with nothing.")
    pairs = [("hotwick-cli report", "perf report"), ("The window", "Hotspot's parser alone")]
    return [Row(f"Opening: {name}, of {peer}", median(times[name]) / median(times[peer]), 1 / 20)
            for name, peer in pairs if peer in times]


def run_perf_data(folder: str, rounds: int) -> list[Row]:
    """Both read one file, with DWARF stacks."""
    data = f"{folder}/perf.data"
    run_once(perf_record(data, "--call-graph", "dwarf", "-m", "4096", rate=RATE)
             + python_load(SECONDS))
    commands = {"hotwick-cli report": [CLI, "report", "--view=tree", data],
                "perf report": [*CAPPED, "perf", "report", "--stdio", "-i", data]}
    peaks = {name: f"{folder}/peak-{number}" for number, name in enumerate(commands)}
    results = run_in_turn({name: weighed(peaks[name]) + commands[name] for name in commands},
                          max(rounds // 2, 2))

    print(f"\nOpening a perf.data of {count_samples(data):,} samples")
    print(f"{'':26}{'time':>9}{'spread':>9}{'CPU':>10}{'peak':>11}")
    for name, runs in results.items():
        print(f"{name:26}{median(runs.wall):7.3f} s{spread(runs.wall):8.1f}%"
              f"{median(runs.cpu):8.2f} s{read_megabytes(peaks[name]):8.0f} MB")
    return [Row("Opening a perf.data: hotwick-cli report, of perf report",
                get_ratios(results["hotwick-cli report"].wall, results["perf report"].wall), 1 / 5)]
