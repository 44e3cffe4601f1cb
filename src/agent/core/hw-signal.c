#include "agent/core/hw-signal.h"

#include <string.h>

static HwTickHandler tick_handler;
static HwSignalHandler posing_handler;
static long own_pid;
static unsigned stack_flag = SA_ONSTACK;

/* A reader may interrupt a writer, so a new action goes into another slot and is then published. */
static HwKernelAction actions[4];
static unsigned n_actions;
static const HwKernelAction *target_action = &actions[0];

static void
pass_to_target (siginfo_t *info, ucontext_t *context)
{
  HwKernelAction action;
  HwSignalMask mask;

  hw_signal_swap_action (NULL, &action);
  if ((void *) action.handler == (void *) SIG_IGN)
    return;
  if ((void *) action.handler == (void *) SIG_DFL) {
    hw_syscall (SYS_rt_sigaction, HW_SAMPLE_SIGNAL, &action, NULL, sizeof mask);
    hw_syscall (SYS_tgkill, hw_syscall (SYS_getpid), hw_syscall (SYS_gettid), HW_SAMPLE_SIGNAL);
    return;
  }

  /* A cancellation never returns, and the clean-up that it runs is sampled too. */
  memcpy (&mask, &context->uc_sigmask, sizeof mask);
  hw_change_mask (SIG_SETMASK, (mask | action.mask) & ~HW_SAMPLE_BIT);
  action.handler (HW_SAMPLE_SIGNAL, info, context);
}

static void
on_signal (int number, siginfo_t *info, void *context)
{
  HwClockKind kind = hw_clocks_identify (info);

  if (kind != HW_CLOCK_NONE)
    tick_handler (kind, context);
  else
    pass_to_target (info, context);
}

static void
install (void)
{
  hw_install_handler (HW_SAMPLE_SIGNAL, on_signal, stack_flag | SA_RESTART);
}

void
hw_signal_init (HwTickHandler handler)
{
  hw_signal_adopt_process ();
  tick_handler = handler;
  hw_signal_reclaim ();
}

bool
hw_signal_is_borrowed (void)
{
  return tick_handler != NULL;
}

void
hw_signal_reclaim (void)
{
  HwKernelAction found = { 0 };

  hw_syscall (SYS_rt_sigaction, HW_SAMPLE_SIGNAL, NULL, &found, sizeof found.mask);
  if (found.handler != on_signal) {
    hw_signal_swap_action (&found, NULL);
    install ();
  }
}

void
hw_signal_adopt_process (void)
{
  own_pid = hw_syscall (SYS_getpid);
}

bool
hw_signal_in_own_process (void)
{
  return hw_syscall (SYS_getpid) == own_pid;
}

void
hw_signal_swap_action (const HwKernelAction *action, HwKernelAction *old)
{
  HwKernelAction previous = *__atomic_load_n (&target_action, __ATOMIC_ACQUIRE);

  if (action != NULL) {
    unsigned slot = __atomic_add_fetch (&n_actions, 1, __ATOMIC_RELAXED);
    HwKernelAction *copy = &actions[slot % (sizeof actions / sizeof *actions)];

    *copy = *action;
    __atomic_store_n (&target_action, copy, __ATOMIC_RELEASE);
  }
  if (old != NULL)
    *old = previous;
}

void
hw_signal_pose_as_default (HwSignalHandler handler)
{
  posing_handler = handler;
}

void
hw_signal_disguise (struct sigaction *action)
{
  if (posing_handler != NULL && action->sa_sigaction == posing_handler)
    *action = (struct sigaction){ .sa_handler = SIG_DFL };
}

void
hw_signal_put (sigset_t *set, bool member)
{
  set->__val[0] = member ? set->__val[0] | HW_SAMPLE_BIT : set->__val[0] & ~HW_SAMPLE_BIT;
}

bool
hw_signal_is_in (const sigset_t *set)
{
  return (set->__val[0] & HW_SAMPLE_BIT) != 0;
}

void
hw_signal_avoid_alternate_stack (void)
{
  if (__atomic_exchange_n (&stack_flag, 0, __ATOMIC_RELAXED) != 0 && hw_signal_is_borrowed ()) {
    hw_signal_reclaim ();
    install ();
  }
}
