#include "config.h"

#include "engine/recording/hw-options.h"

#include "engine/base/hw-error.h"
#include "engine/base/hw-host.h"
#include "engine/recording/hw-option-table.h"
#include "engine/symbols/common/hw-downloads.h"

#include <glib/gi18n.h>

HwOptions *
hw_options_new (void)
{
  HwOptions *self = g_new0 (HwOptions, 1);

  for (const HwOption *option = hw_option_table_list (); option->name != NULL; option++) {
    if (option->initial != 0)
      hw_option_field (option, guint, self) = option->initial;
  }
  return self;
}

HwOptions *
hw_options_copy (const HwOptions *self)
{
  HwOptions *copy = g_memdup2 (self, sizeof *self);

  copy->target.command = g_strdupv (self->target.command);
  copy->folder = g_strdup (self->folder);
  copy->input = g_strdup (self->input);
  copy->built = g_strdup (self->built);
  copy->environment = g_strdupv (self->environment);
  for (const HwOption *option = hw_option_table_list (); option->name != NULL; option++) {
    if (option->type == HW_OPTION_TEXT)
      hw_option_field (option, char *, copy) = g_strdup (hw_option_field (option, char *, self));
  }
  copy->grant = self->grant != NULL ? hw_grant_ref (self->grant) : NULL;
  return copy;
}

void
hw_options_free (HwOptions *self)
{
  g_strfreev (self->target.command);
  g_free (self->folder);
  g_free (self->input);
  g_free (self->built);
  g_strfreev (self->environment);
  for (const HwOption *option = hw_option_table_list (); option->name != NULL; option++) {
    if (option->type == HW_OPTION_TEXT)
      g_free (hw_option_field (option, char *, self));
  }
  g_clear_pointer (&self->grant, hw_grant_unref);
  g_free (self);
}

/* Returns the first option that is set and needs the kernel sampler, or NULL. */
static const HwOption *
find_kernel_option (const HwOptions *self)
{
  for (const HwOption *option = hw_option_table_list (); option->name != NULL; option++) {
    if (option->needs_kernel && hw_option_is_set (option, self))
      return option;
  }
  return NULL;
}

static gboolean
waits_from_outside (const HwOptions *self)
{
  return self->modes == HW_MODE_WALL && self->target.kind == HW_TARGET_PROCESS;
}

HwSampler
hw_options_get_sampler (const HwOptions *self)
{
  if (self->sampler == HW_SAMPLER_RUNTIME)
    return HW_SAMPLER_AGENT;
  if (self->sampler != HW_SAMPLER_AUTO)
    return self->sampler;
  if (find_kernel_option (self) != NULL)
    return HW_SAMPLER_KERNEL;
  return self->modes == HW_MODE_CPU || waits_from_outside (self) ? HW_SAMPLER_AUTO
                                                                 : HW_SAMPLER_AGENT;
}

HwGrantRequest
hw_options_get_grant_request (const HwOptions *self)
{
  gboolean system = self->target.kind == HW_TARGET_SYSTEM;

  return (HwGrantRequest){
    .system = system,
    .kernel_frames = self->kernel,
    .may_ask = system || self->ask_rights,
    .interval_us = self->interval_us,
  };
}

G_GNUC_PRINTF (2, 3)
static gboolean
refuse (GError **error, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (error, g_error_new_valist (HW_ERROR, HW_ERROR_USAGE, format, arguments));
  va_end (arguments);
  return FALSE;
}

static gboolean
check_option (const HwOptions *self, const HwOption *option, GError **error)
{
  if (!hw_option_is_set (option, self))
    return TRUE;
  if (option->refusal_for_process != NULL && self->target.kind == HW_TARGET_PROCESS)
    return refuse (error, "%s", _ (option->refusal_for_process));
  if (option->refusal_for_mode != NULL && (self->modes & option->modes) == 0)
    return refuse (error, "%s", _ (option->refusal_for_mode));
  if (option->out_of_range != NULL) {
    guint value = hw_option_field (option, guint, self);

    if (value < option->min || value > option->max)
      return refuse (error, _ (option->out_of_range), option->min, option->max, value);
  }
  return TRUE;
}

