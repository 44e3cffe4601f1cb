/* Puts the Python frames that were read from outside among the native frames of a walk, as the
 * agent would have. Only for the recorder's thread. */
#pragma once

#include "engine/process/hw-process.h"
#include "engine/process/hw-python-stack.h"

typedef struct {
  HwFrameWord *frames; /* innermost first */
  const guint64 *stack_pointers;
  gsize n_frames;
  gsize max_frames;
  bool complete;

  /* If the thread ran on before its Python frames were read: the stack that was walked, and the
   * same part of it afterwards. Otherwise @later has no bytes. */
  HwUnwindView walked;
  HwUnwindView later;
} HwWeave;

/* Changes @self's frames. It also names the thread, or says why there are no Python frames. */
void hw_python_weave (HwWeave *self, const HwPythonStack *stack, HwProcess *process, gint64 time);
