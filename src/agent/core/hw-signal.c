#include "agent/core/hw-signal.h"

#include "agent/core/hw-thread.h"

#include <string.h>

static HwTickHandler tick_handler;
static long own_pid;
static unsigned stack_flag = SA_ONSTACK;
static __thread bool believed_blocked;

/* A reader may interrupt a writer, so a new action goes into another slot and is then published. */
static struct sigaction actions[4];
static unsigned n_actions;
static const struct sigaction *target_action = &actions[0];

static struct sigaction
get_action (void)
{
  return *__atomic_load_n (&target_action, __ATOMIC_ACQUIRE);
}

static bool
has_handler (const struct sigaction *action)
{
  return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static HwSignalMask
to_mask (const sigset_t *set)
{
  HwSignalMask mask;

  memcpy (&mask, set, sizeof mask);
  return mask;
}

/* Go pre-empts its own threads with this signal. It blocks it through libc and unblocks it with a
 * bare system call, so what we believe about its mask is wrong. */
static bool
is_preemption (const struct sigaction *action, const siginfo_t *info)
{
  return has_handler (action) && (action->sa_flags & SA_ONSTACK) != 0 &&
         info->si_code == SI_TKILL && info->si_pid == own_pid;
}

/* The kernel keeps only one pending signal of a number. A tick would swallow the target's, or be
 * taken for it by sigwait(). */
static void
hold_clocks (void)
{
  HwThread *thread = hw_thread_get ();
  HwSignalMask mask = HW_SAMPLE_BIT;
  siginfo_t info = { 0 };

  if (thread == NULL || !hw_signal_in_own_process ())
    return;

  hw_clocks_stop (&thread->clocks);
  thread->clocks.is_held = true;
  while (hw_syscall (SYS_rt_sigtimedwait, &mask, &info, &(struct timespec){ 0 }, sizeof mask) > 0 &&
         hw_clocks_identify (&info) != HW_CLOCK_NONE)
    ;
}

/* Every signal is blocked, and @mask is the one that the thread will go on with. */
static void
release_clocks (HwSignalMask mask)
{
  HwThread *thread = hw_thread_get ();
  const HwLink *link = hw_link_get ();

  if (thread != NULL && thread->clocks.is_held && link != NULL && (mask & HW_SAMPLE_BIT) == 0 &&
      hw_signal_in_own_process ())
    hw_clocks_start (&thread->clocks, link, thread->tid, HW_SAMPLE_SIGNAL);
}

/* Blocks the signal in earnest and sends it again, so that it waits as it would have. */
static void
leave_pending (siginfo_t *info, ucontext_t *context)
{
  long pid = hw_syscall (SYS_getpid);
  HwSignalMask mask = to_mask (&context->uc_sigmask) | HW_SAMPLE_BIT;

  memcpy (&context->uc_sigmask, &mask, sizeof mask);
  hold_clocks ();

  if (info->si_code == SI_TKILL)
    hw_syscall (SYS_rt_tgsigqueueinfo, pid, hw_syscall (SYS_gettid), HW_SAMPLE_SIGNAL, info);
  else if (hw_syscall (SYS_rt_sigqueueinfo, pid, HW_SAMPLE_SIGNAL, info) < 0)
    hw_syscall (SYS_kill, pid, HW_SAMPLE_SIGNAL);
}

static void
pass_to_target (siginfo_t *info, ucontext_t *context)
{
  struct sigaction action = get_action ();
  HwSignalMask mask = to_mask (&context->uc_sigmask) | to_mask (&action.sa_mask);
  /* Then it was let in by the passing mask of sigsuspend(), ppoll() or the like. */
  bool is_awaited = (to_mask (&context->uc_sigmask) & HW_SAMPLE_BIT) != 0;

  if (believed_blocked && !is_awaited && !is_preemption (&action, info)) {
    leave_pending (info, context);
    return;
  }
  release_clocks (to_mask (&context->uc_sigmask));
  if (!has_handler (&action))
    return;

  if ((action.sa_flags & SA_RESETHAND) != 0)
    hw_signal_swap_action (&(struct sigaction){ .sa_handler = SIG_DFL }, NULL);
  if ((action.sa_flags & SA_NODEFER) == 0)
    mask |= HW_SAMPLE_BIT;
  hw_change_mask (SIG_SETMASK, mask);

  if ((action.sa_flags & SA_SIGINFO) != 0)
    action.sa_sigaction (HW_SAMPLE_SIGNAL, info, context);
  else
    action.sa_handler (HW_SAMPLE_SIGNAL);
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

/* Our own signals never arrive during a system call, so restarting is the target's choice. */
static void
install (void)
{
  struct sigaction action = get_action ();
  unsigned restart = has_handler (&action) ? action.sa_flags & SA_RESTART : SA_RESTART;

  hw_install_handler (HW_SAMPLE_SIGNAL, on_signal, stack_flag | restart);
}

void
hw_signal_init (HwTickHandler handler)
{
  struct sigaction found;

  hw_read_handler (HW_SAMPLE_SIGNAL, &found);
  hw_signal_adopt_process ();
  tick_handler = handler;
  if (found.sa_sigaction != on_signal)
    hw_signal_swap_action (&found, NULL);
}

bool
hw_signal_is_borrowed (void)
{
  return tick_handler != NULL;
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
hw_signal_swap_action (const struct sigaction *action, struct sigaction *old)
{
  struct sigaction previous = get_action ();

  if (action != NULL) {
    unsigned slot = __atomic_add_fetch (&n_actions, 1, __ATOMIC_RELAXED);
    struct sigaction *copy = &actions[slot % (sizeof actions / sizeof *actions)];

    *copy = *action;
    __atomic_store_n (&target_action, copy, __ATOMIC_RELEASE);
    install ();
  }
  if (old != NULL)
    *old = previous;
}

bool
hw_signal_is_handled (void)
{
  return has_handler (__atomic_load_n (&target_action, __ATOMIC_ACQUIRE));
}

bool
hw_signal_get_blocked (void)
{
  return believed_blocked;
}

void
hw_signal_set_blocked (bool blocked)
{
  believed_blocked = blocked;
}

void
hw_signal_note_mask (void)
{
  HwThread *thread = hw_thread_get ();

  if (thread != NULL && thread->clocks.is_held) {
    HwSignalMask mask = hw_change_mask (SIG_BLOCK, HW_ALL_SIGNALS);

    release_clocks (mask);
    hw_change_mask (SIG_SETMASK, mask);
  }
}

void
hw_signal_avoid_alternate_stack (void)
{
  if (__atomic_exchange_n (&stack_flag, 0, __ATOMIC_RELAXED) != 0 && hw_signal_is_borrowed ())
    install ();
}
