/* Estimates the allocations of a runtime that was already running, and so can no longer be asked to
 * report every object. It picks about one for each 100 KB, and raises an event on its thread. */

#include "agent/alloc/hw-alloc-tracker.h"
#include "agent/core/hw-hash.h"
#include "agent/core/hw-thread.h"
#include "agent/coreclr/hw-clr-names.h"
#include "agent/coreclr/hw-clr-profiler.h"
#include "agent/managed/hw-events.h"
#include "wire/hw-managed-records.h"

#include <math.h>
#include <string.h>

#define GC_KEYWORD UINT64_C (0x1)
#define SAMPLING_KEYWORD UINT64_C (0x80000000000)
#define FIRST_WITH_SAMPLING 10
#define BYTES_PER_SAMPLE 102400.0
#define LARGE_OBJECT_HEAP 1

enum {
  ALLOCATION_TICK = 10,
  ALLOCATION_SAMPLED = 303,
};

/* Each event is a head, the type's name, and a tail. */
typedef struct __attribute__ ((packed)) {
  uint32_t short_bytes;
  uint32_t heap;
  uint16_t instance;
  uint64_t bytes;
  HwClrId class;
} TickHead;

typedef struct __attribute__ ((packed)) {
  uint32_t heap_number;
  uintptr_t address;
  uint64_t size;
} TickTail;

typedef struct __attribute__ ((packed)) {
  uint32_t heap;
  uint16_t instance;
  HwClrId class;
} SampleHead;

typedef struct __attribute__ ((packed)) {
  uintptr_t address;
  uint64_t size;
  uint64_t offset;
} SampleTail;

static uint32_t wanted_event;
static uint32_t n_unloads;

static bool
read_ends (const HwClrPipeEvent *event, void *head, size_t head_size, void *tail, size_t tail_size)
{
  for (size_t at = head_size; at + sizeof (HwClrChar) + tail_size <= event->size;
       at += sizeof (HwClrChar)) {
    if (event->data[at] == 0 && event->data[at + 1] == 0) {
      memcpy (head, event->data, head_size);
      memcpy (tail, event->data + at + sizeof (HwClrChar), tail_size);
      return true;
    }
  }
  return false;
}

/* As in a program that Hotwick starts, a stack holds only managed frames, which no module does. */
static size_t
keep_managed (HwFrameWord *frames, size_t n_frames)
{
  size_t n_kept = 0;

  for (size_t i = 0; i < n_frames; i++) {
    if (hw_frame_word_is_absolute (frames[i]))
      frames[n_kept++] = frames[i];
  }
  return n_kept;
}

/* It borrows the sampler's frames, which are idle in this mode. */
static void
count (HwClrId class, uint32_t heap, uint64_t size, HwWeight weight)
{
  const HwLink *link = hw_link_get ();
  HwAllocTracker *tracker = hw_alloc_tracker_get (link);
  HwThreadState *thread = hw_thread_get ();
  HwEvent stack = { 0 };
  HwSiteKey key;

  if (tracker == NULL || thread == NULL || hw_thread_is_own () || hw_link_is_paused (link))
    return;

  hw_events_take_stack (&stack, thread->frames, link->settings.depth);
  key = (HwSiteKey){
    .frames = thread->frames,
    .n_frames = keep_managed (thread->frames, stack.n_frames),
    .complete = !stack.is_truncated,
    .tid = thread->tid,
    .type = hw_clr_announce_class (class),
    .kind = HW_SITE_OBJECTS,
    .size = hw_size_class_of (size) | (heap == LARGE_OBJECT_HEAP ? HW_SIZE_LARGE : 0),
    .generation = __atomic_load_n (&n_unloads, __ATOMIC_RELAXED),
  };
  hw_alloc_tracker_add (tracker, hw_alloc_tracker_intern_site (tracker, &key), weight);
}

/* Rounds up or down by chance, so that the sum over many samples is right. */
static uint64_t
round_fairly (double number)
{
  return (uint64_t) (number + (double) (hw_hash_add (1, hw_events_now ()) >> 11) * 0x1p-53);
}

/* A tick comes with the object that crosses each 100 KB, and stands for the bytes since the last.
 */
static void
read_tick (const HwClrPipeEvent *event)
{
  TickHead head;
  TickTail tail;

  if (read_ends (event, &head, sizeof head, &tail, sizeof tail) && tail.size > 0)
    count (head.class, head.heap, tail.size,
           (HwWeight){ head.bytes, round_fairly ((double) head.bytes / (double) tail.size) });
}

/* Each byte had the same chance to be picked, so an object stands for the inverse of its own. */
static void
read_sample (const HwClrPipeEvent *event)
{
  SampleHead head;
  SampleTail tail;

  if (read_ends (event, &head, sizeof head, &tail, sizeof tail) && tail.size > 0) {
    double n_objects = -1 / expm1 (-(double) tail.size / BYTES_PER_SAMPLE);

    count (head.class, head.heap, tail.size,
           (HwWeight){ round_fairly (n_objects * (double) tail.size), round_fairly (n_objects) });
  }
}

static void
on_pipe_event (const HwClrPipeEvent *event)
{
  if (event->provider == HW_CLR_PROVIDER_RUNTIME && event->id == wanted_event)
    (wanted_event == ALLOCATION_SAMPLED ? read_sample : read_tick) (event);
}

/* Other code may come to have the addresses that frames have been given by. */
static void
on_unloading (HwClrId id)
{
  __atomic_fetch_add (&n_unloads, 1, __ATOMIC_RELAXED);
}

static bool
start (const HwSettings *settings, uint64_t *mask)
{
  HwAllocTracker *tracker = hw_alloc_tracker_get (hw_link_get ());
  uint16_t major = 0;

  if (tracker == NULL)
    return false;

  hw_alloc_tracker_set_flag (tracker, HW_ALLOC_MANAGED | HW_ALLOC_SAMPLED);
  HW_CLR (GetRuntimeInformation, NULL, NULL, &major, NULL, NULL, NULL, 0, NULL, NULL);
  wanted_event = major >= FIRST_WITH_SAMPLING ? ALLOCATION_SAMPLED : ALLOCATION_TICK;
  if (wanted_event == ALLOCATION_SAMPLED)
    hw_clr_pipe_ask (HW_CLR_PROVIDER_RUNTIME, SAMPLING_KEYWORD, HW_CLR_LEVEL_INFORMATIONAL);
  else
    hw_clr_pipe_ask (HW_CLR_PROVIDER_RUNTIME, GC_KEYWORD, HW_CLR_LEVEL_VERBOSE);
  return true;
}

const HwClrPart hw_clr_alloc_samples_part = {
  .start = start,
  .stop = hw_alloc_tracker_close,
  .pipe_event = on_pipe_event,
  .module_unload_started = on_unloading,
  .dynamic_method_unloaded = on_unloading,
};
