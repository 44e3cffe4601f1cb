#include "ui/analysis/hw-analysis-private.h"

#include <adwaita.h>

#define MAX_UNDO_STEPS 200

G_DEFINE_FINAL_TYPE (HwAnalysis, hw_analysis, G_TYPE_OBJECT)

enum {
  PROP_PROFILE = 1,
  PROP_BUSY,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];
static guint changed_signal;

static void
announce (HwAnalysis *self, HwParts parts, gboolean urgent)
{
  g_autoptr (HwAnalysis) alive = g_object_ref (self);
  gboolean busy = FALSE;

  hw_analysis_submit_jobs (self, urgent);
  if (parts != 0) {
    hw_analysis_update_actions (self);
    g_signal_emit (self, changed_signal, 0, parts);
  }

  for (guint i = 0; i < HW_N_RESULTS; i++)
    busy |= hw_job_is_busy (self->jobs[i]);
  if (busy != self->busy) {
    self->busy = busy;
    g_object_notify_by_pspec (G_OBJECT (alive), properties[PROP_BUSY]);
  }
}

void
hw_analysis_changed (HwAnalysis *self, HwParts parts)
{
  announce (self, parts, TRUE);
}

void
hw_analysis_find_nodes (HwAnalysis *self)
{
  HwCallTree *tree = hw_analysis_get_tree (self);

  self->zoom_node = 0;
  self->selected_node = HW_NONE;
  if (tree == NULL)
    return;

  self->zoom_node = hw_call_tree_find_path (tree, self->zoom_path);
  while (self->zoom_node != 0 && tree->nodes[self->zoom_node].total <= 0)
    self->zoom_node = tree->nodes[self->zoom_node].parent;

  if (self->selected_path != NULL) {
    guint32 node = hw_call_tree_find_path (tree, self->selected_path);

    if (tree->nodes[node].depth == self->selected_path->len)
      self->selected_node = node;
  }
  if (self->selected_node == HW_NONE && self->selection != NULL)
    self->selected_node = hw_call_tree_find_key (tree, self->selection);
}

static void
job_done (HwJob *job, gboolean has_result, gpointer data)
{
  HwAnalysis *self = data;
  HwParts parts = 0;

  for (guint i = 0; has_result && i < HW_N_RESULTS; i++) {
    if (self->jobs[i] == job)
      parts = 1U << i;
  }
  if (parts & HW_PART_TREE)
    hw_analysis_find_nodes (self);
  announce (self, parts, FALSE);
}

static void
style_changed (HwAnalysis *self)
{
  hw_analysis_changed (self, HW_PART_STYLE);
}

static void
hw_analysis_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  HwAnalysis *self = HW_ANALYSIS (object);

  if (id == PROP_PROFILE)
    g_value_set_boxed (value, self->profile);
  else
    g_value_set_boolean (value, self->busy);
}

static void
hw_analysis_finalize (GObject *object)
{
  HwAnalysis *self = HW_ANALYSIS (object);
  g_auto (GStrv) actions = g_action_group_list_actions (G_ACTION_GROUP (self->actions));

  /* A widget may hold on to the group, whose actions point here. */
  for (guint i = 0; actions[i] != NULL; i++)
    g_action_map_remove_action (G_ACTION_MAP (self->actions), actions[i]);
  g_object_unref (self->actions);

  for (guint i = 0; i < HW_N_RESULTS; i++)
    hw_job_free (self->jobs[i]);
  g_clear_pointer (&self->profile, hw_profile_unref);
  g_clear_pointer (&self->baseline, hw_profile_unref);
  g_clear_pointer (&self->selection, hw_key_free);
  g_clear_pointer (&self->selected_path, hw_path_unref);
  g_clear_pointer (&self->zoom_path, hw_path_unref);
  g_clear_pointer (&self->search, hw_search_unref);
  g_clear_error (&self->search_error);
  hw_query_free (self->query);
  g_ptr_array_unref (self->undo);
  g_ptr_array_unref (self->redo);
  G_OBJECT_CLASS (hw_analysis_parent_class)->finalize (object);
}

static void
hw_analysis_class_init (HwAnalysisClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;

  object_class->get_property = hw_analysis_get_property;
  object_class->finalize = hw_analysis_finalize;

  properties[PROP_PROFILE] = g_param_spec_boxed ("profile", NULL, NULL, HW_TYPE_PROFILE, flags);
  properties[PROP_BUSY] = g_param_spec_boolean ("busy", NULL, NULL, FALSE, flags);
  g_object_class_install_properties (object_class, N_PROPS, properties);
  changed_signal = g_signal_new ("changed", HW_TYPE_ANALYSIS, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void
hw_analysis_init (HwAnalysis *self)
{
  self->query = hw_query_new ();
  self->undo = g_ptr_array_new_with_free_func ((GDestroyNotify) hw_query_free);
  self->redo = g_ptr_array_new_with_free_func ((GDestroyNotify) hw_query_free);
  self->selected_node = HW_NONE;
  self->actions = g_simple_action_group_new ();
  hw_analysis_init_jobs (self, job_done);
  hw_analysis_init_options (self);
  hw_analysis_init_actions (self);
  hw_analysis_update_actions (self);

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

  self->baseline = hw_profile_ref (baseline);
  return self;
}

void
hw_analysis_set_profile (HwAnalysis *self, HwProfile *profile)
{
  g_return_if_fail (HW_IS_ANALYSIS (self) && profile != NULL);

  if (profile == self->profile)
    return;
  g_clear_pointer (&self->profile, hw_profile_unref);
  self->profile = hw_profile_ref (profile);
  hw_analysis_changed (self, HW_PART_PROFILE);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_PROFILE]);
}

