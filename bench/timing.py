"""Times commands side by side, for the benchmarks that compare Hotwick with other profilers."""

import os
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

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
    low, middle, high = statistics.quantiles(values, n=4)
    return 50 * (high - low) / middle
