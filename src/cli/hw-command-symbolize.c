/* hotwick-cli symbolize: names a saved session's frames again. */
#include "config.h"

#include "cli/hw-command.h"
#include "engine/base/hw-error.h"
#include "engine/base/hw-name-lock.h"
#include "engine/formats/hw-formats.h"
#include "engine/query/hw-summary.h"
#include "engine/store/hw-backup.h"
#include "engine/store/hw-store.h"
#include "engine/symbols/saved/hw-resymbolize.h"

#include <glib/gi18n.h>
#include <stdio.h>
#include <stdlib.h>

static gboolean
check_replaceable (const HwProfile *profile, const char *path, GError **error)
{
  g_autofree char *real = realpath (path, NULL);

  if (profile->info.format_version == 0 || real == NULL ||
      !g_file_test (real, G_FILE_TEST_IS_REGULAR))
    g_set_error (
        error, HW_ERROR, HW_ERROR_USAGE,
        _ ("“%s” is not a session file, so it cannot take the names. Name a new one with -o."),
        path);
  else if (hw_name_lock_is_held (real))
    g_set_error (error, HW_ERROR, HW_ERROR_FAILED,
                 _ ("“%s” is still being recorded. Wait for the end, or name a copy with -o."),
                 path);
  else
    return TRUE;
  return FALSE;
}

/* Saving a damaged session drops what lies past the damage, so the original is kept. */
static gboolean
replace (const HwProfile *profile, const char *path, GError **error)
{
  g_autofree char *real = realpath (path, NULL);
  g_autofree char *backup = NULL;

  if (real != NULL && !profile->info.complete && !hw_backup_make (real, &backup, error))
    return FALSE;
  if (!hw_store_save (profile, path, NULL, NULL, NULL, NULL, error)) {
    if (backup != NULL)
      rename (backup, real);
    return FALSE;
  }
  if (backup != NULL)
    hw_command_say (_ ("The session is incomplete, so the original is kept as “%s”."), backup);
  return TRUE;
}

static void
say_outcome (const HwResymbolized *result)
{
  g_autoptr (HwSummary) summary = hw_summary_new (result->profile, NULL, NULL);

  for (guint i = 0; i < result->problems->len; i++)
    hw_command_say ("%s", (const char *) result->problems->pdata[i]);
  for (guint i = 0; i < result->modules->len; i++)
    hw_command_say (_ ("Named “%s”."), (const char *) result->modules->pdata[i]);
  if (result->modules->len == 0)
    hw_command_say (_ ("No new names were found."));
  for (guint32 i = 0; summary != NULL && i < summary->n_unnamed; i++)
    hw_command_say ("%s", summary->unnamed[i].advice);
}

static gboolean
symbolize (const char *path, const char *output, const HwSymbolSearch *search, GError **error)
{
  g_autoptr (HwProfile) profile = hw_formats_load (path, NULL, NULL, NULL, error);
  gboolean in_place = output == NULL || !hw_command_spare_input (path, output, NULL);
  g_autoptr (HwResymbolized) result = NULL;

  if (profile == NULL || (in_place && !check_replaceable (profile, path, error)) ||
      (result = hw_resymbolize (profile, search, error)) == NULL)
    return FALSE;

  if (in_place ? result->profile != profile && !replace (result->profile, path, error)
               : !hw_store_save (result->profile, output, NULL, NULL, NULL, NULL, error))
    return FALSE;
  say_outcome (result);
  return TRUE;
}

int
hw_command_symbolize (int argc, char **argv)
{
  g_autofree char *output = NULL;
  g_auto (GStrv) folders = NULL;
  gboolean debuginfod = FALSE;
  /* clang-format off */
  const GOptionEntry entries[] = {
    { "symbols", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &folders,
      N_("Also look for debug files and unstripped builds below this folder; may be repeated"), N_("FOLDER") },
    { "debuginfod", 0, 0, G_OPTION_ARG_NONE, &debuginfod,
      N_("Download what is still missing from the servers in DEBUGINFOD_URLS") },
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
      N_("Write a new session, and leave FILE as it is"), N_("OUT") },
    G_OPTION_ENTRY_NULL,
  };
  /* clang-format on */
  g_autoptr (GOptionContext) context = hw_command_new_context (
      _ ("FILE"),
      _ ("Gives a saved session the names and lines that it lacks, from debug files that have turned\nup since. Only those of the build that ran are used."),
      "  hotwick-cli symbolize run.hotwick --symbols=build\n"
      "  hotwick-cli symbolize run.hotwick --debuginfod -o named.hotwick\n",
      entries);
  g_autoptr (HwDownloads) downloads = hw_downloads_new ();
  g_autoptr (GError) error = NULL;

  if (!hw_command_parse (context, argc, argv, 1, &error))
    return hw_command_fail (error);
  if (g_strcmp0 (output, "-") == 0)
    return hw_command_misused (_ ("A session is not for standard output. Name a file with -o."));
  if (!symbolize (argv[1], output,
                  &(HwSymbolSearch){ (const char *const *) folders, debuginfod ? downloads : NULL },
                  &error))
    return hw_command_fail (error);
  return HW_EXIT_OK;
}
