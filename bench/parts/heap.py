"""Opening and analysing a heap snapshot, and how that grows with the heap."""

from pathlib import Path
from statistics import median

from .timing import CLI, Row, built, read_megabytes, run_in_turn, run_once, spread, weighed

SMALL, LARGE = 500_000, 5_000_000


def run(folder: str, rounds: int) -> list[Row]:
    paths = {size: f"{folder}/{size}" for size in (SMALL, 1_500_000, LARGE)}
    for size, path in paths.items():
        run_once([built("bench-heap"), path, str(size)])
    results = run_in_turn({path: weighed(f"{path}.peak") + [CLI, "report", "--view=heap", path]
                           for path in paths.values()}, rounds)
    times = {size: median(results[path].wall) for size, path in paths.items()}
    peaks = {size: read_megabytes(f"{path}.peak") * 1e6 for size, path in paths.items()}

    print(f"\n{'Objects in a heap':26}{'time':>9}{'spread':>9}{'CPU':>10}{'peak, each':>13}"
          f"{'file, each':>13}")
    for size, path in paths.items():
        print(f"{size:<26,}{times[size]:7.3f} s{spread(results[path].wall):8.1f}%"
              f"{median(results[path].cpu):8.2f} s{peaks[size] / size:11.1f} B"
              f"{Path(path).stat().st_size / size:11.1f} B")
    return [Row("Heap: opening and analysing 5 million objects", times[LARGE], 5, "s"),
            Row("Heap: peak memory for each object", peaks[LARGE] / LARGE, 100, "B"),
            Row("Heap: growth of time at 10 ×", times[LARGE] / times[SMALL], 10, "×"),
            Row("Heap: growth of memory at 10 ×", peaks[LARGE] / peaks[SMALL], 10, "×")]
