"""Kills the target, the supervisor, the recorder or all three at random moments. Each session must
open, say how it ended, and miss at most its last second. A target that is left must go on."""

import argparse
import os
import random
import re
import signal
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from beating import Beating
from harness import SETTINGS

VICTIMS = ["target", "recorder", "supervisor", "all"]
LATEST_KILL = 3


def kill(folder, setting, victim, delay):
    """Returns how many seconds before the kill the first beat ended that the session lacks."""
    with Beating(folder, setting) as beating:
        beating.begin()
        time.sleep(delay)
        # On a busy machine this thread may not run again until long after the kill.
        moment = time.monotonic()
        os.kill({"target": beating.target, "recorder": beating.recorder.pid,
                 "supervisor": beating.supervisor, "all": -beating.recorder.pid}[victim],
                signal.SIGKILL)
        status = 0 if beating.is_attached else 128 + signal.SIGKILL

        if victim in ("target", "all"):
            assert beating.finish()[0] == (status if victim == "target" else -signal.SIGKILL)
        else:
            beating.let_beat(2)
            beating.end(125 if victim == "supervisor" else -signal.SIGKILL)
        session, last = beating.open_session()

    assert session.info["complete"] == (victim == "target")
    assert victim == "target" or re.search("is incomplete|ended early", session.warnings), \
        f"it does not say that it was cut short: {session.warnings}"
    assert victim != "target" or beating.is_attached or session.info["exit_status"] == status
    missing = max([0, *(moment - end for end in beating.get_times()[last:])])
    assert missing <= 1, f"its last {missing:.2f} s are missing"
    return missing


def plan(seed, number):
    """Every setting meets every victim in turn."""
    settings = list(SETTINGS)
    return (settings[number % len(settings)], VICTIMS[number % len(VICTIMS)],
            random.Random(f"{seed} {number}").uniform(0, LATEST_KILL))


def try_one(seed, number):
    setting, victim, delay = plan(seed, number)
    try:
        with tempfile.TemporaryDirectory(prefix="hotwick-kill-") as folder:
            return victim, kill(Path(folder), setting, victim, delay)
    except Exception as error:
        print(f"# Kill {number} ({setting}, {victim}, after {delay:.2f} s): {error!r}", flush=True)
        return victim, None


def try_many(count, seed, jobs):
    """Returns each kill's victim, and its missing seconds or None for a failure."""
    with ThreadPoolExecutor(jobs) as pool:
        return list(pool.map(lambda number: try_one(seed, number), range(count)))


def main():
    parser = argparse.ArgumentParser(prog="bench/kills", description=__doc__)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=8, help="recordings at a time (8)")
    options = parser.parse_args()
    os.environ.update(LC_ALL="C.UTF-8", LANGUAGE="")  # the warnings are read in English
    results = try_many(options.count, options.seed, options.jobs)

    for victim in VICTIMS:
        missing = [seconds for name, seconds in results if name == victim]
        passed = [seconds for seconds in missing if seconds is not None]
        print(f"{victim:11}{len(passed):5} of {len(missing)} passed,"
              f" missing at most {max(passed, default=0):.2f} s")
    return any(seconds is None for _, seconds in results)


if __name__ == "__main__":
    sys.exit(main())
