/* The pass of HW_TRANSFORM_SIMPLIFY. One thread at a time. */
#pragma once

#include "engine/query/hw-steps.h"

/* Applies the transform at @place in @query, which says what else must stay. */
gboolean hw_simplify_steps (HwStackSteps *steps, const HwProfile *profile, const HwQuery *query,
                            guint place, GCancellable *cancellable, GError **error);
