#include "engine/query/private/hw-series.h"

#include "engine/query/private/hw-result.h"

void
hw_series_init (HwSeries *self, gsize length)
{
  self->n_blocks = length / HW_SERIES_BLOCK + 1;
  self->blocks = g_new0 (HwSeriesBlock, self->n_blocks);
  self->offsets = hw_renew_large (guint32, NULL, self->n_blocks * HW_SERIES_BLOCK);
}

void
hw_series_clear (HwSeries *self)
{
  for (gsize i = 0; i < self->n_blocks; i++)
    g_free (self->blocks[i].wide);
  g_free (self->blocks);
  g_free (self->offsets);
  g_free (self->masks);
  *self = (HwSeries){ 0 };
}

void
hw_series_set_block (HwSeries *self, gsize block, const gint64 values[HW_SERIES_BLOCK])
{
  guint32 *offsets = self->offsets + block * HW_SERIES_BLOCK;
  /* Room on both sides, since a weight may be negative. */
  gint64 base = values[0] - (1 << 28);
  guint64 bits = 0;

  for (gsize i = 0; i < HW_SERIES_BLOCK; i++) {
    bits |= (guint64) (values[i] - base);
    offsets[i] = (guint32) (values[i] - base);
  }
  if (bits <= G_MAXUINT32)
    self->blocks[block].base = base;
  else
    self->blocks[block].wide = g_memdup2 (values, HW_SERIES_BLOCK * sizeof *values);
}

void
hw_series_set_weights (HwSeries *self, gsize block, const gint64 weights[HW_SERIES_BLOCK])
{
  gint64 sums[HW_SERIES_BLOCK];
  gint64 total = 0;

  for (gsize i = 0; i < HW_SERIES_BLOCK; i++) {
    sums[i] = total;
    total += weights[i];
  }
  hw_series_set_block (self, block, sums);
  self->blocks[block].total = total;
}

void
hw_series_init_subset (HwSeries *self, const HwSeries *whole)
{
  self->n_blocks = whole->n_blocks;
  self->blocks = g_new0 (HwSeriesBlock, self->n_blocks);
  self->whole = whole;
  self->masks = g_new (guint64, self->n_blocks);
}

void
hw_series_set_subset (HwSeries *self, gsize block, const gint64 weights[HW_SERIES_BLOCK])
{
  guint64 mask = 0;
  gint64 total = 0;

  for (gsize i = 0; i < HW_SERIES_BLOCK; i++) {
    mask |= (guint64) (weights[i] != 0) << i;
    total += weights[i];
  }
  self->masks[block] = mask;
  self->blocks[block].total = total;
}

/* Adds each run of weights that is in the subset. None reaches the end of the block. */
gint64
hw_series_get_subset (const HwSeries *self, gsize place)
{
  gsize block = place / HW_SERIES_BLOCK, first = block * HW_SERIES_BLOCK;
  guint64 mask = self->masks[block] & ((G_GUINT64_CONSTANT (1) << (place - first)) - 1);
  gint64 sum = self->blocks[block].base;

  while (mask != 0) {
    guint64 carried = mask + (mask & -mask);

    sum += hw_series_get (self->whole, first + __builtin_ctzll (carried)) -
           hw_series_get (self->whole, first + __builtin_ctzll (mask));
    mask &= carried;
  }
  return sum;
}

void
hw_series_join_sums (HwSeries *self)
{
  gint64 total = 0;

  for (gsize i = 0; i < self->n_blocks; i++) {
    self->blocks[i].base += total;
    total += self->blocks[i].total;
  }
}
