/* A list of locks as people read it. Under each lock are the functions that wait for it and those
 * that hold it; under each of those the places where it was; and under each place its callers. Any
 * thread. */
#pragma once

#include "engine/query/hw-heading.h"
#include "engine/query/hw-lock-list.h"

typedef enum {
  HW_LOCK_ROW_LOCK,
  HW_LOCK_ROW_WAITER,
  HW_LOCK_ROW_HOLDER,
  HW_LOCK_ROW_NO_HOLDER, /* its name says why */
  HW_LOCK_ROW_PLACE,
  HW_LOCK_ROW_CALLER,
} HwLockRowKind;

typedef struct {
  HwHeading heading; /* the name is a whole, translated phrase for a waiter or a holder */
  HwLockRowKind kind;
  const char *note; /* the threads, or that it is in a deadlock; may be NULL */
  gint64 total;
  gint64 count; /* only for a lock or a waiter */
} HwLockRow;

typedef struct {
  HwLockList *list;
  const HwLockRow *rows;
  guint32 n_rows;
  guint32 n_omitted; /* locks, past the most that it takes */

  /*< private >*/
  GPtrArray *texts;
} HwLockOutline;

HwLockOutline *hw_lock_outline_new (HwLockList *list);
HwLockOutline *hw_lock_outline_ref (HwLockOutline *self);
void hw_lock_outline_unref (HwLockOutline *self);

/* Returns the first waiter or holder under the lock at @row, or NULL. */
const HwLockRow *hw_lock_row_find (const HwLockRow *row, HwLockRowKind kind);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwLockOutline, hw_lock_outline_unref)
