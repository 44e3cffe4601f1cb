#include "config.h"

#include "cli/hw-record-options.h"

#include "cli/hw-command.h"
#include "engine/base/hw-error.h"

#include <glib/gi18n.h>

#define DEFAULT_OUTPUT "profile.hotwick"
#define MAX_DURATION_SECONDS 1e9

static gboolean
parse_sampler (const char *text, HwSampler *sampler, GError **error)
{
  static const char *const names[] = {
    [HW_SAMPLER_AUTO] = "auto",
    [HW_SAMPLER_AGENT] = "agent",
    [HW_SAMPLER_KERNEL] = "kernel",
    [HW_SAMPLER_PTRACE] = "ptrace",
    NULL,
  };
  g_autofree char *list = g_strjoinv (" | ", (char **) names);

  for (*sampler = 0; names[*sampler] != NULL; ++*sampler) {
    if (text == NULL || g_str_equal (text, names[*sampler]))
      return TRUE;
  }
  g_set_error (error, HW_ERROR, HW_ERROR_USAGE, _ ("There is no sampler “%s”. Choose from: %s"),
               text, list);
  return FALSE;
}

static gboolean
parse_count (const char *option, const char *text, guint *count, GError **error)
{
  guint64 value;

  if (text == NULL)
    return TRUE;
  if (!g_ascii_string_to_unsigned (text, 10, 0, G_MAXUINT, &value, NULL)) {
    g_set_error (error, HW_ERROR, HW_ERROR_USAGE, _ ("%s takes a positive whole number, not “%s”."),
                 option, text);
    return FALSE;
  }
  *count = value;
  return TRUE;
}

static gboolean
parse_duration (const char *text, gint64 *duration, GError **error)
{
  double seconds;

  if (text == NULL)
    return TRUE;
  if (!hw_command_parse_number ("--duration", text, &seconds, error))
    return FALSE;
  if (seconds <= 0 || seconds > MAX_DURATION_SECONDS) {
    g_set_error (error, HW_ERROR, HW_ERROR_USAGE,
                 _ ("--duration takes a positive number of seconds, not “%s”."), text);
    return FALSE;
  }
  *duration = MAX ((gint64) (seconds * 1e9), 1);
  return TRUE;
}

