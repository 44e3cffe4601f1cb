#include "wire/hw-ring.h"

#include <string.h>

/* Fills the end of the ring when the next record does not fit there. */
#define TYPE_PADDING UINT32_MAX

static HwRecord *
record_at (const HwRing *self, uint64_t position)
{
  return (HwRecord *) (self->bytes + (position & (self->size - sizeof (HwRecord))));
}

static uint32_t
room_before_end (const HwRing *self, uint64_t position)
{
  return self->size - (uint32_t) (position & (self->size - sizeof (HwRecord)));
}

void *
hw_ring_reserve (const HwRing *self, size_t size)
{
  uint64_t head, tail, padding;
  HwRecord *record;

  size = (size + 7) & ~(size_t) 7;
  do {
    /* In this order the tail cannot be ahead of the head. */
    tail = __atomic_load_n (&self->cursors->tail, __ATOMIC_ACQUIRE);
    head = __atomic_load_n (&self->cursors->head, __ATOMIC_RELAXED);
    padding = size > room_before_end (self, head) ? room_before_end (self, head) : 0;
    if (size > self->size || head - tail + padding + size > self->size)
      return NULL;
  } while (!__atomic_compare_exchange_n (&self->cursors->head, &head, head + padding + size, true,
                                         __ATOMIC_RELAXED, __ATOMIC_RELAXED));

  if (padding > 0) {
    __atomic_store_n (&record_at (self, head)->size, padding, __ATOMIC_RELAXED);
    hw_ring_commit (record_at (self, head), TYPE_PADDING);
  }
  record = record_at (self, head + padding);
  __atomic_store_n (&record->size, size, __ATOMIC_RELAXED);
  return record;
}

void
hw_ring_commit (void *record, uint32_t type)
{
  __atomic_store_n (&((HwRecord *) record)->type, type, __ATOMIC_RELEASE);
}

uint64_t
hw_ring_get_head (const HwRing *self)
{
  return __atomic_load_n (&self->cursors->head, __ATOMIC_ACQUIRE);
}

HwRingStatus
hw_ring_read (HwRing *self, uint64_t limit, bool last, HwRecord *copy)
{
  if (limit - self->position > self->size)
    return HW_RING_DAMAGED;

  while (self->position != limit) {
    HwRecord *record = record_at (self, self->position);
    uint32_t type = __atomic_load_n (&record->type, __ATOMIC_ACQUIRE);
    uint32_t size = __atomic_load_n (&record->size, __ATOMIC_RELAXED);
    bool wanted = type != 0 && type != TYPE_PADDING;

    if (type == 0 && (!last || size == 0))
      return HW_RING_BUSY;
    if (size == 0 || size % 8 != 0 || size > room_before_end (self, self->position) ||
        size > limit - self->position)
      return HW_RING_DAMAGED;

    if (wanted) {
      memcpy (copy, record, size);
      *copy = (HwRecord){ size, type };
    }
    self->position += size;
    /* After the last read a writer may still be at work here, so the room is not given back. */
    if (!last) {
      memset (record, 0, size);
      __atomic_store_n (&self->cursors->tail, self->position, __ATOMIC_RELEASE);
    }
    if (wanted)
      return HW_RING_RECORD;
  }
  return HW_RING_EMPTY;
}
