#include "config.h"

#include "engine/query/hw-overlay.h"

#include "engine/base/hw-error.h"
#include "engine/model/hw-builder.h"
#include "engine/query/hw-tree-build.h"
#include "engine/query/private/hw-namesakes.h"
#include "engine/query/private/hw-result.h"

#include <glib/gi18n.h>

typedef struct {
  HwBuilder *builder;
  HwNamesakes *namesakes;
  GHashTable *frames;  /* name to row plus one. The names are borrowed */
  GHashTable *threads; /* the same */
  gboolean by_module;  /* then a function that moved to another module is not the same */
  guint32 decimals;    /* an import has as many as its own weights need */
  gint64 reach[2];     /* the most by which any cost can fall, and rise */
} Overlay;

static HwKey *
loosen_key (const HwKey *key)
{
  HwKey *loose = hw_key_copy (key);

  if (loose != NULL) {
    g_clear_pointer (&loose->module, g_free);
    loose->row = HW_NONE;
  }
  return loose;
}

/* Returns a new transform that goes by names alone. */
static HwTransform *
loosen (HwTransform *transform)
{
  g_autoptr (HwKey) key = loosen_key (transform->key);
  g_autoptr (HwPath) path = hw_path_new ();

  if (transform->kind == HW_TRANSFORM_SIMPLIFY)
    return hw_transform_ref (transform);
  if (transform->path == NULL)
    return hw_transform_new (transform->kind, key);

  for (guint i = 0; i < transform->path->len; i++)
    g_ptr_array_add (path, loosen_key (transform->path->pdata[i]));
  return hw_transform_new_subtree (path, transform->inverted);
}

/* Replaces @rows, of @after, with the rows of @profile that have the same names. */
static gboolean
match_rows (GArray *rows, HwItemKind kind, const HwProfile *after, const HwProfile *profile,
            GError **error)
{
  gboolean is_thread = kind == HW_ITEM_THREAD;
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);
  const char *name = "";

  if (rows->len == 0)
    return TRUE;

  for (guint i = 0; i < rows->len; i++) {
    HwItem item = { kind, g_array_index (rows, guint32, i) };

    if (item.row < (is_thread ? after->n_threads : after->n_processes)) {
      name = hw_item_get_name (after, item);
      g_hash_table_add (names, (gpointer) name);
    }
  }
  g_array_set_size (rows, 0);
  for (guint32 row = 0; row < (is_thread ? profile->n_threads : profile->n_processes); row++) {
    if (g_hash_table_contains (names, hw_item_get_name (profile, (HwItem){ kind, row })))
      g_array_append_val (rows, row);
  }

  if (rows->len == 0)
    g_set_error (error, HW_ERROR, HW_ERROR_FAILED,
                 is_thread ? _ ("The earlier profile has no thread called “%s” to compare with.")
                           : _ ("The earlier profile has no process called “%s” to compare with."),
                 name);
  return rows->len > 0;
}

static gboolean
is_sampled (const HwProfile *profile, const char *name)
{
  guint32 counts = hw_profile_find_role (profile, HW_ROLE_SAMPLES);
  guint32 metric = hw_profile_find_metric (profile, name);

  return counts != HW_NONE && profile->metrics[counts].decimals == 0 &&
         (metric == counts || profile->metrics[metric].unit == HW_UNIT_NANOSECONDS);
}

/* Both sides take every thread of a chosen name, or a pool would be set against one member. */
static HwCallTree *
build_side (HwProfile *profile, const HwProfile *after, const HwQuery *query, const char *metric,
            GCancellable *cancellable, GError **error)
{
  g_autoptr (HwQuery) own = hw_query_copy (query);

  hw_query_set_metric (own, metric);
  hw_query_set_second_metric (own, is_sampled (profile, metric) ? "samples" : NULL);
  g_ptr_array_set_size (own->transforms, 0);
  for (guint i = 0; i < query->transforms->len; i++)
    hw_query_add_transform (own, loosen (query->transforms->pdata[i]));

  if (!match_rows (own->processes, HW_ITEM_PROCESS, after, profile, error) ||
      !match_rows (own->threads, HW_ITEM_THREAD, after, profile, error))
    return NULL;
  return hw_tree_build (profile, own, NULL, HW_TREE_TOP_DOWN, cancellable, error);
}

