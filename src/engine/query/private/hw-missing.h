/* Sums the weight that was measured but has no stack. Any thread. */
#pragma once

#include "engine/model/hw-profile.h"

typedef struct {
  gint64 total;        /* of the whole metric, these included */
  gint64 unsampled;    /* under HW_NAME_UNSAMPLED */
  gint64 kernel;       /* under HW_NAME_KERNEL_NOT_SAMPLED */
  gint64 not_recorded; /* under HW_NAME_NOT_RECORDED */
} HwMissing;

/* All are 0 for a @metric that @profile lacks. */
HwMissing hw_missing_sum (const HwProfile *profile, guint32 metric);

static inline gint64
hw_missing_get_all (const HwMissing *self)
{
  return self->unsampled + self->kernel + self->not_recorded;
}
