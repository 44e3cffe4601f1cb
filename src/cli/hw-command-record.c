/* hotwick-cli record: runs a program under the profiler, in the terminal it was started from. */

#include "config.h"

#include "cli/hw-command.h"
#include "cli/hw-record-options.h"
#include "cli/hw-record-signals.h"
#include "cli/hw-record-streams.h"
#include "engine/base/hw-error.h"
#include "engine/base/hw-host.h"
#include "engine/model/hw-metrics.h"
#include "engine/query/hw-continuations.h"
#include "engine/query/hw-text.h"
#include "engine/session/hw-build.h"
#include "engine/session/hw-session.h"

#include <glib/gi18n.h>
#include <stdio.h>
#include <unistd.h>

enum {
  EXIT_FAILED = 125,
  EXIT_NOT_RUNNABLE = 126,
  EXIT_NOT_FOUND = 127,
};

typedef struct {
  HwSession *session;
  GPtrArray *said;
  guint32 n_snapshots; /* that have been told of */
} Run;

static void
say_once (Run *run, const char *text)
{
  if (!g_ptr_array_find_with_equal_func (run->said, text, g_str_equal, NULL)) {
    g_ptr_array_add (run->said, g_strdup (text));
    hw_command_say ("%s", text);
  }
}

static void
on_failure (HwSession *session, const GError *error, Run *run)
{
  say_once (run, error->message);
}

/* Not while the program runs, since the terminal is then its own. */
static void
tell_download (HwSession *session, Run *run)
{
  g_autofree char *text = NULL;
  HwDownload download;

  if (!hw_session_is_naming (session) || !hw_session_get_download (session, &download))
    return;
  text = g_strdup_printf (_ ("Downloading debug information for “%s”. Press Ctrl+C to do without."),
                          download.name);
  say_once (run, text);
  g_free (download.name);
}

static void
tell_snapshots (HwSession *session, Run *run)
{
  const HwProfile *profile = hw_session_get_profile (session);

  while (run->n_snapshots < profile->n_heap_snapshots) {
    const HwHeapSnapshot *snapshot = &profile->heap_snapshots[run->n_snapshots++];
    g_autofree char *pause = hw_text_duration (snapshot->pause, HW_TEXT_LOCAL);

    if (snapshot->partial != 0)
      hw_command_say (_ ("Snapshot %u is partial. %s"), run->n_snapshots,
                      profile->strings[snapshot->partial]);
    else
      hw_command_say (ngettext ("Snapshot %u has %u object, and paused the program for %s.",
                                "Snapshot %u has %u objects, and paused the program for %s.",
                                snapshot->n_objects),
                      run->n_snapshots, snapshot->n_objects, pause);
  }
}

static gint64
count_samples (const HwProfile *profile)
{
  guint32 metric = hw_profile_find_role (profile, HW_ROLE_SAMPLES);
  gint64 n_samples = 0;

  for (guint32 i = 0; metric != HW_NONE && i < profile->n_samples; i++)
    n_samples += profile->samples.weights[metric][i];
  return n_samples;
}

static void
say_what_was_written (const HwProfile *profile, const char *path)
{
  g_autofree char *name = g_filename_display_name (path);
  gulong n_samples = count_samples (profile);

  if (hw_profile_find_role (profile, HW_ROLE_SAMPLES) == HW_NONE) {
    hw_command_say (_ ("Wrote a recording of %.2f s to “%s”."),
                    (double) profile->info.duration / 1e9, name);
    return;
  }
  hw_command_say (ngettext ("Wrote %lu sample from %.2f s to “%s”.",
                            "Wrote %lu samples from %.2f s to “%s”.", n_samples),
                  n_samples, (double) profile->info.duration / 1e9, name);
}

static int
conclude (Run *run)
{
  const HwProfile *profile = hw_session_get_profile (run->session);
  const GError *error = hw_session_get_error (run->session);
  g_autofree char *advice = hw_continuations_dup_advice (hw_continuations_find (profile));

  for (guint32 i = 0; i < profile->n_messages; i++) {
    if (profile->messages[i].level == HW_MESSAGE_WARNING)
      say_once (run, profile->strings[profile->messages[i].text]);
  }
  if (advice != NULL)
    say_once (run, advice);
  if (hw_session_get_backup (run->session) != NULL) {
    g_autofree char *name = g_filename_display_name (hw_session_get_backup (run->session));

    hw_command_say (_ ("The earlier session is now “%s”."), name);
  }
  if (error != NULL) {
    say_once (run, error->message);
    if (hw_session_has_file (run->session))
      hw_command_say ("%s", _ ("The file holds what was recorded until then."));
    return EXIT_FAILED;
  }

  if (profile->info.end == HW_END_STOPPED && profile->info.command != NULL)
    hw_command_say ("%s", _ ("The recording has stopped, and the program is still running."));
  else if (hw_session_left_children (run->session))
    hw_command_say (
        "%s",
        _ ("The program has exited, but children of it are still running. Use --wait-children to record them to their end."));
  say_what_was_written (profile, hw_session_get_options (run->session)->output);

  return profile->info.end == HW_END_EXITED || profile->info.end == HW_END_SIGNALED
             ? profile->info.exit_status
             : HW_EXIT_OK;
}

