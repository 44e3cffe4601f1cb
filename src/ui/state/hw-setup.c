#include "config.h"

#include "ui/state/hw-setup.h"

#include "engine/base/hw-error.h"
#include "engine/recording/hw-option-table.h"
#include "ui/state/hw-user-path.h"

#include <glib/gi18n.h>
#include <json-glib/json-glib.h>

#define FLAGS (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS)
#define MAX_PROPERTIES 32

struct _HwSetup {
  GObject parent_instance;
  GValue values[MAX_PROPERTIES];
  HwListedProcess process;
};

G_DEFINE_FINAL_TYPE (HwSetup, hw_setup, G_TYPE_OBJECT)

/* A property's id is its index here, plus one. */
static GParamSpec *properties[MAX_PROPERTIES];
static guint n_properties;

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  g_value_copy (&HW_SETUP (object)->values[id - 1], value);
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  g_value_copy (value, &HW_SETUP (object)->values[id - 1]);
}

static void
finalize (GObject *object)
{
  for (guint i = 0; i < n_properties; i++)
    g_value_unset (&HW_SETUP (object)->values[i]);
  G_OBJECT_CLASS (hw_setup_parent_class)->finalize (object);
}

static GParamSpec *
describe_option (const HwOption *option)
{
  g_autofree char *events = NULL;

  switch (option->type) {
  case HW_OPTION_SWITCH:
  case HW_OPTION_SAMPLER:
    return g_param_spec_boolean (option->name, NULL, NULL, option->initial != 0, FLAGS);
  case HW_OPTION_COUNT:
  case HW_OPTION_SECONDS:
    return g_param_spec_uint (option->name, NULL, NULL, MIN (option->min, option->initial),
                              MAX (option->max, option->row.max), option->initial, FLAGS);
  case HW_OPTION_EVENTS:
    events = hw_events_to_string (option->initial);
    return g_param_spec_string (option->name, NULL, NULL, events, FLAGS);
  default:
    return g_param_spec_string (option->name, NULL, NULL, "", FLAGS);
  }
}

static void
install (GObjectClass *object_class, GParamSpec *spec)
{
  g_assert (n_properties < MAX_PROPERTIES);
  properties[n_properties++] = spec;
  g_object_class_install_property (object_class, n_properties, spec);
}

static void
hw_setup_class_init (HwSetupClass *klass)
{
  const char *const texts[][2] = {
    { "target", "program" },
    { "program", "" },
    { "arguments", "" },
    { "folder", "" },
    { "environment", "" },
    { "input", "" },
    { "mode", hw_modes_list ()->name },
  };
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->get_property = get_property;
  object_class->set_property = set_property;
  object_class->finalize = finalize;

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    install (object_class, g_param_spec_string (texts[i][0], NULL, NULL, texts[i][1], FLAGS));
  for (const HwOption *option = hw_option_table_list (); option->name != NULL; option++) {
    if (option->row.place != 0)
      install (object_class, describe_option (option));
  }
}

static void
hw_setup_init (HwSetup *self)
{
  for (guint i = 0; i < n_properties; i++) {
    g_value_init (&self->values[i], properties[i]->value_type);
    g_param_value_set_default (properties[i], &self->values[i]);
  }
}

HwSetup *
hw_setup_new (void)
{
  return g_object_new (HW_TYPE_SETUP, NULL);
}

static void
assign (HwSetup *self, HwSetup *other)
{
  for (guint i = 0; i < n_properties; i++)
    g_object_set_property (G_OBJECT (self), properties[i]->name, &other->values[i]);
}

