#include "config.h"

#include "ui/state/hw-setup.h"

#include "engine/base/hw-error.h"
#include "ui/state/hw-user-path.h"

#include <glib/gi18n.h>
#include <json-glib/json-glib.h>

#define MAX_DURATION (7 * 24 * 60 * 60)
#define MAX_ALLOC_INTERVAL (1 << 30)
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

static void
hw_setup_class_init (HwSetupClass *klass)
{
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS;
  g_autofree char *events = hw_events_to_string (HW_DEFAULT_EVENTS);
  GParamSpec *specs[] = {
    g_param_spec_string ("target", NULL, NULL, "program", flags),
    g_param_spec_string ("program", NULL, NULL, "", flags),
    g_param_spec_string ("arguments", NULL, NULL, "", flags),
    g_param_spec_string ("folder", NULL, NULL, "", flags),
    g_param_spec_string ("environment", NULL, NULL, "", flags),
    g_param_spec_string ("mode", NULL, NULL, hw_modes_list ()->name, flags),
    g_param_spec_string ("events", NULL, NULL, events, flags),
    g_param_spec_uint ("interval", NULL, NULL, HW_MIN_INTERVAL_US, HW_MAX_INTERVAL_US,
                       HW_DEFAULT_INTERVAL_US, flags),
    g_param_spec_uint ("depth", NULL, NULL, 1, HW_MAX_DEPTH, HW_DEFAULT_DEPTH, flags),
    g_param_spec_uint ("duration", NULL, NULL, 0, MAX_DURATION, 0, flags),
    g_param_spec_boolean ("children", NULL, NULL, TRUE, flags),
    g_param_spec_boolean ("threads", NULL, NULL, TRUE, flags),
    g_param_spec_boolean ("kernel", NULL, NULL, FALSE, flags),
    g_param_spec_boolean ("loading", NULL, NULL, FALSE, flags),
    g_param_spec_boolean ("fold-recursion", NULL, NULL, FALSE, flags),
    g_param_spec_boolean ("own-code", NULL, NULL, FALSE, flags),
    g_param_spec_uint ("alloc-interval", NULL, NULL, 0, MAX_ALLOC_INTERVAL, 0, flags),
    g_param_spec_string ("cover", NULL, NULL, "", flags),
  };
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  G_STATIC_ASSERT (G_N_ELEMENTS (specs) <= MAX_PROPERTIES);
  object_class->get_property = get_property;
  object_class->set_property = set_property;
  object_class->finalize = finalize;

  n_properties = G_N_ELEMENTS (specs);
  for (guint i = 0; i < n_properties; i++) {
    properties[i] = specs[i];
    g_object_class_install_property (object_class, i + 1, specs[i]);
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
