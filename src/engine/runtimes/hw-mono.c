/* Mono's row in the table of runtimes. */

#include "config.h"

#include "engine/linux/hw-program.h"
#include "engine/runtimes/hw-assembly-program.h"
#include "engine/runtimes/hw-hosted-program.h"
#include "engine/runtimes/hw-runtime.h"

#include <glib/gi18n.h>

#define OPTIONS_VARIABLE "MONO_ENV_OPTIONS"

/* It takes any assembly that .NET has left. */
static gboolean
start (HwCommandLine *command, const char *file, GError **error)
{
  g_autoptr (HwAssembly) assembly = NULL;
  char *mono;

  if (!hw_assembly_program_is_likely (file))
    return FALSE;
  if ((assembly = hw_assembly_program_open (command, file, error)) == NULL)
    return TRUE;

  mono = hw_hosted_program_find_host (command, "mono");
  if (mono != NULL)
    hw_hosted_program_set_host (command, mono, NULL, file);
  else
    hw_program_refuse (
        error, HW_ERROR_NOT_RUNNABLE,
        _ ("Cannot run “%s”: it needs Mono, which was not found. Install Mono, or put “mono” on PATH."),
        command->arguments[0]);
  return TRUE;
}

static void
offer_agent (HwCommandLine *command, const char *agent, const HwSettings *settings)
{
  hw_command_line_prepend (command, OPTIONS_VARIABLE, HW_MONO_OPTION, " ");
  /* Mono gives no events for code that is inlined or was compiled ahead of time. */
  if ((settings->modes & (HW_MODE_CALLS | HW_MODE_COVERAGE)) != 0)
    hw_command_line_prepend (command, OPTIONS_VARIABLE, "-O=-aot,-inline", " ");
  else if ((settings->flags & HW_SETTING_NO_INLINING) != 0)
    hw_command_line_prepend (command, OPTIONS_VARIABLE, "-O=-inline", " ");
}

static char *
explain_silence (const HwSilence *silence)
{
  const char *options = g_environ_getenv (silence->environment, OPTIONS_VARIABLE);

  if (strstr (strrchr (silence->path, '/'), "/libmono") != NULL)
    return g_strdup (_ (
        "It embeds Mono, which then ignores MONO_ENV_OPTIONS. Have it call mono_profiler_load (\"hotwick\") before it starts the runtime."));
  if (silence->is_own_environment && (options == NULL || strstr (options, HW_MONO_OPTION) == NULL))
    return g_strdup (
        _ ("Whatever started it replaced MONO_ENV_OPTIONS. Let it add to that instead."));
  return g_strdup (
      _ ("Check that Mono is 5.12 or later, and that nothing replaces MONO_ENV_OPTIONS."));
}

const HwRuntime hw_mono_runtime = {
  .title = "Mono",
  .files = (const char *const[]){ "mono", "mono-sgen*", "mono-boehm*", "libmono-2.0.so*",
                                  "libmonosgen-2.0.so*", "libmonoboehm-2.0.so*", NULL },
  .is_program = hw_assembly_program_is_likely,
  .start = start,
  .naming_variable = OPTIONS_VARIABLE,
  .naming_flags = "--jitmap",
  .id = HW_RUNTIME_MONO,
  .jit = { .has_mono_frames = TRUE },
  .counts_calls = TRUE,
  .offer_agent = offer_agent,
  .explain_silence = explain_silence,
};
