/* Reads the Python frames of another process's threads. That takes the right to debug it, but
 * neither stops nor wakes it. One thread at a time. */
#pragma once

#include "engine/process/hw-python-stack.h"

typedef struct _HwPythonReader HwPythonReader;

HwPythonReader *hw_python_reader_new (guint32 pid);
void hw_python_reader_free (HwPythonReader *self);

/* Returns whether the process has an interpreter, which the others need. While it has none, its
 * mappings are searched at ever longer intervals. */
gboolean hw_python_reader_search (HwPythonReader *self, guint32 tid);
/* If the number of its mappings has changed, the next search does not wait. */
void hw_python_reader_note_mappings (HwPythonReader *self, guint n_mappings);

/* Returns the address of one of the interpreter's functions. */
guint64 hw_python_reader_get_code (const HwPythonReader *self);
/* Whether a thread that waits on @address is waiting for its turn to run Python code. */
gboolean hw_python_reader_is_own_lock (const HwPythonReader *self, guint64 address);

/* Notes where each of the thread's frames is, in as few reads as it can. */
void hw_python_reader_catch (HwPythonReader *self, guint32 tid, guint max_frames);
/* Each returns a new stack, to free with g_free(): that which was last caught, or a missed one. */
HwPythonStack *hw_python_reader_describe (HwPythonReader *self);
HwPythonStack *hw_python_reader_miss (HwPythonReader *self, guint32 tid);
