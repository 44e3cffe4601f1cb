/* A long column of 64-bit numbers, in 4 bytes each wherever neighbours are close, as times and
 * running sums are. Fill every block once, in any order; any thread may then read it. */
#pragma once

#include <glib.h>

#define HW_SERIES_BLOCK 64

typedef struct {
  gint64 base;
  gint64 total; /* of the weights, in a series of sums */
  gint64 *wide; /* in place of the offsets, if one of them does not fit */
} HwSeriesBlock;

typedef struct _HwSeries HwSeries;
struct _HwSeries {
  HwSeriesBlock *blocks; /* NULL in a zeroed series */
  guint32 *offsets;
  gsize n_blocks;

  /* In place of the offsets, in a subset. */
  const HwSeries *whole;
  guint64 *masks;
};

/* Makes room for @length numbers and one more. */
void hw_series_init (HwSeries *self, gsize length);
void hw_series_clear (HwSeries *self);

void hw_series_set_block (HwSeries *self, gsize block, const gint64 values[HW_SERIES_BLOCK]);
/* For a series in which each number is the sum of all the weights before it. The sums hold after
 * hw_series_join_sums(). */
void hw_series_set_weights (HwSeries *self, gsize block, const gint64 weights[HW_SERIES_BLOCK]);
void hw_series_join_sums (HwSeries *self);

/* For the sums of some of the weights of @whole, which must outlast it. That takes a bit for each.
 */
void hw_series_init_subset (HwSeries *self, const HwSeries *whole);
/* Each of @weights is that of the whole, or 0. */
void hw_series_set_subset (HwSeries *self, gsize block, const gint64 weights[HW_SERIES_BLOCK]);
gint64 hw_series_get_subset (const HwSeries *self, gsize place);

static inline gboolean
hw_series_subset_has (const HwSeries *self, gsize place)
{
  return self->masks[place / HW_SERIES_BLOCK] >> place % HW_SERIES_BLOCK & 1;
}

/* Not for a subset. */
static inline gint64
hw_series_get (const HwSeries *self, gsize place)
{
  const HwSeriesBlock *block = &self->blocks[place / HW_SERIES_BLOCK];

  return block->base +
         (block->wide != NULL ? block->wide[place % HW_SERIES_BLOCK] : self->offsets[place]);
}
