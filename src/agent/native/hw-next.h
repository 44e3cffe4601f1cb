/* The functions that the agent's wrappers stand in front of. */
#pragma once

#define HW_NEXT_FUNCTIONS(X)                                                                       \
  X (__longjmp_chk)                                                                                \
  X (_longjmp)                                                                                     \
  X (dlclose)                                                                                      \
  X (dup)                                                                                          \
  X (execve)                                                                                       \
  X (execveat)                                                                                     \
  X (execvpe)                                                                                      \
  X (fexecve)                                                                                      \
  X (getenv)                                                                                       \
  X (getrlimit)                                                                                    \
  X (getrlimit64)                                                                                  \
  X (popen)                                                                                        \
  X (posix_spawn)                                                                                  \
  X (posix_spawnp)                                                                                 \
  X (prctl)                                                                                        \
  X (prlimit)                                                                                      \
  X (prlimit64)                                                                                    \
  X (recvmsg)                                                                                      \
  X (sched_getcpu)                                                                                 \
  X (send)                                                                                         \
  X (setns)                                                                                        \
  X (unshare)                                                                                      \
  X (setrlimit)                                                                                    \
  X (setrlimit64)                                                                                  \
  X (system)                                                                                       \
  X (longjmp)                                                                                      \
  X (siglongjmp)                                                                                   \
  X (swapcontext)                                                                                  \
  X (_exit)                                                                                        \
  X (pthread_cancel)                                                                               \
  X (pthread_create)                                                                               \
  X (pthread_setname_np)                                                                           \
  X (pthread_sigmask)                                                                              \
  X (sigaction)                                                                                    \
  X (sigaltstack)                                                                                  \
  X (sigprocmask)                                                                                  \
  X (syscall)                                                                                      \
  X (thrd_create)

typedef enum {
#define HW_NEXT_ID(name) HW_NEXT_##name,
  HW_NEXT_FUNCTIONS (HW_NEXT_ID)
#undef HW_NEXT_ID
  HW_N_NEXT
} HwNext;

/* NULL for those that have not been looked up yet. */
extern void *hw_next_addresses[HW_N_NEXT];

__attribute__ ((cold)) void *hw_next_find (HwNext function);

/* Safe in a signal handler, once the agent has been loaded. From then on it calls nothing, so a
 * wrapper that only jumps leaves other arguments' registers as they came. */
static inline void *
hw_next_get (HwNext function)
{
  return hw_next_addresses[function] ?: hw_next_find (function);
}

/* HW_NEXT (sigaction) (number, action, old) */
#define HW_NEXT(name) ((__typeof__ (&(name))) hw_next_get (HW_NEXT_##name))
