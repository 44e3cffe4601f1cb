#include "config.h"

#include "cli/hw-record-options.h"

#include "cli/hw-command.h"
#include "engine/base/hw-error.h"
#include "engine/recording/hw-option-table.h"

#include <glib/gi18n.h>

#define DEFAULT_OUTPUT "profile.hotwick"
#define MAX_DURATION_SECONDS 1e9

/* What the command line said of one option. */
typedef struct {
  char *flag; /* with its dashes */
  char *text;
  gboolean given; /* for a flag that takes no value */
} Given;

static gboolean
parse_count (const char *option, const char *text, guint *count, GError **error)
{
  guint64 value;

  if (!g_ascii_string_to_unsigned (text, 10, 0, G_MAXUINT, &value, NULL)) {
    g_set_error (error, HW_ERROR, HW_ERROR_USAGE, _ ("%s takes a positive whole number, not “%s”."),
                 option, text);
    return FALSE;
  }
  *count = value;
  return TRUE;
}

static gboolean
parse_seconds (const char *option, const char *text, gint64 *duration, GError **error)
{
  double seconds;

  if (!hw_command_parse_number (option, text, &seconds, error))
    return FALSE;
  if (seconds <= 0 || seconds > MAX_DURATION_SECONDS) {
    g_set_error (error, HW_ERROR, HW_ERROR_USAGE,
                 _ ("%s takes a positive number of seconds, not “%s”."), option, text);
    return FALSE;
  }
  *duration = MAX ((gint64) (seconds * 1e9), 1);
  return TRUE;
}

static gboolean
apply (const HwOption *option, const Given *given, HwOptions *options, GError **error)
{
  gpointer field = &hw_option_field (option, char, options);
  HwTarget *target = &options->target;

  if (given->text == NULL && !given->given)
    return TRUE;

  switch (option->type) {
  case HW_OPTION_SWITCH:
    *(gboolean *) field = !option->initial;
    break;
  case HW_OPTION_COUNT:
    return parse_count (given->flag, given->text, field, error);
  case HW_OPTION_SECONDS:
    return parse_seconds (given->flag, given->text, field, error);
  case HW_OPTION_TEXT:
    *(char **) field = g_strdup (given->text);
    break;
  case HW_OPTION_MODE:
    return hw_modes_parse (given->text, field, error);
  case HW_OPTION_EVENTS:
    return hw_events_parse (given->text, field, error);
  case HW_OPTION_SAMPLER:
    return hw_sampler_parse (given->text, field, error);
  case HW_OPTION_PROCESS:
    if (!parse_count (given->flag, given->text, &target->pid, error))
      return FALSE;
    if (target->pid != 0)
      target->kind = HW_TARGET_PROCESS;
    break;
  case HW_OPTION_SYSTEM:
    target->kind = HW_TARGET_SYSTEM;
    break;
  }
  return TRUE;
}

/* Values are taken as file names, which GLib leaves as they are in any locale. */
static GOptionEntry
make_entry (const HwOption *option, Given *given)
{
  gboolean turns_off = option->type == HW_OPTION_SWITCH && option->initial;
  gboolean has_value = option->placeholder != NULL;

  given->flag = g_strconcat (turns_off ? "--no-" : "--", option->name, NULL);
  return (GOptionEntry){
    .long_name = given->flag + strlen ("--"),
    .short_name = option->letter,
    .arg = has_value ? G_OPTION_ARG_FILENAME : G_OPTION_ARG_NONE,
    .arg_data = has_value ? (gpointer) &given->text : &given->given,
    .description = option->help,
    .arg_description = option->placeholder,
  };
}

static gboolean
read_arguments (const GOptionEntry *entries, int argc, char **argv, HwTarget *target,
                GError **error)
{
  g_autoptr (GOptionContext) context = hw_command_new_context (
      _ ("-- PROGRAM [ARG…]"), _ ("Run a program and record where its time goes."),
      _ ("  hotwick-cli record -o build.hotwick -- make -j8\n  hotwick-cli record --duration=10 -- ./server --port 8080\n  hotwick-cli record --duration=10 --pid=1234\n  sudo hotwick-cli record --all --kernel"),
      entries);

  g_option_context_set_strict_posix (context, TRUE);
  if (!g_option_context_parse (context, &argc, &argv, error))
    return FALSE;

  argv[argc] = NULL;
  argv += g_strcmp0 (argv[1], "--") == 0 ? 2 : 1;
  target->command = *argv != NULL ? g_strdupv (argv) : NULL;
  return TRUE;
}

static gboolean
settle_output (HwOptions *options, GError **error)
{
  if (options->output == NULL)
    options->output = g_strdup (DEFAULT_OUTPUT);
  if (g_str_equal (options->output, "-")) {
    g_set_error_literal (
        error, HW_ERROR, HW_ERROR_USAGE,
        _ ("A session cannot go to standard output, which the program keeps. Give -o a file."));
    return FALSE;
  }
  return TRUE;
}

gboolean
hw_record_options_parse (int argc, char **argv, HwOptions *options, GError **error)
{
  const HwOption *table = hw_option_table_list ();
  g_autofree GOptionEntry *entries = NULL;
  g_autofree Given *given = NULL;
  gsize n_options = 0;
  gboolean parsed;

  while (table[n_options].name != NULL)
    n_options++;
  entries = g_new0 (GOptionEntry, n_options + 1);
  given = g_new0 (Given, n_options);
  for (gsize i = 0; i < n_options; i++)
    entries[i] = make_entry (&table[i], &given[i]);

  parsed = read_arguments (entries, argc, argv, &options->target, error);
  for (gsize i = 0; i < n_options; i++) {
    parsed = parsed && apply (&table[i], &given[i], options, error);
    g_free (given[i].flag);
    g_free (given[i].text);
  }
  return parsed && settle_output (options, error);
}
