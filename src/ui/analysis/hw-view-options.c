#include "ui/analysis/hw-view-options.h"

struct _HwViewOptions {
  GActionGroup *actions;
  HwSearch *search;
  GError *search_error;
  HwPartsChanged changed;
  gpointer user_data;
};

static void change_option (GSimpleAction *action, GVariant *value, gpointer data);

/* A row here is all that a menu item needs, and is saved. */
static const GActionEntry options[] = {
  { "page", NULL, "s", "'flame'", change_option },
  { "show-details", NULL, NULL, "true", change_option },
  { "show-timeline", NULL, NULL, "true", change_option },
  { "colours", NULL, "s", "'kind'", change_option },   /* or 'module' */
  { "icicle", NULL, NULL, "false", change_option },    /* the root is at the top */
  { "by-time", NULL, NULL, "false", change_option },   /* a flame chart */
  { "by-module", NULL, NULL, "false", change_option }, /* in the list of functions */
  { "process-tree", NULL, NULL, "true", change_option },
  { "by-function", NULL, NULL, "false", change_option }, /* in the list of types */
  { "disassembly", NULL, NULL, "false", change_option }, /* beside the source */
  { "normalise", NULL, NULL, "false", change_option },   /* in a comparison */
  { "search", NULL, NULL, "false", change_option },
  { "search-text", NULL, "s", "''", change_option },
  { "search-regex", NULL, NULL, "false", change_option },
  { "suppressions", NULL, "as", "@as []", change_option }, /* patterns, without "leak:" */
  { "builtin-suppressions", NULL, NULL, "true", change_option },
  { "lane-order", NULL, "s", "'activity'", change_option }, /* or 'start' or 'name' */
  { "hidden-threads", NULL, "au", "@au []", change_option },
  { "open-lanes", NULL, "au", "@au []", change_option },
  { "time-zoom", NULL, "(xx)", "@(xx) (0, 0)", change_option }, /* empty for all of the time */

  { "heap-view", NULL, "s", "'types'", change_option }, /* or 'dominators' or 'flame' */
  { "heap-type", NULL, "s", "''", change_option },      /* whose paths are shown */
  { "heap-compare", NULL, NULL, "false", change_option },
  { "heap-snapshot", NULL, "u", "@u 0", change_option }, /* from 1; 0 for the usual one */
  { "heap-baseline", NULL, "u", "@u 0", change_option },
};

static void
compile_search (HwViewOptions *self)
{
  const char *text = hw_view_options_get_choice (self, "search-text");

  g_clear_pointer (&self->search, hw_search_unref);
  g_clear_error (&self->search_error);
  if (*text != '\0' && hw_view_options_get_flag (self, "search"))
    self->search =
        hw_search_new (text, hw_view_options_get_flag (self, "search-regex"), &self->search_error);
}

static void
change_option (GSimpleAction *action, GVariant *value, gpointer data)
{
  HwViewOptions *self = data;
  const char *name = g_action_get_name (G_ACTION (action));
  HwParts parts = HW_PART_OPTIONS;

  if (g_variant_equal (value, hw_view_options_get (self, name)))
    return;

  g_simple_action_set_state (action, value);
  if (g_str_has_prefix (name, "search")) {
    compile_search (self);
    parts = HW_PART_SEARCH;
  }
  if (g_str_has_suffix (name, "suppressions"))
    parts |= HW_PART_PROFILE;
  self->changed (parts, self->user_data);
}

HwViewOptions *
hw_view_options_new (GSimpleActionGroup *actions, HwPartsChanged changed, gpointer user_data)
{
  HwViewOptions *self = g_new0 (HwViewOptions, 1);

  self->actions = G_ACTION_GROUP (g_object_ref (actions));
  self->changed = changed;
  self->user_data = user_data;
  g_action_map_add_action_entries (G_ACTION_MAP (actions), options, G_N_ELEMENTS (options), self);
  return self;
}

void
hw_view_options_free (HwViewOptions *self)
{
  g_object_unref (self->actions);
  g_clear_pointer (&self->search, hw_search_unref);
  g_clear_error (&self->search_error);
  g_free (self);
}

GVariant *
hw_view_options_get (const HwViewOptions *self, const char *name)
{
  GVariant *state = g_action_group_get_action_state (self->actions, name);

  /* The action keeps its own reference. */
  g_variant_unref (state);
  return state;
}

gboolean
hw_view_options_get_flag (const HwViewOptions *self, const char *name)
{
  return g_variant_get_boolean (hw_view_options_get (self, name));
}

const char *
hw_view_options_get_choice (const HwViewOptions *self, const char *name)
{
  return g_variant_get_string (hw_view_options_get (self, name), NULL);
}

void
hw_view_options_set (HwViewOptions *self, const char *name, GVariant *value)
{
  g_action_group_change_action_state (self->actions, name, value);
}

HwSearch *
hw_view_options_get_search (const HwViewOptions *self)
{
  return self->search;
}

const GError *
hw_view_options_get_search_error (const HwViewOptions *self)
{
  return self->search_error;
}

void
hw_view_options_save (const HwViewOptions *self, JsonObject *state)
{
  for (guint i = 0; i < G_N_ELEMENTS (options); i++) {
    g_autofree char *text = g_variant_print (hw_view_options_get (self, options[i].name), FALSE);

    json_object_set_string_member (state, options[i].name, text);
  }
}

static void
restore_option (HwViewOptions *self, const char *name, JsonNode *node)
{
  const GVariantType *type = g_variant_get_type (hw_view_options_get (self, name));
  g_autoptr (GVariant) value = NULL;

  if (node != NULL && json_node_get_value_type (node) == G_TYPE_STRING &&
      g_utf8_validate (json_node_get_string (node), -1, NULL))
    value = g_variant_parse (type, json_node_get_string (node), NULL, NULL, NULL);
  if (value != NULL)
    hw_view_options_set (self, name, value);
}

void
hw_view_options_restore (HwViewOptions *self, JsonObject *state)
{
  for (guint i = 0; i < G_N_ELEMENTS (options); i++)
    restore_option (self, options[i].name, json_object_get_member (state, options[i].name));
}
