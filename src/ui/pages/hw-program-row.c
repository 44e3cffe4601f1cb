#include "ui/pages/hw-program-row.h"

#include "ui/state/hw-completion.h"

#define MAX_SUGGESTIONS 6

struct _HwProgramRow {
  AdwEntryRow parent_instance;
  GtkListBox *list; /* not in a popover: one that is on screen does not shrink under X11 */
  GCancellable *search;
  gboolean typing;  /* the last change to the text came from a key */
  gboolean pasting; /* the next one comes from the clipboard */
  guint paste_idle;
};

G_DEFINE_FINAL_TYPE (HwProgramRow, hw_program_row, ADW_TYPE_ENTRY_ROW)

static guint pasted_signal;

static void
cancel_search (HwProgramRow *self)
{
  g_cancellable_cancel (self->search);
  g_clear_object (&self->search);
}

static void
dismiss (HwProgramRow *self)
{
  self->typing = FALSE;
  cancel_search (self);
  gtk_widget_set_visible (GTK_WIDGET (self->list), FALSE);
}

static void
search (GTask *task, gpointer source, gpointer text, GCancellable *cancellable)
{
  g_task_return_pointer (task, hw_complete_program (text, MAX_SUGGESTIONS),
                         (GDestroyNotify) g_strfreev);
}

static void
show_suggestions (GObject *source, GAsyncResult *result, gpointer data)
{
  g_auto (GStrv) names = g_task_propagate_pointer (G_TASK (result), NULL);
  HwProgramRow *self = data;
  const char *typed = g_task_get_task_data (G_TASK (result));
  GtkListBoxRow *old;
  graphene_rect_t bounds;
  gboolean useful;

  /* A cancelled search gives nothing, and then @self may be gone. */
  if (names == NULL)
    return;

  while ((old = gtk_list_box_get_row_at_index (self->list, 0)) != NULL)
    gtk_list_box_remove (self->list, GTK_WIDGET (old));
  for (gsize i = 0; names[i] != NULL; i++) {
    GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", names[i], "xalign", 0.0, "ellipsize",
                                     PANGO_ELLIPSIZE_START, "max-width-chars", 1, NULL);

    gtk_list_box_append (
        self->list, g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", label, "focusable", FALSE, NULL));
  }

  if (gtk_widget_compute_bounds (GTK_WIDGET (self), gtk_widget_get_parent (GTK_WIDGET (self->list)),
                                 &bounds))
    gtk_widget_set_margin_top (GTK_WIDGET (self->list),
                               (int) (bounds.origin.y + bounds.size.height));
  /* After a whole name, the next click is meant for the row that the list would cover. */
  useful = names[0] != NULL && !g_strv_contains ((const char *const *) names, typed);
  gtk_widget_set_visible (GTK_WIDGET (self->list), useful);
}

static void
announce_paste (gpointer data)
{
  HwProgramRow *self = data;

  self->paste_idle = 0;
  self->pasting = FALSE;
  dismiss (self);
  g_signal_emit (self, pasted_signal, 0);
  gtk_editable_set_position (GTK_EDITABLE (self), -1);
}

static void
on_paste (HwProgramRow *self)
{
  self->pasting = TRUE;
}

static void
on_changed (HwProgramRow *self)
{
  g_autoptr (GTask) task = NULL;

  /* Not at once: the entry is in the midst of its change. */
  if (self->pasting && self->paste_idle == 0)
    self->paste_idle = g_idle_add_once (announce_paste, self);
  if (!self->typing)
    return;
  cancel_search (self);
  gtk_list_box_unselect_all (self->list);
  self->search = g_cancellable_new ();
  task = g_task_new (NULL, self->search, show_suggestions, self);
  g_task_set_task_data (task, g_strdup (gtk_editable_get_text (GTK_EDITABLE (self))), g_free);
  g_task_run_in_thread (task, search);
}

static void
accept (HwProgramRow *self, GtkListBoxRow *row)
{
  g_autofree char *name =
      g_strdup (gtk_label_get_text (GTK_LABEL (gtk_list_box_row_get_child (row))));

  dismiss (self);
  self->typing = g_str_has_suffix (name, "/");
  gtk_editable_set_text (GTK_EDITABLE (self), name);
  gtk_editable_set_position (GTK_EDITABLE (self), -1);
}

