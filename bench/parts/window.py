"""How soon the real window answers: after a recording, and on sessions of many samples."""

from statistics import median, quantiles

from .sampling import LOADS
from .timing import Row, built, run_in_turn, run_once, spread

WINDOW = built("bench-window")
QUERIES = ("range", "invert", "invert-every-node", "search")


def time_endings(rounds: int) -> list[Row]:
    results = run_in_turn({name: [WINDOW, "record", *load] for name, load in LOADS.items()}, rounds)

    print(f"\n{'From the exit until':26}{'drawn':>11}{'spread':>9}{'with lines':>13}")
    for name, runs in results.items():
        drawn = runs.get_figures("drawn")
        print(f"{name:26}{median(drawn):8.0f} ms{spread(drawn):8.1f}%"
              f"{median(runs.get_figures('final')):10.0f} ms")
    return [Row(f"{name} exits, until its flame graph is drawn",
                median(runs.get_figures("drawn")), 200, "ms") for name, runs in results.items()]


def browse(path: str, samples: int, rounds: int) -> list[Row]:
    run_once([built("bench-write"), path, str(samples)])
    runs = run_in_turn({"": [WINDOW, "browse", path]}, rounds)[""]
    limits = {"open": 2000, "megabytes": 600, **dict.fromkeys(QUERIES, 150),
              "flame-frame": 16, "timeline-frame": 16}
    title = f"{samples:,} samples"
    rows = []

    print(f"\n{title:26}{'median':>9}{'spread':>9}{'95%':>9}")
    for name, limit in limits.items():
        values = runs.get_figures(name)
        high = quantiles(values, n=20, method="inclusive")[-1]
        print(f"{name:26}{median(values):9.1f}{spread(values):8.1f}%{high:9.1f}")
        figure = high if name.endswith("frame") else median(values)
        rows.append(Row(f"{title}: {name}", figure, limit, "MB" if name == "megabytes" else "ms"))
    return [*rows, Row(f"{title}: frames while idle", max(runs.get_figures("idle-frames")), 0)]


def run(folder: str, rounds: int) -> list[Row]:
    path = f"{folder}/session"
    return time_endings(rounds) + browse(path, 10**6, rounds) + browse(path, 10**7, rounds)
