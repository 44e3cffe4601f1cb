/* The runs of interpreted frames that one walk has yet to place. Signal safe. */
#pragma once

#include "unwind/hw-hook.h"

typedef struct {
  /* No frame that ends at or below this holds a run, so a walk pays one comparison a frame. */
  uint64_t lowest_anchor;
  size_t n_read;
  unsigned n_interpreters;
  struct {
    const HwUnwindHook *hook;
    HwRunCursor cursor;
  } interpreters[HW_UNWIND_MAX_HOOKS];
} HwRuns;

/* Asks the target's hooks for their innermost runs. */
void hw_runs_find (HwRuns *self, const HwUnwindFrame *frame);

/* Writes the runs that come next and are anchored from @start up to @end, and returns how many
 * frames that is. */
size_t hw_runs_read (HwRuns *self, const HwUnwindFrame *frame, uint64_t start, uint64_t end,
                     HwFrameWord *frames, size_t max_frames);

static inline void
hw_runs_init (HwRuns *self, const HwUnwindFrame *frame)
{
  self->lowest_anchor = UINT64_MAX;
  if (frame->target->hooks)
    hw_runs_find (self, frame);
}

static inline bool
hw_runs_are_left (const HwRuns *self)
{
  return self->lowest_anchor != UINT64_MAX;
}
