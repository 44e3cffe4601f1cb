#include "config.h"

#include "ui/state/hw-presets.h"

#include "engine/base/hw-error.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#define SUFFIX ".json"
#define MAX_SIZE (1 << 20)

static char *
dup_folder (void)
{
  return g_build_filename (g_get_user_config_dir (), "hotwick", "presets", NULL);
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return g_utf8_collate (*(char *const *) a, *(char *const *) b);
}

GStrv
hw_presets_list (void)
{
  g_autofree char *path = dup_folder ();
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  GPtrArray *names = g_ptr_array_new ();
  const char *file;

  while (folder != NULL && (file = g_dir_read_name (folder)) != NULL) {
    g_autofree char *name = NULL;

    if (g_str_has_suffix (file, SUFFIX))
      name = g_uri_unescape_segment (file, file + strlen (file) - strlen (SUFFIX), NULL);
    if (name != NULL && g_utf8_validate (name, -1, NULL))
      g_ptr_array_add (names, g_steal_pointer (&name));
  }
  g_ptr_array_sort (names, compare_names);
  g_ptr_array_add (names, NULL);
  return (GStrv) g_ptr_array_free (names, FALSE);
}

char *
hw_presets_dup_path (const char *name)
{
  g_autofree char *folder = dup_folder ();
  g_autoptr (GString) file = g_string_new (name);

  g_string_replace (file, "%", "%25", 0);
  g_string_replace (file, "/", "%2F", 0);
  g_string_append (file, SUFFIX);
  return g_build_filename (folder, file->str, NULL);
}

gboolean
hw_presets_save (HwSetup *setup, const char *name, GError **error)
{
  g_autofree char *folder = dup_folder ();
  g_autofree char *path = hw_presets_dup_path (name);
  g_autofree char *json = hw_setup_to_json (setup);
  g_autofree char *text = g_strconcat (json, "\n", NULL);

  /* If this fails, writing the file says why. It is private, as variables may hold secrets. */
  g_mkdir_with_parents (folder, 0700);
  return g_file_set_contents_full (path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, error);
}

gboolean
hw_presets_load (HwSetup *setup, const char *path, GError **error)
{
  g_autofree char *name = g_filename_display_basename (path);
  g_autofree char *json = NULL;
  GStatBuf status;

  if (g_stat (path, &status) == 0 && (!S_ISREG (status.st_mode) || status.st_size > MAX_SIZE)) {
    g_set_error (error, HW_ERROR, HW_ERROR_DAMAGED,
                 _ ("“%s” is not a preset, which is a small JSON file."), name);
    return FALSE;
  }
  if (!g_file_get_contents (path, &json, NULL, error))
    return FALSE;
  if (!hw_setup_load_json (setup, json + (g_str_has_prefix (json, "\xef\xbb\xbf") ? 3 : 0),
                           error)) {
    g_prefix_error (error, _ ("“%s” is not a valid preset. "), name);
    return FALSE;
  }
  return TRUE;
}
