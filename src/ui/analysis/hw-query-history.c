#include "ui/analysis/hw-query-history.h"

#define MAX_UNDO_STEPS 200

struct _HwQueryHistory {
  HwQuery *query;
  GPtrArray *undo; /* of HwQuery */
  GPtrArray *redo;
  HwQueryChanged changed;
  gpointer user_data;
};

HwQueryHistory *
hw_query_history_new (HwQueryChanged changed, gpointer user_data)
{
  HwQueryHistory *self = g_new (HwQueryHistory, 1);

  self->query = hw_query_new ();
  self->query->hide_idle = TRUE;
  self->undo = g_ptr_array_new_with_free_func ((GDestroyNotify) hw_query_free);
  self->redo = g_ptr_array_new_with_free_func ((GDestroyNotify) hw_query_free);
  self->changed = changed;
  self->user_data = user_data;
  return self;
}

void
hw_query_history_free (HwQueryHistory *self)
{
  hw_query_free (self->query);
  g_ptr_array_unref (self->undo);
  g_ptr_array_unref (self->redo);
  g_free (self);
}

const HwQuery *
hw_query_history_get (const HwQueryHistory *self)
{
  return self->query;
}

gboolean
hw_query_history_is_filtered (const HwQueryHistory *self)
{
  const HwQuery *query = self->query;

  for (guint i = 0; i < query->transforms->len; i++) {
    if (((HwTransform *) query->transforms->pdata[i])->kind != HW_TRANSFORM_SIMPLIFY)
      return TRUE;
  }
  return hw_query_has_range (query) || query->threads->len > 0 || query->processes->len > 0 ||
         query->reasons != 0 || query->type != NULL;
}

/* Takes @query. The old one goes to the end of @steps. */
static void
step_to (HwQueryHistory *self, HwQuery *query, GPtrArray *steps)
{
  HwQuery *old = self->query;

  g_ptr_array_add (steps, old);
  self->query = query;
  self->changed (old, TRUE, self->user_data);
}

void
hw_query_history_push (HwQueryHistory *self, HwQuery *query)
{
  if (hw_query_equal (query, self->query)) {
    hw_query_free (query);
    return;
  }
  if (self->undo->len >= MAX_UNDO_STEPS)
    g_ptr_array_remove_index (self->undo, 0);
  g_ptr_array_set_size (self->redo, 0);
  step_to (self, query, self->undo);
}

void
hw_query_history_amend (HwQueryHistory *self, HwQuery *query)
{
  g_autoptr (HwQuery) old = self->query;

  self->query = query;
  self->changed (old, FALSE, self->user_data);
}

gboolean
hw_query_history_can_undo (const HwQueryHistory *self)
{
  return self->undo->len > 0;
}

void
hw_query_history_undo (HwQueryHistory *self)
{
  if (hw_query_history_can_undo (self))
    step_to (self, g_ptr_array_steal_index (self->undo, self->undo->len - 1), self->redo);
}

gboolean
hw_query_history_can_redo (const HwQueryHistory *self)
{
  return self->redo->len > 0;
}

void
hw_query_history_redo (HwQueryHistory *self)
{
  if (hw_query_history_can_redo (self))
    step_to (self, g_ptr_array_steal_index (self->redo, self->redo->len - 1), self->undo);
}

void
hw_query_history_save (const HwQueryHistory *self, JsonObject *state)
{
  json_object_set_member (state, "query", hw_query_to_json (self->query));
}

static void
keep_rows_below (GArray *rows, guint32 limit)
{
  for (guint i = rows->len; i-- > 0;) {
    if (g_array_index (rows, guint32, i) >= limit)
      g_array_remove_index (rows, i);
  }
}

void
hw_query_history_restore (HwQueryHistory *self, JsonObject *state, HwProfile *profile)
{
  JsonNode *node = json_object_get_member (state, "query");
  g_autoptr (HwQuery) query = node ? hw_query_from_json (node) : NULL;

  if (query == NULL || !hw_query_check (query, profile, NULL))
    return;
  keep_rows_below (query->processes, profile->n_processes);
  keep_rows_below (query->threads, profile->n_threads);
  hw_query_history_amend (self, g_steal_pointer (&query));
}
