/* Names and leaves the frames of V8, the engine of Node.js, by reading its heap. It needs nothing
 * from the program, and changes nothing in it. Signal safe.
 *
 * Every frame of V8's has a frame pointer. Below that lies a small number, if the frame is one of
 * V8's own, or else a context and the function. The former are hidden, so that the interpreter and
 * the built-in helpers count towards the JavaScript that uses them. */
#pragma once

#include "unwind/hw-hook.h"
#include "unwind/runtimes/hw-v8-heap.h"
#include "wire/hw-js-records.h"

typedef struct {
  HwUnwindHook hook; /* its leave() is hw_v8_hook_leave() */
  HwV8Heap heap;     /* without a read(), the walk's own is used */
  /* Gets the heap's data. Returns the number by which the place is known from now on, or 0. */
  uint32_t (*announce) (void *data, const HwJsPlace *place, const char *name, const char *path);
  /* The stack is a copy, and objects that it points to may since have moved. */
  bool is_late;
} HwV8Hook;

HwLeaveResult hw_v8_hook_leave (const HwUnwindHook *hook, HwUnwindFrame *frame, uint64_t pc,
                                HwFrameWord *word, HwRegisters *caller);
