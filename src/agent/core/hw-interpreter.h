/* Puts an interpreter's frames in the place of its native ones. `python` defines these. Safe in a
 * signal handler. */
#pragma once

#include "agent/core/hw-modules.h"

#define HW_MAX_INTERPRETERS 64

/* What one walker keeps for this. */
typedef struct {
  unsigned found; /* the interpreter in its last stack, from 1; or 0 */
  uint64_t thread_name;
  uintptr_t pages[256]; /* found readable */
} HwInterpreterState;

/* A native walk that has just been made. */
typedef struct {
  HwUnwindCache *cache;
  const HwUnwindTarget *target;
  const HwRegisters *registers;
  HwFrameWord *frames;
  size_t n_frames;
  size_t max_frames;
  bool complete;
  char *scratch;
} HwNativeWalk;

/* Makes @walk again, if the calling thread is in an interpreter. It is left without frames if the
 * recorder could not be told their names. */
void hw_interpreter_add_frames (HwInterpreterState *self, const HwLink *link, HwNativeWalk *walk);

/* The rest is only for a thread that interpreter @found has called, and that was not interrupted.
 */

/* Returns a hash of the interpreted frames, or 0 if it cannot tell. */
uint64_t hw_interpreter_hash_stack (HwInterpreterState *self, unsigned found);
/* Returns what the interpreter exports as @name, or NULL. */
void *hw_interpreter_find_symbol (HwInterpreterState *self, unsigned found, const char *name);

/* NULL unless the program is nothing but an interpreter, and that has started. */
extern int (*hw_interpreter_is_running) (void);

/* Whether the script has ended, and its interpreter is tidying up before the process exits. */
static inline bool
hw_interpreter_is_exiting (void)
{
  int (*is_running) (void) = __atomic_load_n (&hw_interpreter_is_running, __ATOMIC_RELAXED);

  return is_running != NULL && !is_running ();
}
