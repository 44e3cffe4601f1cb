/* A file that holds both sides of a comparison, as difffolded writes it. It opens as one profile
 * with a metric for each side. Any thread. */
#pragma once

#include "engine/model/hw-profile.h"

#define HW_COMPARISON_ORIGIN "difffolded"
#define HW_METRIC_BEFORE "before"
#define HW_METRIC_AFTER "after"

gboolean hw_profile_is_comparison (const HwProfile *profile);

/* Returns a new profile, as one of the two files of folded stacks would have opened. @side is one
 * of the two metrics. */
HwProfile *hw_comparison_dup_side (const HwProfile *profile, const char *side);
