#include "agent/managed/hw-heap-writer.h"

#include "agent/core/hw-arch.h"
#include "agent/core/hw-link.h"

#include <string.h>

#define LIST_SIZE 16384
#define MAX_ITEM_SIZE 40

/* How many sixteenths of the ring may be in use for a record to be added. What comes last in a
 * snapshot matters most. */
typedef enum {
  SHARE_OF_LISTS = 13,
  SHARE_OF_NAMES = 15,
  SHARE_OF_STEPS = 16,
} Share;

typedef struct {
  uintptr_t last_address;
  uint32_t length;
  uint8_t bytes[LIST_SIZE];
} List;

static List objects, references;
static bool has_overflowed;

static void *
reserve (size_t size, Share share)
{
  const HwLink *link = hw_link_get ();
  void *record = NULL;

  if (link != NULL) {
    uint64_t tail = __atomic_load_n (&link->data.cursors->tail, __ATOMIC_ACQUIRE);

    if (hw_ring_get_head (&link->data) - tail + size <= (uint64_t) link->data.size / 16 * share)
      record = hw_ring_reserve (&link->data, size);
  }
  has_overflowed |= record == NULL;
  return record;
}

/* After a gap, references could not be matched with their objects. */
static void
flush (List *list)
{
  HwHeapListRecord *record = NULL;

  if (!has_overflowed && list->length > 0)
    record = reserve (sizeof *record + list->length, SHARE_OF_LISTS);
  if (record != NULL) {
    record->length = list->length;
    memcpy (record->bytes, list->bytes, list->length);
    hw_ring_commit (record, list == &objects ? HW_RECORD_HEAP_OBJECTS : HW_RECORD_HEAP_REFERENCES);
  }
  list->length = 0;
  list->last_address = 0;
}

static void
add_number (List *list, uint64_t number)
{
  for (; number >= 0x80; number >>= 7)
    list->bytes[list->length++] = (uint8_t) (number | 0x80);
  list->bytes[list->length++] = (uint8_t) number;
}

static void
begin_item (List *list, uintptr_t address)
{
  if (list->length > LIST_SIZE - MAX_ITEM_SIZE)
    flush (list);
  add_number (list, address >= list->last_address ? (address - list->last_address) * 2
                                                  : (list->last_address - address) * 2 + 1);
  list->last_address = address;
}

void
hw_heap_write_step (HwHeapStep step, uint32_t request, uint64_t detail)
{
  HwHeapStepRecord *record = reserve (sizeof *record, SHARE_OF_STEPS);

  objects.length = references.length = 0;
  objects.last_address = references.last_address = 0;
  has_overflowed = record == NULL;
  if (record == NULL)
    return;

  record->time = hw_read_clock (CLOCK_MONOTONIC);
  record->detail = detail;
  record->step = step;
  record->request = request;
  hw_ring_commit (record, HW_RECORD_HEAP_STEP);
}

void
hw_heap_write_end (uint32_t request, uint64_t pause)
{
  flush (&objects);
  flush (&references);
  hw_heap_write_step (has_overflowed ? HW_HEAP_STEP_OVERFLOWED : HW_HEAP_STEP_DONE, request, pause);
}

void
hw_heap_write_object (uintptr_t address, uint64_t size, uint64_t type, uint64_t n_references)
{
  begin_item (&objects, address);
  add_number (&objects, size);
  add_number (&objects, type);
  add_number (&objects, n_references);
}

void
hw_heap_write_reference (uintptr_t target)
{
  begin_item (&references, target);
}

static void
write_pair (HwRecordType type, uint64_t key, uint64_t value, Share share)
{
  HwHeapPairRecord *record = reserve (sizeof *record, share);

  if (record != NULL) {
    record->key = key;
    record->value = value;
    hw_ring_commit (record, type);
  }
}

void
hw_heap_write_dependent (uintptr_t key, uintptr_t value)
{
  write_pair (HW_RECORD_HEAP_DEPENDENT, key, value, SHARE_OF_LISTS);
}

void
hw_heap_write_type (uint64_t late_type, uint32_t number)
{
  write_pair (HW_RECORD_HEAP_TYPE, late_type, number, SHARE_OF_NAMES);
}

static void
write_root (HwRecordType type, const HwHeapRootRecord *facts, const char *name, Share share)
{
  size_t length = hw_text_length (name);
  HwHeapRootRecord *record = reserve (sizeof *record + length + 1, share);

  if (record == NULL)
    return;

  record->address = facts->address;
  record->value = facts->value;
  record->holder = facts->holder;
  record->owner = facts->owner;
  memcpy (record->name, name, length + 1);
  hw_ring_commit (record, type);
}

void
hw_heap_write_root (uintptr_t slot, uintptr_t object, HwHolder holder, uint32_t owner)
{
  write_root (HW_RECORD_HEAP_ROOT, &(HwHeapRootRecord){ { 0 }, slot, object, holder, owner }, "",
              SHARE_OF_LISTS);
}

void
hw_heap_write_slots (uintptr_t start, size_t size, HwHolder holder, uint32_t owner,
                     const char *name)
{
  write_root (HW_RECORD_HEAP_SLOTS, &(HwHeapRootRecord){ { 0 }, start, size, holder, owner }, name,
              SHARE_OF_NAMES);
}
