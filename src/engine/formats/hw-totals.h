/* A query's samples, summed for each stack, for exporters. One thread at a time. */
#pragma once

#include "engine/formats/hw-formats.h"
#include "engine/formats/hw-pairs.h"

typedef struct {
  HwProfile *profile; /* with the query applied, so its first metric is the query's */
  HwPairs rows;       /* each a thread and a stack */
  GArray *weights;    /* gint64, each row's metrics together */
  guint32 *depths;    /* of each of the profile's stacks, as hw_limits_dup_depths() gives them */
} HwTotals;

/* Unless @by_thread, every row's thread is HW_NONE. */
HwTotals *hw_totals_new (const HwExport *job, gboolean by_thread, GError **error);
void hw_totals_free (HwTotals *self);

gboolean hw_totals_has_negative (const HwTotals *self, guint32 metric);
/* Fails if the first metric has a negative total, which the format called @title cannot hold. */
gboolean hw_totals_check_positive (const HwTotals *self, const char *title, GError **error);

static inline const gint64 *
hw_totals_get (const HwTotals *self, guint32 row)
{
  return &g_array_index (self->weights, gint64, (gsize) row * self->profile->n_metrics);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwTotals, hw_totals_free)
