/* What the processes of a recording of calls or coverage share. Only for the recorder's thread,
 * once the recording has begun. */
#pragma once

#include "engine/recording/hw-source.h"
#include "engine/sources/agent/calls/hw-call-clock.h"

/* Its name among the recording's shared data. */
#define HW_CALLS_KEY "calls"

typedef struct {
  HwSource source;
  HwCallClock clock;
  gboolean is_coverage;
  guint32 wall_metric; /* HW_NONE for coverage */
  guint32 calls_metric;

  gboolean has_calls;
  gboolean has_runtime; /* one that counts calls has loaded the agent */
  gboolean has_stated_cost;
  guint32 n_listed;       /* the modules whose methods have been listed for coverage */
  GHashTable *with_lines; /* a set of those whose lines have been listed too */
} HwCalls;
