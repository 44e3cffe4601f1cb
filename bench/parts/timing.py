"""Times commands side by side."""

import resource
import subprocess
import sys
import time
from dataclasses import dataclass, field
from math import comb
from pathlib import Path
from random import Random
from statistics import median, quantiles

BUILD = Path(__file__).resolve().parent.parent.parent / "build"
CLI = str(BUILD / "src/cli/hotwick-cli")
DENY_PERF = [str(BUILD / "tests/record/programs/restrict"), "--deny-perf"]
# Some profilers ask for all the memory there is.
CAPPED = ["sh", "-c", 'ulimit -v 6000000; exec "$@"', "sh"]
# Prints a load's nanoseconds, so that a profiler's start and finish are counted apart.
TIMED = ["bash", "-c", 'start=${EPOCHREALTIME/[.,]}; "$@" > /dev/null || exit;'
         " echo $((${EPOCHREALTIME/[.,]} - start))000", "bash"]


@dataclass
class Row:
    """A figure, or its value in each round, and the most that it should be."""

    work: str
    figure: float | list[float]
    limit: float
    unit: str = ""


@dataclass
class Runs:
    """Seconds, for each run of one command."""

    wall: list[float] = field(default_factory=list)
    cpu: list[float] = field(default_factory=list)  # of every process, the profiler's too
    outputs: list[str] = field(default_factory=list)

    def get_figures(self, name: str) -> list[float]:
        """The numbers on the lines of output that start with this word."""
        lines = [line.split() for text in self.outputs for line in text.splitlines()]
        return [float(words[1]) for words in lines if words[:1] == [name]]


def built(name: str) -> str:
    return str(BUILD / "bench" / name)


def record(path: str, *options: str) -> list[str]:
    return [CLI, "record", *options, "-o", path, "--"]


def perf_record(path: str, *options: str, rate: int = 1000) -> list[str]:
    """These options spare perf its slow start, and its copies of the binaries."""
    return [*CAPPED, "perf", "record", "-q", "--no-bpf-event", "-N", "-F", str(rate), *options,
            "-o", path, "--"]


def weighed(path: str) -> list[str]:
    """Has a command's peak KiB written to a file. Python's own would hide that of its child."""
    return ["time", "-f", "%M", "-o", path]


def read_megabytes(path: str) -> float:
    return int(Path(path).read_text(encoding="ascii")) * 1024 / 1e6


def get_children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_once(command: list[str], runs: Runs | None = None) -> Runs:
    runs = runs or Runs()
    cpu = get_children_cpu()
    start = time.monotonic()
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    runs.wall.append(time.monotonic() - start)
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)} failed with status {done.returncode}:\n{done.stderr}")
    runs.cpu.append(get_children_cpu() - cpu)
    runs.outputs.append(done.stdout)
    return runs


def run_in_turn(commands: dict[str, list[str]], rounds: int) -> dict[str, Runs]:
    """Alternates between the commands, so that a change in the machine's speed hits all alike."""
    results = {name: Runs() for name in commands}
    for turn in range(rounds):
        # What a command leaves behind, such as a file to write back, must hit each in turn.
        for name in Random(turn).sample(list(commands), len(commands)):
            run_once(commands[name], results[name])
    return results


def spread(values: list[float]) -> float:
    """Half the distance between the quartiles, as a per cent of the median."""
    low, middle, high = quantiles(values, n=4, method="inclusive")
    return 50 * (high - low) / middle if middle else 0


def find_interval(values: list[float]) -> tuple[float, float]:
    """The 95% interval of the median, by the sign test. Under nine rounds it is their range."""
    count = len(values)
    outside = 0

    while sum(comb(count, k) for k in range(outside + 2)) * 40 <= 2 ** count:
        outside += 1
    return sorted(values)[outside], sorted(values)[-1 - outside]


def get_ratios(ours: list[float], theirs: list[float]) -> list[float]:
    return [a / b for a, b in zip(ours, theirs)]


def get_load_times(runs: Runs) -> list[float]:
    return [int(text) / 1e9 for text in runs.outputs]


def get_slowdowns(results: dict[str, Runs], name: str, base: str = "bare") -> list[float]:
    """For each round, the time that is added to that of `base`, as a per cent of the bare time."""
    times = (get_load_times(results[key]) for key in (name, base, "bare"))
    return [100 * (ours - theirs) / bare for ours, theirs, bare in zip(*times)]


def compare_slowdowns(title: str, commands: dict[str, list[str]], rounds: int) -> dict[str, Runs]:
    """Prints a table. Each command prints its load's nanoseconds, and one is called "bare"."""
    results = run_in_turn(commands, rounds)

    print(f"\n{title:26}{'load':>9}{'spread':>9}{'slower':>9}{'95% interval':>18}"
          f"{'all CPU':>10}{'to file':>10}")
    for name, runs in results.items():
        times, slowdowns = get_load_times(runs), get_slowdowns(results, name)
        low, high = find_interval(slowdowns)
        print(f"{name:26}{median(times):7.3f} s{spread(times):8.1f}%"
              f"{median(slowdowns):8.1f}%{low:8.1f} to{high:6.1f}%"
              f"{median(runs.cpu):8.2f} s{median(runs.wall):8.2f} s")
    return results


def compare_costs(title: str, results: dict[str, Runs], figure: str,
                  decimals: int) -> dict[str, list[float]]:
    """Prints a table of the nanoseconds that the commands print as `figure`, and returns what each
    adds to the first."""
    costs = {name: runs.get_figures(figure) for name, runs in results.items()}
    bare = median(next(iter(costs.values())))
    added = {name: [cost - bare for cost in values] for name, values in costs.items()}

    print(f"\n{title:26}{'a ' + figure:>10}{'spread':>9}{'added':>10}{'all CPU':>10}")
    for name, runs in results.items():
        print(f"{name:26}{median(costs[name]):7.{decimals}f} ns{spread(costs[name]):8.1f}%"
              f"{median(added[name]):7.{decimals}f} ns{median(runs.cpu):8.2f} s")
    return added
