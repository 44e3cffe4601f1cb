/* What was allocated, by type and by the function that did it. See hw-query.h for threads and
 * errors.
 *
 * Each type is followed by its functions or, if the query is inverted, each function by its types.
 * The function is the innermost that the transforms leave. Allocations without a type, as native
 * ones are, are left out. */
#pragma once

#include "engine/query/hw-heading.h"
#include "engine/query/hw-query.h"

typedef struct {
  HwHeading heading;
  gint64 bytes;
  gint64 count;
  gint64 large_bytes; /* the part of those that went to a large object heap */
  gint64 large_count;
} HwTypeRow;

typedef struct {
  HwProfile *profile;
  /* An outline. The most bytes come first, or the largest count if the metric counts allocations.
   */
  const HwTypeRow *rows;
  guint32 n_rows;
  gint64 bytes;
  gint64 count;
  gint64 large_bytes;
} HwTypeList;

HwTypeList *hw_type_list_new (HwProfile *profile, const HwQuery *query, GCancellable *cancellable,
                              GError **error);
HwTypeList *hw_type_list_ref (HwTypeList *self);
void hw_type_list_unref (HwTypeList *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwTypeList, hw_type_list_unref)
