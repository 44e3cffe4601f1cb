#include "agent/mono/hw-mono-roots.h"

#include "agent/alloc/hw-word-map.h"
#include "agent/managed/hw-heap-writer.h"
#include "agent/mono/hw-mono-names.h"

#include <pthread.h>

#define FIELD_STATIC 0x10
#define FIELD_LITERAL 0x40
#define FIELD_HAS_ADDRESS 0x100
#define HOLDER_BITS 8

/* Of MonoGCRootSource. */
enum {
  SOURCE_STACK = 1,
  SOURCE_STATIC = 3,
  SOURCE_THREAD_STATIC = 4,
  SOURCE_CONTEXT_STATIC = 5,
  SOURCE_GC_HANDLE = 6,
};

/* In place of a slot's address. */
enum {
  SLOT_FINALIZER_QUEUE = 1,
  SLOT_CRITICAL_FINALIZER_QUEUE = 2,
  SLOT_EPHEMERON = 3,
};

/* Both are by a range's start. Mono is never called with the lock held. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static HwWordMap ranges;  /* its size, and below that its HwHolder */
static HwWordMap vtables; /* whose static fields it holds */

static void
keep (HwWordMap *map, uintptr_t key, uint64_t value)
{
  uint64_t *place = hw_word_map_intern (map, key);

  if (place != NULL)
    *place = value;
}

static HwHolder
find_holder (uint32_t source)
{
  switch (source) {
  case SOURCE_STACK:
    return HW_HOLDER_STACK;
  case SOURCE_THREAD_STATIC:
  case SOURCE_CONTEXT_STATIC:
    return HW_HOLDER_THREAD_STATIC;
  case SOURCE_GC_HANDLE:
    return HW_HOLDER_HANDLE;
  default:
    return HW_HOLDER_RUNTIME;
  }
}

/* A forked child has no maps, and no runtime that could be asked for a snapshot. */
static bool
is_wanted (uintptr_t start)
{
  static uint32_t serial;
  const HwLink *link = hw_link_get ();

  if (link != NULL && serial == 0)
    serial = link->serial;
  return link != NULL && link->serial == serial && start > SLOT_EPHEMERON;
}

static void
on_registered (MonoProfiler *profiler, uintptr_t start, uintptr_t size, uint32_t source,
               uintptr_t key, const char *name)
{
  if (!is_wanted (start))
    return;

  pthread_mutex_lock (&lock);
  if (source == SOURCE_STATIC && key != 0)
    keep (&vtables, start, key);
  else
    keep (&ranges, start, size << HOLDER_BITS | find_holder (source));
  pthread_mutex_unlock (&lock);
}

static void
on_unregistered (MonoProfiler *profiler, uintptr_t start)
{
  if (!is_wanted (start))
    return;

  pthread_mutex_lock (&lock);
  hw_word_map_remove (&vtables, start);
  hw_word_map_remove (&ranges, start);
  pthread_mutex_unlock (&lock);
}

bool
hw_mono_roots_start (MonoProfilerHandle handle)
{
  return hw_mono_on (handle, gc_root_register, on_registered) &&
         hw_mono_on (handle, gc_root_unregister, on_unregistered);
}

void
hw_mono_roots_write (uint64_t count, const uintptr_t *slots, const uintptr_t *objects)
{
  for (uint64_t i = 0; i < count; i++) {
    HwHolder holder = HW_HOLDER_RUNTIME;

    if (slots[i] == SLOT_FINALIZER_QUEUE || slots[i] == SLOT_CRITICAL_FINALIZER_QUEUE)
      holder = HW_HOLDER_FINALIZER_QUEUE;
    else if (slots[i] == SLOT_EPHEMERON)
      holder = HW_HOLDER_WEAK_TABLE;
    hw_heap_write_root (slots[i], objects[i], holder, 0);
  }
}

/* A field that each thread has a copy of has the offset -1. */
static void
name_fields (uintptr_t start, MonoClass *klass)
{
  uint32_t owner = hw_mono_announce_class (klass);
  MonoClassField *field;
  void *iterator = NULL;
  int alignment;

  while ((field = hw_mono.class_get_fields (klass, &iterator)) != NULL) {
    uint32_t flags = hw_mono.field_get_flags (field);

    if ((flags & (FIELD_STATIC | FIELD_LITERAL | FIELD_HAS_ADDRESS)) == FIELD_STATIC &&
        hw_mono.field_get_offset (field) != UINT32_MAX)
      hw_heap_write_slots (start + hw_mono.field_get_offset (field),
                           hw_mono.type_size (hw_mono.field_get_type (field), &alignment),
                           HW_HOLDER_STATIC, owner, hw_mono.field_get_name (field));
  }
}

#define FOR_EACH(slot, map)                                                                        \
  for (const HwSlot *slot = (map).slots; (slot) != NULL && (slot) <= (map).slots + (map).mask;     \
       (slot)++)

void
hw_mono_roots_name (void)
{
  HwWordMap statics = { 0 };

  pthread_mutex_lock (&lock);
  FOR_EACH (range, ranges)
  {
    if (range->key != 0)
      hw_heap_write_slots (range->key, range->value >> HOLDER_BITS, (uint8_t) range->value, 0, "");
  }
  FOR_EACH (range, vtables)
  {
    if (range->key != 0)
      keep (&statics, range->key, range->value);
  }
  pthread_mutex_unlock (&lock);

  FOR_EACH (range, statics)
  {
    if (range->key != 0)
      name_fields (range->key, hw_mono.vtable_class ((MonoVTable *) (uintptr_t) range->value));
  }
  hw_word_map_clear (&statics);
}
