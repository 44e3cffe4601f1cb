/* Names and leaves the frames of Mono's compiled code, for whoever knows where that code is. It is
 * as signal safe as its @find_code. */
#pragma once

#include "unwind/hw-hook.h"
#include "unwind/runtimes/hw-mono-frame.h"

typedef struct {
  uintptr_t start;
  HwMonoFrame layout; /* zeroed if the prologue cannot be read */
  HwFrameWord word;   /* the frame's name; it starts as the bare address */
} HwMonoCode;

typedef struct {
  HwUnwindHook hook; /* { .leave = hw_mono_hook_leave } */
  /* Fills @code, or fails if none of Mono's holds @pc. */
  bool (*find_code) (void *data, const HwUnwindFrame *frame, uint64_t pc, HwMonoCode *code);
  void *data;
  /* The code is in this process. If not, no frame may be in a prologue or an epilogue, as none of a
   * blocked thread's is. */
  bool is_local;
} HwMonoHook;

HwLeaveResult hw_mono_hook_leave (const HwUnwindHook *hook, HwUnwindFrame *frame, uint64_t pc,
                                  HwFrameWord *word, HwRegisters *caller);
