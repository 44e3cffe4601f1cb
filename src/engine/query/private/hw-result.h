/* What all results are built with: their references, arrays and checks for a cancel. Any thread. */
#pragma once

#include "engine/base/hw-compare.h"
#include "engine/model/hw-memory.h"

#include <gio/gio.h>
#include <string.h>

/* Defines prefix_ref() and prefix_unref() for a g_atomic_rc_box. */
#define HW_DEFINE_RESULT(Type, prefix, clear)                                                      \
  __typeof__ (Type) *prefix##_ref (__typeof__ (Type) *self)                                        \
  {                                                                                                \
    return g_atomic_rc_box_acquire (self);                                                         \
  }                                                                                                \
  void prefix##_unref (__typeof__ (Type) *self)                                                    \
  {                                                                                                \
    g_atomic_rc_box_release_full (self, clear);                                                    \
  }

/* Looks at @cancellable once in many turns of a loop. */
static inline gboolean
hw_is_cancelled_at (gsize turn, GCancellable *cancellable, GError **error)
{
  return turn % 0x10000 == 0 && g_cancellable_set_error_if_cancelled (cancellable, error);
}

/* Returns a new array of @length entries, all HW_NONE. It is never NULL. */
static inline guint32 *
hw_rows_new (gsize length)
{
  return memset (g_new (guint32, length + 1), 0xff, (length + 1) * sizeof (guint32));
}

/* As g_renew(), for an array that is filled once. */
#define hw_renew_large(Type, rows, length) hw_realloc_large ((rows), (length), sizeof (Type))

static inline gpointer
hw_realloc_large (gpointer rows, gsize length, gsize row_size)
{
  gpointer block = g_realloc_n (rows, length, row_size);

  hw_prefer_huge_pages (block, length * row_size);
  return block;
}

/* Sorts @array, frees it, and returns its rows. */
static inline gpointer
hw_array_finish (GArray *array, GCompareDataFunc compare, gconstpointer data, guint32 *length)
{
  g_array_sort_with_data (array, compare, (gpointer) data);
  *length = array->len;
  return g_array_free (array, FALSE);
}
