/* The words that other tools use for units. Any thread. */
#pragma once

#include "engine/model/hw-rows.h"

/* One of a file's units is ten to the power @exponent of @unit. */
typedef struct {
  HwUnit unit;
  int exponent;
} HwScale;

/* Reads "milliseconds", "bytes", "10ns" or "1e-2 count". Any other text is a plain count. */
HwScale hw_scale_parse (const char *text);

/* Returns a new string that hw_scale_parse() reads back, such as "nanoseconds". */
char *hw_scale_describe (const HwMetric *metric);
