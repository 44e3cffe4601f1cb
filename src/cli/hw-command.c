#include "config.h"

#include "cli/hw-command.h"

#include "engine/base/hw-error.h"
#include "engine/formats/hw-formats.h"
#include "engine/query/hw-text.h"

#include <glib/gi18n.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static void
say (const char *text)
{
  g_autofree char *printable = hw_text_printable (text);

  fprintf (stderr, "hotwick-cli: %s\n", printable);
}

void
hw_command_say (const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  say (text);
}

static int
point_to_help (const char *text)
{
  say (text);
  fprintf (stderr, _ ("Run “%s --help” to see how it is used.\n"), g_get_prgname ());
  return HW_EXIT_BAD_USAGE;
}

int
hw_command_misused (const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  return point_to_help (text);
}

int
hw_command_fail (const GError *error)
{
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE))
    return HW_EXIT_OK;
  if (error->domain == G_OPTION_ERROR || g_error_matches (error, HW_ERROR, HW_ERROR_USAGE))
    return point_to_help (error->message);

  say (error->message);
  return HW_EXIT_BAD_INPUT;
}

GOptionContext *
hw_command_new_context (const char *parameters, const char *summary, const char *examples,
                        const GOptionEntry *entries)
{
  GOptionContext *context = g_option_context_new (parameters);
  g_autofree char *description = g_strconcat (_ ("Examples:"), "\n", examples, NULL);

  g_option_context_set_summary (context, summary);
  g_option_context_set_description (context, description);
  g_option_context_add_main_entries (context, entries, GETTEXT_PACKAGE);
  return context;
}

/* GLib aborts when an allocation fails. An output file has no name yet, so none is left behind. */
static void
explain_fatal_error (const char *domain, GLogLevelFlags level, const char *message, gpointer text)
{
  if (strstr (message, "failed to allocate") == NULL) {
    g_log_default_handler (domain, level, message, NULL);
    return;
  }
  fprintf (stderr, "hotwick-cli: %s\n", (const char *) text);
  _exit (HW_EXIT_BAD_INPUT);
}

gboolean
hw_command_parse (GOptionContext *context, int argc, char **argv, int n_files, GError **error)
{
  signal (SIGPIPE, SIG_IGN);
  g_log_set_handler (
      "GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, explain_fatal_error,
      _ ("There is not enough memory for this profile. Raise the limit (“ulimit -v”), or use a shorter recording."));
  if (!g_option_context_parse (context, &argc, &argv, error))
    return FALSE;

  /* GLib leaves the separator in when a name after it starts with a dash. */
  for (int i = 1; i < argc; i++) {
    if (g_str_equal (argv[i], "--")) {
      memmove (argv + i, argv + i + 1, (--argc - i) * sizeof *argv);
      argv[argc] = NULL;
      break;
    }
  }

  if (argc - 1 > n_files)
    g_set_error (error, HW_ERROR, HW_ERROR_USAGE, _ ("“%s” is one argument too many."),
                 argv[n_files + 1]);
  else if (argc < 2)
    g_set_error_literal (error, HW_ERROR, HW_ERROR_USAGE,
                         n_files == 1 ? _ ("Name the profile to read.")
                                      : _ ("Name two profiles: the earlier, then the later."));
  return argc >= 2 && argc - 1 <= n_files;
}

gboolean
hw_command_spare_input (const char *path, const char *output, GError **error)
{
  struct stat in, out;

  if (output == NULL || stat (path, &in) != 0 || stat (output, &out) != 0 ||
      !S_ISREG (in.st_mode) || in.st_dev != out.st_dev || in.st_ino != out.st_ino)
    return TRUE;
  g_set_error (error, HW_ERROR, HW_ERROR_USAGE,
               _ ("“%s” is the profile being read, and would be lost. Name another file with -o."),
               output);
  return FALSE;
}

gboolean
hw_command_parse_number (const char *option, const char *text, double *number, GError **error)
{
  char *end;

  *number = g_ascii_strtod (text, &end);
  if (end != text && *end == '\0' && isfinite (*number) && *number >= 0)
    return TRUE;

  g_set_error (error, HW_ERROR, HW_ERROR_USAGE,
               _ ("%s takes a number that is not negative, such as 1.5, and not “%s”."), option,
               text);
  return FALSE;
}

gboolean
hw_command_parse_limit (int value, guint32 *limit, GError **error)
{
  if (value < 0)
    g_set_error_literal (error, HW_ERROR, HW_ERROR_USAGE,
                         _ ("--limit takes a number of rows, or 0 for all of them."));
  *limit = value > 0 ? (guint32) value : G_MAXUINT32;
  return value >= 0;
}

HwProfile *
hw_command_load (const char *path, GError **error)
{
  HwProfile *profile = hw_formats_load (path, NULL, NULL, NULL, error);

  for (guint32 i = 0; profile != NULL && i < profile->n_messages; i++) {
    if (profile->messages[i].level == HW_MESSAGE_WARNING)
      hw_command_say (_ ("%s: warning: %s"), path, profile->strings[profile->messages[i].text]);
  }
  return profile;
}