static guint32
intern_frame (Overlay *self, const HwProfile *profile, HwItem item)
{
  const char *name = item.row != HW_NONE
                         ? hw_namesakes_get_name (self->namesakes, profile, item.row)
                         : hw_item_get_name (profile, item);
  const char *module_name = hw_item_get_module (profile, item);
  HwCodeKind kind = hw_item_get_code_kind (profile, item);
  guint32 frame = GPOINTER_TO_UINT (g_hash_table_lookup (self->frames, name)) - 1;
  guint32 module = HW_NONE;

  if (frame != HW_NONE && !self->by_module)
    return frame;

  if (*module_name != '\0') {
    HwModule row = { hw_builder_intern_string (self->builder, module_name, -1), .kind = kind };

    module = hw_builder_intern_module (self->builder, &row);
  }
  frame = hw_builder_intern_named_frame (self->builder, name, -1, module, kind);
  g_hash_table_insert (self->frames, (gpointer) name, GUINT_TO_POINTER (frame + 1));
  return frame;
}

/* Each thread has a process of its own with the same name, so either can stand for the group. */
static guint32
intern_group (Overlay *self, const char *name)
{
  guint32 thread = GPOINTER_TO_UINT (g_hash_table_lookup (self->threads, name)) - 1;

  if (thread == HW_NONE) {
    HwString string = hw_builder_intern_string (self->builder, name, -1);
    guint32 process =
        hw_builder_add (self->builder, HW_TABLE_PROCESSES, &(HwProcessInfo){ 0, string });

    thread = hw_builder_add (self->builder, HW_TABLE_THREADS,
                             &(HwThread){ .end = -1, .process = process, .name = string });
    g_hash_table_insert (self->threads, (gpointer) name, GUINT_TO_POINTER (thread + 1));
  }
  return thread;
}

/* Gives @weight, of @metric, the overlay's number of decimals. Fails if @sum, of absolute weights,
 * would overflow. */
static gboolean
rescale (const Overlay *self, const HwMetric *metric, gint64 *weight, gint64 *sum, GError **error)
{
  gboolean overflows = FALSE;

  for (guint32 i = metric->decimals; i < self->decimals && *weight != 0 && !overflows; i++)
    overflows = __builtin_mul_overflow (*weight, 10, weight);
  if (!overflows && *weight != G_MININT64 && !__builtin_add_overflow (*sum, ABS (*weight), sum))
    return TRUE;
  g_set_error_literal (
      error, HW_ERROR, HW_ERROR_FAILED,
      _ ("Cannot compare: one profile’s weights are too large for the other’s decimals."));
  return FALSE;
}

/* With negative weights, a difference can overflow where neither side does. */
static gboolean
check_reach (Overlay *self, guint side, gint64 weight, GError **error)
{
  gint64 *reach = &self->reach[(weight > 0) == (side == HW_OVERLAY_AFTER)];

  if (!__builtin_add_overflow (*reach, ABS (weight), reach))
    return TRUE;
  g_set_error_literal (error, HW_ERROR, HW_ERROR_FAILED,
                       _ ("Cannot compare: the weights differ by more than 64 bits can hold."));
  return FALSE;
}

