#include "config.h"

#include "ui/state/hw-settings.h"

#include "engine/base/hw-paths.h"

#include <glib/gi18n.h>
#include <json-glib/json-glib.h>

#define MAX_RECENT 8

/* Our own folder comes first, so that another installed release's schema is never used. */
static GSettingsSchema *
find_schema (void)
{
  g_autofree char *folder = hw_paths_find (HW_PATH_DATA, "glib-2.0/schemas", "data");
  GSettingsSchemaSource *system = g_settings_schema_source_get_default ();
  GSettingsSchemaSource *own =
      g_settings_schema_source_new_from_directory (folder, system, FALSE, NULL);
  GSettingsSchema *schema = NULL;

  if (own != NULL || system != NULL)
    schema = g_settings_schema_source_lookup (own != NULL ? own : system, HW_APP_ID, TRUE);
  g_clear_pointer (&own, g_settings_schema_source_unref);

  if (schema == NULL) {
    g_printerr (
        _ ("Hotwick’s settings schema is missing. Install Hotwick again, or run glib-compile-schemas on “%s”.\n"),
        folder);
    exit (EXIT_FAILURE);
  }
  return schema;
}

GSettings *
hw_settings_get (void)
{
  static GSettings *settings;

  if (settings == NULL) {
    g_autoptr (GSettingsSchema) schema = find_schema ();

    settings = g_settings_new_full (schema, NULL, NULL);
  }
  return settings;
}

void
hw_settings_bind_corrections (gpointer analysis)
{
  g_settings_bind (hw_settings_get (), HW_SETTING_CORRECTIONS, analysis, "corrections",
                   G_SETTINGS_BIND_GET);
}

GStrv
hw_settings_dup_recent (void)
{
  g_auto (GStrv) uris = g_settings_get_strv (hw_settings_get (), "recent-sessions");
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();

  for (gsize i = 0; uris[i] != NULL; i++) {
    g_autofree char *path = g_filename_from_uri (uris[i], NULL, NULL);

    if (path != NULL)
      g_strv_builder_add (paths, path);
  }
  return g_strv_builder_end (paths);
}

static void
change_recent (const char *path, gboolean add)
{
  g_auto (GStrv) old = g_settings_get_strv (hw_settings_get (), "recent-sessions");
  g_autofree char *uri = g_filename_to_uri (path, NULL, NULL);
  const char *uris[MAX_RECENT + 1] = { NULL };
  gsize n_uris = 0;

  if (add)
    uris[n_uris++] = uri;
  for (gsize i = 0; old[i] != NULL && n_uris < MAX_RECENT; i++) {
    if (g_strcmp0 (old[i], uri) != 0)
      uris[n_uris++] = old[i];
  }
  if (uri != NULL)
    g_settings_set_strv (hw_settings_get (), "recent-sessions", uris);
}

void
hw_settings_add_recent (const char *path)
{
  if (g_settings_get_boolean (hw_settings_get (), "keep-history"))
    change_recent (path, TRUE);
}

void
hw_settings_remove_recent (const char *path)
{
  change_recent (path, FALSE);
}

/* Returns a new string, or NULL if @json has no environment. */
static char *
dup_without_environment (const char *json)
{
  g_autoptr (JsonNode) root = json_from_string (json, NULL);

  if (root == NULL || !JSON_NODE_HOLDS_OBJECT (root) ||
      !json_object_has_member (json_node_get_object (root), "environment"))
    return NULL;
  json_object_remove_member (json_node_get_object (root), "environment");
  return json_to_string (root, TRUE);
}

void
hw_settings_set_last_setup (const char *json)
{
  g_autofree char *rest = dup_without_environment (json);

  if (g_settings_get_boolean (hw_settings_get (), "keep-history"))
    g_settings_set_string (hw_settings_get (), "last-setup", rest != NULL ? rest : json);
}

void
hw_settings_remove_environment (void)
{
  g_autofree char *json = g_settings_get_string (hw_settings_get (), "last-setup");
  g_autofree char *rest = dup_without_environment (json);

  if (rest != NULL)
    g_settings_set_string (hw_settings_get (), "last-setup", rest);
}

void
hw_settings_clear_history (void)
{
  g_settings_reset (hw_settings_get (), "recent-sessions");
  g_settings_reset (hw_settings_get (), "last-setup");
}
