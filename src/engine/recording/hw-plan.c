#include "config.h"

#include "engine/recording/hw-plan.h"

#include "engine/base/hw-host.h"
#include "engine/linux/hw-procfs.h"
#include "engine/linux/hw-program.h"
#include "engine/linux/hw-rights.h"
#include "engine/runtimes/hw-runtimes.h"
#include "engine/symbols/native/hw-go-file.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <unistd.h>

gboolean
hw_plan_refuse_folder (const char *folder, int number, GError **error)
{
  g_autofree char *name = g_filename_display_name (folder);

  g_set_error (error, HW_ERROR, HW_ERROR_FAILED,
               _ ("Cannot use “%s” as the working folder: %s. Choose another."), name,
               g_strerror (number));
  return FALSE;
}

/* An assembly needs no execute bit, and no “./” unless a command has the same name. */
static gboolean
find_program (HwPlan *self, const char *folder, GError **error)
{
  const char *name = self->command.arguments[0];
  g_autoptr (GError) failure = NULL;
  g_autofree char *path =
      hw_program_find (name, folder, hw_command_line_get (&self->command, "PATH"), &failure);
  g_autofree char *file = hw_program_locate (path != NULL ? path : name, folder);

  if (strchr (name, '/') != NULL && hw_host_is_hidden (file))
    return hw_program_refuse (
        error, HW_ERROR_NOT_FOUND,
        _ ("Cannot run “%s”: the Flatpak cannot see that folder. Move the program to your home folder."),
        file);

  self->command.program = g_steal_pointer (&path);
  if (!hw_runtimes_start (&self->command, file, error))
    return FALSE;
  if (self->command.program == NULL)
    g_propagate_error (error, g_steal_pointer (&failure));
  return self->command.program != NULL;
}

/* For a program that cannot load the agent. If neither is allowed, the kernel's says how to allow
 * it. That one copies a single stack, and C code that Go has called hides the way to the other. */
static HwSampler
choose_outside (HwElf *elf)
{
  return hw_rights_explain_no_tracing () == NULL &&
                 (!hw_rights_allow_perf () || (elf != NULL && hw_elf_is_go_with_c (elf)))
             ? HW_SAMPLER_PTRACE
             : HW_SAMPLER_KERNEL;
}

/* What “go run” and “go test” start is nearly always static. */
static gboolean
is_go_command (HwElf *elf, const char *path)
{
  return elf != NULL && g_str_has_suffix (path, "/go") && hw_elf_is_go (elf) &&
         !hw_host_is_outside ();
}

/* A position-independent one has a loader all the same. */
static gboolean
check_go (HwElf *elf, const char *program, GError **error)
{
  if (elf == NULL || !hw_elf_is_go (elf) || hw_elf_needs_libraries (elf))
    return TRUE;
  return hw_program_refuse (
      error, HW_ERROR_NO_AGENT,
      _ ("Cannot profile “%s”: it is a Go program that does without the C library, so Hotwick’s agent cannot see its threads. Build it with cgo."),
      program);
}

static gboolean
check_program (HwPlan *self, const char *folder, GError **error)
{
  g_autofree char *path = hw_program_locate (self->command.program, folder);
  g_autoptr (HwElf) elf = hw_elf_new (hw_image_open (path, -1, NULL), NULL);
  g_autoptr (GError) failure = NULL;

  if (hw_program_check (self->command.program, folder, &failure) &&
      check_go (elf, self->command.program, &failure)) {
    if (self->sampler == HW_SAMPLER_AUTO)
      self->sampler = is_go_command (elf, path) ? choose_outside (NULL) : HW_SAMPLER_AGENT;
    return TRUE;
  }
  if (failure->code != HW_ERROR_NO_AGENT || self->sampler == HW_SAMPLER_AGENT ||
      hw_host_is_outside ()) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return FALSE;
  }
  if (self->sampler == HW_SAMPLER_AUTO)
    self->sampler = choose_outside (elf);
  self->why_no_agent = g_strdup (failure->message);
  return TRUE;
}

