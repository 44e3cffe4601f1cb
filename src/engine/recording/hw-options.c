#include "config.h"

#include "engine/recording/hw-options.h"

#include "engine/base/hw-error.h"
#include "engine/base/hw-host.h"
#include "engine/symbols/common/hw-downloads.h"
#include "wire/hw-perf-event.h"

#include <glib/gi18n.h>

G_STATIC_ASSERT (HW_GRANT_MIN_INTERVAL_US == HW_MIN_INTERVAL_US);
G_STATIC_ASSERT (HW_GRANT_MAX_INTERVAL_US == HW_MAX_INTERVAL_US);

HwOptions *
hw_options_new (void)
{
  static const HwOptions defaults = {
    .interval_us = HW_DEFAULT_INTERVAL_US,
    .depth = HW_DEFAULT_DEPTH,
    .snapshot_interval_ms = HW_DEFAULT_SNAPSHOT_INTERVAL_MS,
    .modes = HW_MODE_CPU,
    .events = HW_DEFAULT_EVENTS,
    .children = TRUE,
    .threads = TRUE,
  };

  return hw_options_copy (&defaults);
}

HwOptions *
hw_options_copy (const HwOptions *self)
{
  HwOptions *copy = g_memdup2 (self, sizeof *self);

  copy->target.command = g_strdupv (self->target.command);
  copy->folder = g_strdup (self->folder);
  copy->environment = g_strdupv (self->environment);
  copy->output = g_strdup (self->output);
  copy->cover = g_strdup (self->cover);
  copy->grant = self->grant != NULL ? hw_grant_ref (self->grant) : NULL;
  return copy;
}

void
hw_options_free (HwOptions *self)
{
  g_strfreev (self->target.command);
  g_free (self->folder);
  g_strfreev (self->environment);
  g_free (self->output);
  g_free (self->cover);
  g_clear_pointer (&self->grant, hw_grant_unref);
  g_free (self);
}

static gboolean
check_range (guint value, guint min, guint max, const char *format, GError **error)
{
  if (value >= min && value <= max)
    return TRUE;

  g_set_error (error, HW_ERROR, HW_ERROR_USAGE, format, min, max, value);
  return FALSE;
}

static gboolean
needs_kernel (const HwOptions *self)
{
  return self->target.kind == HW_TARGET_SYSTEM || self->kernel || self->loading || self->ask_rights;
}

HwSampler
hw_options_get_sampler (const HwOptions *self)
{
  if (self->sampler != HW_SAMPLER_AUTO)
    return self->sampler;
  if (needs_kernel (self))
    return HW_SAMPLER_KERNEL;
  return self->modes == HW_MODE_CPU ? HW_SAMPLER_AUTO : HW_SAMPLER_AGENT;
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

/* Returns what is wrong with the choice of target and sampler, or NULL. */
static const char *
find_conflict (const HwOptions *self)
{
  HwSampler sampler = hw_options_get_sampler (self);

  if (self->target.kind == HW_TARGET_PROCESS && self->ask_rights)
    return _ ("--ask-rights is not for a process that is already running. Use sudo instead.");
  if (self->target.kind == HW_TARGET_PROCESS && self->loading)
    return _ ("A process that is already running has finished loading. Leave out --loading.");
  if (self->target.kind == HW_TARGET_PROCESS && (self->modes & ~(HW_MODE_CPU | HW_MODE_WALL)) != 0)
    return _ (
        "This mode cannot be turned on in a process that is already running, so Hotwick has to start the program itself.");
  if (self->target.kind != HW_TARGET_PROCESS && sampler == HW_SAMPLER_PTRACE)
    return _ ("The ptrace sampler is only for attaching with --pid. Leave out --sampler.");
  if (needs_kernel (self) && sampler != HW_SAMPLER_KERNEL)
    return _ (
        "--all, --ask-rights, --kernel and --loading need the kernel sampler. Leave out --sampler.");
  if (self->modes != HW_MODE_CPU && sampler != HW_SAMPLER_AGENT)
    return _ (
        "This mode needs the agent. The kernel and ptrace samplers measure only CPU time. Leave out --sampler, --all, --ask-rights, --kernel and --loading.");
  return NULL;
}

/* All of these look at the process from outside, through /proc, perf events or ptrace. */
static gboolean
needs_to_see_processes (const HwOptions *self)
{
  HwSampler sampler = hw_options_get_sampler (self);

  return self->target.kind == HW_TARGET_PROCESS || (self->modes & HW_MODE_WALL) != 0 ||
         (sampler != HW_SAMPLER_AUTO && sampler != HW_SAMPLER_AGENT);
}

gboolean
hw_options_check (const HwOptions *self, GError **error)
{
  const char *conflict = find_conflict (self);

  if (!hw_target_check (&self->target, error))
    return FALSE;
  if (conflict != NULL) {
    g_set_error_literal (error, HW_ERROR, HW_ERROR_USAGE, conflict);
    return FALSE;
  }

  if (hw_host_is_outside () && needs_to_see_processes (self)) {
    g_set_error_literal (
        error, HW_ERROR, HW_ERROR_FAILED,
        _ ("The Flatpak cannot attach, measure wall-clock time or use the kernel sampler, since its sandbox hides other processes. Install Hotwick from a package or from source for those."));
    return FALSE;
  }

  if (self->debuginfod && !hw_downloads_check (error))
    return FALSE;

  if ((self->fold_recursion || self->own_code) && (self->modes & HW_MODE_CALLS) == 0) {
    g_set_error_literal (
        error, HW_ERROR, HW_ERROR_USAGE,
        _ ("Only --mode=calls can fold recursion or keep to own code while recording. For other modes, give these options to “report” or “export”."));
    return FALSE;
  }
  if (self->cover != NULL && self->modes != HW_MODE_COVERAGE) {
    g_set_error_literal (error, HW_ERROR, HW_ERROR_USAGE, _ ("--cover needs --mode=coverage."));
    return FALSE;
  }

  for (gsize i = 0; self->environment != NULL && self->environment[i] != NULL; i++) {
    if (self->environment[i][0] == '=' || strchr (self->environment[i], '=') == NULL) {
      g_autofree char *shown = g_utf8_make_valid (self->environment[i], -1);

      g_set_error (error, HW_ERROR, HW_ERROR_USAGE,
                   _ ("“%s” does not set a variable. Write it as NAME=VALUE."), shown);
      return FALSE;
    }
  }

  if (self->alloc_interval != 0 && (self->modes & HW_MODE_ALLOC) == 0) {
    g_set_error_literal (error, HW_ERROR, HW_ERROR_USAGE,
                         _ ("An interval between allocations needs the mode “alloc”."));
    return FALSE;
  }

  return check_range (self->interval_us, HW_MIN_INTERVAL_US, HW_MAX_INTERVAL_US,
                      _ ("The interval must be from %u to %u microseconds, not %u."), error) &&
         check_range (self->depth, 1, HW_MAX_DEPTH,
                      _ ("The depth must be from %u to %u frames, not %u."), error) &&
         check_range (
             self->snapshot_interval_ms, HW_MIN_SNAPSHOT_INTERVAL_MS, HW_MAX_SNAPSHOT_INTERVAL_MS,
             _ ("The snapshot interval must be from %u to %u milliseconds, not %u."), error) &&
         check_range (MAX (self->buffer_mib, 1), 1, HW_MAX_BUFFER_MIB,
                      _ ("The buffer size must be from %u to %u MiB, not %u."), error);
}
