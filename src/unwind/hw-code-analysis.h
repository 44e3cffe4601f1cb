/* The second half of a processor's description: what whole functions tell of their frames and their
 * calls. It serves a walk from outside that lacks the frame pointer. It allocates, so it stands
 * apart from hw-arch.h and is not for a signal handler. Any thread. */
#pragma once

#include "unwind/hw-arch.h"
#include "unwind/hw-code-range.h"

#define HW_FRAME_SIZE_UNBOUNDED INT32_MAX

/* How far a frame pointer lies above the stack pointer. The two are equal for most frames.
 * Realignment parts them a little, and alloca() wholly. */
typedef struct {
  int64_t least;
  int64_t most; /* or HW_FRAME_SIZE_UNBOUNDED */
} HwFrameSize;

struct _HwCodeAnalysis {
  /* Measures the frame of @function while the call that returns to @address is under way. That may
   * be in a part which the compiler has moved elsewhere. Fails if no path sets up a frame pointer
   * and leads there. */
  bool (*measure_frame) (HwFrameSize *size, const HwUnwindTarget *target, HwCodeRange function,
                         uint64_t address);
  /* Returns what the call that returns to @address calls, or 0 unless that is a direct call. */
  uint64_t (*get_callee) (const HwUnwindTarget *target, uint64_t address);
  /* Whether a call to @callee can end up in @function, by tail calls or through a stub. When in
   * doubt, it can. */
  bool (*can_reach) (const HwUnwindTarget *target, uint64_t callee, HwCodeRange function);
  /* Whether @code may jump to @address, or compute it. */
  bool (*refers_to) (const HwUnwindTarget *target, const HwUnwindView *code, uint64_t address);
};

/* Returns NULL for 32-bit code, where the frame pointer is an argument of every system call, and so
 * is known. */
static inline const HwCodeAnalysis *
hw_code_analysis_for_arch (const HwArch *arch)
{
  return arch == &hw_arch_64_bit ? &hw_code_analysis_64_bit : NULL;
}
