#include "agent/alloc/hw-objects.h"

#include "agent/alloc/hw-alloc-counter.h"
#include "agent/alloc/hw-blocks.h"

/* Both runtimes pad an object to this, and leave that out of the size they give. */
#define OBJECT_ALIGNMENT 8

struct _HwObjectStack {
  HwFrameWord *frames;
  size_t n_frames;
  size_t max_frames;

  const uintptr_t *trace;    /* the fingerprint's return addresses, up to a 0 */
  const HwFrameWord *hidden; /* for each of those */
  size_t n_passed;
  bool is_covered;
};

static const HwObjectRuntime *runtime;
static uint32_t n_unloads;

bool
hw_objects_start (const HwObjectRuntime *new_runtime)
{
  HwAllocTracker *tracker = hw_alloc_tracker_get (hw_link_get ());

  if (tracker == NULL || runtime != NULL)
    return false;

  runtime = new_runtime;
  hw_blocks_stop ();
  hw_alloc_tracker_set_flag (tracker, HW_ALLOC_MANAGED);
  hw_fingerprint_set_runtime (runtime->find_layout);
  return true;
}

void
hw_objects_forget_addresses (void)
{
  __atomic_fetch_add (&n_unloads, 1, __ATOMIC_RELAXED);
  hw_fingerprint_forget_code ();
}

bool
hw_object_stack_is_empty (const HwObjectStack *self)
{
  return self->n_frames == 0;
}

static void
append (HwObjectStack *self, HwFrameWord word)
{
  if (word != 0 && self->n_frames < self->max_frames)
    self->frames[self->n_frames++] = word;
}

bool
hw_object_stack_add (HwObjectStack *self, HwFrameWord word, uintptr_t place)
{
  size_t match = self->n_passed;

  while (self->trace[match] != 0 && runtime->locate (self->trace[match]) != place)
    match++;

  if (self->trace[match] != 0) {
    for (size_t i = self->n_passed; i < match; i++)
      append (self, self->hidden[i]);
    self->n_passed = match + 1;
  } else {
    self->is_covered = false;
  }
  append (self, word);
  return self->n_frames < self->max_frames;
}

static uint32_t
find_site (const HwAllocCounter *count, uint32_t type, uint32_t size, const HwCallFrame *frame)
{
  HwAllocThread *state = count->state;
  uint64_t fingerprint = hw_fingerprint_trace (&state->walker, count->link, frame, state->trace);
  uint64_t known_as =
      fingerprint != 0 ? hw_hash_add (fingerprint, (uint64_t) size << 32 | type) : 0;
  uint32_t site = hw_alloc_counter_recall (count, known_as);
  HwObjectStack stack;
  HwSiteKey key;

  if (site != 0)
    return site;

  /* A runtime answers few questions during its walk. */
  for (size_t i = 0; state->trace[i] != 0; i++)
    state->hidden[i] = runtime->name_hidden != NULL ? runtime->name_hidden (state->trace[i]) : 0;
  stack = (HwObjectStack){
    .frames = state->frames,
    .max_frames = count->link->settings.depth + 1,
    .trace = state->trace,
    .hidden = state->hidden,
    .is_covered = true,
  };
  key = (HwSiteKey){ .type = type, .kind = HW_SITE_OBJECTS, .size = size };
  key.generation = __atomic_load_n (&n_unloads, __ATOMIC_RELAXED);
  key.complete = runtime->walk (&stack);
  key.n_frames = stack.n_frames;
  return hw_alloc_counter_intern_site (count, &key,
                                       stack.is_covered && key.complete ? known_as : 0);
}

void
hw_objects_count (uint32_t type, size_t size, bool is_large)
{
  size_t padded = (size + OBJECT_ALIGNMENT - 1) & -(size_t) OBJECT_ALIGNMENT;
  uint32_t class = hw_size_class_of (padded) | (is_large ? HW_SIZE_LARGE : 0);
  HwWeight weight;
  HwAllocCounter count;

  if (!hw_alloc_counter_begin (&count))
    return;

  weight = hw_alloc_counter_weigh (&count, padded);
  if (weight.count > 0)
    hw_alloc_tracker_add (count.tracker, find_site (&count, type, class, HW_THIS_FRAME), weight);
  hw_alloc_counter_end (&count);
}
