/* Joins the parts of an analysis: when one changes, it updates the results and the actions, and
 * tells the views. No part knows of this file. */
#include "ui/analysis/hw-analysis.h"

#include "engine/model/hw-own-code.h"
#include "ui/analysis/hw-results.h"
#include "ui/analysis/hw-view-actions.h"

#include <adwaita.h>

struct _HwAnalysis {
  GObject parent_instance;

  HwViewState state;
  HwResults *results;
  GSimpleActionGroup *group;
  HwViewActions *actions;
  GStrv corrections;
  gboolean busy;
  gboolean live;
};

G_DEFINE_FINAL_TYPE (HwAnalysis, hw_analysis, G_TYPE_OBJECT)

enum {
  PROP_PROFILE = 1,
  PROP_BUSY,
  PROP_CORRECTIONS,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];
static guint changed_signal;

static void
announce (HwAnalysis *self, HwParts parts, gboolean urgent)
{
  g_autoptr (HwAnalysis) alive = g_object_ref (self);
  gboolean busy;

  hw_results_update (self->results, urgent);
  if (parts != 0) {
    hw_view_actions_update (self->actions);
    g_signal_emit (self, changed_signal, 0, parts);
  }

  busy = hw_results_is_busy (self->results);
  if (busy != self->busy) {
    self->busy = busy;
    g_object_notify_by_pspec (G_OBJECT (alive), properties[PROP_BUSY]);
  }
}

static void
state_changed (HwParts parts, gpointer data)
{
  announce (data, parts, TRUE);
}

static void
query_changed (const HwQuery *old, gboolean is_step, gpointer data)
{
  HwAnalysis *self = data;
  const HwQuery *query = hw_query_history_get (self->state.history);

  /* A path means something else in a tree that is rooted differently. */
  if (query->invert != old->invert || query->group != old->group)
    hw_selection_forget_paths (self->state.selection);
  announce (self, HW_PART_QUERY, is_step);
}

static void
result_arrived (HwParts parts, gpointer data)
{
  HwAnalysis *self = data;

  if (parts & HW_PART_TREE)
    hw_selection_find_nodes (self->state.selection, hw_results_get_tree (self->results));
  announce (self, parts, FALSE);
}

static void
style_changed (HwAnalysis *self)
{
  announce (self, HW_PART_STYLE, TRUE);
}

static void
hw_analysis_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  HwAnalysis *self = HW_ANALYSIS (object);

  if (id == PROP_PROFILE)
    g_value_set_boxed (value, self->state.profile);
  else
    g_value_set_boolean (value, self->busy);
}

/* Replaces *@held with @profile, corrected and with its leaks suppressed. */
static void
hold_corrected (HwAnalysis *self, HwProfile **held, HwProfile *profile)
{
  g_autoptr (HwProfile) old = *held;
  g_autoptr (HwProfile) corrected =
      profile != NULL ? hw_own_code_correct (profile, (const char *const *) self->corrections)
                      : NULL;
  g_autofree const char **patterns =
      g_variant_get_strv (hw_analysis_get_option (self, "suppressions"), NULL);

  *held = corrected != NULL
              ? hw_suppressions_apply (corrected, patterns,
                                       hw_analysis_get_flag (self, "builtin-suppressions"))
              : NULL;
}

static void
show_profile (HwAnalysis *self, HwProfile *profile)
{
  hold_corrected (self, &self->state.profile, profile);
  announce (self, HW_PART_PROFILE, TRUE);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_PROFILE]);
}

static void
correct_again (HwAnalysis *self)
{
  hold_corrected (self, &self->state.baseline, self->state.baseline);
  if (self->state.profile != NULL)
    show_profile (self, self->state.profile);
}

static void
option_changed (HwParts parts, gpointer data)
{
  if (parts & HW_PART_PROFILE)
    correct_again (data);
  state_changed (parts & ~HW_PART_PROFILE, data);
}

static void
hw_analysis_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  HwAnalysis *self = HW_ANALYSIS (object);

  g_strfreev (self->corrections);
  self->corrections = g_value_dup_boxed (value);
  correct_again (self);
}

static void
hw_analysis_finalize (GObject *object)
{
  HwAnalysis *self = HW_ANALYSIS (object);
  g_auto (GStrv) actions = g_action_group_list_actions (G_ACTION_GROUP (self->group));

  /* A widget may hold on to the group, whose actions point here. */
  for (guint i = 0; actions[i] != NULL; i++)
    g_action_map_remove_action (G_ACTION_MAP (self->group), actions[i]);

  hw_view_actions_free (self->actions);
  hw_results_free (self->results);
  hw_view_options_free (self->state.options);
  hw_selection_free (self->state.selection);
  hw_query_history_free (self->state.history);
  g_clear_pointer (&self->state.profile, hw_profile_unref);
  g_clear_pointer (&self->state.baseline, hw_profile_unref);
  g_strfreev (self->corrections);
  g_object_unref (self->group);
  G_OBJECT_CLASS (hw_analysis_parent_class)->finalize (object);
}

