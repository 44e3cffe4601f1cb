#include "unwind/hw-runs.h"

/* A run may be empty, so only this ends a list of them that has become a ring. */
#define MAX_RUNS 65536

/* Returns the index of the lowest anchor in the range, or -1. */
static int
find_lowest (const HwRuns *self, uint64_t start, uint64_t end)
{
  int found = -1;

  for (unsigned i = 0; i < self->n_interpreters; i++) {
    uint64_t anchor = self->interpreters[i].cursor.anchor;

    if (anchor != 0 && anchor >= start && anchor < end) {
      found = (int) i;
      end = anchor;
    }
  }
  return found;
}

static void
update_lowest_anchor (HwRuns *self)
{
  int i = find_lowest (self, 0, UINT64_MAX);

  self->lowest_anchor = i >= 0 ? self->interpreters[i].cursor.anchor : UINT64_MAX;
}

void
hw_runs_find (HwRuns *self, const HwUnwindFrame *frame)
{
  const HwUnwindHook *const *hooks = frame->target->hooks;

  self->n_read = self->n_interpreters = 0;
  for (unsigned i = 0; i < HW_UNWIND_MAX_HOOKS && hooks[i]; i++) {
    HwRunCursor *cursor = &self->interpreters[self->n_interpreters].cursor;

    if (!hooks[i]->find_runs)
      continue;
    *cursor = (HwRunCursor){ 0 };
    self->interpreters[self->n_interpreters++].hook = hooks[i];
    hooks[i]->find_runs (hooks[i], frame, cursor);
  }
  update_lowest_anchor (self);
}

size_t
hw_runs_read (HwRuns *self, const HwUnwindFrame *frame, uint64_t start, uint64_t end,
              HwFrameWord *frames, size_t max_frames)
{
  size_t n_frames = 0;

  for (; n_frames < max_frames && self->n_read < MAX_RUNS; self->n_read++) {
    int i = find_lowest (self, start, end);
    const HwUnwindHook *hook;

    if (i < 0)
      break;
    hook = self->interpreters[i].hook;
    n_frames += hook->read_run (hook, frame, &self->interpreters[i].cursor, frames + n_frames,
                                max_frames - n_frames);
  }
  update_lowest_anchor (self);
  return n_frames;
}
