/* The actions that change an analysis's query or act on its selection. */
#include "ui/analysis/hw-analysis-private.h"

static const char *const group_names[] = { "none", "process", "thread" };

/* Those that are not about the selection are switches. */
static const struct {
  const char *action;
  gboolean is_switch;
} transforms[HW_N_TRANSFORMS] = {
  [HW_TRANSFORM_FOCUS] = { "focus" },
  [HW_TRANSFORM_FOCUS_SUBTREE] = { "focus-subtree" },
  [HW_TRANSFORM_MERGE] = { "merge" },
  [HW_TRANSFORM_DROP] = { "drop" },
  [HW_TRANSFORM_COLLAPSE_MODULE] = { "collapse-module" },
  [HW_TRANSFORM_FOLD_RECURSION] = { "fold-recursion", TRUE },
  [HW_TRANSFORM_OWN_CODE] = { "own-code", TRUE },
  [HW_TRANSFORM_KEEP_MANAGED] = { "keep-managed", TRUE },
  [HW_TRANSFORM_KEEP_EXTERNAL] = { "keep-external", TRUE },
};

static guint
find_transform (const HwQuery *query, HwTransformKind kind)
{
  for (guint i = 0; i < query->transforms->len; i++) {
    if (((HwTransform *) g_ptr_array_index (query->transforms, i))->kind == kind)
      return i;
  }
  return HW_NONE;
}

static const char *
get_selected_module (HwAnalysis *self)
{
  const HwKey *key = self->selection;

  if (key != NULL && key->kind == HW_ITEM_MODULE)
    return key->name;
  return key != NULL && key->module != NULL && *key->module != '\0' ? key->module : NULL;
}

static HwTransform *
make_transform (HwAnalysis *self, HwTransformKind kind)
{
  g_autoptr (HwKey) key = NULL;

  if (transforms[kind].is_switch)
    return hw_transform_new (kind, NULL);

  if (kind == HW_TRANSFORM_FOCUS_SUBTREE) {
    HwCallTree *tree = hw_analysis_get_tree (self);
    g_autoptr (HwPath) path = hw_call_tree_dup_path (tree, self->selected_node);

    return hw_transform_new_subtree (path, tree->inverted);
  }

  if (kind == HW_TRANSFORM_COLLAPSE_MODULE)
    key = hw_key_new_module (get_selected_module (self));
  else if (self->baseline != NULL) /* a rebuild may have renamed the module */
    key = hw_key_new_function (self->selection->name, NULL);
  else
    key = hw_key_copy (self->selection);
  return hw_transform_new (kind, key);
}

static void
transform (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  HwAnalysis *self = data;
  HwQuery *query = hw_query_copy (self->query);

  for (HwTransformKind kind = 0; kind < HW_N_TRANSFORMS; kind++) {
    guint position = find_transform (query, kind);

    if (!g_str_equal (g_action_get_name (G_ACTION (action)), transforms[kind].action))
      continue;
    if (transforms[kind].is_switch && position != HW_NONE)
      g_ptr_array_remove_index (query->transforms, position);
    else
      hw_query_add_transform (query, make_transform (self, kind));
  }
  hw_analysis_set_query (self, query);
}

static void
change_query (GSimpleAction *action, GVariant *value, gpointer data)
{
  HwAnalysis *self = data;
  const char *name = g_action_get_name (G_ACTION (action));
  HwQuery *query = hw_query_copy (self->query);

  if (g_str_equal (name, "invert")) {
    query->invert = g_variant_get_boolean (value);
  } else if (g_str_equal (name, "metric")) {
    hw_query_set_metric (query, g_variant_get_string (value, NULL));
  } else {
    for (guint i = 0; i < G_N_ELEMENTS (group_names); i++) {
      if (g_str_equal (g_variant_get_string (value, NULL), group_names[i]))
        query->group = i;
    }
  }
  hw_analysis_set_query (self, query);
}

static void
undo (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  HwAnalysis *self = data;

  hw_analysis_travel (self, self->undo, self->redo);
}

static void
redo (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  HwAnalysis *self = data;

  hw_analysis_travel (self, self->redo, self->undo);
}

static void
clear (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  HwAnalysis *self = data;
  const char *name = g_action_get_name (G_ACTION (action));
  gboolean all = g_str_equal (name, "clear-filters");
  HwQuery *query = hw_query_copy (self->query);

  if (all || g_str_equal (name, "clear-range")) {
    query->from = HW_TIME_MIN;
    query->to = HW_TIME_MAX;
  }
  if (all || g_str_equal (name, "clear-threads")) {
    g_array_set_size (query->processes, 0);
    g_array_set_size (query->threads, 0);
  }
  if (all)
    g_ptr_array_set_size (query->transforms, 0);
  else if (parameter != NULL && g_variant_get_uint32 (parameter) < query->transforms->len)
    g_ptr_array_remove_index (query->transforms, g_variant_get_uint32 (parameter));
  hw_analysis_set_query (self, query);
}

