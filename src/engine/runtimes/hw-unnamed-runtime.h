/* Finds a runtime whose code lacks names or callers in a profile, and would have them with the
 * right flags. Any thread. */
#pragma once

#include "engine/model/hw-profile.h"
#include "engine/runtimes/hw-runtime.h"

/* Returns NULL unless that is so in a notable share of the samples. */
const HwRuntime *hw_unnamed_runtime_find (const HwProfile *profile);

/* Returns the new value of its variable, with the flags and what @environment, which may be NULL,
 * has there; or NULL if it has the flags already. */
char *hw_unnamed_runtime_dup_flags (const HwRuntime *runtime, GStrv environment);

/* Adds a warning that tells the flags, if they are called for. */
void hw_unnamed_runtime_warn (HwBuilder *builder, gint64 time);
