#include "agent/managed/hw-interrupt.h"

#include "agent/core/hw-arch.h"
#include "agent/core/hw-signal.h"

typedef enum {
  PASSING,
  CATCHING,
  HOLDING,
} State;

static State state;
static HwKernelAction before;
static long own_pid;

static void
pass_on (void)
{
  hw_syscall (SYS_rt_sigaction, SIGINT, &before, NULL, sizeof before.mask);
  hw_syscall (SYS_tgkill, hw_syscall (SYS_getpid), hw_syscall (SYS_gettid), SIGINT);
}

/* A forked child has no thread to release it. */
static void
on_interrupt (int number, siginfo_t *info, void *context)
{
  State expected = CATCHING;

  if (hw_syscall (SYS_getpid) != own_pid ||
      !__atomic_compare_exchange_n (&state, &expected, HOLDING, false, __ATOMIC_SEQ_CST,
                                    __ATOMIC_SEQ_CST))
    pass_on ();
}

void
hw_interrupt_catch (void)
{
  if (hw_syscall (SYS_rt_sigaction, SIGINT, NULL, &before, sizeof before.mask) != 0 ||
      (void *) before.handler == (void *) SIG_IGN)
    return;
  if ((void *) before.handler == (void *) SIG_DFL)
    hw_signal_pose_as_default (on_interrupt);
  own_pid = hw_syscall (SYS_getpid);
  __atomic_store_n (&state, CATCHING, __ATOMIC_SEQ_CST);
  hw_install_handler (SIGINT, on_interrupt, SA_RESTART | SA_ONSTACK);
}

bool
hw_interrupt_is_held (void)
{
  return __atomic_load_n (&state, __ATOMIC_SEQ_CST) == HOLDING;
}

void
hw_interrupt_release (void)
{
  HwSignalMask mask;

  if (__atomic_exchange_n (&state, PASSING, __ATOMIC_SEQ_CST) != HOLDING)
    return;
  mask = hw_change_mask (SIG_UNBLOCK, (HwSignalMask) 1 << (SIGINT - 1));
  pass_on ();
  hw_change_mask (SIG_SETMASK, mask);
}
