/* Finds the frame pointer of a blocked thread, of which the kernel tells only the stack and
 * instruction pointers.
 *
 * A walk from those ends at the first frame that needs the register, unless a callee saved it. Its
 * value is then the address of that frame's link to its caller, somewhere up the stack. Locals hold
 * the stale links of earlier calls, so a candidate has to agree with the function's prologue or
 * with the call that it returns to, and the walk from it has to reach the outermost frame. */
#pragma once

#include "unwind/hw-unwind.h"

#include <glib.h>

typedef struct {
  const HwUnwindTarget *target;
  guint64 sp;    /* of the frame that the walk ended in */
  guint64 start; /* its function's code; both are 0 if that is not known */
  guint64 end;
  /* Walks again with this frame pointer, and tells whether the outermost frame was reached. */
  gboolean (*try) (gpointer data, guint64 fp);
  gpointer data;
} HwFrameSearch;

/* Returns TRUE as soon as a try does. */
gboolean hw_frame_search_run (const HwFrameSearch *self);
