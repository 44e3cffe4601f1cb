/* Makes a large profile for benchmarks, the same every time. Any thread. */
#pragma once

#include "engine/model/hw-profile.h"

/* Returns a new profile of the sizes that these @n_numbers arguments give, in order. Usually it has
 * 1,000,000 samples of 100,000 different stacks, 200 threads, 10 modules of 500 functions each, and
 * a depth of about 20. Each thread runs a fiftieth of the stacks. */
HwProfile *hw_bench_session_new (int n_numbers, char **numbers);
