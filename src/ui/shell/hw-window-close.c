/* Closing a session or the window, without losing a recording. */

#include "config.h"

#include "ui/shell/hw-window-private.h"

#include "ui/compat/hw-dialogs.h"
#include "ui/state/hw-settings.h"

#include <glib/gi18n.h>

static void
remember_size (GtkWindow *window)
{
  GSettings *settings = hw_settings_get ();
  int width, height;

  gtk_window_get_default_size (window, &width, &height);
  g_settings_set_int (settings, "window-width", CLAMP (width, 360, 16384));
  g_settings_set_int (settings, "window-height", CLAMP (height, 300, 16384));
  g_settings_set_boolean (settings, "window-maximized", gtk_window_is_maximized (window));
}

static void
go (HwWindow *self)
{
  HwLeave where = self->leaving;

  self->leaving = HW_LEAVE_NOT;
  if (where == HW_LEAVE_SESSION) {
    hw_window_set_document (self, NULL);
  } else if (where == HW_LEAVE_WINDOW) {
    remember_size (GTK_WINDOW (self));
    gtk_window_destroy (GTK_WINDOW (self));
  } else {
    hw_window_update (self);
  }
}

void
hw_window_resume_leaving (HwWindow *self, gboolean saved)
{
  if (!saved)
    self->leaving = HW_LEAVE_NOT;
  go (self);
}

void
hw_window_save_if_due (HwWindow *self)
{
  if (self->save_due && !self->document->live && self->job == NULL) {
    self->save_due = FALSE;
    hw_window_save (self);
  }
}

static void
on_answer (GObject *alert, const char *answer, HwWindow *self)
{
  GtkCheckButton *end_program = g_object_get_data (alert, "end-program");

  if (self->document == NULL || g_str_equal (answer, "cancel")) {
    hw_window_resume_leaving (self, FALSE);
    return;
  }

  hw_document_stop (self->document,
                    end_program != NULL && gtk_check_button_get_active (end_program));
  if (g_str_equal (answer, "save")) {
    self->save_due = TRUE;
    hw_window_update (self);
    hw_window_save_if_due (self);
  } else {
    self->document->unwanted = TRUE;
    go (self);
  }
}

static void
ask (HwWindow *self)
{
  const HwResponse responses[] = {
    { "cancel", _ ("_Cancel") },
    { "discard", _ ("_Discard"), ADW_RESPONSE_DESTRUCTIVE },
    { "save", _ ("_Save…"), ADW_RESPONSE_SUGGESTED },
    { NULL },
  };
  gboolean recording = hw_document_is_recording (self->document);
  g_autofree char *body = g_strdup_printf (
      self->document->draft == NULL
          ? _ ("The names that were found for “%s” will be lost if it is not saved.")
      : recording
          ? _ ("“%s” is still being recorded. A recording that is not saved will be permanently lost.")
          : _ ("The recording of “%s” will be permanently lost if it is not saved."),
      self->document->name);
  GtkWidget *end_program = NULL;
  GtkWidget *alert;

  if (hw_document_can_end_program (self->document)) {
    end_program = gtk_check_button_new_with_mnemonic (_ ("Also _end the program"));
    gtk_widget_set_halign (end_program, GTK_ALIGN_CENTER);
  }
  alert = hw_alert_present (GTK_WIDGET (self),
                            recording ? _ ("Stop and Save Recording?") : _ ("Save Recording?"),
                            body, end_program, responses);
  g_object_set_data (G_OBJECT (alert), "end-program", end_program);
  g_signal_connect_object (alert, "response", G_CALLBACK (on_answer), self, 0);
  hw_window_update (self);
}

void
hw_window_leave (HwWindow *self, HwLeave where)
{
  gboolean under_way = self->leaving != HW_LEAVE_NOT || self->saving;

  self->leaving = MAX (self->leaving, where);
  if (under_way)
    return;
  if (self->document != NULL && hw_document_needs_saving (self->document))
    ask (self);
  else
    go (self);
}
