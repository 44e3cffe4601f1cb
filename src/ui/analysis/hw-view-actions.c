#include "ui/analysis/hw-view-actions.h"

#include "engine/query/hw-wait-reasons.h"

#include <gdk/gdk.h>

/* Each reason for waiting has a switch, named by this and its word. */
#define WAIT_PREFIX "wait-"

struct _HwViewActions {
  GActionMap *map;
  const HwViewState *state;
  const HwResults *results;
};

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
  [HW_TRANSFORM_SIMPLIFY] = { "simplify", TRUE },
};

static const HwQuery *
get_query (HwViewActions *self)
{
  return hw_query_history_get (self->state->history);
}

static void
select_node (HwViewActions *self, guint32 node)
{
  hw_selection_set_node (self->state->selection, hw_results_get_tree (self->results), node);
}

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
get_selected_module (HwViewActions *self)
{
  const HwKey *key = self->state->selection->key;

  if (key != NULL && key->kind == HW_ITEM_MODULE)
    return key->name;
  return key != NULL && key->module != NULL && *key->module != '\0' ? key->module : NULL;
}

static HwTransform *
make_transform (HwViewActions *self, HwTransformKind kind)
{
  g_autoptr (HwKey) key = NULL;

  if (transforms[kind].is_switch)
    return hw_transform_new (kind, NULL);

  if (kind == HW_TRANSFORM_FOCUS_SUBTREE) {
    HwCallTree *tree = hw_results_get_tree (self->results);
    g_autoptr (HwPath) path = hw_call_tree_dup_path (tree, self->state->selection->node);

    return hw_transform_new_subtree (path, tree->inverted);
  }

  if (kind == HW_TRANSFORM_COLLAPSE_MODULE)
    key = hw_key_new_module (get_selected_module (self));
  else if (self->state->baseline != NULL) /* a rebuild may have renamed the module */
    key = hw_key_new_function (self->state->selection->key->name, NULL);
  else
    key = hw_key_copy (self->state->selection->key);
  return hw_transform_new (kind, key);
}

static void
transform (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  HwViewActions *self = data;
  HwQuery *query = hw_query_copy (get_query (self));

  for (HwTransformKind kind = 0; kind < HW_N_TRANSFORMS; kind++) {
    guint position = find_transform (query, kind);

    if (!g_str_equal (g_action_get_name (G_ACTION (action)), transforms[kind].action))
      continue;
    if (transforms[kind].is_switch && position != HW_NONE)
      g_ptr_array_remove_index (query->transforms, position);
    else
      hw_query_add_transform (query, make_transform (self, kind));
  }
  hw_query_history_push (self->state->history, query);
}

static void
change_query (GSimpleAction *action, GVariant *value, gpointer data)
{
  HwViewActions *self = data;
  const char *name = g_action_get_name (G_ACTION (action));
  HwQuery *query = hw_query_copy (get_query (self));

  if (g_str_equal (name, "invert")) {
    query->invert = g_variant_get_boolean (value);
  } else if (g_str_equal (name, "hide-idle")) {
    query->hide_idle = g_variant_get_boolean (value);
  } else if (g_str_has_prefix (name, WAIT_PREFIX)) {
    guint reason = 0;

    hw_wait_reasons_parse (name + strlen (WAIT_PREFIX), &reason, NULL);
    query->reasons =
        g_variant_get_boolean (value) ? query->reasons | reason : query->reasons & ~reason;
  } else if (g_str_equal (name, "metric")) {
    hw_query_set_metric (query, g_variant_get_string (value, NULL));
  } else {
    for (guint i = 0; i < G_N_ELEMENTS (group_names); i++) {
      if (g_str_equal (g_variant_get_string (value, NULL), group_names[i]))
        query->group = i;
    }
  }
  hw_query_history_push (self->state->history, query);
}

static void
undo (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  HwViewActions *self = data;

  hw_query_history_undo (self->state->history);
}

static void
redo (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  HwViewActions *self = data;

  hw_query_history_redo (self->state->history);
}

