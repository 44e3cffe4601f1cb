"""Times commands side by side, for the benchmarks that compare Hotwick with other profilers."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median, quantiles

BUILD = Path(__file__).resolve().parent.parent / "build"
CLI = str(BUILD / "src/cli/hotwick-cli")


@dataclass
class Runs:
    """Seconds, for each run of one command."""

    wall: list[float] = field(default_factory=list)
    cpu: list[float] = field(default_factory=list)  # of every process, the profiler's too
    outputs: list[str] = field(default_factory=list)


def run_once(command: list[str], runs: Runs) -> None:
    before = os.times()
    start = time.monotonic()
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    runs.wall.append(time.monotonic() - start)
    after = os.times()
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)} failed with status {done.returncode}:\n{done.stderr}")
    runs.cpu.append(
        after.children_user + after.children_system - before.children_user - before.children_system
    )
    runs.outputs.append(done.stdout)


def run_in_turn(commands: dict[str, list[str]], rounds: int) -> dict[str, Runs]:
    """Alternates between the commands, so that a change in the machine's speed hits all alike."""
    results = {name: Runs() for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            run_once(command, results[name])
    return results


def spread(values: list[float]) -> float:
    """Half the distance between the quartiles, as a per cent of the median."""
    low, middle, high = quantiles(values, n=4)
    return 50 * (high - low) / middle


def compare_slowdowns(title: str, commands: dict[str, list[str]], rounds: int) -> None:
    """Prints a table. Each command prints its load's nanoseconds, and one is called "bare"."""
    results = run_in_turn(commands, rounds)
    inside = {name: [int(text) / 1e9 for text in runs.outputs] for name, runs in results.items()}

    print(f"\n{title:26}{'load':>9}{'spread':>9}{'slower':>9}{'all CPU':>10}{'to file':>10}")
    for name, runs in results.items():
        slower = 100 * (median(a / b for a, b in zip(inside[name], inside["bare"])) - 1)
        print(f"{name:26}{median(inside[name]):7.3f} s{spread(inside[name]):8.1f}%{slower:8.1f}%"
              f"{median(runs.cpu):8.2f} s{median(runs.wall):8.2f} s")
