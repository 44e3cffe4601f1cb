/* An immutable snapshot of a profile's tables. Any thread may read one, and hold references.
 *
 * A later snapshot from the same builder keeps every index. It has more rows, and some of its
 * modules, files, functions, frames, processes and threads may have been edited; a table whose
 * pointer is unchanged has no edited row. */
#pragma once

#include "engine/model/hw-info.h"
#include "engine/model/hw-rows.h"

#include <glib-object.h>

#define HW_TYPE_PROFILE (hw_profile_get_type ())

/* Columns of equal length, in no particular order of time. A weight covers the time that led up to
 * its sample. A sample has weight 0 in a metric that does not apply to it. */
typedef struct {
  const gint64 *time;
  const guint32 *thread;
  const guint32 *stack;
  const HwString *type; /* what was allocated; NULL if no sample has a type */
  const guint32 *wait;  /* HwWaitReason; NULL if no sample has one */
  const guint32 *size;  /* of each allocation, as in hw-size-class.h; NULL if no sample has one */
  const gint64 *weights[HW_MAX_METRICS];
} HwSamples;

typedef struct {
  HwInfo info;

  const char *const *strings; /* valid UTF-8, but they may hold control characters */
  guint32 n_strings;

  /* Such as: const HwModule *modules; guint32 n_modules; */
#define HW_TABLE_MEMBERS(id, member, Row)                                                          \
  const Row *member;                                                                               \
  guint32 n_##member;
  HW_TABLES (HW_TABLE_MEMBERS)
#undef HW_TABLE_MEMBERS

  HwSamples samples;
  guint32 n_samples;

  /* The same for all snapshots from one builder. Queries keep in its data what is slow to work out
   * from rows that never change. */
  GObject *cache;

  /*< private >*/
  GPtrArray *blocks;
  gpointer original; /* the HwProfile that this one corrects, or NULL */
} HwProfile;

GType hw_profile_get_type (void);
HwProfile *hw_profile_ref (HwProfile *self);
void hw_profile_unref (HwProfile *self);

/* Returns a new profile that is @original but for the two tables, which it takes. */
HwProfile *hw_profile_new_corrected (HwProfile *original, HwModule *modules, HwFunction *functions);
/* Returns a new profile that corrects @base: @metric has the weights @kept, and the metric @name,
 * which is added if need be, has @moved. It takes both. @name must last, and there must be room. */
HwProfile *hw_profile_new_split (HwProfile *base, guint32 metric, gint64 *kept, const char *name,
                                 gint64 *moved);
/* Returns @self, or the profile that it corrects, which belongs to it. */
HwProfile *hw_profile_get_original (HwProfile *self);

/* Returns the index of the metric called @name, or HW_NONE. */
guint32 hw_profile_find_metric (const HwProfile *self, const char *name);

/* Returns a new array with an entry for each function, set if a frame is in it. A function that was
 * renamed leaves a row that none is in. */
guint8 *hw_profile_dup_used_functions (const HwProfile *self);

/* Returns the rows of any table, which belong to @self. */
gconstpointer hw_profile_get_table (const HwProfile *self, HwTable table, guint32 *n_rows);
gsize hw_table_get_row_size (HwTable table);

/* The text belongs to @self. */
static inline const char *
hw_profile_get_function_name (const HwProfile *self, guint32 function)
{
  return self->strings[self->functions[function].name];
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwProfile, hw_profile_unref)
