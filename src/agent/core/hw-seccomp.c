#include "agent/core/hw-seccomp.h"

#include "agent/core/hw-arch.h"
#include "agent/core/hw-bpf.h"
#include "agent/core/hw-lines.h"
#include "wire/hw-digits.h"
#include "wire/hw-prefix.h"
#include "wire/hw-shared.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/audit.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#ifdef __i386__
#define ARCHITECTURE AUDIT_ARCH_I386
#else
#define ARCHITECTURE AUDIT_ARCH_X86_64
#endif

#define N_CALLS(calls) (sizeof (calls) / sizeof *(calls))

typedef struct _Filter Filter;

struct _Filter {
  Filter *next;
  unsigned length; /* 0 if the kernel refused it */
  struct sock_filter steps[];
};

/* With the arguments that filters commonly look at. */
typedef struct {
  int number;
  int arguments[3];
} Call;

static const Call calls_to_record[] = {
  { SYS_rt_sigreturn },
  { SYS_rt_sigprocmask },
  { SYS_clock_gettime, { CLOCK_MONOTONIC } },
  { SYS_clock_gettime, { CLOCK_THREAD_CPUTIME_ID } },
  { SYS_getpid },
  { SYS_gettid },
  { HW_SYS_MMAP, { 0, 0, PROT_READ | PROT_WRITE } },
  { SYS_munmap },
};

/* A new program has only the count of its filters, so this is all else that its agent may call,
 * but for what the loader calls too, and what goes with a call of the program's own. */
static const Call calls_to_start[] = {
  { SYS_socket, { AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC } },
  { SYS_setsockopt, { 3, SOL_SOCKET, SO_RCVTIMEO } },
  { SYS_getsockopt, { 3, SOL_SOCKET, SO_PEERCRED } },
  { SYS_connect },
  { SYS_recvmsg },
  { HW_SYS_GETUID },
  { HW_SYS_GETEUID },
  { HW_SYS_GETGID },
  { HW_SYS_GETEGID },
  { SYS_fcntl, { 3, F_GETFD } },
  { SYS_prctl, { PR_GET_NAME } },
  { SYS_prctl, { PR_GET_SECCOMP } },
  { SYS_prctl, { PR_GET_NO_NEW_PRIVS } },
  { SYS_prlimit64 },
  { SYS_getrusage },
  { SYS_lseek },
  { SYS_statx },
  { SYS_faccessat },
  { SYS_pread64 },
  { SYS_fgetxattr },
  { SYS_fstatfs },
  { SYS_madvise },
  { SYS_mremap },
  { SYS_futex },
  { SYS_sched_yield },
  { SYS_nanosleep },
  { SYS_tgkill },
  { SYS_rt_sigaction },
  { SYS_sigaltstack },
  { SYS_timer_create },
  { SYS_timer_settime },
  { SYS_timer_delete },
};

/* The agent's and the collector's. A new program is told whether these are allowed. */
static const Call calls_for_marks[] = {
  { SYS_memfd_create, { 0, MFD_CLOEXEC | MFD_ALLOW_SEALING } },
  { SYS_ftruncate, { 3 } },
  { SYS_fcntl, { 3, F_GETFL } },
  { SYS_fcntl, { 3, F_ADD_SEALS } },
  { SYS_fcntl, { 3, F_GET_SEALS } },
  { SYS_fcntl, { 3, F_DUPFD_CLOEXEC } },
  { SYS_socket, { AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK } },
  { SYS_sendmsg, { 3, 0, MSG_DONTWAIT | MSG_NOSIGNAL } },
  { SYS_lseek, { 3, 0, SEEK_END } },
  { SYS_close, { 3 } },
};

/* Each thread has its own, but few programs make use of that. */
static Filter *filters;
static unsigned n_filters;
static bool has_unknown_filter;
static bool inherits_no_marks;

