/* Finds what the program calls a thread. Before 3.14, only its threading.Thread object knows. */
#pragma once

#include "unwind/python/hw-python-frames.h"

/* @frame is the thread's outermost. Fails unless the threading module started it. */
bool hw_python_find_thread_name (const HwPython *python, HwPythonMemory *memory,
                                 const HwPythonFrame *frame, HwPythonText *name);
