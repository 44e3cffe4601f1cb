#!/usr/bin/env python3
"""A moment of bench/soak, in each mode and with each clock."""

from functools import partial

from harness import MODES, tap
from soak import soak

RUNS = [*(("native", mode, "perf") for mode in MODES), ("native", "cpu", "timer"),
        ("dotnet", "cpu", "perf"), ("mono", "cpu", "perf")]

tap({f"/soak/{runtime}/{mode}/{clock}":
     partial(soak, runtime=runtime, mode=mode, clock=clock, seconds=0.5, seed=seed)
     for seed, (runtime, mode, clock) in enumerate(RUNS)})