/* So that the keyboard stays with the entry. */
static void
on_pressed (GtkGesture *gesture)
{
  gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_CLAIMED);
}

/* Not on the press: with the list gone, the release would go to the row beneath it. */
static void
on_released (GtkGesture *gesture, int count, double x, double y, HwProgramRow *self)
{
  GtkListBoxRow *row = gtk_list_box_get_row_at_y (self->list, (int) y);

  if (row != NULL)
    accept (self, row);
}

static gboolean
on_key_pressed (HwProgramRow *self, guint key)
{
  GtkListBoxRow *selected = gtk_list_box_get_selected_row (self->list);
  int index = selected != NULL ? gtk_list_box_row_get_index (selected) : -1;
  gboolean shown = gtk_widget_get_visible (GTK_WIDGET (self->list));

  /* The key is for one of the row's buttons. */
  if (!gtk_widget_is_focus (GTK_WIDGET (gtk_editable_get_delegate (GTK_EDITABLE (self))))) {
    dismiss (self);
    return FALSE;
  }

  switch (key) {
  case GDK_KEY_Down:
  case GDK_KEY_Up:
    if (shown)
      gtk_list_box_select_row (self->list, gtk_list_box_get_row_at_index (
                                               self->list, index + (key == GDK_KEY_Up ? -1 : 1)));
    return shown;
  case GDK_KEY_Return:
  case GDK_KEY_KP_Enter:
  case GDK_KEY_Tab:
    if (shown && selected != NULL)
      accept (self, selected);
    else
      dismiss (self);
    return shown && selected != NULL;
  case GDK_KEY_Escape:
    dismiss (self);
    return shown;
  default:
    self->typing = TRUE;
    return FALSE;
  }
}

static void
unmap (GtkWidget *widget)
{
  dismiss (HW_PROGRAM_ROW (widget));
  HW_PROGRAM_ROW (widget)->pasting = FALSE;
  g_clear_handle_id (&HW_PROGRAM_ROW (widget)->paste_idle, g_source_remove);
  GTK_WIDGET_CLASS (hw_program_row_parent_class)->unmap (widget);
}

static void
finalize (GObject *object)
{
  HwProgramRow *self = HW_PROGRAM_ROW (object);

  cancel_search (self);
  g_object_unref (self->list);
  G_OBJECT_CLASS (hw_program_row_parent_class)->finalize (object);
}

static void
hw_program_row_class_init (HwProgramRowClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
  GTK_WIDGET_CLASS (klass)->unmap = unmap;
  pasted_signal = g_signal_new ("pasted", HW_TYPE_PROGRAM_ROW, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 0);
}

static void
hw_program_row_init (HwProgramRow *self)
{
  GtkEventController *keys = gtk_event_controller_key_new ();
  GtkEventController *click = GTK_EVENT_CONTROLLER (gtk_gesture_click_new ());
  GtkEventController *focus = gtk_event_controller_focus_new ();

  self->list = g_object_ref_sink (g_object_new (GTK_TYPE_LIST_BOX, "visible", FALSE, "can-focus",
                                                FALSE, "valign", GTK_ALIGN_START, NULL));
  gtk_widget_add_css_class (GTK_WIDGET (self->list), "suggestions");
  gtk_widget_add_css_class (GTK_WIDGET (self->list), "navigation-sidebar");
  gtk_event_controller_set_propagation_phase (click, GTK_PHASE_CAPTURE);
  g_signal_connect (click, "pressed", G_CALLBACK (on_pressed), NULL);
  g_signal_connect (click, "released", G_CALLBACK (on_released), self);
  gtk_widget_add_controller (GTK_WIDGET (self->list), click);

  gtk_event_controller_set_propagation_phase (keys, GTK_PHASE_CAPTURE);
  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (on_key_pressed), self);
  g_signal_connect_swapped (focus, "leave", G_CALLBACK (dismiss), self);
  gtk_widget_add_controller (GTK_WIDGET (self), keys);
  gtk_widget_add_controller (GTK_WIDGET (self), focus);
  g_signal_connect (self, "changed", G_CALLBACK (on_changed), NULL);
  g_signal_connect_swapped (gtk_editable_get_delegate (GTK_EDITABLE (self)), "paste-clipboard",
                            G_CALLBACK (on_paste), self);
}

GtkWidget *
hw_program_row_get_suggestions (HwProgramRow *self)
{
  return GTK_WIDGET (self->list);
}
