/* The cycles of threads that wait for each other's locks. Any thread. */
#pragma once

#include "engine/query/hw-query.h"

/* Returns a new array of the cycles in the query's range. Each is a GArray of guint32 rows of the
 * lock waits: the holder in one is the thread of the next, and in the last that of the first. */
GPtrArray *hw_deadlocks_list (const HwProfile *profile, const HwQuery *query);

/* Returns new, translated plain text that goes round @cycle. */
char *hw_deadlock_describe (const HwProfile *profile, const GArray *cycle);

/* Returns a new string: the name of the lock in @row, or else its kind and address. */
char *hw_lock_dup_label (const HwProfile *profile, guint32 row);
/* The word for it in files: "mutex". */
const char *hw_lock_kind_get_name (HwLockKind kind);
/* Whether @function is the user's own, and so says who takes a lock. */
gboolean hw_lock_may_blame (const HwProfile *profile, HwItem function);
