/* Numbers distinct pairs of integers from 0, in order of first sight. A zeroed HwPairs is empty.
 * One thread at a time. */
#pragma once

#include "engine/model/hw-index.h"

typedef struct {
  guint32 first;
  guint32 second;
} HwPair;

typedef struct {
  HwPair *pairs;
  guint32 length;

  /*< private >*/
  gsize capacity;
  HwIndex index;
} HwPairs;

void hw_pairs_clear (HwPairs *self);
/* Returns HW_NONE for a pair that was never interned. */
guint32 hw_pairs_find (const HwPairs *self, guint32 first, guint32 second);
guint32 hw_pairs_intern (HwPairs *self, guint32 first, guint32 second);

/* The same, for a 64-bit id. */
#define hw_pairs_find_id(self, id) hw_pairs_find (self, (guint64) (id) >> 32, (guint32) (id))
#define hw_pairs_intern_id(self, id) hw_pairs_intern (self, (guint64) (id) >> 32, (guint32) (id))

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HwPairs, hw_pairs_clear)
