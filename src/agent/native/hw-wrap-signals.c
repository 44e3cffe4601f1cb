/* Stands in front of the signal calls, so that the target can neither see nor stop the sampling.
 * All of this is safe in a signal handler. */

#include "agent/core/hw-signal.h"
#include "agent/core/hw-thread.h"
#include "agent/native/hw-next.h"

#include <errno.h>

#define FAULT_BITS                                                                                 \
  (HW_SIGNAL_BIT (SIGSEGV) | HW_SIGNAL_BIT (SIGBUS) | HW_SIGNAL_BIT (SIGFPE) |                     \
   HW_SIGNAL_BIT (SIGILL))

typedef int (*MaskFunction) (int how, const sigset_t *set, sigset_t *old);

/* The signals whose handlers' masks really say the opposite about ours of what the target asked. */
static HwSignalMask altered_masks;

static bool
holds_sample_signal (const sigset_t *set)
{
  return sigismember (set, HW_SAMPLE_SIGNAL) == 1;
}

static void
put_sample_signal (sigset_t *set, bool member)
{
  if (member)
    sigaddset (set, HW_SAMPLE_SIGNAL);
  else
    sigdelset (set, HW_SAMPLE_SIGNAL);
}

static bool
is_ours (int number)
{
  return number == HW_SAMPLE_SIGNAL && hw_signal_is_borrowed ();
}

/* Handlers are sampled like other code, but for two kinds. One masks the target's own handler for
 * our signal. The other is a fault handler on the alternate stack: it may move to the thread's own
 * stack, and a sample would then overwrite its signal frame. */
static bool
must_hold_samples (int number, const struct sigaction *action)
{
  if (hw_signal_is_handled () && holds_sample_signal (&action->sa_mask))
    return true;
  return (HW_SIGNAL_BIT (number) & FAULT_BITS) != 0 &&
         (action->sa_flags & (SA_ONSTACK | SA_NODEFER)) == SA_ONSTACK;
}

static void
note_altered (int number, bool altered)
{
  HwSignalMask bit = HW_SIGNAL_BIT (number);

  if (((altered_masks & bit) != 0) != altered && hw_signal_in_own_process ())
    __atomic_fetch_xor (&altered_masks, bit, __ATOMIC_RELAXED);
}

static int
swap_other_action (int number, const struct sigaction *action, struct sigaction *old)
{
  bool was_altered = (altered_masks & HW_SIGNAL_BIT (number)) != 0;
  bool altered = was_altered;
  struct sigaction copy;

  if (action != NULL) {
    copy = *action;
    put_sample_signal (&copy.sa_mask, must_hold_samples (number, action));
    altered = holds_sample_signal (&copy.sa_mask) != holds_sample_signal (&action->sa_mask);
  }
  if (HW_NEXT (sigaction) (number, action != NULL ? &copy : NULL, old) != 0)
    return -1;

  note_altered (number, altered);
  if (old != NULL && was_altered)
    put_sample_signal (&old->sa_mask, !holds_sample_signal (&old->sa_mask));
  return 0;
}

/* For the handlers that came before the target's own for our signal. To set SIG_IGN or SIG_DFL
 * again could discard a pending signal. */
static void
restore_masks (void)
{
  for (int number = 1; number < NSIG; number++) {
    struct sigaction action;

    if ((altered_masks & HW_SIGNAL_BIT (number)) != 0 &&
        swap_other_action (number, NULL, &action) == 0 && holds_sample_signal (&action.sa_mask) &&
        action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN)
      swap_other_action (number, &action, NULL);
  }
}

HW_EXPORT int
sigaction (int number, const struct sigaction *action, struct sigaction *old)
{
  if (!hw_signal_is_borrowed () || number < 1 || number >= NSIG)
    return HW_NEXT (sigaction) (number, action, old);
  if (!is_ours (number))
    return swap_other_action (number, action, old);

  if (action == NULL || hw_signal_in_own_process ()) {
    hw_signal_swap_action (action, old);
    if (action != NULL && hw_signal_is_handled ())
      restore_masks ();
    return 0;
  }
  /* Such a child has no clocks, so it can have the real thing. */
  if (HW_NEXT (sigaction) (number, action, NULL) != 0)
    return -1;
  hw_signal_swap_action (NULL, old);
  return 0;
}

static sighandler_t
swap_handler (int number, sighandler_t handler, int flags, sighandler_t (*next) (int, sighandler_t))
{
  struct sigaction action = { .sa_handler = handler, .sa_flags = flags };
  struct sigaction old = { 0 };

  if (is_ours (number) && handler != SIG_ERR)
    return sigaction (number, &action, &old) == 0 ? old.sa_handler : SIG_ERR;

  old.sa_handler = next (number, handler);
  if (old.sa_handler != SIG_ERR)
    note_altered (number, false);
  return old.sa_handler;
}