static void
clear (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  HwViewActions *self = data;
  const char *name = g_action_get_name (G_ACTION (action));
  gboolean all = g_str_equal (name, "clear-filters");
  HwQuery *query = hw_query_copy (get_query (self));

  if (all || g_str_equal (name, "clear-range")) {
    query->from = HW_TIME_MIN;
    query->to = HW_TIME_MAX;
  }
  if (all || g_str_equal (name, "clear-threads")) {
    g_array_set_size (query->processes, 0);
    g_array_set_size (query->threads, 0);
  }
  if (all || g_str_equal (name, "clear-reasons"))
    query->reasons = 0;
  if (all || g_str_equal (name, "clear-type"))
    hw_query_set_type (query, NULL);
  for (guint i = query->transforms->len; all && i-- > 0;) {
    if (((HwTransform *) query->transforms->pdata[i])->kind != HW_TRANSFORM_SIMPLIFY)
      g_ptr_array_remove_index (query->transforms, i);
  }
  if (parameter != NULL && g_variant_get_uint32 (parameter) < query->transforms->len)
    g_ptr_array_remove_index (query->transforms, g_variant_get_uint32 (parameter));
  hw_query_history_push (self->state->history, query);
}

static void
step_through_matches (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  HwViewActions *self = data;
  guint32 selected = self->state->selection->node;
  gboolean backward = g_str_equal (g_action_get_name (G_ACTION (action)), "previous-match");
  HwMatches *matches = hw_results_get_matches (self->results);
  guint32 node = hw_matches_step (matches, selected, backward);

  /* Where each function has one row, its other nodes would be steps that go nowhere. */
  if (g_str_equal (hw_view_options_get_choice (self->state->options, "page"), "functions")) {
    g_autofree guint8 *seen = g_new0 (guint8, matches->tree->profile->n_functions + 1);
    g_autofree guint32 *firsts = g_new0 (guint32, matches->n_nodes);
    guint32 n_firsts = 0;
    guint32 current = HW_NONE;

    for (guint32 i = 0; i < matches->n_nodes; i++) {
      HwItem item = hw_call_tree_get (matches->tree, matches->nodes[i]).item;
      guint32 row = MIN (item.row, matches->tree->profile->n_functions);

      if (seen[row])
        continue;
      seen[row] = TRUE;
      if (selected != HW_NONE && hw_call_tree_get (matches->tree, selected).item.row == item.row)
        current = n_firsts;
      firsts[n_firsts++] = matches->nodes[i];
    }
    if (current != HW_NONE)
      node = firsts[(current + (backward ? n_firsts - 1 : 1)) % n_firsts];
  }
  select_node (self, node);
}

static void
show_source (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  HwViewActions *self = data;

  hw_view_options_set (self->state->options, "page", g_variant_new_string ("source"));
}

static void
deselect (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  select_node (data, HW_NONE);
}

static void
copy (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  HwViewActions *self = data;
  g_autofree char *text = NULL;

  if (g_str_equal (g_action_get_name (G_ACTION (action)), "copy-stack"))
    text = hw_call_tree_dup_stack_text (hw_results_get_tree (self->results),
                                        self->state->selection->node);
  gdk_clipboard_set_text (gdk_display_get_clipboard (gdk_display_get_default ()),
                          text ? text : self->state->selection->key->name);
}

