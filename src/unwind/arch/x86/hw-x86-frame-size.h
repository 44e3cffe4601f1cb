/* Tells how far an x86-64 function's frame pointer lies above its stack pointer.
 *
 * The unwind tables do not say, since they describe such a frame by the frame pointer alone. So
 * every path through the function is followed, without running it, and what each instruction does
 * to the stack pointer is added up. That needs no knowledge of how a compiler orders a prologue, or
 * of where in the function it puts one. */
#pragma once

#include "unwind/hw-code-analysis.h"

/* As HwCodeAnalysis's measure_frame. */
bool hw_x86_measure_frame (HwFrameSize *self, const HwUnwindTarget *target, HwCodeRange function,
                           uint64_t address);