static void
step_through_matches (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  HwAnalysis *self = data;
  gboolean backward = g_str_equal (g_action_get_name (G_ACTION (action)), "previous-match");
  HwMatches *matches = hw_analysis_get_matches (self);
  guint32 node = hw_matches_step (matches, self->selected_node, backward);
  const HwNode *nodes = matches->tree->nodes;

  /* Where each function has one row, its other nodes would be steps that go nowhere. */
  if (g_str_equal (hw_analysis_get_choice (self, "page"), "functions")) {
    g_autofree guint8 *seen = g_new0 (guint8, matches->tree->profile->n_functions + 1);
    g_autofree guint32 *firsts = g_new0 (guint32, matches->n_nodes);
    guint32 n_firsts = 0;
    guint32 current = HW_NONE;

    for (guint32 i = 0; i < matches->n_nodes; i++) {
      HwItem item = nodes[matches->nodes[i]].item;
      guint32 row = MIN (item.row, matches->tree->profile->n_functions);

      if (seen[row])
        continue;
      seen[row] = TRUE;
      if (self->selected_node != HW_NONE && nodes[self->selected_node].item.row == item.row)
        current = n_firsts;
      firsts[n_firsts++] = matches->nodes[i];
    }
    if (current != HW_NONE)
      node = firsts[(current + (backward ? n_firsts - 1 : 1)) % n_firsts];
  }
  hw_analysis_select_node (self, node);
}

static void
show_source (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  hw_analysis_set_option (data, "page", g_variant_new_string ("source"));
}

static void
deselect (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  hw_analysis_select_node (data, HW_NONE);
}

static void
copy (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  HwAnalysis *self = data;
  g_autofree char *text = NULL;

  if (g_str_equal (g_action_get_name (G_ACTION (action)), "copy-stack"))
    text = hw_call_tree_dup_stack_text (hw_analysis_get_tree (self), self->selected_node);
  gdk_clipboard_set_text (gdk_display_get_clipboard (gdk_display_get_default ()),
                          text ? text : self->selection->name);
}

void
hw_analysis_init_actions (HwAnalysis *self)
{
  static const GActionEntry entries[] = {
    { "invert", NULL, NULL, "false", change_query },
    { "metric", NULL, "s", "''", change_query },
    { "group", NULL, "s", "'none'", change_query },
    { "undo", undo },
    { "redo", redo },
    { "clear-filters", clear },
    { "clear-range", clear },
    { "clear-threads", clear },
    { "remove-transform", clear, "u" },
    { "next-match", step_through_matches },
    { "previous-match", step_through_matches },
    { "show-source", show_source },
    { "deselect", deselect },
    { "copy-name", copy },
    { "copy-stack", copy },
  };
  GActionMap *map = G_ACTION_MAP (self->actions);

  g_action_map_add_action_entries (map, entries, G_N_ELEMENTS (entries), self);
  for (HwTransformKind kind = 0; kind < HW_N_TRANSFORMS; kind++) {
    GActionEntry entry = { transforms[kind].action, transform, NULL,
                           transforms[kind].is_switch ? "false" : NULL };

    g_action_map_add_action_entries (map, &entry, 1, self);
  }
}

static GSimpleAction *
lookup (HwAnalysis *self, const char *name)
{
  return G_SIMPLE_ACTION (g_action_map_lookup_action (G_ACTION_MAP (self->actions), name));
}

static void
enable (HwAnalysis *self, const char *name, gboolean enabled)
{
  g_simple_action_set_enabled (lookup (self, name), enabled);
}

static gboolean
has_managed_code (const HwProfile *profile)
{
  for (guint32 i = 0; profile != NULL && i < profile->n_modules; i++) {
    if (profile->modules[i].kind == HW_CODE_MANAGED ||
        profile->modules[i].kind == HW_CODE_MANAGED_LIBRARY)
      return TRUE;
  }
  return FALSE;
}

static void
update_states (HwAnalysis *self)
{
  const HwQuery *query = self->query;
  const HwProfile *profile = self->profile;
  const char *metric = query->metric;

  if (metric == NULL && profile != NULL && profile->n_metrics > 0)
    metric = profile->strings[profile->metrics[0].name];
  g_simple_action_set_state (lookup (self, "metric"), g_variant_new_string (metric ? metric : ""));
  g_simple_action_set_state (lookup (self, "invert"), g_variant_new_boolean (query->invert));
  g_simple_action_set_state (
      lookup (self, "group"),
      g_variant_new_string (group_names[query->group <= HW_GROUP_THREAD ? query->group : 0]));
  for (HwTransformKind kind = 0; kind < HW_N_TRANSFORMS; kind++) {
    if (transforms[kind].is_switch)
      g_simple_action_set_state (lookup (self, transforms[kind].action),
                                 g_variant_new_boolean (find_transform (query, kind) != HW_NONE));
  }
}

void
hw_analysis_update_actions (HwAnalysis *self)
{
  const HwQuery *query = self->query;
  const HwMatches *matches = hw_analysis_get_matches (self);
  gboolean has_function = self->selection != NULL && self->selection->kind == HW_ITEM_FUNCTION;
  gboolean has_threads = query->threads->len > 0 || query->processes->len > 0;
  gboolean has_managed = has_managed_code (self->profile);

  update_states (self);
  enable (self, "undo", self->undo->len > 0);
  enable (self, "redo", self->redo->len > 0);
  enable (self, "clear-range", hw_query_has_range (query));
  enable (self, "clear-threads", has_threads);
  enable (self, "clear-filters", hw_analysis_is_filtered (self));
  enable (self, "next-match", matches != NULL && matches->n_nodes > 0);
  enable (self, "previous-match", matches != NULL && matches->n_nodes > 0);
  enable (self, "show-source", has_function && self->baseline == NULL);
  enable (self, "copy-name", self->selection != NULL);
  enable (self, "copy-stack", self->selected_node != HW_NONE);
  enable (self, "focus", has_function);
  enable (self, "merge", has_function);
  enable (self, "drop", has_function);
  enable (self, "focus-subtree", self->selected_node != HW_NONE);
  enable (self, "collapse-module", get_selected_module (self) != NULL);
  enable (self, "keep-managed", has_managed);
  enable (self, "keep-external", has_managed);
  enable (self, "show-timeline", self->baseline == NULL);
}
