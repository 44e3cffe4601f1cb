#include "config.h"

#include "engine/session/hw-build.h"

#include "engine/base/hw-host.h"
#include "engine/linux/hw-program.h"
#include "engine/recording/hw-plan.h"
#include "engine/runtimes/hw-project.h"

#include <glib/gi18n.h>
#include <signal.h>

static char *
locate (const HwOptions *options)
{
  g_autofree char *file = hw_program_locate (options->target.command[0], options->folder);

  return g_canonicalize_filename (file, NULL);
}

gboolean
hw_build_is_needed (const HwOptions *options)
{
  g_autofree char *file =
      hw_target_has_program (&options->target) && options->target.command[0] != NULL
          ? locate (options)
          : NULL;

  return file != NULL && hw_project_is_file (file);
}

/* In the project's folder, since that is where the SDK looks for a global.json. Its input is
 * /dev/null, so that what is typed or piped is left for the program. */
static GSubprocess *
spawn (const HwCommandLine *command, const char *file, GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_MERGE);
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_autofree char *folder = g_path_get_dirname (file);
  g_auto (GStrv) arguments = NULL;

  if (hw_host_is_outside ()) {
    g_strv_builder_add_many (words, "flatpak-spawn", "--host", "--watch-bus", "env", "-i", "-C",
                             folder, NULL);
    g_strv_builder_addv (words, (const char **) command->environment);
  } else {
    g_subprocess_launcher_set_environ (launcher, command->environment);
    g_subprocess_launcher_set_cwd (launcher, folder);
  }
  g_strv_builder_addv (words, (const char **) command->arguments);
  arguments = g_strv_builder_end (words);
  return g_subprocess_launcher_spawnv (launcher, (const char *const *) arguments, error);
}

/* Of several programs, the one for the newest framework. Returns NULL if none was told of. */
static char *
follow (GSubprocess *process, const char *file, HwBuildOutput output, gpointer data,
        GCancellable *cancellable)
{
  g_autoptr (GDataInputStream) lines =
      g_data_input_stream_new (g_subprocess_get_stdout_pipe (process));
  char *newest = NULL;
  char *line;

  while ((line = g_data_input_stream_read_line (lines, NULL, cancellable, NULL)) != NULL) {
    g_autofree char *whole = g_strconcat (line, "\n", NULL);
    g_autofree char *program = hw_project_read_program (file, line);

    output (whole, data);
    if (program != NULL && (newest == NULL || hw_project_compare_programs (program, newest) > 0)) {
      g_free (newest);
      newest = g_steal_pointer (&program);
    }
    g_free (line);
  }
  return newest;
}

char *
hw_build_run (const HwOptions *options, HwBuildOutput output, gpointer data,
              GCancellable *cancellable, GError **error)
{
  const char *name = options->target.command[0];
  g_autofree char *file = locate (options);
  g_autoptr (GSubprocess) process = NULL;
  g_autofree char *program = NULL;
  g_auto (HwPlan) plan = { 0 };

  if (!hw_options_check (options, error) || !hw_plan_init_environment (&plan, options, error) ||
      !hw_project_set_build (&plan.command, file, error) ||
      (process = spawn (&plan.command, file, error)) == NULL)
    return NULL;

  program = follow (process, file, output, data, cancellable);
  if (!g_subprocess_wait (process, cancellable, error)) {
    /* MSBuild then ends its compilers too. */
    g_subprocess_send_signal (process, SIGTERM);
    return NULL;
  }

  if (!g_subprocess_get_successful (process))
    hw_program_refuse (
        error, HW_ERROR_NOT_RUNNABLE,
        _ ("“%s” did not build, so nothing was recorded. The build’s output says why."), name);
  else if (program == NULL)
    hw_program_refuse (
        error, HW_ERROR_NOT_RUNNABLE,
        _ ("Cannot run “%s”: its build did not say where the program is. Choose the program itself."),
        name);
  else
    return g_steal_pointer (&program);
  return NULL;
}