static int
fail (const GError *error)
{
  if (error->domain == G_OPTION_ERROR || g_error_matches (error, HW_ERROR, HW_ERROR_USAGE))
    hw_command_misused ("%s", error->message);
  else
    hw_command_say ("%s", error->message);

  if (g_error_matches (error, HW_ERROR, HW_ERROR_NOT_FOUND))
    return EXIT_NOT_FOUND;
  return g_error_matches (error, HW_ERROR, HW_ERROR_NOT_RUNNABLE) ? EXIT_NOT_RUNNABLE : EXIT_FAILED;
}

/* The engine's error says by its code that another sampler could attach. */
static int
fail_to_attach (const GError *error)
{
  if (g_error_matches (error, HW_ERROR, HW_ERROR_NO_PERF))
    hw_command_say (
        _ ("%s Or add --sampler=ptrace, which is coarser and can interrupt a system call."),
        error->message);
  else if (g_error_matches (error, HW_ERROR, HW_ERROR_NO_AGENT))
    hw_command_say (_ ("%s For its native code alone, use --sampler=kernel."), error->message);
  else
    return fail (error);
  return EXIT_FAILED;
}

static void
catch_signals (HwSession *session)
{
  hw_record_signals_catch (session);
  if (hw_session_get_options (session)->modes == HW_MODE_HEAP)
    hw_command_say (
        _ ("A snapshot of the heap is taken at the end, and at each “kill -USR1 %d”. Each one pauses the program."),
        getpid ());
}

static void
on_program_starting (HwSession *session)
{
  catch_signals (session);
  hw_record_streams_release ();
}

static int
record (const HwOptions *options)
{
  g_autoptr (HwSession) session = hw_session_new (options);
  g_autoptr (GMainLoop) loop = g_main_loop_new (NULL, FALSE);
  g_autoptr (GPtrArray) said = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GError) error = NULL;
  Run run = { session, said };
  int status;

  g_signal_connect (session, "program-starting", G_CALLBACK (on_program_starting), NULL);
  g_signal_connect (session, "register-failed", G_CALLBACK (on_failure), &run);
  g_signal_connect (session, "deregister-failed", G_CALLBACK (on_failure), &run);
  g_signal_connect (session, "profile-updated", G_CALLBACK (tell_download), &run);
  g_signal_connect (session, "profile-updated", G_CALLBACK (tell_snapshots), &run);
  g_signal_connect_swapped (session, "session-ended", G_CALLBACK (g_main_loop_quit), loop);
  hw_record_signals_hold (options);
  if (!hw_session_start (session, &error))
    return options->target.kind == HW_TARGET_PROCESS ? fail_to_attach (error) : fail (error);

  if (!hw_target_has_program (&options->target))
    catch_signals (session);
  else if (!hw_host_is_outside ())
    hw_record_streams_follow_errors (hw_session_get_pid (session));
  g_main_loop_run (loop);

  hw_record_streams_regain_errors ();
  status = conclude (&run);
  if (hw_session_get_error (session) == NULL)
    hw_record_signals_pass_on_death (session);
  return status;
}

/* Standard output is the program's. */
static void
print_build (const char *line, gpointer unused)
{
  fputs (line, stderr);
}

int
hw_command_record (int argc, char **argv)
{
  g_autoptr (HwOptions) options = hw_options_new ();
  g_autoptr (GError) error = NULL;
  HwGrantRequest request;

  hw_record_streams_reserve ();
  if (!hw_record_options_parse (argc, argv, options, &error))
    return fail (error);
  if (hw_build_is_needed (options) &&
      (options->built = hw_build_run (options, print_build, NULL, NULL, &error)) == NULL)
    return fail (error);
  request = hw_options_get_grant_request (options);
  if (options->ask_rights && hw_grant_is_needed (request) &&
      (!hw_options_check (options, &error) ||
       (options->grant = hw_grant_ask_in_terminal (request, &error)) == NULL))
    return fail (error);
  return record (options);
}