HW_EXPORT sighandler_t
signal (int number, sighandler_t handler)
{
  return swap_handler (number, handler, SA_RESTART, HW_NEXT (signal));
}

/* Two more names for it, which would otherwise put the target's handler in place of ours. */
HW_EXPORT extern __typeof__ (signal) bsd_signal __attribute__ ((alias ("signal"), nothrow, leaf));
HW_EXPORT extern __typeof__ (signal) ssignal __attribute__ ((alias ("signal")));

HW_EXPORT sighandler_t
sysv_signal (int number, sighandler_t handler)
{
  return swap_handler (number, handler, SA_RESETHAND | SA_NODEFER, HW_NEXT (sysv_signal));
}

/* What signal() becomes in strict ISO C. */
HW_EXPORT sighandler_t
__sysv_signal (int number, sighandler_t handler)
{
  return sysv_signal (number, handler);
}

static bool
is_really_blocked (void)
{
  return (hw_change_mask (SIG_BLOCK, 0) & HW_SAMPLE_BIT) != 0;
}

/* A fault handler that unblocks its own signal is not going to return, so nothing else would end
 * the hold on samples. .NET turns faults into exceptions in this way. */
static void
end_hold_on_samples (void)
{
  stack_t stack = { 0 };

  if (!is_really_blocked ())
    return;

  hw_syscall (SYS_sigaltstack, NULL, &stack);
  if ((stack.ss_flags & SS_ONSTACK) == 0)
    hw_signal_avoid_alternate_stack ();
  hw_change_mask (SIG_UNBLOCK, HW_SAMPLE_BIT);
}

/* Returns false if it is left to the real mask: in a child without clocks, and in a handler that
 * masks the signal, whose return would undo the block without our knowing. */
static bool
note_blocked (bool blocked)
{
  if (!hw_signal_in_own_process () || (blocked && hw_signal_is_handled () && is_really_blocked ()))
    return false;

  hw_signal_set_blocked (blocked);
  return true;
}

static int
change_mask (MaskFunction next, int how, const sigset_t *set, sigset_t *old)
{
  bool was_blocked = hw_signal_get_blocked ();
  bool valid = how == SIG_BLOCK || how == SIG_UNBLOCK || how == SIG_SETMASK;
  sigset_t copy;
  int result;

  if (hw_signal_is_borrowed () && set != NULL && valid) {
    bool named = holds_sample_signal (set);
    bool blocked = how == SIG_SETMASK ? named : named ? how == SIG_BLOCK : was_blocked;
    bool is_noted = blocked == was_blocked || note_blocked (blocked);

    if (how != SIG_UNBLOCK && is_noted) {
      copy = *set;
      put_sample_signal (&copy, false);
      set = &copy;
    } else if (how == SIG_UNBLOCK && (*(const HwSignalMask *) set & FAULT_BITS) != 0) {
      end_hold_on_samples ();
    }
  }

  result = next (how, set, old);
  hw_signal_note_mask ();
  if (result == 0 && old != NULL && was_blocked)
    put_sample_signal (old, true);
  return result;
}

HW_EXPORT int
sigprocmask (int how, const sigset_t *set, sigset_t *old)
{
  return change_mask (HW_NEXT (sigprocmask), how, set, old);
}

HW_EXPORT int
pthread_sigmask (int how, const sigset_t *set, sigset_t *old)
{
  return change_mask (HW_NEXT (pthread_sigmask), how, set, old);
}

/* dash blocks with sigprocmask() and unblocks with these. Their mask is a set's first word. */
static int
change_bsd_mask (int how, int mask)
{
  sigset_t set = { { (unsigned) mask } };
  sigset_t old;

  return change_mask (HW_NEXT (sigprocmask), how, &set, &old) == 0 ? (int) old.__val[0] : -1;
}

HW_EXPORT int
sigblock (int mask)
{
  return change_bsd_mask (SIG_BLOCK, mask);
}

HW_EXPORT int
sigsetmask (int mask)
{
  return change_bsd_mask (SIG_SETMASK, mask);
}

HW_EXPORT int
sigaltstack (const stack_t *stack, stack_t *old)
{
  HwThread *thread = hw_thread_get ();
  long result;

  if (thread == NULL)
    return HW_NEXT (sigaltstack) (stack, old);

  result = hw_thread_swap_alternate_stack (thread, stack, old);
  if (result < 0)
    errno = (int) -result;
  return result < 0 ? -1 : 0;
}
