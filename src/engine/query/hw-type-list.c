#include "engine/query/hw-type-list.h"

#include "engine/model/hw-index.h"
#include "engine/query/hw-exact.h"
#include "engine/query/hw-tree-build.h"
#include "engine/query/private/hw-result.h"
#include "wire/hw-size-class.h"

/* A row as it is summed. Keys are types' strings or functions, as the depth and the order say. */
typedef struct {
  HwTypeRow row;
  guint32 parent; /* a sum, or HW_NONE */
  guint32 key;
} Sum;

typedef struct {
  const HwProfile *profile;
  gboolean by_count;
  GArray *sums;
  HwIndex index;
  Sum wanted;
} Summer;

static void
clear (gpointer data)
{
  HwTypeList *self = data;

  hw_profile_unref (self->profile);
  g_free ((gpointer) self->rows);
}

HW_DEFINE_RESULT (HwTypeList, hw_type_list, clear)

static Sum *
get_sum (const Summer *self, guint32 row)
{
  return &g_array_index (self->sums, Sum, row);
}

static gboolean
is_wanted (gconstpointer data, guint32 row)
{
  const Summer *self = data;

  return get_sum (self, row)->parent == self->wanted.parent &&
         get_sum (self, row)->key == self->wanted.key;
}

/* Adds @amount to the sum for @key below @parent, and returns that sum. */
static guint32
add (Summer *self, guint32 parent, guint32 key, gboolean is_type, const HwTypeRow *amount)
{
  guint32 hash = hw_hash_pair (parent, key);
  guint32 row;

  self->wanted = (Sum){ .parent = parent, .key = key };
  row = hw_index_find (&self->index, hash, is_wanted, self);
  if (row == HW_NONE) {
    HwItem item = is_type ? (HwItem){ HW_ITEM_ROOT, 0 } : (HwItem){ HW_ITEM_FUNCTION, key };

    self->wanted.row.heading =
        (HwHeading){ is_type ? self->profile->strings[key] : hw_item_get_name (self->profile, item),
                     item, parent != HW_NONE, 1 };
    row = self->sums->len;
    g_array_append_val (self->sums, self->wanted);
    hw_index_add (&self->index, hash, row);
    if (parent != HW_NONE)
      get_sum (self, parent)->row.heading.size++;
  }
  get_sum (self, row)->row.bytes += amount->bytes;
  get_sum (self, row)->row.count += amount->count;
  get_sum (self, row)->row.large_bytes += amount->large_bytes;
  get_sum (self, row)->row.large_count += amount->large_count;
  return row;
}

static gboolean
sum_samples (Summer *self, const HwQuery *query, GCancellable *cancellable, GError **error)
{
  const HwProfile *profile = self->profile;
  const HwSamples *samples = &profile->samples;
  const gint64 *bytes = samples->weights[hw_profile_find_role (profile, HW_ROLE_ALLOCATED_BYTES)];
  const gint64 *counts = samples->weights[hw_profile_find_role (profile, HW_ROLE_ALLOCATIONS)];
  g_autofree guint8 *chosen = hw_query_dup_thread_mask (query, profile);
  HwString type = hw_query_find_type (query, profile);
  g_auto (HwStackSteps) steps = { 0 };

  if (!hw_steps_init (&steps, profile, query, NULL, cancellable, error))
    return FALSE;

  for (guint32 i = 0; i < profile->n_samples; i++) {
    HwTypeRow amount = { .bytes = bytes[i], .count = counts[i] };
    guint32 leaf = steps.leaves[samples->stack[i]];
    guint32 keys[2] = { samples->type[i] };
    guint32 parent = HW_NONE;

    if (hw_is_cancelled_at (i, cancellable, error))
      return FALSE;
    if (keys[0] == 0 || leaf == HW_NONE || (amount.bytes == 0 && amount.count == 0) ||
        !chosen[samples->thread[i]] || !hw_query_covers (query, samples->time[i]) ||
        !hw_sample_has_type (samples, i, type))
      continue;

    if (samples->size != NULL && (samples->size[i] & HW_SIZE_LARGE) != 0) {
      amount.large_bytes = amount.bytes;
      amount.large_count = amount.count;
    }
    keys[1] = steps.steps[leaf].function;
    for (guint depth = 0; depth < 2; depth++) {
      guint which = query->invert ? 1 - depth : depth;

      parent = add (self, parent, keys[which], which == 0, &amount);
    }
  }
  return TRUE;
}

static int
compare_siblings (const Summer *self, const Sum *a, const Sum *b)
{
  int order = self->by_count ? HW_COMPARE (b->row.count, a->row.count) : 0;

  if (order == 0)
    order = HW_COMPARE (b->row.bytes, a->row.bytes);
  if (order == 0)
    order = strcmp (a->row.heading.name, b->row.heading.name);
  return order != 0 ? order : HW_COMPARE (a->key, b->key);
}

/* Into the order of an outline. */
static int
compare_sums (gconstpointer first, gconstpointer second, gpointer data)
{
  const Sum *a = first;
  const Sum *b = second;
  int order = compare_siblings (data, a->parent != HW_NONE ? get_sum (data, a->parent) : a,
                                b->parent != HW_NONE ? get_sum (data, b->parent) : b);

  if (order == 0)
    order = HW_COMPARE (a->row.heading.depth, b->row.heading.depth);
  return order != 0 ? order : compare_siblings (data, a, b);
}

HwTypeList *
hw_type_list_new (HwProfile *profile, const HwQuery *query, GCancellable *cancellable,
                  GError **error)
{
  g_autoptr (GArray) sums = g_array_new (FALSE, FALSE, sizeof (Sum));
  Summer summer = { profile, hw_metric_type_find (query->metric)->role == HW_ROLE_ALLOCATIONS,
                    sums };
  gboolean done =
      hw_query_check (query, profile, error) &&
      (!hw_profile_has_types (profile) || sum_samples (&summer, query, cancellable, error));
  g_autofree Sum *sorted = NULL;
  HwTypeList *self;
  HwTypeRow *rows;

  hw_index_clear (&summer.index);
  if (!done)
    return NULL;

  self = g_atomic_rc_box_new0 (HwTypeList);
  self->profile = hw_profile_ref (profile);
  sorted = hw_array_finish (g_array_copy (sums), compare_sums, &summer, &self->n_rows);
  self->rows = rows = g_new (HwTypeRow, (gsize) self->n_rows + 1);
  for (guint32 i = 0; i < self->n_rows; i++) {
    rows[i] = sorted[i].row;
    self->bytes += sorted[i].parent == HW_NONE ? rows[i].bytes : 0;
    self->count += sorted[i].parent == HW_NONE ? rows[i].count : 0;
    self->large_bytes += sorted[i].parent == HW_NONE ? rows[i].large_bytes : 0;
  }
  return self;
}
