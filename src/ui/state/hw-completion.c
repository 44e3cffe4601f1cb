#include "ui/state/hw-completion.h"

#include "engine/base/hw-host.h"
#include "engine/runtimes/hw-runtimes.h"
#include "ui/state/hw-user-path.h"

/* @typed is how the user wrote @folder, or "" if it is on PATH. */
static void
search_folder (GPtrArray *found, const char *folder, const char *typed, const char *prefix)
{
  g_autofree char *reached = hw_host_locate (folder);
  g_autoptr (GDir) entries = g_dir_open (reached, 0, NULL);
  const char *name;

  while (entries != NULL && (name = g_dir_read_name (entries)) != NULL) {
    g_autofree char *path = NULL;
    gboolean is_folder, is_hosted;

    if (!g_str_has_prefix (name, prefix) || (*name == '.' && *prefix != '.') ||
        !g_utf8_validate (name, -1, NULL))
      continue;
    path = g_build_filename (folder, name, NULL);
    is_folder = hw_host_test (path, G_FILE_TEST_IS_DIR);
    is_hosted = *typed != '\0' && hw_runtimes_is_program (path);
    if (is_folder ? *typed != '\0' : is_hosted || hw_host_test (path, G_FILE_TEST_IS_EXECUTABLE))
      g_ptr_array_add (found, g_strconcat (typed, name, is_folder ? "/" : "", NULL));
  }
}

static int
compare_shortest (gconstpointer a, gconstpointer b)
{
  const char *first = *(char *const *) a;
  const char *second = *(char *const *) b;
  int longer = (int) strlen (first) - (int) strlen (second);

  return longer != 0 ? longer : strcmp (first, second);
}

GStrv
hw_complete_program (const char *text, guint limit)
{
  g_autoptr (GPtrArray) found = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GStrvBuilder) best = g_strv_builder_new ();
  const char *slash = strrchr (text, '/');

  if (slash != NULL) {
    g_autofree char *typed = g_strndup (text, slash + 1 - text);
    g_autofree char *folder = hw_user_path_expand (typed);

    search_folder (found, folder, typed, slash + 1);
  } else if (*text != '\0' && g_getenv ("PATH") != NULL) {
    g_auto (GStrv) folders = g_strsplit (g_getenv ("PATH"), ":", -1);

    for (gsize i = 0; folders[i] != NULL; i++)
      search_folder (found, folders[i], "", text);
  }

  g_ptr_array_sort (found, compare_shortest);
  for (guint i = 0; i < found->len && limit > 0; i++) {
    if (i == 0 || !g_str_equal (found->pdata[i], found->pdata[i - 1])) {
      g_strv_builder_add (best, found->pdata[i]);
      limit--;
    }
  }
  return g_strv_builder_end (best);
}
