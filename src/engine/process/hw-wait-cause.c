#include "engine/process/hw-wait-cause.h"

#include <fcntl.h>
#include <linux/futex.h>

#define CONTENDED 2
#define F_SETLKW_64_BIT_OFFSETS 14

/* glibc's, which are part of its ABI for initializers and debuggers. */
#define MUTEX_KINDS 1024
#define MUTEX_MAX_USERS (1 << 22)
#define RWLOCK_WRITTEN 3 /* in its first word */
#define RWLOCK_PHASE_FUTEX 8
#define RWLOCK_WRITERS_FUTEX 12

enum {
  FUTEX_ADDRESS,
  FUTEX_OPERATION,
  FUTEX_VALUE,
  FUTEX_TIMEOUT
};

typedef enum {
  CALL_IO, /* any that is not listed: nearly all that can block are about files and sockets */
  CALL_SLEEP,
  CALL_POLL,
  CALL_SELECT,
  CALL_CHILD,
  CALL_FUTEX,
  CALL_CONDITION,
  CALL_FLOCK,
  CALL_FCNTL,
  CALL_RESUMED,
  CALL_OTHER,
} Call;

/* The numbers for x86-64 and for 32-bit x86, or -1. The second has a twin for 64-bit times. */
static const struct {
  Call call;
  gint16 numbers[3];
} calls[] = {
  { CALL_FUTEX, { 202, 240, 422 } },     { CALL_POLL, { 7, 168, -1 } },
  { CALL_POLL, { 271, 309, 414 } },                                          /* ppoll */
  { CALL_SELECT, { 23, 142, -1 } },      { CALL_SELECT, { 270, 308, 413 } }, /* pselect6 */
  { CALL_SLEEP, { 35, 162, -1 } },                                           /* nanosleep */
  { CALL_SLEEP, { 230, 267, 407 } },                                         /* clock_nanosleep */
  { CALL_SLEEP, { 34, 29, -1 } },                                            /* pause */
  { CALL_SLEEP, { 130, 179, -1 } },                                          /* rt_sigsuspend */
  { CALL_SLEEP, { 128, 177, 421 } },                                         /* rt_sigtimedwait */
  { CALL_CHILD, { 61, 114, 7 } },                                            /* wait4, waitpid */
  { CALL_CHILD, { 247, 284, -1 } },                                          /* waitid */
  { CALL_CHILD, { 58, 190, -1 } },                                           /* vfork */
  { CALL_CHILD, { 56, 120, -1 } },                                           /* clone */
  { CALL_CHILD, { 435, 435, -1 } },                                          /* clone3 */
  { CALL_CONDITION, { 449, 449, -1 } },                                      /* futex_waitv */
  { CALL_CONDITION, { 65, -1, -1 } },                                        /* semop */
  { CALL_CONDITION, { 220, 117, 420 } },                                     /* semtimedop, ipc */
  { CALL_FLOCK, { 73, 143, -1 } },       { CALL_FCNTL, { 72, 55, 221 } },
  { CALL_RESUMED, { 219, 0, -1 } }, /* restart_syscall */
  { CALL_OTHER, { 9, 192, -1 } },   /* mmap */
  { CALL_OTHER, { 10, 125, -1 } },  /* mprotect */
  { CALL_OTHER, { 11, 91, -1 } },   /* munmap */
  { CALL_OTHER, { 12, 45, -1 } },   /* brk */
  { CALL_OTHER, { 25, 163, -1 } },  /* mremap */
  { CALL_OTHER, { 28, 219, -1 } },  /* madvise */
  { CALL_OTHER, { 324, 375, -1 } }, /* membarrier */
  { CALL_OTHER, { 62, 37, -1 } },   /* kill, by a thread that stops itself */
  { CALL_OTHER, { 234, 270, -1 } }, /* tgkill, likewise */
};

static Call
find_call (const HwTaskPlace *place, gboolean is_32_bit)
{
  for (gsize i = 0; place->in_call && i < G_N_ELEMENTS (calls); i++) {
    const gint16 *numbers = calls[i].numbers;

    if (is_32_bit ? place->call == numbers[1] || place->call == numbers[2]
                  : place->call == numbers[0])
      return calls[i].call;
  }
  return place->in_call ? CALL_IO : CALL_OTHER;
}

gboolean
hw_wait_is_on_futex (const HwTaskPlace *place, gboolean is_32_bit)
{
  return find_call (place, is_32_bit) == CALL_FUTEX;
}

gboolean
hw_wait_expects_contended (const HwTaskPlace *place)
{
  return (guint32) place->arguments[FUTEX_VALUE] == CONTENDED;
}

gboolean
hw_wait_is_resumed (const HwTaskPlace *place, gboolean is_32_bit)
{
  return find_call (place, is_32_bit) == CALL_RESUMED;
}

/* Threads sleep on one of three words of it. With 32 bits its alignment does not tell which. */
static guint64
find_rwlock (const HwTaskPlace *place, gboolean is_32_bit)
{
  guint64 address = place->arguments[FUTEX_ADDRESS];

  if (is_32_bit)
    return address;
  if (address % 8 != 0)
    return address - RWLOCK_WRITERS_FUTEX;
  return (guint32) place->arguments[FUTEX_VALUE] <= 3 ? address - RWLOCK_PHASE_FUTEX : address;
}