HwProfile *
hw_analysis_get_profile (HwAnalysis *self)
{
  return self->profile;
}

gboolean
hw_analysis_get_busy (HwAnalysis *self)
{
  return self->busy;
}

const HwQuery *
hw_analysis_get_query (HwAnalysis *self)
{
  return self->query;
}

gboolean
hw_analysis_is_filtered (HwAnalysis *self)
{
  const HwQuery *query = self->query;

  return hw_query_has_range (query) || query->threads->len > 0 || query->processes->len > 0 ||
         query->transforms->len > 0;
}

/* Takes @query. If @history is not NULL, the old query goes there. */
static void
replace_query (HwAnalysis *self, HwQuery *query, GPtrArray *history)
{
  /* A path means something else in a tree that is rooted differently. */
  if (query->invert != self->query->invert || query->group != self->query->group) {
    g_clear_pointer (&self->zoom_path, hw_path_unref);
    g_clear_pointer (&self->selected_path, hw_path_unref);
  }

  if (history != NULL)
    g_ptr_array_add (history, self->query);
  else
    hw_query_free (self->query);
  self->query = query;
  announce (self, HW_PART_QUERY, history != NULL);
}

void
hw_analysis_set_query (HwAnalysis *self, HwQuery *query)
{
  if (hw_query_equal (query, self->query)) {
    hw_query_free (query);
    return;
  }
  if (self->undo->len >= MAX_UNDO_STEPS)
    g_ptr_array_remove_index (self->undo, 0);
  g_ptr_array_set_size (self->redo, 0);
  replace_query (self, query, self->undo);
}

void
hw_analysis_amend_query (HwAnalysis *self, HwQuery *query)
{
  replace_query (self, query, NULL);
}

void
hw_analysis_travel (HwAnalysis *self, GPtrArray *from, GPtrArray *to)
{
  if (from->len > 0)
    replace_query (self, g_ptr_array_steal_index (from, from->len - 1), to);
}

const HwKey *
hw_analysis_get_selection (HwAnalysis *self)
{
  return self->selection;
}

guint32
hw_analysis_get_selected_node (HwAnalysis *self)
{
  return self->selected_node;
}

/* Takes @key and @path. */
static void
set_selection (HwAnalysis *self, HwKey *key, HwPath *path)
{
  g_clear_pointer (&self->selection, hw_key_free);
  g_clear_pointer (&self->selected_path, hw_path_unref);
  self->selection = key;
  self->selected_path = path;
  hw_analysis_find_nodes (self);
  hw_analysis_changed (self, HW_PART_SELECTION);
}

void
hw_analysis_select_node (HwAnalysis *self, guint32 node)
{
  HwCallTree *tree = hw_analysis_get_tree (self);

  if (tree == NULL || node == 0 || node >= tree->n_nodes)
    set_selection (self, NULL, NULL);
  else
    set_selection (self, hw_key_new (tree->profile, tree->nodes[node].item),
                   hw_call_tree_dup_path (tree, node));
}

void
hw_analysis_select_item (HwAnalysis *self, const HwProfile *profile, HwItem item)
{
  set_selection (self, hw_key_new (profile, item), NULL);
}

guint32
hw_analysis_get_zoom (HwAnalysis *self)
{
  return self->zoom_node;
}

void
hw_analysis_set_zoom (HwAnalysis *self, guint32 node)
{
  HwCallTree *tree = hw_analysis_get_tree (self);

  g_return_if_fail (tree != NULL && node < tree->n_nodes);

  g_clear_pointer (&self->zoom_path, hw_path_unref);
  self->zoom_path = hw_call_tree_dup_path (tree, node);
  self->zoom_node = node;
  hw_analysis_changed (self, HW_PART_ZOOM);
}

HwSearch *
hw_analysis_get_search (HwAnalysis *self)
{
  return self->search;
}

const GError *
hw_analysis_get_search_error (HwAnalysis *self)
{
  return self->search_error;
}

GActionGroup *
hw_analysis_get_actions (HwAnalysis *self)
{
  return G_ACTION_GROUP (self->actions);
}

gboolean
hw_analysis_is_comparison (HwAnalysis *self)
{
  return self->baseline != NULL;
}
