/* Has a stopped thread make system calls as soon as it goes on, and then return to where it was.
 *
 * The calls and its registers are put on its stack, and a few instructions in its vDSO work them
 * off. The thread needs no more help after that, so it comes to no harm whenever the tracer dies.
 * Only for the tracer, on x86. */
#pragma once

#include "engine/sources/ptrace/hw-tracee.h"

#include <signal.h>

/* glibc, musl and Go keep this signal for themselves, so a program can neither block it nor wait
 * for it. Their handlers pass over one that they did not send. */
#define HW_TIMER_SIGNAL 33

typedef enum {
  HW_CALL_CLOSE,
  HW_CALL_EXECVE,
  HW_CALL_PTRACE,
  HW_CALL_SIGACTION,
  HW_CALL_SIGPROCMASK,
  HW_CALL_TIMER_CREATE,
  HW_CALL_TIMER_DELETE,
  HW_CALL_TIMER_SETTIME,
} HwTraceeCall;

typedef struct {
  guint32 own_tid;
  gint64 period;          /* in nanoseconds of the ticks that find the thread running */
  gboolean ignore_signal; /* for a program that has just been loaded */
  int spare;              /* the timer of a thread that has ended, to delete; or -1 */
} HwTimerRequest;

guint64 hw_tracee_call_number (HwTraceeCall call, gboolean is_32_bit);

/* Puts the instructions in place, and returns their address, or 0. The rest take that as @code. */
guint64 hw_tracee_calls_install (const HwTask *task);
gboolean hw_tracee_calls_hold (guint64 code, guint64 address);

/* For a thread at its first instruction. Returns where the first call leaves the timer's id, or 0.
 */
guint64 hw_tracee_calls_start_timer (const HwTask *task, guint64 code,
                                     const HwTimerRequest *request);
gboolean hw_tracee_calls_is_timer (const siginfo_t *signal);

/* For a program that has just been loaded: has it loaded again, with the same arguments. */
gboolean hw_tracee_calls_exec_again (const HwTask *task, guint64 code);
