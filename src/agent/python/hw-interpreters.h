/* The CPython interpreters in this process. A module is looked into when it is first on a stack,
 * which also finds one that is loaded late. Safe in a signal handler. */
#pragma once

#include "agent/python/hw-own-memory.h"
#include "unwind/python/hw-python.h"

typedef struct {
  HwPython python;
  const HwUnwindModule *module;
  bool is_own_file;
  bool is_program;  /* the process is there only to run it */
  uint32_t told_to; /* the serial of the link that has heard that it cannot be read */

  /* Each of these only loads a variable or a thread's key. */
  void *(*get_own_thread) (void);
  void *(*get_running_thread) (void);
  void *(*get_main_interpreter) (void);
  void *(*get_newest_interpreter) (void);
  int (*is_running) (void);
} HwInterpreter;

/* Returns the number of the readable one that the stack is in, from 1, or 0. */
unsigned hw_interpreters_find (HwOwnMemory *memory, const HwLink *link, const HwNativeWalk *walk);
const HwInterpreter *hw_interpreters_get (unsigned number);

/* Returns the address of the calling thread's PyThreadState, or 0. */
uint64_t hw_interpreter_find_thread (const HwInterpreter *self, HwPythonMemory *memory);
