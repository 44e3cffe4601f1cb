/* Counts every object that Mono allocates. */

#include "agent/alloc/hw-objects.h"
#include "agent/mono/hw-mono-names.h"
#include "agent/mono/hw-mono-ranges.h"
#include "agent/mono/hw-mono.h"

/* Anything but 0 ends the walk. */
typedef int32_t (*FrameFunc) (MonoMethod *method, int32_t native_offset, int32_t il_offset,
                              int32_t is_managed, void *data);

/* SGen keeps anything larger in its large object space. */
#define MAX_SMALL_OBJECT_SIZE 8000

static void (*stack_walk) (FrameFunc func, void *data);
static void (*stack_walk_with_il) (FrameFunc func, void *data);
static unsigned (*object_get_size) (MonoObject *object);

/* Wrappers, the allocator's among them, do not count as managed. */
static int32_t
on_frame (MonoMethod *method, int32_t native_offset, int32_t il_offset, int32_t is_managed,
          void *stack)
{
  return is_managed &&
         !hw_object_stack_add (stack, hw_method_word (hw_mono_announce_method (method), il_offset),
                               native_offset);
}

static bool
walk (HwObjectStack *stack)
{
  /* As when sampling, there are lines only under --debug. */
  (hw_mono.debug_enabled () ? stack_walk_with_il : stack_walk) (on_frame, stack);
  return true;
}

/* The walk gives the last byte of each call. */
static uintptr_t
locate (uintptr_t address)
{
  const HwMonoRange *range = hw_mono_ranges_find (address - 1);

  return range != NULL ? address - 1 - range->start : UINTPTR_MAX;
}

static bool
find_layout (uintptr_t address, HwLayout *layout)
{
  const HwMonoRange *range = hw_mono_ranges_find (address - 1);

  if (range == NULL || address - range->start < range->frame.length)
    return false;

  layout->from_fp = range->frame.base != 0;
  layout->size = layout->from_fp ? range->frame.base : range->frame.depth;
  layout->saved_fp = range->frame.saved_fp;
  return true;
}

static void
on_allocation (MonoProfiler *profiler, MonoObject *object)
{
  if (hw_link_get () != NULL) {
    size_t size = object_get_size (object);

    hw_objects_count (hw_mono_announce_class (hw_mono.object_get_class (object)), size,
                      size > MAX_SMALL_OBJECT_SIZE);
  }
}

static void
on_code_freed (MonoProfiler *profiler, void *owner)
{
  hw_fingerprint_forget_code ();
}

void
hw_mono_alloc_start (MonoProfilerHandle handle, const HwLink *link)
{
  static const HwObjectRuntime runtime = { walk, locate, NULL, find_layout };
  int32_t (*enable_allocations) (void) = hw_mono_find ("mono_profiler_enable_allocations");

  stack_walk = hw_mono_find ("mono_stack_walk_no_il");
  stack_walk_with_il = hw_mono_find ("mono_stack_walk");
  object_get_size = hw_mono_find ("mono_object_get_size");
  if (enable_allocations == NULL || stack_walk == NULL || stack_walk_with_il == NULL ||
      object_get_size == NULL || !hw_objects_start (&runtime))
    return;

  enable_allocations ();
  hw_mono_on (handle, gc_allocation, on_allocation);
  hw_mono_on (handle, method_free, on_code_freed);
  hw_mono_on (handle, domain_unloaded, on_code_freed);
}
