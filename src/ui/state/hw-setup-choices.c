/* The form's target and mode, and which of its fields go with them. */

#include "config.h"

#include "engine/base/hw-host.h"
#include "ui/state/hw-setup.h"

#include "engine/base/hw-error.h"
#include "engine/recording/hw-option-table.h"
#include "engine/runtimes/hw-runtime.h"

#include <glib/gi18n.h>

static const char *const target_names[] = {
  [HW_TARGET_PROGRAM] = "program",
  [HW_TARGET_PROCESS] = "process",
  [HW_TARGET_SYSTEM] = "system",
};

/* The properties that describe a program. The engine's table has the rules for the options. */
static const char *const program_fields[] = { "program",     "arguments", "folder",
                                              "environment", "input",     NULL };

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

HwTargetSet
hw_setup_get_target_set (HwSetup *self)
{
  HwTargetKind kind = hw_setup_get_target (self);

  if (kind != HW_TARGET_PROCESS)
    return kind == HW_TARGET_PROGRAM ? HW_FOR_PROGRAM : HW_FOR_SYSTEM;
  return hw_runtime_can_attach (hw_setup_get_process (self)->runtime) ? HW_FOR_AGENT_PROCESS
                                                                      : HW_FOR_PLAIN_PROCESS;
}

gboolean
hw_setup_offers_mode (HwSetup *self, HwModes modes)
{
  return hw_modes_apply (modes, hw_setup_get_target_set (self));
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
  const HwOption *option = hw_option_table_find (name);

  if (option != NULL)
    return hw_option_applies (option, hw_setup_get_target_set (self),
                              hw_setup_get_mode (self)->flags);
  return hw_setup_get_target (self) == HW_TARGET_PROGRAM || !g_strv_contains (program_fields, name);
}
