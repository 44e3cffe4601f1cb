#include "agent/core/hw-arch.h"

#include <errno.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#if defined(__x86_64__)
#define KERNEL_HAS_RESTORER false
#elif defined(__i386__)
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

static bool avoids_locking;

static void *
to_address (long result)
{
  return result < 0 && result >= -MAX_ERRNO ? NULL : (void *) result;
}

/* A mapping that has been unlocked stays so as it grows. */
void *
hw_map (void *address, size_t size, int protection, int flags, int fd)
{
  size_t first_size = avoids_locking && address == NULL ? HW_PAGE_SIZE : size;
  void *first =
      to_address (hw_syscall (HW_SYS_MMAP, address, first_size, protection, flags, fd, 0));
  void *whole;

  if (first != NULL && avoids_locking)
    hw_syscall (SYS_munlock, first, first_size);
  if (first == NULL || size <= first_size)
    return first;

  whole = to_address (hw_syscall (SYS_mremap, first, first_size, size, MREMAP_MAYMOVE));
  if (whole == NULL)
    hw_syscall (SYS_munmap, first, first_size);
  return whole;
}

void
hw_map_avoid_locking (void)
{
  avoids_locking = true;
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
