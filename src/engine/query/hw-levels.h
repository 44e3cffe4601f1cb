/* The counters that measure a level, and not a rate. Each has a lane of its own. Any thread. */
#pragma once

#include "engine/query/hw-text.h"

typedef struct {
  HwCounter counter;
  const char *name;  /* for scripts */
  const char *title; /* to be translated */
  HwUnit unit;
  gboolean is_runtime; /* it is recorded with a runtime's events */
} HwLevel;

/* In the order of their lanes. The last has no name. */
extern const HwLevel hw_levels[];

/* Returns NULL for a rate. */
const HwLevel *hw_levels_find (HwCounter counter);
/* Returns new text. */
char *hw_level_dup_value (const HwLevel *self, gint64 value, HwTextFlags flags);
