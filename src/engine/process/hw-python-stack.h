/* One thread's Python frames, as they were read from outside its process. It is one block without
 * pointers, so it can be passed to another thread or process. */
#pragma once

#include "wire/hw-python-records.h"

#include <glib.h>

typedef enum {
  HW_PYTHON_STACK_WHOLE,
  HW_PYTHON_STACK_CUT,    /* the outer frames are missing */
  HW_PYTHON_STACK_MISSED, /* the thread had moved on, so it has no frames */
  HW_PYTHON_STACK_DENIED, /* the process's memory may not be read; only the path is set */
} HwPythonStackState;

/* A text is an offset from the start of the stack. */
typedef struct {
  guint64 anchor; /* an address in the native frame that runs it */
  guint32 name;
  guint32 path;
  guint32 first_line;
  guint32 line;
} HwPythonStackFrame;

typedef struct {
  gsize size; /* with the texts, which follow the frames */
  HwPythonStackState state;
  guint32 tid;
  guint32 thread_name; /* may be 0 */

  /* The interpreter. Unless its build is known, there are no frames. */
  guint32 path;
  guint32 version;
  HwPythonBuild build;
  guint64 code; /* the address of one of its functions */

  guint32 n_frames;
  HwPythonStackFrame frames[]; /* innermost first */
} HwPythonStack;

static inline const char *
hw_python_stack_get_text (const HwPythonStack *self, guint32 text)
{
  return (const char *) self + text;
}
