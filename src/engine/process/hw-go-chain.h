/* Completes a Go stack from the return addresses that the kernel found by frame pointer. Its copy
 * is of one stack, so a walk stops where the runtime or C code has left the goroutine's. Only for
 * the recorder's thread, between hw_image_guard_begin() and its end. */
#pragma once

#include "engine/process/hw-stack-copy.h"

/* @last are the registers of the frame that the walk of @copy ended in. Returns how many frames it
 * has written, and sets @complete if they reach the outermost. */
size_t hw_go_chain_follow (const HwUnwindTarget *target, const HwStackCopy *copy,
                           const HwRegisters *last, HwFrameWord *frames, size_t max_frames,
                           bool *complete);
