#include "agent/core/hw-arch.h"

#include <errno.h>
#include <sys/auxv.h>

#if defined(__x86_64__)
#define MAP_CALL SYS_mmap
#define KERNEL_HAS_RESTORER false
#elif defined(__i386__)
#define MAP_CALL SYS_mmap2
/* The vDSO's is better than ours, since it has an unwind entry. */
#define KERNEL_HAS_RESTORER (getauxval (AT_SYSINFO_EHDR) != 0)
#else
#error "The agent has not been ported to this processor"
#endif

_Static_assert(sizeof (time_t) == sizeof (long), "The system calls used take times as longs");

#define FLAG_RESTORER 0x04000000ul
#define MAX_ERRNO 4095

/* In the processor's own file. */
void hw_return_from_signal (void);

void *
hw_map (void *address, size_t size, int protection, int flags, int fd)
{
  long result = hw_syscall (MAP_CALL, address, size, protection, flags, fd, 0);

  return result < 0 && result >= -MAX_ERRNO ? NULL : (void *) result;
}

uint64_t
hw_read_clock (clockid_t clock)
{
  struct timespec now = { 0 };

  hw_syscall (SYS_clock_gettime, clock, &now);
  return (uint64_t) now.tv_sec * 1000000000 + now.tv_nsec;
}

HwSignalMask
hw_change_mask (int how, HwSignalMask mask)
{
  HwSignalMask old = 0;

  hw_syscall (SYS_rt_sigprocmask, how, &mask, &old, sizeof mask);
  return old;
}

void
hw_install_handler (int number, HwSignalHandler handler, unsigned flags)
{
  HwKernelAction action = {
    .handler = handler,
    .flags = flags | SA_SIGINFO | (KERNEL_HAS_RESTORER ? 0 : FLAG_RESTORER),
    .restorer = hw_return_from_signal,
    .mask = HW_ALL_SIGNALS,
  };

  hw_syscall (SYS_rt_sigaction, number, &action, NULL, sizeof action.mask);
}

bool
hw_thread_exists (uint32_t tid)
{
  return hw_syscall (SYS_tgkill, hw_syscall (SYS_getpid), tid, 0) != -ESRCH;
}

/* The kernel reads the mask before it rejects the request. No sandbox forbids this call. */
bool
hw_can_read (uintptr_t address)
{
  uintptr_t page = address & ~(HW_PAGE_SIZE - 1);

  return page != 0 &&
         hw_syscall (SYS_rt_sigprocmask, -1, page, NULL, sizeof (HwSignalMask)) == -EINVAL;
}