HwViewActions *
hw_view_actions_new (GSimpleActionGroup *group, const HwViewState *state, const HwResults *results)
{
  static const GActionEntry entries[] = {
    { "invert", NULL, NULL, "false", change_query },
    { "hide-idle", NULL, NULL, "false", change_query },
    { "metric", NULL, "s", "''", change_query },
    { "group", NULL, "s", "'none'", change_query },
    { "undo", undo },
    { "redo", redo },
    { "clear-filters", clear },
    { "clear-range", clear },
    { "clear-threads", clear },
    { "clear-reasons", clear },
    { "clear-type", clear },
    { "remove-transform", clear, "u" },
    { "next-match", step_through_matches },
    { "previous-match", step_through_matches },
    { "show-source", show_source },
    { "deselect", deselect },
    { "copy-name", copy },
    { "copy-stack", copy },
  };
  GActionMap *map = G_ACTION_MAP (group);
  HwViewActions *self = g_new (HwViewActions, 1);

  *self = (HwViewActions){ map, state, results };
  g_action_map_add_action_entries (map, entries, G_N_ELEMENTS (entries), self);
  for (HwTransformKind kind = 0; kind < HW_N_TRANSFORMS; kind++) {
    GActionEntry entry = { transforms[kind].action, transform, NULL,
                           transforms[kind].is_switch ? "false" : NULL };

    g_action_map_add_action_entries (map, &entry, 1, self);
  }
  for (HwWaitReason reason = 0; reason < HW_N_WAIT_REASONS; reason++) {
    g_autofree char *name = g_strconcat (WAIT_PREFIX, hw_wait_reason_get_name (reason), NULL);

    g_action_map_add_action_entries (
        map, &(GActionEntry){ name, NULL, NULL, "false", change_query }, 1, self);
  }
  hw_view_actions_update (self);
  return self;
}

void
hw_view_actions_free (HwViewActions *self)
{
  g_free (self);
}

static GSimpleAction *
lookup (HwViewActions *self, const char *name)
{
  return G_SIMPLE_ACTION (g_action_map_lookup_action (self->map, name));
}

static void
enable (HwViewActions *self, const char *name, gboolean enabled)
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
update_states (HwViewActions *self)
{
  const HwQuery *query = get_query (self);
  const HwProfile *profile = self->state->profile;
  const char *metric = query->metric;

  if (metric == NULL && profile != NULL && profile->n_metrics > 0)
    metric = profile->strings[profile->metrics[0].name];
  g_simple_action_set_state (lookup (self, "metric"), g_variant_new_string (metric ? metric : ""));
  g_simple_action_set_state (lookup (self, "invert"), g_variant_new_boolean (query->invert));
  g_simple_action_set_state (lookup (self, "hide-idle"), g_variant_new_boolean (query->hide_idle));
  for (HwWaitReason reason = 0; reason < HW_N_WAIT_REASONS; reason++) {
    g_autofree char *name = g_strconcat (WAIT_PREFIX, hw_wait_reason_get_name (reason), NULL);

    g_simple_action_set_state (lookup (self, name),
                               g_variant_new_boolean ((query->reasons >> reason & 1) != 0));
  }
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
hw_view_actions_update (HwViewActions *self)
{
  const HwSelection *selection = self->state->selection;
  const HwQuery *query = get_query (self);
  const HwMatches *matches = hw_results_get_matches (self->results);
  gboolean has_function = hw_selection_is_function (selection);
  gboolean has_threads = query->threads->len > 0 || query->processes->len > 0;
  gboolean has_managed = has_managed_code (self->state->profile);

  update_states (self);
  enable (self, "undo", hw_query_history_can_undo (self->state->history));
  enable (self, "redo", hw_query_history_can_redo (self->state->history));
  enable (self, "clear-range", hw_query_has_range (query));
  enable (self, "clear-threads", has_threads);
  enable (self, "clear-filters", hw_query_history_is_filtered (self->state->history));
  enable (self, "next-match", matches != NULL && matches->n_nodes > 0);
  enable (self, "previous-match", matches != NULL && matches->n_nodes > 0);
  enable (self, "show-source", has_function && self->state->baseline == NULL);
  enable (self, "copy-name", selection->key != NULL);
  enable (self, "copy-stack", selection->node != HW_NONE);
  enable (self, "focus", has_function);
  enable (self, "merge", has_function);
  enable (self, "drop", has_function);
  enable (self, "focus-subtree", selection->node != HW_NONE);
  enable (self, "collapse-module", get_selected_module (self) != NULL);
  enable (self, "keep-managed", has_managed);
  enable (self, "keep-external", has_managed);
  enable (self, "show-timeline", self->state->baseline == NULL);
}
