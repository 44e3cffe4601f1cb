/* Finds the other stacks of a stopped thread of a 64-bit Go program: its goroutine's while it is
 * elsewhere, and the system stack in case C code has called back. Only for the tracer. */
#pragma once

#include "engine/linux/hw-task.h"
#include "engine/sources/ptrace/hw-tracer.h"

/* For one program. */
typedef struct {
  gboolean has_c_code;
  guint slot; /* of the current goroutine, in words below the thread pointer; 0 until it is found */
} HwGoStacks;

/* Adds what a walk will need to @pieces, whose first is the stack at @sp. That may be shortened. */
void hw_go_stacks_find (HwGoStacks *self, const HwTask *task, guint64 thread_pointer, guint64 sp,
                        HwStopPiece pieces[HW_STOP_N_PIECES]);
