/* The profiler's way into a runtime that loads it as it starts. */

#include "agent/coreclr/hw-clr-profiler.h"

static const HwClrPart *const all_parts[] = {
  /* clang-format off */
  &hw_clr_events_part, /* first, so that the work of the others is no part of a span */
  &hw_clr_collections_part,
  &hw_clr_precompiled_part,
  &hw_clr_code_part,
  &hw_clr_inlining_part,
  &hw_clr_calls_part,
  &hw_clr_lines_part,
  &hw_clr_alloc_part,
  &hw_clr_async_part,
  &hw_clr_barrier_part,
  &hw_clr_heap_part,
  &hw_clr_threads_part,
  &hw_clr_pool_part,
  &hw_clr_locks_part,
  &hw_clr_wall_part,
  &hw_clr_pipe_part, /* last, once the others have asked for their events */
  NULL,
  /* clang-format on */
};

static HwClrResult
initialize (HwClrObject *self, HwClrObject *unknown)
{
  if (!hw_clr_prepare (unknown))
    return HW_CLR_CANCEL_ACTIVATION;
  hw_clr_start_parts ();
  return 0;
}

static void
fill_slots (void (**slots) (void))
{
  slots[3] = HW_CLR_CALLBACK (initialize);
}

const HwClrWay hw_clr_way = { .parts = all_parts, .fill_slots = fill_slots };