static void
hw_analysis_class_init (HwAnalysisClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;

  object_class->get_property = hw_analysis_get_property;
  object_class->set_property = hw_analysis_set_property;
  object_class->finalize = hw_analysis_finalize;

  properties[PROP_PROFILE] = g_param_spec_boxed ("profile", NULL, NULL, HW_TYPE_PROFILE, flags);
  properties[PROP_BUSY] = g_param_spec_boolean ("busy", NULL, NULL, FALSE, flags);
  properties[PROP_CORRECTIONS] = g_param_spec_boxed ("corrections", NULL, NULL, G_TYPE_STRV,
                                                     G_PARAM_WRITABLE | G_PARAM_STATIC_STRINGS);
  g_object_class_install_properties (object_class, N_PROPS, properties);
  changed_signal = g_signal_new ("changed", HW_TYPE_ANALYSIS, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void
hw_analysis_init (HwAnalysis *self)
{
  self->group = g_simple_action_group_new ();
  self->state.history = hw_query_history_new (query_changed, self);
  self->state.selection = hw_selection_new (state_changed, self);
  self->state.options = hw_view_options_new (self->group, option_changed, self);
  self->results = hw_results_new (&self->state, result_arrived, self);
  self->actions = hw_view_actions_new (self->group, &self->state, self->results);

  if (adw_is_initialized ()) {
    AdwStyleManager *manager = adw_style_manager_get_default ();

    g_signal_connect_object (manager, "notify::dark", G_CALLBACK (style_changed), self,
                             G_CONNECT_SWAPPED);
    g_signal_connect_object (manager, "notify::high-contrast", G_CALLBACK (style_changed), self,
                             G_CONNECT_SWAPPED);
  }
}

HwAnalysis *
hw_analysis_new (void)
{
  return g_object_new (HW_TYPE_ANALYSIS, NULL);
}

HwAnalysis *
hw_analysis_new_comparison (HwProfile *baseline)
{
  HwAnalysis *self = hw_analysis_new ();
  HwQuery *query = hw_query_copy (hw_analysis_get_query (self));

  /* A thread may idle in only one of the two. */
  query->hide_idle = FALSE;
  hw_analysis_amend_query (self, query);
  hold_corrected (self, &self->state.baseline, baseline);
  return self;
}

void
hw_analysis_set_profile (HwAnalysis *self, HwProfile *profile)
{
  g_return_if_fail (HW_IS_ANALYSIS (self) && profile != NULL);

  if (self->state.profile == NULL ||
      hw_profile_get_original (profile) != hw_profile_get_original (self->state.profile))
    show_profile (self, profile);
}

HwProfile *
hw_analysis_get_profile (HwAnalysis *self)
{
  return self->state.profile;
}

gboolean
hw_analysis_get_busy (HwAnalysis *self)
{
  return self->busy;
}

gboolean
hw_analysis_is_current (HwAnalysis *self, HwParts parts)
{
  return hw_results_is_current (self->results, parts);
}

gboolean
hw_analysis_is_comparison (HwAnalysis *self)
{
  return self->state.baseline != NULL;
}

void
hw_analysis_hold (HwAnalysis *self, HwParts parts)
{
  hw_results_hold (self->results, parts);
  announce (self, 0, TRUE);
}

void
hw_analysis_release (HwAnalysis *self, HwParts parts)
{
  hw_results_release (self->results, parts);
}

const HwQuery *
hw_analysis_get_query (HwAnalysis *self)
{
  return hw_query_history_get (self->state.history);
}

gboolean
hw_analysis_is_filtered (HwAnalysis *self)
{
  return hw_query_history_is_filtered (self->state.history);
}

void
hw_analysis_set_query (HwAnalysis *self, HwQuery *query)
{
  hw_query_history_push (self->state.history, query);
}

void
hw_analysis_amend_query (HwAnalysis *self, HwQuery *query)
{
  hw_query_history_amend (self->state.history, query);
}

HwCallTree *
hw_analysis_get_tree (HwAnalysis *self)
{
  return hw_results_get_tree (self->results);
}

HwMatches *
hw_analysis_get_matches (HwAnalysis *self)
{
  return hw_results_get_matches (self->results);
}

HwDiff *
hw_analysis_get_diff (HwAnalysis *self)
{
  return hw_results_get_diff (self->results);
}

HwFunctionList *
hw_analysis_get_functions (HwAnalysis *self)
{
  return hw_results_get (self->results, HW_PART_FUNCTIONS);
}

HwFunctionList *
hw_analysis_get_hottest (HwAnalysis *self)
{
  return hw_results_get (self->results, HW_PART_HOTTEST);
}

HwCallers *
hw_analysis_get_callers (HwAnalysis *self)
{
  return hw_results_get (self->results, HW_PART_CALLERS);
}

HwTimeline *
hw_analysis_get_timeline (HwAnalysis *self)
{
  return hw_results_get (self->results, HW_PART_TIMELINE);
}

HwFlameChart *
hw_analysis_get_chart (HwAnalysis *self)
{
  return hw_results_get (self->results, HW_PART_CHART);
}

HwLineCosts *
hw_analysis_get_lines (HwAnalysis *self)
{
  return hw_results_get (self->results, HW_PART_LINES);
}

HwDisassembly *
hw_analysis_get_disassembly (HwAnalysis *self)
{
  return hw_results_get (self->results, HW_PART_DISASSEMBLY);
}

HwSummary *
hw_analysis_get_summary (HwAnalysis *self)
{
  return hw_results_get (self->results, HW_PART_SUMMARY);
}

HwEventList *
hw_analysis_get_events (HwAnalysis *self)
{
  return hw_results_get (self->results, HW_PART_EVENTS);
}

void
hw_analysis_set_live (HwAnalysis *self, gboolean live)
{
  self->live = live;
  announce (self, HW_PART_OPTIONS, FALSE);
}

gboolean
hw_analysis_is_live (HwAnalysis *self)
{
  return self->live;
}

HwProcessTree *
hw_analysis_get_processes (HwAnalysis *self)
{
  return hw_results_get (self->results, HW_PART_PROCESSES);
}

HwFrameTimes *
hw_analysis_get_frames (HwAnalysis *self)
{
  return hw_results_get (self->results, HW_PART_FRAMES);
}

HwTypeList *
hw_analysis_get_types (HwAnalysis *self)
{
  return hw_results_get (self->results, HW_PART_TYPES);
}

HwMemoryUse *
hw_analysis_get_memory (HwAnalysis *self)
{
  return hw_results_get (self->results, HW_PART_MEMORY);
}

HwCoverage *
hw_analysis_get_coverage (HwAnalysis *self)
{
  return hw_results_get (self->results, HW_PART_COVERAGE);
}

const HwHeapResult *
hw_analysis_get_heap (HwAnalysis *self)
{
  return hw_results_get (self->results, HW_PART_HEAP);
}

HwWaitTotals *
hw_analysis_get_waits (HwAnalysis *self)
{
  return hw_results_get (self->results, HW_PART_WAITS);
}

HwLockOutline *
hw_analysis_get_locks (HwAnalysis *self)
{
  return hw_results_get (self->results, HW_PART_LOCKS);
}

const GError *
hw_analysis_get_error (HwAnalysis *self)
{
  return hw_results_get_error (self->results);
}

const HwKey *
hw_analysis_get_selection (HwAnalysis *self)
{
  return self->state.selection->key;
}

guint32
hw_analysis_get_selected_node (HwAnalysis *self)
{
  return self->state.selection->node;
}

void
hw_analysis_select_node (HwAnalysis *self, guint32 node)
{
  hw_selection_set_node (self->state.selection, hw_results_get_tree (self->results), node);
}

void
hw_analysis_select_item (HwAnalysis *self, const HwProfile *profile, HwItem item)
{
  hw_selection_set_key (self->state.selection, hw_results_get_tree (self->results),
                        hw_key_new (profile, item));
}

guint32
hw_analysis_get_zoom (HwAnalysis *self)
{
  return self->state.selection->zoom_node;
}

void
hw_analysis_set_zoom (HwAnalysis *self, guint32 node)
{
  hw_selection_set_zoom (self->state.selection, hw_results_get_tree (self->results), node);
}

HwSearch *
hw_analysis_get_search (HwAnalysis *self)
{
  return hw_view_options_get_search (self->state.options);
}

const GError *
hw_analysis_get_search_error (HwAnalysis *self)
{
  return hw_view_options_get_search_error (self->state.options);
}

GActionGroup *
hw_analysis_get_actions (HwAnalysis *self)
{
  return G_ACTION_GROUP (self->group);
}

GVariant *
hw_analysis_get_option (HwAnalysis *self, const char *name)
{
  return hw_view_options_get (self->state.options, name);
}

gboolean
hw_analysis_get_flag (HwAnalysis *self, const char *name)
{
  return hw_view_options_get_flag (self->state.options, name);
}

const char *
hw_analysis_get_choice (HwAnalysis *self, const char *name)
{
  return hw_view_options_get_choice (self->state.options, name);
}

void
hw_analysis_set_option (HwAnalysis *self, const char *name, GVariant *value)
{
  hw_view_options_set (self->state.options, name, value);
}

char *
hw_analysis_save_state (HwAnalysis *self)
{
  g_autoptr (JsonNode) root = json_node_new (JSON_NODE_OBJECT);
  JsonObject *state = json_object_new ();

  json_node_take_object (root, state);
  hw_view_options_save (self->state.options, state);
  hw_query_history_save (self->state.history, state);
  hw_selection_save (self->state.selection, state);
  return json_to_string (root, FALSE);
}

void
hw_analysis_restore_state (HwAnalysis *self, const char *json)
{
  g_autoptr (JsonNode) root = json ? json_from_string (json, NULL) : NULL;
  JsonObject *state;

  g_return_if_fail (self->state.profile != NULL);

  if (root == NULL || !JSON_NODE_HOLDS_OBJECT (root))
    return;
  state = json_node_get_object (root);
  hw_view_options_restore (self->state.options, state);
  hw_query_history_restore (self->state.history, state, self->state.profile);
  hw_selection_restore (self->state.selection, state, hw_results_get_tree (self->results));
}
