/* What the processes of a recording of calls or coverage share. Only for the recorder's thread,
 * once the recording has begun. */
#pragma once

#include "engine/record/calls/hw-call-clock.h"
#include "engine/record/hw-source.h"

struct _HwCalls {
  HwSource source;
  HwCallClock clock;
  gboolean is_coverage;
  guint32 wall_metric; /* HW_NONE for coverage */
  guint32 calls_metric;

  gboolean has_calls;
  gboolean has_stated_cost;
  guint32 n_listed; /* the modules whose methods have been listed for coverage */
};

/* Adds the metrics, and sets @recording's `calls` if its mode counts them. It must come after the
 * agents' source, whose settings it adds to. */
HwSource *hw_calls_source_new (HwRecording *recording);
