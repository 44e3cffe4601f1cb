#include "engine/model/hw-index.h"

#include "engine/model/hw-memory.h"

#include <string.h>

#define FIRST_SIZE 64

static void
place (HwIndex *self, HwIndexSlot slot)
{
  gsize i = slot.hash & self->mask;

  while (self->slots[i].row_plus_one != 0)
    i = (i + 1) & self->mask;
  self->slots[i] = slot;
}

static void
grow (HwIndex *self)
{
  g_autofree HwIndexSlot *old = self->slots;
  gsize old_size = old != NULL ? self->mask + 1 : 0;
  gsize size = MAX (old_size * 2, FIRST_SIZE);

  self->slots = g_new0 (HwIndexSlot, size);
  hw_prefer_huge_pages (self->slots, size * sizeof (HwIndexSlot));
  self->mask = size - 1;
  for (gsize i = 0; i < old_size; i++) {
    if (old[i].row_plus_one != 0)
      place (self, old[i]);
  }
}

void
hw_index_clear (HwIndex *self)
{
  g_free (self->slots);
  *self = (HwIndex){ 0 };
}

void
hw_index_add (HwIndex *self, guint32 hash, guint32 row)
{
  if (self->length * 3 >= self->mask * 2)
    grow (self);
  place (self, (HwIndexSlot){ hash, row + 1 });
  self->length++;
}

guint32
hw_hash_bytes (gconstpointer bytes, gsize length)
{
  const guint8 *next = bytes;
  guint64 hash = length;
  guint64 word;

  for (; length >= sizeof word; next += sizeof word, length -= sizeof word) {
    memcpy (&word, next, sizeof word);
    hash = hw_hash_mix (hash ^ word);
  }
  for (word = 0; length > 0; length--)
    word = word << 8 | *next++;

  return hw_hash_mix (hash ^ word) >> 32;
}
