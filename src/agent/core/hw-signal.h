/* The signal that samples arrive by.
 *
 * It is the one that glibc keeps for cancelling threads. No call of the C library can handle,
 * block, ignore or wait for it, and Go leaves it alone, so the target's own signals are never
 * touched. It is a real-time signal, so a sample never takes the place of a cancellation.
 *
 * Without a handler it would kill. So neither clock outlives exec(), and the handler stays for
 * good. All of this is safe in a signal handler. */
#pragma once

#include "agent/core/hw-clocks.h"

#define HW_SAMPLE_SIGNAL 32
#define HW_SAMPLE_BIT HW_SIGNAL_BIT (HW_SAMPLE_SIGNAL)

/* Called with every signal blocked. */
typedef void (*HwTickHandler) (HwClockKind kind, const ucontext_t *context);

void hw_signal_init (HwTickHandler handler);
bool hw_signal_is_borrowed (void);
/* Takes the signal back if glibc has set its handler, as it does at the first pthread_cancel(). */
void hw_signal_reclaim (void);

/* Notes the process's id, after a fork. */
void hw_signal_adopt_process (void);
/* False in a vfork() child, which shares our memory but must not change it. */
bool hw_signal_in_own_process (void);

/* Swaps the action that the signal gets when it is no sample. Either may be NULL. */
void hw_signal_swap_action (const HwKernelAction *action, HwKernelAction *old);

/* As sigaddset(), sigdelset() and sigismember(), which refuse this signal. */
void hw_signal_put (sigset_t *set, bool member);
bool hw_signal_is_in (const sigset_t *set);

/* From now on, samples are taken on whatever stack a thread is using. This is for runtimes whose
 * fault handlers leave the alternate stack while their signal frame still lies on it. */
void hw_signal_avoid_alternate_stack (void);

/* Libraries such as SDL install a handler only where they find none, so they must not find ours. */
void hw_signal_pose_as_default (HwSignalHandler handler);
/* Turns that handler, in an action that the program is about to read, into the default. */
void hw_signal_disguise (struct sigaction *action);
