/* A hash index over rows that are stored elsewhere, with eight bytes a slot and no allocation per
 * row. A zeroed HwIndex is empty. One thread at a time. */
#pragma once

#include "engine/model/hw-rows.h"

typedef struct {
  guint32 hash;
  guint32 row_plus_one;
} HwIndexSlot;

typedef struct {
  HwIndexSlot *slots;
  gsize mask;
  gsize length;
} HwIndex;

typedef gboolean (*HwIndexMatch) (gconstpointer key, guint32 row);

void hw_index_clear (HwIndex *self);
void hw_index_add (HwIndex *self, guint32 hash, guint32 row);
guint32 hw_hash_bytes (gconstpointer bytes, gsize length);

/* Returns the row with @hash that @match accepts, or HW_NONE. */
static inline guint32
hw_index_find (const HwIndex *self, guint32 hash, HwIndexMatch match, gconstpointer key)
{
  if (self->slots == NULL)
    return HW_NONE;

  for (gsize i = hash & self->mask; self->slots[i].row_plus_one != 0; i = (i + 1) & self->mask) {
    if (self->slots[i].hash == hash && match (key, self->slots[i].row_plus_one - 1))
      return self->slots[i].row_plus_one - 1;
  }
  return HW_NONE;
}

static inline guint64
hw_hash_mix (guint64 value)
{
  value = (value ^ (value >> 32)) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
  return value ^ (value >> 29);
}

static inline guint32
hw_hash_pair (guint32 first, guint32 second)
{
  return hw_hash_mix (first * (G_GUINT64_CONSTANT (1) << 32) + second) >> 32;
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HwIndex, hw_index_clear)