static HwWaitCause
explain_futex (const HwTaskPlace *place, gboolean is_32_bit, HwFutexUser user)
{
  guint32 operation = place->arguments[FUTEX_OPERATION] & FUTEX_CMD_MASK;
  gboolean is_contended = hw_wait_expects_contended (place);
  HwWaitCause cause = { HW_WAIT_LOCK, place->arguments[FUTEX_TIMEOUT] != 0, HW_LOCK_MUTEX,
                        place->arguments[FUTEX_ADDRESS], is_32_bit };
  const HwWaitCause condition = { HW_WAIT_CONDITION, cause.is_timed };

  if (operation == FUTEX_LOCK_PI || operation == FUTEX_LOCK_PI2)
    return cause;

  switch (user) {
  case HW_FUTEX_USER_MUTEX:
    return cause;
  /* A robust mutex has its holder's id there. */
  case HW_FUTEX_USER_LIBC:
    return is_contended || (place->arguments[FUTEX_VALUE] & FUTEX_WAITERS) != 0 ? cause : condition;
  /* It may have been woken, and be taking its mutex back. */
  case HW_FUTEX_USER_PTHREAD_CONDITION:
    return is_contended && operation == FUTEX_WAIT ? cause : condition;
  case HW_FUTEX_USER_READ_WRITE:
    cause.kind = HW_LOCK_READ_WRITE;
    cause.address = find_rwlock (place, is_32_bit);
    return cause;
  case HW_FUTEX_USER_PARKING:
    return (HwWaitCause){ HW_WAIT_LOCK, cause.is_timed };
  case HW_FUTEX_USER_OWNERLESS:
  case HW_FUTEX_USER_MAYBE_LOCK:
    cause.kind = HW_LOCK_OWNERLESS;
    return is_contended || user == HW_FUTEX_USER_OWNERLESS ? cause : condition;
  case HW_FUTEX_USER_UNKNOWN:
    cause.kind = HW_LOCK_UNKNOWN;
    return is_contended && operation == FUTEX_WAIT ? cause : condition;
  default:
    return condition;
  }
}

HwWaitCause
hw_wait_cause_find (const HwTaskPlace *place, gboolean is_32_bit, HwFutexUser user)
{
  guint32 first = place->arguments[0], second = place->arguments[1];
  HwWaitReason reason;

  switch (find_call (place, is_32_bit)) {
  case CALL_FUTEX:
    return explain_futex (place, is_32_bit, user);
  case CALL_IO:
    reason = HW_WAIT_IO;
    break;
  case CALL_SLEEP:
    reason = HW_WAIT_SLEEP;
    break;
  case CALL_POLL:
    reason = second == 0 ? HW_WAIT_SLEEP : HW_WAIT_IO;
    break;
  case CALL_SELECT:
    reason = first == 0 ? HW_WAIT_SLEEP : HW_WAIT_IO;
    break;
  case CALL_CHILD:
    reason = HW_WAIT_CHILD;
    break;
  case CALL_CONDITION:
    reason = HW_WAIT_CONDITION;
    break;
  case CALL_FLOCK:
    reason = HW_WAIT_LOCK;
    break;
  case CALL_FCNTL:
    reason = second == F_SETLKW || second == F_SETLKW_64_BIT_OFFSETS || second == F_OFD_SETLKW
                 ? HW_WAIT_LOCK
                 : HW_WAIT_IO;
    break;
  default:
    reason = HW_WAIT_OTHER;
  }
  return (HwWaitCause){ reason };
}

/* A mutex that has no waiters by its own account may be a new one in the place of ours. */
static guint32
read_mutex (const HwWaitCause *self, const HwTask *task)
{
  struct {
    guint32 state, count, owner, rest[2];
  } mutex;
  guint32 n_users, kind;

  if (hw_task_read_memory (task, self->address, &mutex, sizeof mutex) < sizeof mutex)
    return 0;

  n_users = mutex.rest[self->is_32_bit ? 1 : 0];
  kind = mutex.rest[self->is_32_bit ? 0 : 1];
  if (n_users == 0 || n_users > MUTEX_MAX_USERS || kind >= MUTEX_KINDS)
    return 0;
  return mutex.state == CONTENDED || mutex.state == (FUTEX_WAITERS | mutex.owner) ? mutex.owner : 0;
}

static guint32
read_rwlock (const HwWaitCause *self, const HwTask *task)
{
  struct {
    guint32 state, n_writers, phase_futex, writers_futex, unused[2], writer;
  } lock;

  if (self->is_32_bit ||
      hw_task_read_memory (task, self->address, &lock, sizeof lock) < sizeof lock)
    return 0;
  if ((lock.state & RWLOCK_WRITTEN) != RWLOCK_WRITTEN || lock.unused[0] != 0 || lock.unused[1] != 0)
    return 0;
  /* Either word is 3 while it is written and has sleepers. */
  return lock.phase_futex == 3 || lock.writers_futex == 3 ? lock.writer : 0;
}

guint32
hw_wait_cause_read_holder (const HwWaitCause *self, const HwTask *task)
{
  if (self->kind == HW_LOCK_MUTEX)
    return read_mutex (self, task);
  return self->kind == HW_LOCK_READ_WRITE ? read_rwlock (self, task) : 0;
}
