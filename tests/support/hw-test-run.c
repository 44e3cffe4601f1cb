#include "support/hw-test-run.h"

#include "engine/base/hw-paths.h"

#include <ftw.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <sys/wait.h>

#define MAX_OPEN_FOLDERS 16

static char *scratch_folder;

HwTestRun *
hw_test_runv (const char *const *argv)
{
  g_autoptr (GError) error = NULL;
  HwTestRun *self = g_new0 (HwTestRun, 1);
  int status;

  g_spawn_sync (NULL, (char **) argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &self->out, &self->err,
                &status, &error);
  g_assert_no_error (error);
  self->status = WIFSIGNALED (status) ? 128 + WTERMSIG (status) : WEXITSTATUS (status);

  return self;
}

void
hw_test_run_free (HwTestRun *self)
{
  g_free (self->out);
  g_free (self->err);
  g_free (self);
}

const char *
hw_test_built (const char *relative)
{
  g_autofree char *path = hw_paths_find (HW_PATH_PRIVATE, relative, relative);

  return g_intern_string (path);
}

static int
remove_entry (const char *path, const struct stat *info, int type, struct FTW *place)
{
  return remove (path);
}

static void
remove_scratch_folder (void)
{
  nftw (scratch_folder, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

const char *
hw_test_scratch (const char *name)
{
  g_autofree char *path = NULL;

  if (scratch_folder == NULL) {
    scratch_folder = g_dir_make_tmp ("hotwick-test-XXXXXX", NULL);
    g_assert_nonnull (scratch_folder);
    g_assert_no_errno (g_chmod (scratch_folder, 01777));
    atexit (remove_scratch_folder);
  }
  path = g_build_filename (scratch_folder, name, NULL);
  return g_intern_string (path);
}

const char *
hw_test_scratch_write (const char *name, const char *text)
{
  const char *path = hw_test_scratch (name);
  g_autofree char *folder = g_path_get_dirname (path);

  g_assert_no_errno (g_mkdir_with_parents (folder, 0700));
  g_assert_true (g_file_set_contents (path, text, -1, NULL));
  return path;
}

void
hw_test_missing (const char *what)
{
  if (g_strcmp0 (g_getenv ("CI"), "true") == 0)
    g_test_fail_printf ("%s is missing", what);
  else
    g_test_skip_printf ("%s is missing", what);
}

gboolean
hw_test_need_root (void)
{
  if (geteuid () != 0)
    hw_test_missing ("Root access");
  return geteuid () == 0;
}

gboolean
hw_test_need_program (const char *program)
{
  g_autofree char *path = g_find_program_in_path (program);

  if (path == NULL)
    hw_test_missing (program);
  return path != NULL;
}

gboolean
hw_test_contains (const char *text, const char *part)
{
  if (text != NULL && strstr (text, part) != NULL)
    return TRUE;

  g_printerr ("“%s” is not in:\n%s\n", part, text != NULL ? text : "(nothing)");
  return FALSE;
}

/* A locale of numbers alone compiles at once, where a whole one takes seconds. */
gboolean
hw_test_make_comma_locale (void)
{
  if (!hw_test_need_program ("localedef"))
    return FALSE;
  hw_test_scratch_write (
      "comma-source",
      "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3;3\nEND LC_NUMERIC\n");
  hw_test_run_free (hw_test_run ("localedef", "-c", "-i", hw_test_scratch ("comma-source"),
                                 hw_test_scratch ("comma")));
  return TRUE;
}

const char *
hw_test_build_jar (const char *name)
{
  static const char script[] = "mkdir -p \"$0\"; cd \"$0\"; javac -d . \"$1/$2.java\";"
                               " jar cfe program.jar \"$2\" \"$2.class\"; chmod -R a+rX .";
  g_autoptr (HwTestRun) run = NULL;

  if (!hw_test_need_program ("javac"))
    return NULL;
  run = hw_test_run ("sh", "-ec", script, hw_test_scratch ("java"),
                     g_test_get_filename (G_TEST_DIST, "record", "programs", NULL), name);
  g_assert_cmpint (run->status, ==, 0);
  return hw_test_scratch ("java/program.jar");
}
