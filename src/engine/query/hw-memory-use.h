/* Who holds the heap over time, who leaks and makes temporaries, and the sizes that are asked for.
 * See hw-query.h for threads and errors. The query's metric, grouping and order make no difference.
 *
 * A call site is the innermost function of the user's own code that the transforms leave in a
 * stack, or the innermost of all if there is none. */
#pragma once

#include "engine/query/hw-measured.h"
#include "engine/query/hw-suppressions.h"

#define HW_MAX_HEAP_LAYERS 7 /* the last is all the other call sites */

typedef struct {
  HwItem item;
  gint64 allocations;
  gint64 temporary;
  gint64 leaked;
  /* Bytes a second, if what it leaks grew by 512 KiB after the first quarter of a process's
   * time, and by at least a sixteenth of that in each later quarter. Otherwise 0. */
  double growth;
} HwCallSite;

typedef struct {
  HwItem item; /* the root for all the others */
  gint64 most; /* that it held at once */
} HwHeapLayer;

/* The heap, suppressed leaks included, goes in a straight line from each point to the next. */
typedef struct {
  gint64 time;
  gint64 total;
  gint64 held[HW_MAX_HEAP_LAYERS];
} HwHeapPoint;

typedef struct {
  HwHeapLayer layers[HW_MAX_HEAP_LAYERS]; /* the largest first */
  guint32 n_layers;
  const HwHeapPoint *points; /* in order of time; a few hundred at most */
  guint32 n_points;
  gint64 highest;
} HwHeapChart;

typedef struct {
  gint64 least, most; /* bytes */
  gint64 allocations;
  gint64 bytes;
} HwSizeRow;

typedef struct {
  HwSuppression suppression;
  gint64 bytes;
} HwSuppressedRow;

typedef struct {
  HwProfile *profile;
  HwMeasured measured;    /* of all below but the sizes */
  gboolean has_temporary; /* a session from 0.1.0 has none */
  HwHeapChart chart;

  const HwCallSite *leaks; /* those that grow first, and then the largest */
  guint32 n_leaks;
  gint64 leaked;
  const HwCallSite *temporaries; /* the most first */
  guint32 n_temporaries;
  gint64 temporary;
  const HwSuppressedRow *suppressions; /* the largest first. The user's are here even if unused */
  guint32 n_suppressions;
  gint64 suppressed;

  const HwSizeRow *sizes; /* from the smallest that was asked for to the largest, with no gap */
  guint32 n_sizes;
  gint64 allocations; /* in those rows */
  gint64 bytes;
} HwMemoryUse;

gboolean hw_profile_has_memory_use (const HwProfile *profile);

HwMemoryUse *hw_memory_use_new (HwProfile *profile, const HwQuery *query, GCancellable *cancellable,
                                GError **error);
HwMemoryUse *hw_memory_use_ref (HwMemoryUse *self);
void hw_memory_use_unref (HwMemoryUse *self);

/* These return new, translated text: "Up to 64 B", "600 KiB/s". */
char *hw_size_row_dup_label (const HwSizeRow *self, HwTextFlags flags);
char *hw_call_site_dup_growth (const HwCallSite *self, HwTextFlags flags);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwMemoryUse, hw_memory_use_unref)
