/* Stands in front of the calls by which a process limits or locks its own memory. All of this is
 * safe in a signal handler. */

/* Otherwise the header renames the plain calls to those that end in 64. */
#undef _FILE_OFFSET_BITS

#include "agent/core/hw-footprint.h"
#include "agent/core/hw-signal.h"
#include "agent/native/hw-next.h"

#include <errno.h>
#include <sys/mman.h>

HW_EXPORT int
mlockall (int flags)
{
  long result = hw_footprint_lock_all (flags);

  if (result < 0)
    errno = (int) -result;
  return result < 0 ? -1 : 0;
}

static bool
is_widened (pid_t pid, int resource)
{
  return resource == RLIMIT_AS && hw_signal_is_borrowed () &&
         (pid == 0 || pid == hw_syscall (SYS_getpid));
}

static int
swap_limit (const struct rlimit64 *asked, struct rlimit64 *old)
{
  struct rlimit64 before, real;

  if (HW_NEXT (prlimit64) (0, RLIMIT_AS, NULL, &before) != 0)
    return -1;
  before = hw_footprint_narrow_limit (before);
  if (asked != NULL) {
    real = hw_footprint_widen_limit (*asked);
    if (HW_NEXT (prlimit64) (0, RLIMIT_AS, &real, NULL) != 0) {
      hw_footprint_widen_limit (before);
      return -1;
    }
  }
  if (old != NULL)
    *old = before;
  return 0;
}

/* They differ in 32-bit programs. */
static rlim64_t
to_wide (rlim_t value)
{
  return value == RLIM_INFINITY ? RLIM64_INFINITY : value;
}

static rlim_t
to_plain (rlim64_t value)
{
  return value < RLIM_INFINITY ? (rlim_t) value : RLIM_INFINITY;
}

static int
swap_plain_limit (const struct rlimit *asked, struct rlimit *old)
{
  struct rlimit64 wide, before;

  if (asked != NULL)
    wide = (struct rlimit64){ to_wide (asked->rlim_cur), to_wide (asked->rlim_max) };
  if (swap_limit (asked != NULL ? &wide : NULL, &before) != 0)
    return -1;
  if (old != NULL)
    *old = (struct rlimit){ to_plain (before.rlim_cur), to_plain (before.rlim_max) };
  return 0;
}

HW_EXPORT int
prlimit64 (pid_t pid, enum __rlimit_resource resource, const struct rlimit64 *limit,
           struct rlimit64 *old)
{
  return is_widened (pid, resource) ? swap_limit (limit, old)
                                    : HW_NEXT (prlimit64) (pid, resource, limit, old);
}

HW_EXPORT int
prlimit (pid_t pid, enum __rlimit_resource resource, const struct rlimit *limit, struct rlimit *old)
{
  return is_widened (pid, resource) ? swap_plain_limit (limit, old)
                                    : HW_NEXT (prlimit) (pid, resource, limit, old);
}

HW_EXPORT int
setrlimit64 (__rlimit_resource_t resource, const struct rlimit64 *limit)
{
  return is_widened (0, resource) ? swap_limit (limit, NULL)
                                  : HW_NEXT (setrlimit64) (resource, limit);
}

HW_EXPORT int
setrlimit (__rlimit_resource_t resource, const struct rlimit *limit)
{
  return is_widened (0, resource) ? swap_plain_limit (limit, NULL)
                                  : HW_NEXT (setrlimit) (resource, limit);
}

HW_EXPORT int
getrlimit64 (__rlimit_resource_t resource, struct rlimit64 *limit)
{
  return is_widened (0, resource) ? swap_limit (NULL, limit)
                                  : HW_NEXT (getrlimit64) (resource, limit);
}

HW_EXPORT int
getrlimit (__rlimit_resource_t resource, struct rlimit *limit)
{
  return is_widened (0, resource) ? swap_plain_limit (NULL, limit)
                                  : HW_NEXT (getrlimit) (resource, limit);
}
