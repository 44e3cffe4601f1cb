/* Recording again, but in another mode or with more events. */

#include "config.h"

#include "ui/shell/hw-window-private.h"

#include "engine/recording/hw-option-table.h"
#include "engine/runtimes/hw-runtimes.h"
#include "ui/pages/hw-plain-text.h"

#include <glib/gi18n.h>

static HwTargetSet
get_target_set (HwDocument *document)
{
  const HwTarget *target =
      document->session != NULL ? &hw_session_get_options (document->session)->target : NULL;

  if (target == NULL || target->kind == HW_TARGET_PROGRAM)
    return HW_FOR_PROGRAM;
  if (target->kind == HW_TARGET_SYSTEM)
    return HW_FOR_SYSTEM;
  return hw_runtimes_can_attach (target->pid) ? HW_FOR_AGENT_PROCESS : HW_FOR_PLAIN_PROCESS;
}

void
hw_window_fill_modes (HwWindow *self)
{
  HwTargetSet targets = get_target_set (self->document);

  /* An item must not go away while its click is being handled. */
  if (targets == self->modes_for)
    return;
  self->modes_for = targets;
  g_menu_remove_all (self->modes_menu);
  for (const HwChoice *mode = hw_modes_list (); mode->name != NULL; mode++) {
    if (hw_modes_apply (mode->flags, targets))
      hw_plain_menu_append (self->modes_menu, _ (mode->title), "win.record-mode",
                            g_variant_new_string (mode->name));
  }
}

/* What went only with the old mode would have the new one refused. */
static void
change_mode (HwOptions *options, HwModes modes)
{
  if (options->modes == modes)
    return;

  options->modes = modes;
  options->sampler = HW_SAMPLER_AUTO;
  for (const HwOption *option = hw_option_table_list (); option->name != NULL; option++) {
    if (!option->needs_kernel && (option->modes == 0 || (option->modes & modes) != 0))
      continue;
    if (option->type == HW_OPTION_TEXT)
      g_clear_pointer (&hw_option_field (option, char *, options), g_free);
    else if (option->type == HW_OPTION_SECONDS)
      hw_option_field (option, gint64, options) = option->initial;
    else if (option->type == HW_OPTION_SWITCH || option->type == HW_OPTION_COUNT)
      hw_option_field (option, guint, options) = option->initial;
  }
}

static void
record_mode (GtkWidget *widget, const char *action, GVariant *parameter)
{
  HwWindow *self = HW_WINDOW (widget);
  const char *name = g_variant_get_string (parameter, NULL);
  HwModes modes;

  if (!hw_modes_parse (name, &modes, NULL))
    return;
  if (self->document->session != NULL) {
    g_autoptr (HwOptions) options =
        hw_options_copy (hw_session_get_options (self->document->session));

    change_mode (options, modes);
    hw_window_start_asking (self, options);
  } else {
    g_object_set (hw_window_propose_command (self), "mode", name, NULL);
  }
}

static void
record_async (GtkWidget *widget, const char *action, GVariant *unused)
{
  HwWindow *self = HW_WINDOW (widget);

  if (self->document->session != NULL) {
    g_autoptr (HwOptions) options =
        hw_options_copy (hw_session_get_options (self->document->session));

    options->events |= HW_EVENTS_ASYNC;
    hw_window_start_asking (self, options);
  } else {
    g_autofree char *events = hw_events_to_string (HW_DEFAULT_EVENTS | HW_EVENTS_ASYNC);

    g_object_set (hw_window_propose_command (self), "events", events, NULL);
  }
}

void
hw_window_install_again_actions (GtkWidgetClass *widget_class)
{
  gtk_widget_class_install_action (widget_class, "win.record-mode", "s", record_mode);
  gtk_widget_class_install_action (widget_class, "win.record-async", NULL, record_async);
}