gboolean
hw_record_options_parse (int argc, char **argv, HwOptions *options, GError **error)
{
  g_autofree char *mode = NULL;
  g_autofree char *events = NULL;
  g_autofree char *snapshot_interval = NULL;
  g_autofree char *alloc_interval = NULL;
  g_autofree char *sampler = NULL;
  g_autofree char *pid = NULL;
  g_autofree char *interval = NULL;
  g_autofree char *depth = NULL;
  g_autofree char *duration = NULL;
  g_autofree char *buffer_size = NULL;
  gboolean all = FALSE;
  /* clang-format off */
  const GOptionEntry entries[] = {
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &options->output,
      N_("Write the session to this file (profile.hotwick)"), N_("FILE") },
    { "mode", 0, 0, G_OPTION_ARG_FILENAME, &mode,
      N_("cpu, wall, calls, alloc, calls,alloc or coverage (cpu)"), N_("MODE") },
    { "events", 0, 0, G_OPTION_ARG_FILENAME, &events,
      N_("The .NET and Mono events to record, separated by commas, or none"), N_("LIST") },
    { "snapshot-interval", 0, 0, G_OPTION_ARG_FILENAME, &snapshot_interval,
      N_("The time between an exact mode’s snapshots (500)"), N_("MILLISECONDS") },
    { "alloc-interval", 0, 0, G_OPTION_ARG_FILENAME, &alloc_interval,
      N_("Estimate allocations from one sample in this many bytes"), N_("BYTES") },
    { "interval", 0, 0, G_OPTION_ARG_FILENAME, &interval,
      N_("The time between samples (1000)"), N_("MICROSECONDS") },
    { "depth", 0, 0, G_OPTION_ARG_FILENAME, &depth,
      N_("Keep at most this many frames of a stack (32768)"), N_("N") },
    { "duration", 0, 0, G_OPTION_ARG_FILENAME, &duration,
      N_("End the program, or detach, after this long"), N_("SECONDS") },
    { "sampler", 0, 0, G_OPTION_ARG_FILENAME, &sampler,
      N_("How to sample: auto, agent, kernel or ptrace"), N_("SAMPLER") },
    { "pid", 0, 0, G_OPTION_ARG_FILENAME, &pid,
      N_("Attach to a running process instead of starting a program"), N_("PID") },
    { "all", 0, 0, G_OPTION_ARG_NONE, &all,
      N_("Record every process, for as long as the program runs if there is one") },
    { "kernel", 0, 0, G_OPTION_ARG_NONE, &options->kernel, N_("Show the kernel’s frames too") },
    { "loading", 0, 0, G_OPTION_ARG_NONE, &options->loading,
      N_("Sample the dynamic loader’s work too") },
    { "ask-rights", 0, 0, G_OPTION_ARG_NONE, &options->ask_rights,
      N_("Use the kernel sampler, asking polkit for the rights if need be") },
    { "buffer-size", 0, 0, G_OPTION_ARG_FILENAME, &buffer_size,
      N_("The memory shared with each process"), N_("MIB") },
    { "fold-recursion", 0, 0, G_OPTION_ARG_NONE, &options->fold_recursion,
      N_("Count a function’s nested calls with the outermost") },
    { "own-code", 0, 0, G_OPTION_ARG_NONE, &options->own_code,
      N_("Count no calls of frameworks and system libraries") },
    { "cover", 0, 0, G_OPTION_ARG_FILENAME, &options->cover,
      N_("The assemblies or modules to cover (the program’s own)"), N_("PATTERN,…") },
    { "debuginfod", 0, 0, G_OPTION_ARG_NONE, &options->debuginfod,
      N_("Download missing debug information from DEBUGINFOD_URLS") },
    { "no-children", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &options->children,
      N_("Leave out the processes that the program starts") },
    { "wait-children", 0, 0, G_OPTION_ARG_NONE, &options->wait_children,
      N_("Record until the last descendant exits") },
    { "no-threads", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &options->threads,
      N_("Sample only the first thread of each process") },
    { NULL },
  };
  /* clang-format on */
  g_autoptr (GOptionContext) context = hw_command_new_context (
      _ ("-- PROGRAM [ARG…]"), _ ("Run a program and record where its time goes."),
      _ ("  hotwick-cli record -o build.hotwick -- make -j8\n  hotwick-cli record --duration=10 -- ./server --port 8080\n  hotwick-cli record --duration=10 --pid=1234\n  sudo hotwick-cli record --all --kernel"),
      entries);

  g_option_context_set_strict_posix (context, TRUE);
  if (!g_option_context_parse (context, &argc, &argv, error))
    return FALSE;

  argv[argc] = NULL;
  argv += g_strcmp0 (argv[1], "--") == 0 ? 2 : 1;
  options->target.command = *argv != NULL ? g_strdupv (argv) : NULL;
  if (options->output == NULL)
    options->output = g_strdup (DEFAULT_OUTPUT);
  if (g_str_equal (options->output, "-")) {
    g_set_error_literal (
        error, HW_ERROR, HW_ERROR_USAGE,
        _ ("A session cannot go to standard output, which the program keeps. Give -o a file."));
    return FALSE;
  }

  if (!parse_count ("--pid", pid, &options->target.pid, error))
    return FALSE;
  options->target.kind = all                        ? HW_TARGET_SYSTEM
                         : options->target.pid != 0 ? HW_TARGET_PROCESS
                                                    : HW_TARGET_PROGRAM;

  return (mode == NULL || hw_modes_parse (mode, &options->modes, error)) &&
         (events == NULL || hw_events_parse (events, &options->events, error)) &&
         parse_count ("--snapshot-interval", snapshot_interval, &options->snapshot_interval_ms,
                      error) &&
         parse_sampler (sampler, &options->sampler, error) &&
         parse_count ("--interval", interval, &options->interval_us, error) &&
         parse_count ("--alloc-interval", alloc_interval, &options->alloc_interval, error) &&
         parse_count ("--depth", depth, &options->depth, error) &&
         parse_count ("--buffer-size", buffer_size, &options->buffer_mib, error) &&
         parse_duration (duration, &options->duration, error);
}
