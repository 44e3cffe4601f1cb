/* A walk of a copied stack that starts from the few registers known of a blocked thread. */
#pragma once

#include "engine/record/managed/hw-code-map.h"
#include "engine/record/wait/hw-task.h"
#include "unwind/hw-unwind.h"

/* It borrows all that it points to. */
typedef struct {
  HwUnwindTarget target; /* first, so that the unwinder's callback can find the rest */
  HwUnwindCache *cache;
  HwCodeMap *mono_code; /* NULL unless the process runs Mono */
  gint64 time;
  HwTaskPlace place;
  HwFrameWord *frames;
  gsize max_frames;

  gsize n_frames;
  bool complete;
  guint64 last_pc; /* where it ended */
  HwRegisters last;
} HwBlockedWalk;

void hw_blocked_walk_run (HwBlockedWalk *self);
/* If the walk ended for want of the frame pointer, tries to find that and go on. */
void hw_blocked_walk_recover (HwBlockedWalk *self);
