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

typedef struct {
  HwSeriesBlock *blocks; /* NULL in a zeroed series */
  guint32 *offsets;
  gsize n_blocks;
} HwSeries;

/* Makes room for @length numbers and one more. */
void hw_series_init (HwSeries *self, gsize length);
void hw_series_clear (HwSeries *self);

void hw_series_set_block (HwSeries *self, gsize block, const gint64 values[HW_SERIES_BLOCK]);
/* For a series in which each number is the sum of all the weights before it. The sums hold after
 * hw_series_join_sums(). */
void hw_series_set_weights (HwSeries *self, gsize block, const gint64 weights[HW_SERIES_BLOCK]);
void hw_series_join_sums (HwSeries *self);

static inline gint64
hw_series_get (const HwSeries *self, gsize place)
{
  const HwSeriesBlock *block = &self->blocks[place / HW_SERIES_BLOCK];

  return block->base +
         (block->wide != NULL ? block->wide[place % HW_SERIES_BLOCK] : self->offsets[place]);
}
