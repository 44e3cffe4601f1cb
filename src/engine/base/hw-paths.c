#include "config.h"

#include "engine/base/hw-paths.h"

#include <glib/gi18n.h>
#include <locale.h>

static char *
get_program_folder (void)
{
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);

  return program != NULL ? g_path_get_dirname (program) : g_strdup (HW_BINDIR);
}

/* The programs and tests sit two folders below the top of a build tree, the benchmarks one. */
static char *
find_build_tree (const char *program_folder)
{
  static const char *const tops[] = { "../..", ".." };

  for (gsize i = 0; i < G_N_ELEMENTS (tops); i++) {
    g_autofree char *top = g_canonicalize_filename (tops[i], program_folder);
    g_autofree char *marker = g_build_filename (top, "src/engine/base/uninstalled", NULL);

    if (g_file_test (marker, G_FILE_TEST_EXISTS))
      return g_steal_pointer (&top);
  }
  return NULL;
}

/* Keeps @folder's place relative to the programs, so that an installed tree can be moved. */
static char *
relocate (const char *folder, const char *program_folder)
{
  g_auto (GStrv) from = g_strsplit (HW_BINDIR, "/", -1);
  g_auto (GStrv) to = g_strsplit (folder, "/", -1);
  g_autoptr (GString) relative = g_string_new (".");
  gsize common = 0;

  while (from[common] != NULL && g_strcmp0 (from[common], to[common]) == 0)
    common++;
  for (gsize i = common; from[i] != NULL; i++)
    g_string_append (relative, "/..");
  for (gsize i = common; to[i] != NULL; i++)
    g_string_append_printf (relative, "/%s", to[i]);

  return g_canonicalize_filename (relative->str, program_folder);
}

char *
hw_paths_find (HwPathKind kind, const char *installed, const char *in_build_tree)
{
  static const char *const folders[] = {
    [HW_PATH_PRIVATE] = HW_PKGLIBDIR,
    [HW_PATH_DATA] = HW_DATADIR,
    [HW_PATH_LOCALE] = HW_LOCALEDIR,
  };
  g_autofree char *program_folder = get_program_folder ();
  g_autofree char *build_tree = find_build_tree (program_folder);
  g_autofree char *folder = NULL;

  if (build_tree != NULL)
    return g_build_filename (build_tree, in_build_tree, NULL);

  folder = relocate (folders[kind], program_folder);
  return g_build_filename (folder, installed, NULL);
}

void
hw_paths_init_locale (void)
{
  g_autofree char *folder = hw_paths_find (HW_PATH_LOCALE, "", "po");

  setlocale (LC_ALL, "");
  bindtextdomain (GETTEXT_PACKAGE, folder);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
  textdomain (GETTEXT_PACKAGE);
}
