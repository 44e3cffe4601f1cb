"""How fast each format opens, and in how much memory."""

from statistics import median

from .timing import Row, built, run_in_turn, run_once, spread

SAMPLES = "500000"
SPEED_COLUMN = 5


def run(_folder: str, rounds: int) -> list[Row]:
    print(f"\n{run_once([built('bench-import')]).outputs[0]}")
    commands = {name: [built("bench-import"), SAMPLES, name] for name in ("folded", "perf-script")}
    rows = []

    for name, runs in run_in_turn(commands, rounds).items():
        speeds = [float(text.splitlines()[1].split()[SPEED_COLUMN]) for text in runs.outputs]
        print(f"{name:26}{median(speeds):5.0f} MB/s{spread(speeds):8.1f}%")
        rows.append(Row(f"Importing 200 MB of {name}", 200 / median(speeds), 1, "s"))
    return rows
