/* The locks that threads waited for: for how long, where, and what their holders did meanwhile. See
 * hw-query.h for threads and errors.
 *
 * The query's range, threads and transforms choose the waits. A holder is shown whichever thread it
 * is, and a transform only hides functions of its stack. */
#pragma once

#include "engine/query/hw-query.h"

/* The waiters of a lock, or its holders, that have one stack. */
typedef struct {
  GArray *stack;   /* of functions from the root, as HwItems; empty if no sample saw the holder */
  guint cause;     /* the place in that of the innermost own function, or else of libc's caller */
  GArray *threads; /* of guint32 rows */
  gint64 total;    /* of waiting. For a holder, that of the threads that it kept waiting */
  gint64 count;    /* of the waits that began so */
} HwLockParty;

typedef struct {
  guint32 row;
  gint64 total;
  gint64 count;
  gint64 unheld; /* the part of the total with no holder known */
  gboolean is_deadlocked;
  GPtrArray *waiters; /* of HwLockParty, the largest total first */
  GPtrArray *holders;
} HwContendedLock;

typedef struct {
  HwProfile *profile;
  GPtrArray *locks;     /* of HwContendedLock, the largest total first */
  GPtrArray *deadlocks; /* see hw_deadlocks_list() */
  gint64 total;
} HwLockList;

gboolean hw_profile_has_locks (const HwProfile *profile);

HwLockList *hw_lock_list_new (HwProfile *profile, const HwQuery *query, GCancellable *cancellable,
                              GError **error);
HwLockList *hw_lock_list_ref (HwLockList *self);
void hw_lock_list_unref (HwLockList *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwLockList, hw_lock_list_unref)
