/* A ring of records in shared memory, with any number of writers and one reader.
 *
 * Writing never waits and is safe in a signal handler. The reader trusts nothing in the ring: each
 * side keeps the ring's place and size in its own memory, and records are copied before use. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Aligned alike in 32-bit and 64-bit processes. */
typedef uint64_t HwU64 __attribute__ ((aligned (8)));

/* Counts of bytes since the start, on separate cache lines. */
typedef struct {
  _Alignas(64) HwU64 head;
  _Alignas(64) HwU64 tail;
} HwRingCursors;

typedef struct {
  uint32_t size; /* with this header, and a multiple of 8 */
  uint32_t type; /* 0 until the record is whole */
} HwRecord;

typedef struct {
  HwRingCursors *cursors;
  uint8_t *bytes;
  uint32_t size;     /* a power of two */
  uint64_t position; /* the reader's own copy of the tail */
} HwRing;

typedef enum {
  HW_RING_RECORD,
  HW_RING_EMPTY,
  HW_RING_BUSY, /* the next record is still being written */
  HW_RING_DAMAGED,
} HwRingStatus;

/* Returns @size zeroed bytes that start with an HwRecord, or NULL if the ring is full. */
void *hw_ring_reserve (const HwRing *self, size_t size);
void hw_ring_commit (void *record, uint32_t type);

/* How far the writers have got. Pass it to hw_ring_read() as @limit. */
uint64_t hw_ring_get_head (const HwRing *self);

/* Moves the next record to @copy, which has room for the whole ring. With @last, there will be no
 * later read, so records that were never finished are passed over. */
HwRingStatus hw_ring_read (HwRing *self, uint64_t limit, bool last, HwRecord *copy);
