/* All that the agent knows about the processor. Safe in a signal handler.
 *
 * The agent makes its system calls itself. That leaves errno alone, is no cancellation point, and
 * bypasses whatever the target has put in front of libc. */
#pragma once

#include "agent/core/hw-seccomp.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>

#define HW_PAGE_SIZE ((uintptr_t) 4096)
/* i386 has none, but to be able to read it does no harm. */
#define HW_RED_ZONE 128
#ifdef __i386__
#define HW_SYS_GETUID SYS_getuid32
#define HW_SYS_GETEUID SYS_geteuid32
#define HW_SYS_GETGID SYS_getgid32
#define HW_SYS_GETEGID SYS_getegid32
#define HW_SYS_MMAP SYS_mmap2
#else
#define HW_SYS_GETUID SYS_getuid
#define HW_SYS_GETEUID SYS_geteuid
#define HW_SYS_GETGID SYS_getgid
#define HW_SYS_GETEGID SYS_getegid
#define HW_SYS_MMAP SYS_mmap
#endif
#define HW_EXPORT __attribute__ ((visibility ("default")))

/* The agent starts before a sanitizer that is linked into the program, whose stand-ins for libc's
 * functions crash until it has. This finds the function behind them. Not for a signal handler. */
#define HW_PAST_PROGRAM(name) ((__typeof__ (&(name))) dlsym (RTLD_NEXT, #name))

/* A signal mask as the kernel has it. */
typedef uint64_t HwSignalMask;
#define HW_SIGNAL_BIT(number) ((HwSignalMask) 1 << ((number) -1))
#define HW_ALL_SIGNALS (~(HwSignalMask) 0)

typedef void (*HwSignalHandler) (int number, siginfo_t *info, void *context);

/* What rt_sigaction() takes. */
typedef struct {
  HwSignalHandler handler;
  unsigned long flags;
  void (*restorer) (void);
  HwSignalMask mask;
} HwKernelAction;

/* Returns a negative errno on failure. Missing arguments are zero. */
#define hw_syscall(...) HW_SYSCALL_PADDED (__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define HW_SYSCALL_PADDED(number, a, b, c, d, e, f, ...)                                           \
  hw_seccomp_call (number, (long) (a), (long) (b), (long) (c), (long) (d), (long) (e), (long) (f))
/* The bare call, whatever a seccomp filter would make of it. */
long hw_syscall6 (long number, long a, long b, long c, long d, long e, long f);

/* As mmap() at offset 0, but returns NULL on failure. */
void *hw_map (void *address, size_t size, int protection, int flags, int fd);
/* From now on, those mappings are exempt from mlockall()'s MCL_FUTURE. */
void hw_map_avoid_locking (void);
uint64_t hw_read_clock (clockid_t clock);
/* Changes the thread's real mask, and returns the one it had. */
HwSignalMask hw_change_mask (int how, HwSignalMask mask);
/* Every signal is blocked while @handler runs. */
void hw_install_handler (int number, HwSignalHandler handler, unsigned flags);
bool hw_thread_exists (uint32_t tid);
/* Whether the page that holds @address can be read. */
bool hw_can_read (uintptr_t address);

/* Tells the processor that this is a loop that waits. */
static inline void
hw_relax (void)
{
  __builtin_ia32_pause ();
}

/* As the kernel numbers them. */
typedef enum {
  HW_CPU_TICKS = 4,      /* the ticks that found the thread running */
  HW_CPU_USER_TICKS = 5, /* those in user code */
  HW_CPU_EXACT = 6,
} HwCpuClock;

/* A CPU clock of any thread of this process, or the calling one for 0. */
static inline clockid_t
hw_thread_clock (uint32_t tid, HwCpuClock kind)
{
  return (clockid_t) (~tid << 3 | kind);
}

/* Calls @function on the stack that ends at @top. Only on x86-64. */
void hw_call_on_stack (void *data, void (*function) (void *), void *top);

/* Sets just the registers that unwinding needs, as they are in the caller. Unlike getcontext(), it
 * makes no system call. */
void hw_context_capture (ucontext_t *context);
uintptr_t hw_context_get_stack_pointer (const ucontext_t *context);
/* Whether the signal arrived just as a system call returned. */
bool hw_context_follows_syscall (const ucontext_t *context);
