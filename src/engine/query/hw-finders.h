/* The table of finders, each of which looks for one kind of finding. Any thread. */
#pragma once

#include "engine/query/hw-summary.h"

/* Adds to @findings what passes its threshold. @summary is whole but for its findings. It runs for
 * each snapshot of a recording, so it returns at once if the profile has no data of its kind. */
typedef void HwFinder (const HwSummary *summary, GCancellable *cancellable, GPtrArray *findings);

/* Returns a new array of what all the finders find, in the table's order. */
GPtrArray *hw_finders_run (const HwSummary *summary, GCancellable *cancellable);
