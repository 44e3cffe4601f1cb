/* Stands in front of the few calls that could stop the samples, or let one do harm. All of this is
 * safe in a signal handler. */

#include "agent/core/hw-signal.h"
#include "agent/core/hw-thread.h"
#include "agent/native/hw-next.h"

#include <errno.h>
#include <pthread.h>

#define FAULT_BITS                                                                                 \
  (HW_SIGNAL_BIT (SIGSEGV) | HW_SIGNAL_BIT (SIGBUS) | HW_SIGNAL_BIT (SIGFPE) |                     \
   HW_SIGNAL_BIT (SIGILL))

/* Handlers are sampled like other code, but for a fault handler on the alternate stack: it may move
 * to the thread's own stack, and a sample would then overwrite its signal frame. */
static bool
must_hold_samples (int number, const struct sigaction *action)
{
  return (HW_SIGNAL_BIT (number) & FAULT_BITS) != 0 &&
         (action->sa_flags & (SA_ONSTACK | SA_NODEFER)) == SA_ONSTACK;
}

HW_EXPORT int
sigaction (int number, const struct sigaction *action, struct sigaction *old)
{
  struct sigaction copy;
  bool is_borrowed = hw_signal_is_borrowed () && number >= 1 && number < NSIG;

  if (is_borrowed && action != NULL) {
    copy = *action;
    hw_signal_put (&copy.sa_mask, must_hold_samples (number, action));
    action = &copy;
  }
  if (HW_NEXT (sigaction) (number, action, old) != 0)
    return -1;
  if (is_borrowed && old != NULL)
    hw_signal_put (&old->sa_mask, false);
  if (old != NULL)
    hw_signal_disguise (old);
  return 0;
}

/* A fault handler that unblocks its own signal is not going to return, so nothing else would end
 * the hold on samples. .NET turns faults into exceptions in this way. */
static void
end_hold_on_samples (int how, const sigset_t *set)
{
  stack_t stack = { 0 };

  if (how != SIG_UNBLOCK || set == NULL || (set->__val[0] & FAULT_BITS) == 0 ||
      !hw_signal_is_borrowed () || (hw_change_mask (SIG_BLOCK, 0) & HW_SAMPLE_BIT) == 0)
    return;

  hw_syscall (SYS_sigaltstack, NULL, &stack);
  if ((stack.ss_flags & SS_ONSTACK) == 0)
    hw_signal_avoid_alternate_stack ();
  hw_change_mask (SIG_UNBLOCK, HW_SAMPLE_BIT);
}

HW_EXPORT int
sigprocmask (int how, const sigset_t *set, sigset_t *old)
{
  end_hold_on_samples (how, set);
  return HW_NEXT (sigprocmask) (how, set, old);
}

HW_EXPORT int
pthread_sigmask (int how, const sigset_t *set, sigset_t *old)
{
  end_hold_on_samples (how, set);
  return HW_NEXT (pthread_sigmask) (how, set, old);
}

HW_EXPORT int
pthread_cancel (pthread_t id)
{
  int error = HW_NEXT (pthread_cancel) (id);

  if (hw_signal_is_borrowed ())
    hw_signal_reclaim ();
  return error;
}

HW_EXPORT int
sigaltstack (const stack_t *stack, stack_t *old)
{
  HwThreadState *thread = hw_thread_get ();
  long result;

  if (thread == NULL)
    return HW_NEXT (sigaltstack) (stack, old);

  result = hw_thread_swap_alternate_stack (thread, stack, old);
  if (result < 0)
    errno = (int) -result;
  return result < 0 ? -1 : 0;
}
