#include "agent/attach/hw-holds.h"

#include "agent/core/hw-signal.h"

/* The handlers whose masks we have added to, by signal. */
static sighandler_t held[NSIG];

static void
set_hold (int number, const struct sigaction *action, bool hold)
{
  struct sigaction changed = *action, replaced;

  hw_signal_put (&changed.sa_mask, hold);
  /* The target may have set another handler since @action was read. */
  if (sigaction (number, &changed, &replaced) == 0 && replaced.sa_handler != action->sa_handler)
    sigaction (number, &replaced, NULL);
  held[number] = hold ? action->sa_handler : NULL;
}

void
hw_holds_place (void)
{
  struct sigaction action;

  for (int number = 1; number < NSIG; number++) {
    if (sigaction (number, NULL, &action) == 0 && (action.sa_flags & SA_ONSTACK) != 0 &&
        action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN &&
        !hw_signal_is_in (&action.sa_mask))
      set_hold (number, &action, true);
  }
}

void
hw_holds_remove (void)
{
  struct sigaction action;

  for (int number = 1; number < NSIG; number++) {
    if (held[number] != NULL && sigaction (number, NULL, &action) == 0 &&
        action.sa_handler == held[number])
      set_hold (number, &action, false);
    held[number] = NULL;
  }
}

void
hw_holds_release_thread (void)
{
  stack_t stack = { 0 };

  hw_syscall (SYS_sigaltstack, NULL, &stack);
  if ((stack.ss_flags & SS_ONSTACK) == 0)
    hw_change_mask (SIG_UNBLOCK, HW_SAMPLE_BIT);
}