char *
hw_setup_to_json (HwSetup *self)
{
  g_autoptr (JsonBuilder) builder = json_builder_new ();
  g_autoptr (JsonNode) root = NULL;

  json_builder_begin_object (builder);
  for (guint i = 0; i < n_properties; i++) {
    const GValue *value = &self->values[i];

    json_builder_set_member_name (builder, properties[i]->name);
    if (G_VALUE_HOLDS_STRING (value))
      json_builder_add_string_value (builder, g_value_get_string (value));
    else if (G_VALUE_HOLDS_UINT (value))
      json_builder_add_int_value (builder, g_value_get_uint (value));
    else
      json_builder_add_boolean_value (builder, g_value_get_boolean (value));
  }
  json_builder_end_object (builder);
  root = json_builder_get_root (builder);
  return json_to_string (root, TRUE);
}

static gboolean
read_member (GParamSpec *spec, JsonNode *node, GValue *value, GError **error)
{
  GType type = json_node_get_value_type (node);

  if (G_IS_PARAM_SPEC_UINT (spec)) {
    GParamSpecUInt *range = G_PARAM_SPEC_UINT (spec);
    gint64 number = type == G_TYPE_INT64 ? json_node_get_int (node) : -1;

    if (number >= range->minimum && number <= range->maximum) {
      g_value_set_uint (value, (guint) number);
      return TRUE;
    }
    g_set_error (error, HW_ERROR, HW_ERROR_DAMAGED,
                 _ ("“%s” must be a whole number from %u to %u."), spec->name, range->minimum,
                 range->maximum);
  } else if (G_IS_PARAM_SPEC_STRING (spec)) {
    if (type == G_TYPE_STRING) {
      g_value_take_string (value, g_utf8_make_valid (json_node_get_string (node), -1));
      return TRUE;
    }
    g_set_error (error, HW_ERROR, HW_ERROR_DAMAGED, _ ("“%s” must be a string."), spec->name);
  } else {
    if (type == G_TYPE_BOOLEAN) {
      g_value_set_boolean (value, json_node_get_boolean (node));
      return TRUE;
    }
    g_set_error (error, HW_ERROR, HW_ERROR_DAMAGED, _ ("“%s” must be true or false."), spec->name);
  }
  return FALSE;
}

gboolean
hw_setup_load_json (HwSetup *self, const char *json, GError **error)
{
  g_autoptr (HwSetup) loaded = hw_setup_new ();
  g_autoptr (JsonParser) parser = json_parser_new ();
  JsonNode *root;

  if (!json_parser_load_from_data (parser, json, -1, error))
    return FALSE;
  root = json_parser_get_root (parser);
  if (root == NULL || !JSON_NODE_HOLDS_OBJECT (root) ||
      !json_object_has_member (json_node_get_object (root), "program")) {
    g_set_error (error, HW_ERROR, HW_ERROR_DAMAGED,
                 _ ("A preset is a JSON object with a member called “program”."));
    return FALSE;
  }

  for (guint i = 0; i < n_properties; i++) {
    JsonNode *node = json_object_get_member (json_node_get_object (root), properties[i]->name);

    if (node != NULL && !read_member (properties[i], node, &loaded->values[i], error))
      return FALSE;
  }
  if (!hw_setup_check_choices (loaded, error))
    return FALSE;
  assign (self, loaded);
  return TRUE;
}

void
hw_setup_set_process (HwSetup *self, const HwListedProcess *process)
{
  self->process = process != NULL ? *process : (HwListedProcess){ 0 };
  self->process.name = self->process.command = NULL;
  g_object_notify (G_OBJECT (self), "target");
}

const HwListedProcess *
hw_setup_get_process (HwSetup *self)
{
  return &self->process;
}

void
hw_setup_set_command (HwSetup *self, const char *const *command, const char *folder)
{
  g_autofree char *program = hw_user_path_shorten (command[0]);
  g_autofree char *arguments = hw_user_path_join_words (command + 1);
  g_autofree char *short_folder = hw_user_path_shorten (folder != NULL ? folder : "");
  g_autoptr (HwSetup) fresh = g_object_new (HW_TYPE_SETUP, "program", program, "arguments",
                                            arguments, "folder", short_folder, NULL);

  assign (self, fresh);
}
