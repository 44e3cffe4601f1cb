/* Finds a thread's PyThreadState from outside its process. One thread at a time. */
#pragma once

#include "unwind/python/hw-python.h"

#include <glib.h>

/* Returns its address, or 0 unless the thread has Python frames. @tid is as the process knows it.
 * @known keeps what was found for the next call: it maps an id to an address. */
guint64 hw_python_find_thread (const HwPython *python, HwPythonMemory *memory, GHashTable *known,
                               guint32 tid);