static __attribute__ ((noinline)) long
call_if_allowed (long number, unsigned long a, unsigned long b, unsigned long c, unsigned long d,
                 unsigned long e, unsigned long f)
{
  struct seccomp_data call = { (int) number, ARCHITECTURE, 0, { a, b, c, d, e, f } };

  for (const Filter *filter = filters; filter != NULL; filter = filter->next) {
    if (!hw_bpf_allows (filter->steps, filter->length, &call))
      return -EPERM;
  }
  return hw_syscall6 (number, (long) a, (long) b, (long) c, (long) d, (long) e, (long) f);
}

long
hw_seccomp_call (long number, long a, long b, long c, long d, long e, long f)
{
  if (__atomic_load_n (&filters, __ATOMIC_ACQUIRE) != NULL)
    return call_if_allowed (number, a, b, c, d, e, f);
  return hw_syscall6 (number, a, b, c, d, e, f);
}

static bool
is_count (const char *line, const void *data)
{
  return hw_prefix_skip (line, HW_FILTERS_KEY) != NULL;
}

/* prctl() would be quicker, but this needs no call that the loader has not just made. */
bool
hw_seccomp_check_count (unsigned n_known)
{
  char line[32];

  n_filters = n_known;
  if (hw_lines_find ("/proc/self/status", is_count, NULL, line, sizeof line))
    n_filters = (unsigned) hw_digits_read (line + sizeof HW_FILTERS_KEY - 1, NULL);
  has_unknown_filter |= n_filters > n_known;
  return !has_unknown_filter;
}

unsigned
hw_seccomp_get_count (void)
{
  return n_filters;
}

bool
hw_seccomp_has_unknown_filter (void)
{
  return has_unknown_filter;
}

static bool
lets_all_through (const struct sock_filter *steps, size_t length, const Call *calls, size_t n_calls)
{
  for (const Call *call = calls; call < calls + n_calls; call++) {
    const int *arguments = call->arguments;
    struct seccomp_data data = {
      call->number, ARCHITECTURE, 0, { arguments[0], arguments[1], arguments[2] }
    };

    if (!hw_bpf_allows (steps, length, &data))
      return false;
  }
  return true;
}

bool
hw_seccomp_spares_recording (const struct sock_fprog *filter)
{
  return lets_all_through (filter->filter, filter->len, calls_to_record, N_CALLS (calls_to_record));
}

void *
hw_seccomp_begin_adding (const struct sock_fprog *filter)
{
  size_t size = filter->len * sizeof *filter->filter;
  Filter *copy =
      hw_map (NULL, sizeof *copy + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);

  if (copy == NULL)
    return NULL;

  copy->length = filter->len;
  memcpy (copy->steps, filter->filter, size);
  while (!__atomic_compare_exchange_n (&filters, &copy->next, copy, true, __ATOMIC_RELEASE,
                                       __ATOMIC_RELAXED))
    ;
  return copy;
}

void
hw_seccomp_end_adding (void *copy, bool was_added)
{
  Filter *filter = copy;

  if (filter == NULL)
    has_unknown_filter |= was_added;
  else if (was_added)
    __atomic_add_fetch (&n_filters, 1, __ATOMIC_RELAXED);
  else
    filter->length = 0;
}

bool
hw_seccomp_allows_start (void)
{
  for (const Filter *filter = filters; filter != NULL; filter = filter->next) {
    const struct sock_filter *steps = filter->steps;

    if (!lets_all_through (steps, filter->length, calls_to_record, N_CALLS (calls_to_record)) ||
        !lets_all_through (steps, filter->length, calls_to_start, N_CALLS (calls_to_start)))
      return false;
  }
  return !has_unknown_filter;
}

void
hw_seccomp_inherit_no_marks (void)
{
  inherits_no_marks = true;
}

bool
hw_seccomp_allows_marks (void)
{
  for (const Filter *filter = filters; filter != NULL; filter = filter->next) {
    if (!lets_all_through (filter->steps, filter->length, calls_for_marks,
                           N_CALLS (calls_for_marks)))
      return false;
  }
  return !has_unknown_filter && !inherits_no_marks;
}
