/* A walk of a copied stack that starts from the few registers known of a blocked thread. */
#pragma once

#include "engine/linux/hw-task.h"
#include "engine/process/hw-code-map.h"
#include "unwind/hw-unwind.h"

/* It borrows all that it points to. */
typedef struct {
  HwUnwindTarget target;
  HwUnwindCache *cache;
  HwCodeMap *mono_code;     /* NULL unless the process runs Mono */
  const HwUnwindHook *hook; /* that of another runtime, or NULL */
  gint64 time;
  HwTaskPlace place;
  HwFrameWord *frames;
  gsize max_frames;

  gsize n_frames;
  bool complete;
  guint64 last_pc; /* where it ended */
  guint64 last_sp;
  HwRegisters last;
} HwBlockedWalk;

void hw_blocked_walk_run (HwBlockedWalk *self);
/* Whether it may have ended for want of that register. */
gboolean hw_blocked_walk_lacks_frame_pointer (const HwBlockedWalk *self);
/* Walks again, given the frame pointer. Returns whether the outermost frame was reached. */
gboolean hw_blocked_walk_run_with (HwBlockedWalk *self, guint64 fp);
/* Returns the method of Mono's that holds @pc, or NULL. */
const HwCode *hw_blocked_walk_find_code (const HwBlockedWalk *self, guint64 pc);
