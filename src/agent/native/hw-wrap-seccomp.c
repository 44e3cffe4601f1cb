#include "agent/native/hw-wrap-seccomp.h"

#include "agent/core/hw-agent.h"
#include "agent/core/hw-seccomp.h"
#include "agent/native/hw-next.h"

#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <unistd.h>

/* Strict mode allows nothing that the agent needs. */
static const struct sock_filter forbid = BPF_STMT (BPF_RET | BPF_K, SECCOMP_RET_KILL_THREAD);
static const struct sock_fprog strict = { 1, (struct sock_filter *) &forbid };

/* Libraries try the calls with no filter, to see what the kernel can do. */
static const struct sock_fprog *
find_filter (long number, long a, long b, long c)
{
  const struct sock_fprog *filter = (const struct sock_fprog *) c;

  if (number == SYS_prctl ? b == SECCOMP_MODE_STRICT
                          : (int) a == SECCOMP_SET_MODE_STRICT && (int) b == 0 && c == 0)
    return &strict;
  if (number == SYS_prctl ? b != SECCOMP_MODE_FILTER : (int) a != SECCOMP_SET_MODE_FILTER)
    return NULL;
  return filter != NULL && filter->filter != NULL && filter->len <= BPF_MAXINSNS ? filter : NULL;
}

long
hw_wrap_seccomp (long number, long a, long b, long c, long d, long e)
{
  const struct sock_fprog *filter = find_filter (number, a, b, c);
  bool gives_listener = number == SYS_seccomp && (b & SECCOMP_FILTER_FLAG_NEW_LISTENER) != 0;
  void *copy = NULL;
  long result;

  if (filter != NULL) {
    if (!hw_seccomp_spares_recording (filter))
      hw_agent_give_up (HW_OBSTACLE_SECCOMP);
    copy = hw_seccomp_begin_adding (filter);
  }
  result = HW_NEXT (syscall) (number, a, b, c, d, e, 0);
  if (filter != NULL)
    hw_seccomp_end_adding (copy, result == 0 || (result > 0 && gives_listener));
  return result;
}
