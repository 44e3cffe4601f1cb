/* Borrows one signal for sampling, while the target goes on using it as if it were its own.
 *
 * The signal is SIGURG because it is ignored by default: one that is pending across exec(), or that
 * arrives after the target has reset every handler, kills nothing. The real handler is always ours
 * and the signal is really unblocked. What the target asks for is kept here, and reported back.
 *
 * All of this is safe in a signal handler. */
#pragma once

#include "agent/core/hw-clocks.h"

#define HW_SAMPLE_SIGNAL SIGURG
#define HW_SAMPLE_BIT HW_SIGNAL_BIT (HW_SAMPLE_SIGNAL)

/* Called with every signal blocked. */
typedef void (*HwTickHandler) (HwClockKind kind, const ucontext_t *context);

/* Takes the signal over, unless it is ours already. */
void hw_signal_init (HwTickHandler handler);
bool hw_signal_is_borrowed (void);

/* Notes the process's id, after a fork. */
void hw_signal_adopt_process (void);
/* False in a vfork() child, which shares our memory but must not change it. */
bool hw_signal_in_own_process (void);

/* As sigaction() on the borrowed signal. Either may be NULL. */
void hw_signal_swap_action (const struct sigaction *action, struct sigaction *old);
/* Whether the target has a handler of its own for it. */
bool hw_signal_is_handled (void);

/* Whether the target believes that the signal is blocked on this thread. */
bool hw_signal_get_blocked (void);
void hw_signal_set_blocked (bool blocked);
/* Call it after changing the thread's real mask. */
void hw_signal_note_mask (void);

/* From now on, samples are taken on whatever stack a thread is using. This is for runtimes whose
 * fault handlers leave the alternate stack while their signal frame still lies on it. */
void hw_signal_avoid_alternate_stack (void);