static gboolean
plan_attach (HwPlan *self, const HwOptions *options, GError **error)
{
  gboolean takes_agent = hw_runtimes_can_attach (options->target.pid);
  g_autofree char *maps = NULL;

  if (self->sampler == HW_SAMPLER_AUTO && takes_agent)
    self->sampler = HW_SAMPLER_AGENT;
  else if (self->sampler == HW_SAMPLER_AUTO)
    self->sampler = options->modes == HW_MODE_CPU || hw_rights_allow_perf () ? HW_SAMPLER_KERNEL
                                                                             : HW_SAMPLER_WAITS;
  if (takes_agent || self->sampler != HW_SAMPLER_AGENT)
    return TRUE;

  /* One that is exiting looks like nothing, and the source will say so. */
  maps = hw_procfs_read (options->target.pid, "maps", NULL);
  if (maps == NULL || maps[0] == '\0')
    return TRUE;

  if (options->modes == HW_MODE_ALLOC) {
    g_set_error (
        error, HW_ERROR, HW_ERROR_UNSUPPORTED,
        _ ("Cannot count the allocations of %u: it is not a .NET process, so Hotwick has to start the program itself."),
        options->target.pid);
    return FALSE;
  }
  if (options->modes == HW_MODE_HEAP) {
    g_set_error (
        error, HW_ERROR, HW_ERROR_UNSUPPORTED,
        _ ("Cannot take snapshots of %u: it is not a .NET process. Have Hotwick start a Mono program. To find the leaks of a native one, start it with --mode=alloc."),
        options->target.pid);
    return FALSE;
  }
  g_set_error (
      error, HW_ERROR, HW_ERROR_UNSUPPORTED,
      _ ("Cannot attach to %u with the agent: only a .NET process can load it once it is running, and this is not one. Leave out --sampler, or have Hotwick start the program."),
      options->target.pid);
  return FALSE;
}

gboolean
hw_plan_init_environment (HwPlan *self, const HwOptions *options, GError **error)
{
  g_autofree char *unique = g_uuid_string_random ();

  *self = (HwPlan){
    .sampler = hw_options_get_sampler (options),
    .command.arguments = g_strdupv (options->target.command),
    .command.environment = hw_host_get_environment (error),
    .socket_name = g_strconcat ("hotwick-", unique, NULL),
  };
  if (self->command.environment == NULL)
    return FALSE;
  if (!hw_target_has_program (&options->target))
    return TRUE;

  if (hw_host_is_outside ()) {
    g_autofree char *here = g_get_current_dir ();

    hw_command_line_set (&self->command, "PWD", here);
  }
  if (options->folder != NULL) {
    g_autofree char *reached = hw_host_locate (options->folder);
    g_autofree char *inside = g_build_filename (reached, ".", NULL);
    g_autofree char *absolute = g_canonicalize_filename (options->folder, NULL);

    if (access (inside, X_OK) != 0)
      return hw_plan_refuse_folder (options->folder, errno, error);
    hw_command_line_set (&self->command, "PWD", absolute);
  }

  if (options->terminal) {
    hw_command_line_set (&self->command, "TERM", "xterm-256color");
    hw_command_line_set (&self->command, "COLORTERM", "truecolor");
    self->command.environment = g_environ_unsetenv (self->command.environment, "COLUMNS");
    self->command.environment = g_environ_unsetenv (self->command.environment, "LINES");
  }

  self->command.environment = hw_options_add_environment (options, self->command.environment);
  return TRUE;
}

gboolean
hw_plan_init (HwPlan *self, const HwOptions *options, GError **error)
{
  if (!hw_plan_init_environment (self, options, error))
    return FALSE;
  if (!hw_target_has_program (&options->target))
    return options->target.kind == HW_TARGET_SYSTEM ||
           (hw_procfs_check (options->target.pid, error) && plan_attach (self, options, error));

  if (options->built != NULL) {
    g_free (self->command.arguments[0]);
    self->command.arguments[0] = g_strdup (options->built);
  }
  return find_program (self, options->folder, error) &&
         check_program (self, options->folder, error);
}

void
hw_plan_clear (HwPlan *self)
{
  hw_command_line_clear (&self->command);
  g_free (self->why_no_agent);
  g_free (self->socket_name);
}
