/* Makes a large profile for benchmarks, the same every time. Any thread. */
#pragma once

#include "engine/model/hw-profile.h"

/* Returns a new profile whose samples have @n_stacks different stacks, about 20 frames deep. Each
 * thread runs a fiftieth of them. The usual size is 1,000,000, 100,000 and 200. */
HwProfile *hw_bench_session_new (guint32 n_samples, guint32 n_stacks, guint32 n_threads);
