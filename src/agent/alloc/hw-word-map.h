/* A hash table from one word to another, in mapped memory that a forked child does not inherit. A
 * zeroed HwWordMap is empty, and no key is 0. One thread at a time. */
#pragma once

#include "agent/core/hw-hash.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
  uint64_t key;
  uint64_t value;
} HwSlot;

typedef struct {
  HwSlot *slots;
  size_t mask;
  size_t length;
  size_t limit;
} HwWordMap;

bool hw_word_map_grow (HwWordMap *self);
void hw_word_map_clear (HwWordMap *self);
/* Returns the value that @key had, or 0. */
uint64_t hw_word_map_remove (HwWordMap *self, uint64_t key);

/* Blocks that lie within 128 bytes tend to be freed together, so they share a cache line here. */
static inline size_t
hw_word_map_get_bucket (const HwWordMap *self, uint64_t key)
{
  size_t line = key / 128 * UINT64_C (0x9e3779b97f4a7c15) >> 32;

  return (line * 4 + key / 32 % 4) & self->mask;
}

/* The slot that holds @key, or the empty one where it belongs. */
static inline HwSlot *
hw_word_map_probe (const HwWordMap *self, uint64_t key)
{
  size_t i = hw_word_map_get_bucket (self, key);

  while (self->slots[i].key != key && self->slots[i].key != 0)
    i = (i + 1) & self->mask;
  return &self->slots[i];
}

/* Returns 0 if @key is not there. */
static inline uint64_t
hw_word_map_lookup (const HwWordMap *self, uint64_t key)
{
  return self->length > 0 ? hw_word_map_probe (self, key)->value : 0;
}

/* Returns the place of @key's value, which is 0 if it is new, or NULL if there is no memory. */
static inline uint64_t *
hw_word_map_intern (HwWordMap *self, uint64_t key)
{
  HwSlot *slot;

  if (self->length == self->limit && !hw_word_map_grow (self))
    return NULL;

  slot = hw_word_map_probe (self, key);
  self->length += slot->key == 0;
  slot->key = key;
  return &slot->value;
}
