/* Lays the samples of two profiles over each other, so that one tree can hold both. Any thread. */
#pragma once

#include "engine/query/hw-query.h"

/* The overlay's metrics. */
enum {
  HW_OVERLAY_AFTER,
  HW_OVERLAY_BEFORE,
  HW_OVERLAY_AFTER_COUNT, /* samples; zero where the weight is not an estimate from sampling */
  HW_OVERLAY_BEFORE_COUNT,
};

/* Returns a new profile with what @query selects of each, transformed but not inverted. It has one
 * function, process and thread of each name. See hw_diff_new() for the errors. */
HwProfile *hw_overlay_new (HwProfile *before, HwProfile *after, const HwQuery *query,
                           GCancellable *cancellable, GError **error);
