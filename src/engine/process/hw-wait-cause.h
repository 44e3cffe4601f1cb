/* What a blocked thread waits for, as its system call tells. Any thread. */
#pragma once

#include "engine/linux/hw-task.h"
#include "engine/model/hw-rows.h"

typedef struct {
  HwWaitReason reason;
  gboolean is_timed; /* of a wait on a futex: it will give up by itself */

  /* Only for HW_WAIT_LOCK. The address is 0 where no lock can be told from another, as for a
   * file's. */
  HwLockKind kind;
  guint64 address;
  gboolean is_32_bit;
} HwWaitCause;

/* What the functions on a thread's stack say about its wait on a futex. */
typedef enum {
  HW_FUTEX_USER_UNKNOWN,
  HW_FUTEX_USER_CONDITION,
  HW_FUTEX_USER_LIBC,       /* a mutex if it waits as one does, and else a condition */
  HW_FUTEX_USER_MAYBE_LOCK, /* the same, for a lock with no owner */
  HW_FUTEX_USER_PTHREAD_CONDITION,
  HW_FUTEX_USER_MUTEX,
  HW_FUTEX_USER_READ_WRITE,
  HW_FUTEX_USER_OWNERLESS,
  HW_FUTEX_USER_PARKING, /* a lock whose waiters each sleep on a word of their own */
} HwFutexUser;

gboolean hw_wait_is_on_futex (const HwTaskPlace *place, gboolean is_32_bit);
/* Whether a thread on a futex expects the value that most locks use for "held, with waiters". */
gboolean hw_wait_expects_contended (const HwTaskPlace *place);
/* Whether the kernel has taken up an interrupted call again, and no longer says which. */
gboolean hw_wait_is_resumed (const HwTaskPlace *place, gboolean is_32_bit);

HwWaitCause hw_wait_cause_find (const HwTaskPlace *place, gboolean is_32_bit, HwFutexUser user);

/* Returns the id of the thread that holds a lock of libc's, or 0 unless the memory is plainly that
 * of such a lock, with waiters. It holds only if @task, which waits, has not run afterwards. */
guint32 hw_wait_cause_read_holder (const HwWaitCause *self, const HwTask *task);
