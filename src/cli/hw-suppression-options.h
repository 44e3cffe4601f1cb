/* The options that choose which leaks count, for every command that shows them. Main thread. */
#pragma once

#include "engine/model/hw-profile.h"

typedef struct _HwSuppressionOptions HwSuppressionOptions;

/* The result belongs to @context. */
HwSuppressionOptions *hw_suppression_options_add (GOptionContext *context);
/* Returns a new profile, as hw_suppressions_apply() does. */
HwProfile *hw_suppression_options_apply (const HwSuppressionOptions *self, HwProfile *profile,
                                         GError **error);
