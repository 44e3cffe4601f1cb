/* hotwick-cli export: writes a query's samples in one of the engine's formats. */
#include "config.h"

#include "cli/hw-command.h"
#include "cli/hw-query-options.h"
#include "engine/base/hw-error.h"
#include "engine/formats/hw-formats.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <sys/stat.h>
#include <unistd.h>

/* Without @name, it goes by the end of @output. */
static const HwFormat *
choose_format (const char *name, const char *output, GError **error)
{
  g_autoptr (GString) list = g_string_new (NULL);
  g_autofree char *lower = g_ascii_strdown (output != NULL ? output : "", -1);
  gsize n_formats;
  const HwFormat *formats = hw_formats_list (&n_formats);

  if (name != NULL)
    return hw_formats_find_exporter (name, error);

  for (gsize i = 0; i < n_formats; i++) {
    if (formats[i].export == NULL)
      continue;
    if (g_str_has_suffix (lower, formats[i].extension))
      return &formats[i];
    g_string_append_printf (list, "%s%s", list->len > 0 ? ", " : "", formats[i].name);
  }
  g_set_error (error, HW_ERROR, HW_ERROR_USAGE, _ ("Choose a format with --format: %s."),
               list->str);
  return NULL;
}

static gboolean
is_terminal (const char *path)
{
  struct stat info;
  gboolean found;
  int fd;

  if (stat (path, &info) != 0 || !S_ISCHR (info.st_mode) ||
      (fd = open (path, O_WRONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC)) < 0)
    return FALSE;
  found = isatty (fd);
  close (fd);
  return found;
}

static gboolean
write_export (const HwFormat *format, const HwQueryOptions *options, const char *path,
              const char *output, gboolean per_thread, gboolean include_arguments, GError **error)
{
  g_autoptr (HwProfile) profile = hw_query_options_refuse_modules (options, error)
                                      ? hw_query_options_load (options, path, error)
                                      : NULL;
  g_autoptr (HwQuery) query =
      profile != NULL ? hw_query_options_resolve (options, profile, NULL, error) : NULL;
  HwExport job = { .profile = profile, .query = query, .include_arguments = include_arguments };

  if (query == NULL)
    return FALSE;
  return per_thread ? hw_formats_export_per_thread (&job, format->name, output, error)
                    : hw_formats_export (&job, format->name, output, error);
}

int
hw_command_export (int argc, char **argv)
{
  g_autofree char *name = NULL;
  g_autofree char *output = NULL;
  gboolean per_thread = FALSE;
  gboolean include_arguments = FALSE;
  /* clang-format off */
  const GOptionEntry entries[] = {
    { "format", 0, 0, G_OPTION_ARG_FILENAME, &name,
      N_("html, folded, svg, speedscope, callgrind, pprof, lcov or hotwick"), N_("FORMAT") },
    { "per-thread", 0, 0, G_OPTION_ARG_NONE, &per_thread,
      N_("Write a file for each thread, in the folder that -o names") },
    { "include-arguments", 0, 0, G_OPTION_ARG_NONE, &include_arguments,
      N_("Write the program’s arguments beside its name; they may hold secrets") },
    HW_OPTION_OUTPUT (&output),
    G_OPTION_ENTRY_NULL,
  };
  /* clang-format on */
  g_autoptr (GOptionContext) context = hw_command_new_context (
      _ ("FILE"),
      _ ("Writes a profile, or a part of it, in another format. Without --format, the ending of\nthe output’s name decides."),
      "  hotwick-cli export run.hotwick -o flame.svg\n"
      "  hotwick-cli export run.hotwick --format=folded --thread=worker\n",
      entries);
  HwQueryOptions *options = hw_query_options_add (context);
  g_autoptr (GError) error = NULL;
  const HwFormat *format = NULL;
  gboolean to_stdout;

  if (hw_command_parse (context, argc, argv, 1, &error) &&
      hw_command_spare_input (argv[1], output, &error))
    format = choose_format (name, output, &error);
  if (format == NULL)
    return hw_command_fail (error);

  to_stdout = output == NULL || g_str_equal (output, "-");
  if (per_thread && to_stdout)
    return hw_command_misused (_ ("--per-thread needs a folder. Name one with -o."));
  /* Other formats are binary, or keep the control characters in names. */
  if ((to_stdout ? isatty (STDOUT_FILENO) : is_terminal (output)) &&
      !g_str_equal (format->name, "folded"))
    return hw_command_misused (_ ("The format “%s” is not for a terminal. Name a file with -o."),
                               format->name);

  if (!write_export (format, options, argv[1], output, per_thread, include_arguments, &error))
    return hw_command_fail (error);
  return HW_EXIT_OK;
}
