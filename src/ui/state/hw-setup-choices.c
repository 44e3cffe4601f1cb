/* Which modes and options go with which target. */

#include "config.h"

#include "engine/base/hw-host.h"
#include "ui/state/hw-setup.h"

#include "engine/base/hw-error.h"
#include "engine/runtimes/hw-runtime.h"

#include <glib/gi18n.h>

#define PROGRAM (1 << HW_TARGET_PROGRAM)
#define PROCESS (1 << HW_TARGET_PROCESS)
#define SYSTEM (1 << HW_TARGET_SYSTEM)
#define DOTNET (SYSTEM << 1) /* a process that can load the agent as it runs */
#define ANY_MODE G_MAXUINT

static const char *const target_names[] = {
  [HW_TARGET_PROGRAM] = "program",
  [HW_TARGET_PROCESS] = "process",
  [HW_TARGET_SYSTEM] = "system",
};

/* A property that is not here always has an effect. */
static const struct {
  const char *name;
  guint targets;
  guint modes;
} uses[] = {
  { "program", PROGRAM, ANY_MODE },
  { "arguments", PROGRAM, ANY_MODE },
  { "folder", PROGRAM, ANY_MODE },
  { "environment", PROGRAM, ANY_MODE },
  { "events", PROGRAM | DOTNET, ANY_MODE },
  { "interval", PROGRAM | PROCESS | DOTNET | SYSTEM, HW_MODE_CPU | HW_MODE_WALL },
  { "children", PROGRAM | PROCESS, ANY_MODE },
  { "threads", PROGRAM | PROCESS | DOTNET, ANY_MODE },
  { "kernel", PROGRAM | PROCESS | DOTNET | SYSTEM, HW_MODE_CPU },
  { "loading", PROGRAM, HW_MODE_CPU },
  { "fold-recursion", PROGRAM, HW_MODE_CALLS },
  { "own-code", PROGRAM, HW_MODE_CALLS },
  { "alloc-interval", PROGRAM, HW_MODE_ALLOC },
  { "cover", PROGRAM, HW_MODE_COVERAGE },
};

static gboolean
parse_target (HwSetup *self, HwTargetKind *target, GError **error)
{
  g_autofree char *name = NULL;

  g_object_get (self, "target", &name, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (target_names); i++) {
    if (g_str_equal (name, target_names[i])) {
      *target = i;
      return TRUE;
    }
  }
  g_set_error (error, HW_ERROR, HW_ERROR_USAGE,
               _ ("There is no target “%s”. Choose from: program | process | system"), name);
  return FALSE;
}

gboolean
hw_setup_check_choices (HwSetup *self, GError **error)
{
  g_autofree char *mode = NULL;
  g_autofree char *kinds = NULL;
  HwTargetKind target;
  HwEvents events;
  HwModes modes;

  g_object_get (self, "mode", &mode, "events", &kinds, NULL);
  return parse_target (self, &target, error) && hw_modes_parse (mode, &modes, error) &&
         hw_events_parse (kinds, &events, error);
}

HwTargetKind
hw_setup_get_target (HwSetup *self)
{
  HwTargetKind target = HW_TARGET_PROGRAM;

  if (!hw_host_is_outside ())
    parse_target (self, &target, NULL);
  return target;
}

static guint
get_target_flag (HwSetup *self)
{
  guint flag = 1u << hw_setup_get_target (self);

  return flag == PROCESS && hw_runtime_can_attach (hw_setup_get_process (self)->runtime) ? DOTNET
                                                                                         : flag;
}

/* Waiting time needs the agent, and the exact modes need it from the program's start. */
gboolean
hw_setup_offers_mode (HwSetup *self, HwModes modes)
{
  guint target = get_target_flag (self);

  if (modes == HW_MODE_WALL && hw_host_is_outside ())
    return FALSE;
  return modes == HW_MODE_CPU || target == PROGRAM || (target == DOTNET && modes == HW_MODE_WALL);
}

const HwChoice *
hw_setup_get_mode (HwSetup *self)
{
  g_autofree char *name = NULL;
  HwModes modes;

  g_object_get (self, "mode", &name, NULL);
  if (!hw_modes_parse (name, &modes, NULL) || !hw_setup_offers_mode (self, modes))
    modes = HW_MODE_CPU;
  return hw_choices_find (hw_modes_list (), modes);
}

gboolean
hw_setup_uses (HwSetup *self, const char *name)
{
  if (hw_host_is_outside () && (g_str_equal (name, "kernel") || g_str_equal (name, "loading")))
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (uses); i++) {
    if (g_str_equal (uses[i].name, name))
      return (uses[i].targets & get_target_flag (self)) != 0 &&
             (uses[i].modes & hw_setup_get_mode (self)->flags) != 0;
  }
  return TRUE;
}
