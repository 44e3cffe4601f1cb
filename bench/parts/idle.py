"""How a recording of wall-clock time grows while 200 threads wait."""

import os
import subprocess
import sys
import time
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from .managed import SOURCE, compile_dotnet
from .timing import Row, built, record

THREADS = "200"
SECONDS = 90
# Names are found, and a wait's rows are short, until about then.
SETTLED = 30
HOUR = 3600
READINGS_APART = 10


@dataclass
class Recording:
    """A recorder that is running, and readings of its megabytes."""

    recorder: "subprocess.Popen[bytes]"
    path: Path
    times: list[float] = field(default_factory=list)
    memory: list[float] = field(default_factory=list)
    file: list[float] = field(default_factory=list)

    def read(self, seconds: float) -> None:
        if self.recorder.poll() is not None:
            sys.exit(f"{self.recorder.args!r} ended early, with status {self.recorder.returncode}")
        pages = Path(f"/proc/{self.recorder.pid}/statm").read_text(encoding="ascii").split()[1]
        self.times.append(seconds)
        self.memory.append(int(pages) * os.sysconf("SC_PAGE_SIZE") / 1e6)
        self.file.append(self.path.stat().st_size / 1e6)

    def extrapolate(self, sizes: list[float]) -> float:
        """By the median slope, since memory also goes up or down in single steps."""
        slope = median((sizes[i] - sizes[i - READINGS_APART])
                       / (self.times[i] - self.times[i - READINGS_APART])
                       for i in range(READINGS_APART, len(sizes)))
        return sizes[-1] + max(slope, 0) * (HOUR - self.times[-1])


def get_loads(folder: str) -> dict[str, list[str]]:
    loads = {"idle": [built("load-idle"), THREADS, "-1"],
             "waking every 5 s": [built("load-idle"), THREADS, "5000"],
             "waking every second": [built("load-idle"), THREADS, "1000"]}
    if dotnet := os.environ.get("HW_TEST_DOTNET10"):
        loads["idle in .NET"] = [dotnet, compile_dotnet(dotnet, SOURCE, folder), "idle", THREADS]
    return loads


def run(folder: str, _rounds: int) -> list[Row]:
    """Sizes do not depend on the machine's speed, so all loads run once, side by side."""
    recordings = {}

    with ExitStack() as stack:
        for number, (name, load) in enumerate(get_loads(folder).items()):
            path = f"{folder}/session{number}"
            recorder = stack.enter_context(subprocess.Popen(
                record(path, "--mode=wall") + load, stdin=subprocess.PIPE,
                stderr=subprocess.DEVNULL))
            recordings[name] = Recording(recorder, Path(path))
        start = time.monotonic()
        time.sleep(SETTLED)
        while (seconds := time.monotonic() - start) < SECONDS:
            for recording in recordings.values():
                recording.read(seconds)
            time.sleep(1)

    print(f"\n{'':26}{f'After {SECONDS} s':>22}{'An hour, extrapolated':>26}")
    print(f"{THREADS + ' threads':26}{'recorder':>11}{'file':>11}{'recorder':>15}{'file':>11}")
    for name, recording in recordings.items():
        print(f"{name:26}{recording.memory[-1]:8.1f} MB{recording.file[-1]:8.2f} MB"
              f"{recording.extrapolate(recording.memory):12.0f} MB"
              f"{recording.extrapolate(recording.file):8.1f} MB")
    return [Row(f"{THREADS} threads {name}: an hour, extrapolated",
                recording.extrapolate(recording.memory), 100, "MB")
            for name, recording in recordings.items()]
