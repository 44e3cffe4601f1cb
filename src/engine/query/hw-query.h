/* Which samples to look at, and how. One thread at a time: give a task its own copy.
 *
 * Every analysis in this folder is a synchronous function of a profile and a query, which any
 * thread may call. It returns NULL with G_IO_ERROR_CANCELLED, or with an error of hw_query_check().
 * Its result is immutable and counted, keeps the profile alive, and does not refer to the query. A
 * query that selects nothing gives an empty result, not an error. */
#pragma once

#include "engine/model/hw-metrics.h"
#include "engine/query/hw-transform.h"

#include <gio/gio.h>

#define HW_TIME_MIN G_MININT64
#define HW_TIME_MAX G_MAXINT64

typedef enum {
  HW_GROUP_NONE,
  HW_GROUP_PROCESS,
  HW_GROUP_THREAD,
  HW_GROUP_MODULE, /* for function lists; the same as HW_GROUP_NONE elsewhere */
  HW_N_GROUPS
} HwGroup;

/* Of a node's children. */
typedef enum {
  HW_ORDER_HEAVIEST, /* the largest total first, then by name */
  HW_ORDER_NAME,     /* nothing changes place while a recording grows */
} HwOrder;

/* Owns its members, which may be changed in place. */
typedef struct {
  char *metric;        /* NULL for the profile's first */
  char *second_metric; /* summed beside it; NULL for none */
  gint64 from;         /* the samples with from <= time < to */
  gint64 to;
  GArray *processes;  /* of guint32 rows; empty for all */
  GArray *threads;    /* the same. A sample must be in both lists */
  char *type;         /* only the allocations of this type; NULL for all samples */
  guint reasons;      /* a bit for each HwWaitReason to keep; 0 for all */
  gboolean hide_idle; /* leave out the samples of threads that only idle: see hw-idle.h */
  HwGroup group;
  HwOrder order;
  gboolean invert;       /* call trees grow from the innermost function to its callers */
  GPtrArray *transforms; /* of HwTransform, applied in order */
} HwQuery;

/* The word for it in files and options: "thread". */
const char *hw_group_get_name (HwGroup group);

/* Returns a query for everything. */
HwQuery *hw_query_new (void);
HwQuery *hw_query_copy (const HwQuery *self);
void hw_query_free (HwQuery *self);
gboolean hw_query_equal (const HwQuery *a, const HwQuery *b);

/* @name may be NULL. */
void hw_query_set_metric (HwQuery *self, const char *name);
void hw_query_set_second_metric (HwQuery *self, const char *name);
void hw_query_set_type (HwQuery *self, const char *name);
gboolean hw_query_has_range (const HwQuery *self);
/* Takes @transform. To undo, shorten the array with g_ptr_array_set_size(). */
void hw_query_add_transform (HwQuery *self, HwTransform *transform);

/* Add every row whose id or name is @text, or fail with a message that lists what there is. */
gboolean hw_query_choose_process (HwQuery *self, const HwProfile *profile, const char *text,
                                  GError **error);
gboolean hw_query_choose_thread (HwQuery *self, const HwProfile *profile, const char *text,
                                 GError **error);

/* Fails with HW_ERROR_USAGE for a range that ends before it starts, and with HW_ERROR_FAILED for a
 * metric that @profile lacks or a range on a profile without times. */
gboolean hw_query_check (const HwQuery *self, const HwProfile *profile, GError **error);
/* Returns the row of the metric, or HW_NONE if @profile lacks it or has none yet. */
guint32 hw_query_get_metric (const HwQuery *self, const HwProfile *profile);
/* Returns a new array with an entry for each thread of @profile, set if the thread is chosen. */
guint8 *hw_query_dup_thread_mask (const HwQuery *self, const HwProfile *profile);

/* Returns the string that the chosen samples have as their type: 0 if any will do, or HW_NONE if
 * none has it. */
HwString hw_query_find_type (const HwQuery *self, const HwProfile *profile);

JsonNode *hw_query_to_json (const HwQuery *self);
/* @node may come from a file: what is missing or makes no sense in it is left at its default. */
HwQuery *hw_query_from_json (JsonNode *node);

static inline gboolean
hw_query_covers (const HwQuery *self, gint64 time)
{
  return time >= self->from && (time < self->to || self->to == HW_TIME_MAX);
}

/* @type is from hw_query_find_type(). */
static inline gboolean
hw_sample_has_type (const HwSamples *samples, gsize row, HwString type)
{
  return type == 0 || (type != HW_NONE && samples->type[row] == type);
}

static inline gboolean
hw_query_keeps_reason (const HwQuery *self, HwWaitReason reason)
{
  return self->reasons == 0 || (self->reasons >> reason & 1) != 0;
}

/* What stands between a tree's root and its functions; HW_ITEM_ROOT for nothing. */
static inline HwItemKind
hw_query_get_group_kind (const HwQuery *self)
{
  if (self->group == HW_GROUP_PROCESS)
    return HW_ITEM_PROCESS;
  return self->group == HW_GROUP_THREAD ? HW_ITEM_THREAD : HW_ITEM_ROOT;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwQuery, hw_query_free)
