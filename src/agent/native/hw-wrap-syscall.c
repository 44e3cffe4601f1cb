/* Stands in front of syscall() and prctl(), which can each do many things. By the first, a program
 * can reach the signals that the C library keeps from it: Chromium resets and blocks them all like
 * this in each child. Safe in a signal handler. */

#include "agent/core/hw-child.h"
#include "agent/core/hw-sampler.h"
#include "agent/core/hw-signal.h"
#include "agent/native/hw-next.h"
#include "agent/native/hw-wrap-seccomp.h"

#include <sys/prctl.h>
#include <unistd.h>

static bool
can_use (const void *pointer, size_t size)
{
  return pointer == NULL ||
         (hw_can_read ((uintptr_t) pointer) && hw_can_read ((uintptr_t) pointer + size - 1));
}

/* A child that was forked behind our back has no clocks, so it can have the real thing. */
static __attribute__ ((noinline)) long
swap_action (const HwKernelAction *action, HwKernelAction *old, long size)
{
  if (!hw_signal_in_own_process () || size != sizeof (HwSignalMask) ||
      !can_use (action, sizeof *action) || !can_use (old, sizeof *old))
    return HW_NEXT (syscall) (SYS_rt_sigaction, HW_SAMPLE_SIGNAL, action, old, size);

  hw_signal_swap_action (action, old);
  return 0;
}

static __attribute__ ((noinline)) long
change_mask (long how, const HwSignalMask *set, HwSignalMask *old, long size)
{
  HwSignalMask copy;

  if (set != NULL && size == sizeof copy && can_use (set, sizeof *set)) {
    copy = *set & ~HW_SAMPLE_BIT;
    set = &copy;
  }
  return HW_NEXT (syscall) (SYS_rt_sigprocmask, how, set, old, size);
}

HW_EXPORT int hw_wrap_prctl (int option, long a, long b, long c, long d) __asm__("prctl");

int
hw_wrap_prctl (int option, long a, long b, long c, long d)
{
  int result;

  if (option == PR_SET_SECCOMP)
    return (int) hw_wrap_seccomp (SYS_prctl, option, a, b, c, d);

  result = HW_NEXT (prctl) (option, a, b, c, d);
  if (option == PR_SET_NAME && result == 0 && hw_thread_get () != NULL)
    hw_sampler_note_name (hw_thread_get ()->tid, (const char *) a);
  return result;
}

/* With fixed parameters, every other call ends in a jump and leaves no frame here. A clone() onto
 * another stack depends on that. */
HW_EXPORT long hw_wrap_syscall (long number, long a, long b, long c, long d, long e,
                                long f) __asm__("syscall");

long
hw_wrap_syscall (long number, long a, long b, long c, long d, long e, long f)
{
  if (number == SYS_rt_sigaction && (int) a == HW_SAMPLE_SIGNAL && hw_signal_is_borrowed ())
    return swap_action ((const HwKernelAction *) b, (HwKernelAction *) c, d);
  if (number == SYS_rt_sigprocmask && (int) a != SIG_UNBLOCK && hw_signal_is_borrowed ())
    return change_mask (a, (const HwSignalMask *) b, (HwSignalMask *) c, d);
  if (number == SYS_prctl && ((int) a == PR_SET_SECCOMP || (int) a == PR_SET_NAME))
    return hw_wrap_prctl ((int) a, b, c, d, e);
  if (number == SYS_seccomp)
    return hw_wrap_seccomp (number, a, b, c, d, e);
  if (number == SYS_unshare || number == SYS_setns)
    hw_child_note_new_namespace ();
  if (number == SYS_execve)
    return execve ((const char *) a, (char **) b, (char **) c);
  return HW_NEXT (syscall) (number, a, b, c, d, e, f);
}
