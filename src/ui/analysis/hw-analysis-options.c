/* The options of the views, and the state that is saved with a session. */
#include "ui/analysis/hw-analysis-private.h"

static void change_option (GSimpleAction *action, GVariant *value, gpointer data);

/* A row here is all that a menu item needs, and is saved. */
static const GActionEntry options[] = {
  { "page", NULL, "s", "'flame'", change_option },
  { "show-details", NULL, NULL, "true", change_option },
  { "show-timeline", NULL, NULL, "true", change_option },
  { "colours", NULL, "s", "'kind'", change_option },     /* or 'module' */
  { "icicle", NULL, NULL, "false", change_option },      /* the root is at the top */
  { "by-time", NULL, NULL, "false", change_option },     /* a flame chart */
  { "by-module", NULL, NULL, "false", change_option },   /* in the list of functions */
  { "by-function", NULL, NULL, "false", change_option }, /* in the list of types */
  { "normalise", NULL, NULL, "false", change_option },   /* in a comparison */
  { "search", NULL, NULL, "false", change_option },
  { "search-text", NULL, "s", "''", change_option },
  { "search-regex", NULL, NULL, "false", change_option },
  { "lane-order", NULL, "s", "'activity'", change_option }, /* or 'start' or 'name' */
  { "hidden-threads", NULL, "au", "@au []", change_option },
  { "time-zoom", NULL, "(xx)", "@(xx) (0, 0)", change_option }, /* empty for all of the time */
};

static void
compile_search (HwAnalysis *self)
{
  const char *text = hw_analysis_get_choice (self, "search-text");

  g_clear_pointer (&self->search, hw_search_unref);
  g_clear_error (&self->search_error);
  if (*text != '\0' && hw_analysis_get_flag (self, "search"))
    self->search =
        hw_search_new (text, hw_analysis_get_flag (self, "search-regex"), &self->search_error);
}

static void
change_option (GSimpleAction *action, GVariant *value, gpointer data)
{
  HwAnalysis *self = data;
  const char *name = g_action_get_name (G_ACTION (action));
  HwParts parts = HW_PART_OPTIONS;

  if (g_variant_equal (value, hw_analysis_get_option (self, name)))
    return;

  g_simple_action_set_state (action, value);
  if (g_str_has_prefix (name, "search")) {
    compile_search (self);
    parts = HW_PART_SEARCH;
  }
  hw_analysis_changed (self, parts);
}

void
hw_analysis_init_options (HwAnalysis *self)
{
  g_action_map_add_action_entries (G_ACTION_MAP (self->actions), options, G_N_ELEMENTS (options),
                                   self);
}

GVariant *
hw_analysis_get_option (HwAnalysis *self, const char *name)
{
  GVariant *state = g_action_group_get_action_state (G_ACTION_GROUP (self->actions), name);

  /* The action keeps its own reference. */
  g_variant_unref (state);
  return state;
}

gboolean
hw_analysis_get_flag (HwAnalysis *self, const char *name)
{
  return g_variant_get_boolean (hw_analysis_get_option (self, name));
}

const char *
hw_analysis_get_choice (HwAnalysis *self, const char *name)
{
  return g_variant_get_string (hw_analysis_get_option (self, name), NULL);
}

void
hw_analysis_set_option (HwAnalysis *self, const char *name, GVariant *value)
{
  g_action_group_change_action_state (G_ACTION_GROUP (self->actions), name, value);
}

char *
hw_analysis_save_state (HwAnalysis *self)
{
  g_autoptr (JsonNode) root = json_node_new (JSON_NODE_OBJECT);
  JsonObject *state = json_object_new ();

  json_node_take_object (root, state);
  for (guint i = 0; i < G_N_ELEMENTS (options); i++) {
    g_autofree char *text = g_variant_print (hw_analysis_get_option (self, options[i].name), FALSE);

    json_object_set_string_member (state, options[i].name, text);
  }

  json_object_set_member (state, "query", hw_query_to_json (self->query));
  if (self->selection != NULL)
    json_object_set_member (state, "selection", hw_key_to_json (self->selection));
  if (self->selected_path != NULL)
    json_object_set_member (state, "selected-path", hw_path_to_json (self->selected_path));
  if (self->zoom_path != NULL)
    json_object_set_member (state, "zoom", hw_path_to_json (self->zoom_path));
  return json_to_string (root, FALSE);
}

static void
restore_option (HwAnalysis *self, const char *name, JsonNode *node)
{
  const GVariantType *type = g_variant_get_type (hw_analysis_get_option (self, name));
  g_autoptr (GVariant) value = NULL;

  if (node != NULL && json_node_get_value_type (node) == G_TYPE_STRING &&
      g_utf8_validate (json_node_get_string (node), -1, NULL))
    value = g_variant_parse (type, json_node_get_string (node), NULL, NULL, NULL);
  if (value != NULL)
    hw_analysis_set_option (self, name, value);
}

static void
keep_rows_below (GArray *rows, guint32 limit)
{
  for (guint i = rows->len; i-- > 0;) {
    if (g_array_index (rows, guint32, i) >= limit)
      g_array_remove_index (rows, i);
  }
}

static void
restore_query (HwAnalysis *self, JsonNode *node)
{
  g_autoptr (HwQuery) query = node ? hw_query_from_json (node) : NULL;

  if (query == NULL || !hw_query_check (query, self->profile, NULL))
    return;
  keep_rows_below (query->processes, self->profile->n_processes);
  keep_rows_below (query->threads, self->profile->n_threads);
  hw_analysis_amend_query (self, g_steal_pointer (&query));
}

void
hw_analysis_restore_state (HwAnalysis *self, const char *json)
{
  g_autoptr (JsonNode) root = json ? json_from_string (json, NULL) : NULL;
  JsonObject *state;

  g_return_if_fail (self->profile != NULL);

  if (root == NULL || !JSON_NODE_HOLDS_OBJECT (root))
    return;
  state = json_node_get_object (root);
  for (guint i = 0; i < G_N_ELEMENTS (options); i++)
    restore_option (self, options[i].name, json_object_get_member (state, options[i].name));
  restore_query (self, json_object_get_member (state, "query"));

  g_clear_pointer (&self->selection, hw_key_free);
  g_clear_pointer (&self->selected_path, hw_path_unref);
  g_clear_pointer (&self->zoom_path, hw_path_unref);
  self->selection = hw_key_from_json (json_object_get_member (state, "selection"));
  if (self->selection != NULL)
    self->selected_path = hw_path_from_json (json_object_get_member (state, "selected-path"));
  self->zoom_path = hw_path_from_json (json_object_get_member (state, "zoom"));
  hw_analysis_find_nodes (self);
  hw_analysis_changed (self, HW_PART_SELECTION | HW_PART_ZOOM);
}