/* Only the plan knows whether a process can load the agent. */
static gboolean
check_sampler (const HwOptions *self, GError **error)
{
  const HwChoice *mode = hw_choices_find (hw_modes_list (), self->modes);
  const HwOption *kernel_option = find_kernel_option (self);
  HwSampler sampler = hw_options_get_sampler (self);
  gboolean attaches = self->target.kind == HW_TARGET_PROCESS;

  if (attaches && (mode->targets & HW_FOR_PROCESS) == 0)
    return refuse (
        error,
        _ ("This mode cannot be turned on in a process that is already running, so Hotwick has to start the program itself."));
  if (self->sampler == HW_SAMPLER_RUNTIME && self->modes != HW_MODE_WALL)
    return refuse (
        error,
        _ ("The runtime sampler measures wall-clock time. Add --mode=wall, or leave out --sampler."));
  if (kernel_option != NULL && sampler != HW_SAMPLER_KERNEL)
    return refuse (error, _ ("--%s needs the kernel sampler. Leave out --sampler."),
                   kernel_option->name);
  if (self->modes != HW_MODE_CPU && sampler != HW_SAMPLER_AGENT &&
      (!waits_from_outside (self) || sampler == HW_SAMPLER_PTRACE))
    return refuse (
        error,
        _ ("This mode needs the agent. The kernel and ptrace samplers measure only CPU time. Leave out --%s."),
        kernel_option != NULL ? kernel_option->name : "sampler");
  return TRUE;
}

/* All of these look at the process from outside, through /proc, perf events or ptrace. */
static gboolean
check_sandbox (const HwOptions *self, GError **error)
{
  HwSampler sampler = hw_options_get_sampler (self);

  if (!hw_host_is_outside () ||
      (self->target.kind == HW_TARGET_PROGRAM && hw_modes_apply (self->modes, HW_FOR_PROGRAM) &&
       (sampler == HW_SAMPLER_AUTO || sampler == HW_SAMPLER_AGENT)))
    return TRUE;

  g_set_error_literal (
      error, HW_ERROR, HW_ERROR_FAILED,
      _ ("The Flatpak cannot attach, measure wall-clock time or use the kernel sampler, since its sandbox hides other processes. Install Hotwick from a package or from source for those."));
  return FALSE;
}

static gboolean
check_environment (const HwOptions *self, GError **error)
{
  for (gsize i = 0; self->environment != NULL && self->environment[i] != NULL; i++) {
    if (self->environment[i][0] == '=' || strchr (self->environment[i], '=') == NULL) {
      g_autofree char *shown = g_utf8_make_valid (self->environment[i], -1);

      return refuse (error, _ ("“%s” does not set a variable. Write it as NAME=VALUE."), shown);
    }
  }
  return TRUE;
}

gboolean
hw_options_check (const HwOptions *self, GError **error)
{
  if (!hw_target_check (&self->target, error))
    return FALSE;
  for (const HwOption *option = hw_option_table_list (); option->name != NULL; option++) {
    if (!check_option (self, option, error))
      return FALSE;
  }
  return check_sampler (self, error) && check_sandbox (self, error) &&
         check_environment (self, error) && (!self->debuginfod || hw_downloads_check (error));
}

GStrv
hw_options_add_environment (const HwOptions *self, GStrv environment)
{
  for (gsize i = 0; self->environment != NULL && self->environment[i] != NULL; i++) {
    g_auto (GStrv) parts = g_strsplit (self->environment[i], "=", 2);

    environment = g_environ_setenv (environment, parts[0], parts[1], TRUE);
  }
  return environment;
}
