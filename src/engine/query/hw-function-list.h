/* The flat list of functions or modules. See hw-query.h for threads and errors.
 *
 * A sample counts once in a total, however often the function is on its stack. The query's
 * `invert` makes no difference. */
#pragma once

#include "engine/query/hw-call-tree.h"

typedef struct {
  HwItem item;  /* a function, or a module under HW_GROUP_MODULE */
  HwItem group; /* the process or thread if the query groups by them, or else the root */
  gint64 self;
  gint64 total;
  HwCost second;    /* zero without a second metric */
  gboolean inlined; /* wherever it was seen */
} HwFunctionRow;

typedef struct {
  HwProfile *profile;
  HwMetric metric;
  HwMetric second_metric;
  gboolean has_second;
  gint64 total;              /* of all the query's samples */
  const HwFunctionRow *rows; /* the largest self weight first, then by total, then by name */
  guint32 n_rows;
} HwFunctionList;

HwFunctionList *hw_function_list_new (HwProfile *profile, const HwQuery *query,
                                      GCancellable *cancellable, GError **error);
HwFunctionList *hw_function_list_ref (HwFunctionList *self);
void hw_function_list_unref (HwFunctionList *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwFunctionList, hw_function_list_unref)
