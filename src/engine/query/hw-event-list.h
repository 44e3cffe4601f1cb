/* The totals of a profile's spans. See hw-query.h for threads and errors.
 *
 * It counts the spans that start in the query's range, on a chosen thread or on none. The total of
 * "gc" has the time of every pause, but counts only collections, so its count can be 0. */
#pragma once

#include "engine/query/hw-query.h"

typedef struct {
  const char *category; /* these belong to the profile */
  const char *name;     /* NULL in a category's total */
  gint64 count;
  gint64 total; /* nanoseconds */
  gint64 longest;
  guint32 longest_span; /* its row */
  guint32 first_stack;  /* in the list's stacks, the most frequent first */
  guint32 n_stacks;
} HwEventRow;

typedef struct {
  guint32 stack;
  guint32 count;
} HwEventStack;

typedef struct {
  HwProfile *profile;
  const HwEventRow *categories; /* by name */
  const HwEventRow *rows;       /* by category, then the largest total, then the largest count */
  const HwEventStack *stacks;
  guint32 n_categories;
  guint32 n_rows;
} HwEventList;

HwEventList *hw_event_list_new (HwProfile *profile, const HwQuery *query, GCancellable *cancellable,
                                GError **error);
HwEventList *hw_event_list_ref (HwEventList *self);
void hw_event_list_unref (HwEventList *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwEventList, hw_event_list_unref)
