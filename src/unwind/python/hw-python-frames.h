/* Follows the frames of one Python thread, innermost first.
 *
 * Each native call of the evaluation loop runs some of them, and keeps a record on its own stack: a
 * _PyCFrame up to 3.12, and after that a frame without code. The address of that record is the
 * anchor of those frames, which places them among the native ones without any symbol. */
#pragma once

#include "unwind/python/hw-python-objects.h"

#define HW_PYTHON_MAX_FRAMES 262144

typedef struct {
  uint64_t address;
  uint64_t anchor;
  uint64_t code;
  uint64_t position; /* as the frame has it */
} HwPythonFrame;

/* The way along a list, which may have become a ring. */
typedef struct {
  uint64_t kept;
  uint32_t length;
} HwPythonTrail;

typedef struct {
  const HwPython *python;
  HwPythonMemory *memory;
  bool is_lost; /* the thread was met half way through a change, so frames are missing */

  /*< private >*/
  uint64_t thread;
  uint64_t next;
  uint64_t anchor;
  uint64_t outer_call;  /* the _PyCFrame after the anchor */
  uint64_t outer_frame; /* and its first frame */
  HwPythonTrail frames;
  HwPythonTrail calls;
  uint32_t n_spare; /* in 3.10, the frames that have no _PyCFrame */
} HwPythonFrames;

typedef enum {
  HW_PYTHON_FRAME_SHOWN,
  HW_PYTHON_FRAME_HIDDEN, /* it is the interpreter's own, or is still being set up */
  HW_PYTHON_FRAME_WRONG,  /* it cannot be a frame of that code */
} HwPythonFrameState;

/* @thread is the address of a PyThreadState. */
void hw_python_frames_init (HwPythonFrames *self, const HwPython *python, HwPythonMemory *memory,
                            uint64_t thread);
/* Fails at the end. */
bool hw_python_frames_next (HwPythonFrames *self, HwPythonFrame *frame);

/* @code is the frame's. Sets @position if the frame is to be shown. */
HwPythonFrameState hw_python_frame_locate (const HwPythonFrame *self, const HwPython *python,
                                           const HwPythonCode *code, uint32_t *position);
