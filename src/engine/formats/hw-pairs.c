#include "engine/formats/hw-pairs.h"

#define FIRST_CAPACITY 16

typedef struct {
  const HwPair *pairs;
  HwPair wanted;
} Key;

static gboolean
match_pair (gconstpointer data, guint32 row)
{
  const Key *key = data;

  return key->pairs[row].first == key->wanted.first && key->pairs[row].second == key->wanted.second;
}

void
hw_pairs_clear (HwPairs *self)
{
  g_free (self->pairs);
  hw_index_clear (&self->index);
  *self = (HwPairs){ 0 };
}

guint32
hw_pairs_find (const HwPairs *self, guint32 first, guint32 second)
{
  Key key = { self->pairs, { first, second } };

  return hw_index_find (&self->index, hw_hash_pair (first, second), match_pair, &key);
}

guint32
hw_pairs_intern (HwPairs *self, guint32 first, guint32 second)
{
  guint32 found = hw_pairs_find (self, first, second);

  if (found != HW_NONE)
    return found;

  if (self->length == self->capacity) {
    self->capacity = MAX (self->capacity * 2, FIRST_CAPACITY);
    self->pairs = g_renew (HwPair, self->pairs, self->capacity);
  }
  self->pairs[self->length] = (HwPair){ first, second };
  hw_index_add (&self->index, hw_hash_pair (first, second), self->length);
  return self->length++;
}