static gboolean
add_side (Overlay *self, const HwCallTree *tree, guint side, GCancellable *cancellable,
          GError **error)
{
  g_autofree guint32 *stacks = hw_rows_new (tree->max_depth);
  g_autofree guint32 *frames = hw_rows_new (tree->profile->n_functions);
  guint32 thread = intern_group (self, "");
  gint64 sum = 0;

  for (guint32 i = 1; i < tree->n_nodes; i++) {
    HwNode node = hw_call_tree_get (tree, i);
    gint64 weights[HW_MAX_COLUMNS] = { 0 };
    guint32 *frame;

    if (hw_is_cancelled_at (i, cancellable, error))
      return FALSE;
    if (node.item.kind != HW_ITEM_FUNCTION) {
      thread = intern_group (self, hw_call_tree_get_name (tree, i));
      continue;
    }

    frame = &frames[(guint32) (node.item.row + 1)];
    if (*frame == HW_NONE)
      *frame = intern_frame (self, tree->profile, node.item);
    stacks[node.depth] = hw_builder_intern_stack (self->builder, stacks[node.depth - 1], *frame);

    weights[side] = node.self;
    if (!rescale (self, &tree->metric, &weights[side], &sum, error) ||
        !check_reach (self, side, weights[side], error))
      return FALSE;
    weights[HW_OVERLAY_AFTER_COUNT + side] = hw_tree_get_cost (tree, i, 1).self;
    if (weights[side] != 0 || weights[HW_OVERLAY_AFTER_COUNT + side] != 0)
      hw_builder_add_sample (self->builder, 0, thread, stacks[node.depth], 0, weights);
  }
  return TRUE;
}

/* Returns the name of the metric to compare, which belongs to @after. */
static const char *
find_metric (const HwProfile *before, const HwProfile *after, const HwQuery *query, GError **error)
{
  guint32 row = hw_query_get_metric (query, after);
  const HwMetric *metric = row != HW_NONE ? &after->metrics[row] : NULL;
  const char *name = metric != NULL ? after->strings[metric->name] : "";

  if (!hw_query_check (query, after, error))
    return NULL;

  row = hw_profile_find_metric (before, name);
  if (metric == NULL || before->n_metrics == 0)
    g_set_error_literal (error, HW_ERROR, HW_ERROR_FAILED,
                         _ ("Cannot compare with a profile that has measured nothing."));
  else if (row == HW_NONE)
    g_set_error (
        error, HW_ERROR, HW_ERROR_FAILED,
        _ ("Cannot compare “%s” with “%s”: the profiles measure different things. Choose a metric that both have."),
        before->strings[before->metrics[0].name], name);
  else if (before->metrics[row].unit != metric->unit)
    g_set_error (error, HW_ERROR, HW_ERROR_FAILED,
                 _ ("Cannot compare “%s”: the profiles measure it in different units."), name);
  else
    return name;
  return NULL;
}

static void
add_metrics (HwBuilder *builder, const char *name, HwMetric metric)
{
  metric.name = hw_builder_intern_string (builder, name, -1);
  hw_builder_add (builder, HW_TABLE_METRICS, &metric);
  hw_builder_add (builder, HW_TABLE_METRICS, &metric);
  metric = (HwMetric){ hw_builder_intern_string (builder, "samples", -1), HW_UNIT_COUNT };
  hw_builder_add (builder, HW_TABLE_METRICS, &metric);
  hw_builder_add (builder, HW_TABLE_METRICS, &metric);
}

HwProfile *
hw_overlay_new (HwProfile *before, HwProfile *after, const HwQuery *query,
                GCancellable *cancellable, GError **error)
{
  g_autoptr (HwBuilder) builder = hw_builder_new ();
  g_autoptr (GHashTable) frames = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) threads = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (HwNamesakes) namesakes = hw_namesakes_new (before, after);
  Overlay self = { builder, namesakes, frames, threads, query->group == HW_GROUP_MODULE };
  HwProfile *sides[] = { [HW_OVERLAY_AFTER] = after, [HW_OVERLAY_BEFORE] = before };
  const char *metric = find_metric (before, after, query, error);
  HwMetric finest;

  if (metric == NULL)
    return NULL;

  finest = after->metrics[hw_profile_find_metric (after, metric)];
  finest.decimals = self.decimals =
      MAX (finest.decimals, before->metrics[hw_profile_find_metric (before, metric)].decimals);
  add_metrics (builder, metric, finest);
  for (guint side = 0; side < G_N_ELEMENTS (sides); side++) {
    g_autoptr (HwCallTree) tree =
        build_side (sides[side], after, query, metric, cancellable, error);

    if (tree == NULL || !add_side (&self, tree, side, cancellable, error))
      return NULL;
  }
  hw_builder_get_info (builder)->untimed = TRUE;
  return hw_builder_snapshot (builder);
}
