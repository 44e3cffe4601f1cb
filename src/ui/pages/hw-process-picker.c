#include "config.h"

#include "ui/pages/hw-process-picker.h"

#include "engine/base/hw-compare.h"
#include "engine/runtimes/hw-runtimes.h"
#include "ui/pages/hw-process-row.h"

#include <glib/gi18n.h>

/* The first list knows only each process's use over its whole life, so the second comes soon. */
#define FIRST_PAUSE_MS 400
#define PAUSE_MS 1500
#define MAX_ROWS 100
#define LEAST_HEIGHT 200
#define OTHERS_HEIGHT 480 /* of the window, for what lies above and below the list */

struct _HwProcessPicker {
  AdwBin parent_instance;
  HwProcessList *processes;  /* NULL until the first is read */
  GCancellable *cancellable; /* while it is on screen */
  guint timer;
  GHashTable *rows; /* by pid */
  guint n_left_out; /* matches that have no row */

  GtkEditable *search;
  GtkWidget *scroller;
  GtkListBox *list;
  GtkAdjustment *scroll;
  GtkEventControllerMotion *pointer;
  GtkLabel *empty;
  GtkLabel *note;
};

G_DEFINE_FINAL_TYPE (HwProcessPicker, hw_process_picker, ADW_TYPE_BIN)

static guint changed_signal;

static void read_processes (HwProcessPicker *self);

static HwProcessRow *
find_row (HwProcessPicker *self, const HwListedProcess *process)
{
  HwProcessRow *row = g_hash_table_lookup (self->rows, GUINT_TO_POINTER (process->pid));

  return row != NULL && hw_process_row_shows (row, process) ? row : NULL;
}

/* The busiest first, and then the newest. */
static int
compare_use (gconstpointer first, gconstpointer second)
{
  const HwListedProcess *a = *(HwListedProcess *const *) first;
  const HwListedProcess *b = *(HwListedProcess *const *) second;

  if (a->cpu != b->cpu)
    return a->cpu > b->cpu ? -1 : 1;
  return (a->birth < b->birth) - (a->birth > b->birth);
}

static guint
get_old_rank (HwProcessPicker *self, gconstpointer element)
{
  HwProcessRow *row = find_row (self, *(HwListedProcess *const *) element);

  return row != NULL ? hw_process_row_get_rank (row) : G_MAXUINT;
}

static int
compare_old_ranks (gconstpointer first, gconstpointer second, gpointer self)
{
  guint a = get_old_rank (self, first), b = get_old_rank (self, second);

  return HW_COMPARE (a, b);
}

static int
compare_rows (GtkListBoxRow *a, GtkListBoxRow *b, gpointer unused)
{
  return (int) hw_process_row_get_rank (HW_PROCESS_ROW (a)) -
         (int) hw_process_row_get_rank (HW_PROCESS_ROW (b));
}

/* Returns a new array of what belongs to the list. */
static GPtrArray *
list_matches (HwProcessPicker *self, gboolean keep_order)
{
  g_autofree char *text = g_utf8_casefold (gtk_editable_get_text (self->search), -1);
  g_auto (GStrv) words = g_strsplit (text, " ", -1);
  GArray *all = self->processes->processes;
  GPtrArray *matches = g_ptr_array_new ();

  for (guint i = 0; i < all->len; i++) {
    if (hw_process_matches (&g_array_index (all, HwListedProcess, i), words))
      g_ptr_array_add (matches, &g_array_index (all, HwListedProcess, i));
  }
  g_ptr_array_sort (matches, compare_use);
  if (keep_order)
    g_ptr_array_sort_with_data (matches, compare_old_ranks, self);
  return matches;
}

static void
show_note (HwProcessPicker *self)
{
  const HwListedProcess *chosen = hw_process_picker_get_chosen (self);
  g_autofree char *more =
      g_strdup_printf (ngettext ("Search to find the %u other process.",
                                 "Search to find the %u other processes.", self->n_left_out),
                       self->n_left_out);
  const char *note = _ ("Processes that you have no right to record are not listed.");

  if (chosen != NULL && chosen->runtime != NULL && chosen->runtime->id == HW_RUNTIME_MONO)
    note = _ ("Mono’s methods get names only if Hotwick starts the program.");
  else if (self->n_left_out > 0)
    note = more;
  gtk_label_set_label (self->note, note);
}

static void
show_matches (HwProcessPicker *self, gboolean keep_order)
{
  g_autoptr (GPtrArray) matches = list_matches (self, keep_order);
  const HwListedProcess *chosen = hw_process_picker_get_chosen (self);
  GHashTable *rows = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) unused = NULL;
  GHashTableIter iter;
  gpointer old;

  for (guint i = 0; i < matches->len; i++) {
    const HwListedProcess *process = matches->pdata[i];
    HwProcessRow *row = find_row (self, process);

    if (i >= MAX_ROWS && process != chosen)
      continue;
    if (row != NULL) {
      g_hash_table_remove (self->rows, GUINT_TO_POINTER (process->pid));
      hw_process_row_update (row, process, i);
    } else {
      row = g_object_new (HW_TYPE_PROCESS_ROW, NULL);
      hw_process_row_update (row, process, i);
      gtk_list_box_append (self->list, GTK_WIDGET (row));
    }
    g_hash_table_insert (rows, GUINT_TO_POINTER (process->pid), row);
  }

  unused = self->rows;
  self->rows = rows;
  for (g_hash_table_iter_init (&iter, unused); g_hash_table_iter_next (&iter, NULL, &old);)
    gtk_list_box_remove (self->list, old);
  gtk_list_box_invalidate_sort (self->list);
  gtk_label_set_label (self->empty, _ ("No Matching Processes"));
  self->n_left_out = matches->len - g_hash_table_size (rows);
  show_note (self);
}

static void
on_search_changed (HwProcessPicker *self)
{
  if (self->processes == NULL)
    return;
  show_matches (self, FALSE);
  gtk_adjustment_set_value (self->scroll, 0);
  if (g_hash_table_size (self->rows) == 1)
    gtk_list_box_select_row (self->list, gtk_list_box_get_row_at_index (self->list, 0));
}

static void
on_timer (gpointer data)
{
  HwProcessPicker *self = data;

  self->timer = 0;
  read_processes (self);
}

/* Rows must not move from under the pointer, nor take the chosen one out of sight. */
static gboolean
is_in_use (HwProcessPicker *self)
{
  return gtk_event_controller_motion_contains_pointer (self->pointer) ||
         gtk_list_box_get_selected_row (self->list) != NULL;
}

static void
on_read (GObject *object, GAsyncResult *result, gpointer unused)
{
  HwProcessPicker *self = HW_PROCESS_PICKER (object);
  HwProcessList *processes = g_task_propagate_pointer (G_TASK (result), NULL);
  g_autoptr (HwProcessList) before = NULL;

  if (processes == NULL)
    return;
  before = self->processes;
  self->processes = processes;
  if (before == NULL)
    on_search_changed (self);
  else
    show_matches (self, is_in_use (self));
  self->timer = g_timeout_add_once (before == NULL ? FIRST_PAUSE_MS : PAUSE_MS, on_timer, self);
}

static void
read_in_thread (GTask *task, gpointer object, gpointer before, GCancellable *cancellable)
{
  g_task_return_pointer (task, hw_process_list_read (before, hw_runtimes_find_in_maps),
                         (GDestroyNotify) hw_process_list_unref);
}

static void
read_processes (HwProcessPicker *self)
{
  g_autoptr (GTask) task = g_task_new (self, self->cancellable, on_read, NULL);

  if (self->processes != NULL)
    g_task_set_task_data (task, hw_process_list_ref (self->processes),
                          (GDestroyNotify) hw_process_list_unref);
  g_task_run_in_thread (task, read_in_thread);
}

static GdkSurface *
get_surface (GtkWidget *widget)
{
  return gtk_native_get_surface (gtk_widget_get_native (widget));
}

/* The page around the list scrolls, and so has no spare room to hand down. */
static void
fit_window (HwProcessPicker *self)
{
  int room = gdk_surface_get_height (get_surface (GTK_WIDGET (self))) - OTHERS_HEIGHT;

  gtk_widget_set_size_request (self->scroller, -1, MAX (room, LEAST_HEIGHT));
}

static void
map (GtkWidget *widget)
{
  HwProcessPicker *self = HW_PROCESS_PICKER (widget);

  GTK_WIDGET_CLASS (hw_process_picker_parent_class)->map (widget);
  g_signal_connect_swapped (get_surface (widget), "notify::height", G_CALLBACK (fit_window), self);
  fit_window (self);
  self->cancellable = g_cancellable_new ();
  read_processes (self);
}

static void
unmap (GtkWidget *widget)
{
  HwProcessPicker *self = HW_PROCESS_PICKER (widget);

  g_signal_handlers_disconnect_by_func (get_surface (widget), fit_window, self);
  g_cancellable_cancel (self->cancellable);
  g_clear_object (&self->cancellable);
  g_clear_handle_id (&self->timer, g_source_remove);
  GTK_WIDGET_CLASS (hw_process_picker_parent_class)->unmap (widget);
}

static void
record (GtkWidget *self)
{
  gtk_widget_activate_action (self, "win.record", NULL);
}

static void
on_chosen (HwProcessPicker *self)
{
  show_note (self);
  g_signal_emit (self, changed_signal, 0);
}

static gboolean
on_search_key (HwProcessPicker *self, guint key)
{
  GtkListBoxRow *first = gtk_list_box_get_row_at_index (self->list, 0);

  if (key != GDK_KEY_Down || first == NULL)
    return FALSE;
  gtk_list_box_select_row (self->list, first);
  return gtk_widget_grab_focus (GTK_WIDGET (first));
}

static gboolean
grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (HW_PROCESS_PICKER (widget)->search));
}

/* The list lets go of its selection as it is taken apart, when its neighbours may have gone. */
static void
dispose (GObject *object)
{
  HwProcessPicker *self = HW_PROCESS_PICKER (object);

  if (self->list != NULL)
    g_signal_handlers_disconnect_by_data (g_steal_pointer (&self->list), self);
  G_OBJECT_CLASS (hw_process_picker_parent_class)->dispose (object);
}

static void
finalize (GObject *object)
{
  HwProcessPicker *self = HW_PROCESS_PICKER (object);

  g_clear_pointer (&self->processes, hw_process_list_unref);
  g_hash_table_unref (self->rows);
  G_OBJECT_CLASS (hw_process_picker_parent_class)->finalize (object);
}

static void
hw_process_picker_class_init (HwProcessPickerClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = dispose;
  G_OBJECT_CLASS (klass)->finalize = finalize;
  widget_class->map = map;
  widget_class->unmap = unmap;
  widget_class->grab_focus = grab_focus;
  changed_signal = g_signal_new ("changed", HW_TYPE_PROCESS_PICKER, G_SIGNAL_RUN_LAST, 0, NULL,
                                 NULL, NULL, G_TYPE_NONE, 0);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/hotwick/Hotwick/pages/hw-process-picker.ui");
  gtk_widget_class_bind_template_child (widget_class, HwProcessPicker, search);
  gtk_widget_class_bind_template_child (widget_class, HwProcessPicker, scroller);
  gtk_widget_class_bind_template_child (widget_class, HwProcessPicker, list);
  gtk_widget_class_bind_template_child (widget_class, HwProcessPicker, scroll);
  gtk_widget_class_bind_template_child (widget_class, HwProcessPicker, pointer);
  gtk_widget_class_bind_template_child (widget_class, HwProcessPicker, empty);
  gtk_widget_class_bind_template_child (widget_class, HwProcessPicker, note);
  gtk_widget_class_bind_template_callback (widget_class, on_search_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_search_key);
  gtk_widget_class_bind_template_callback (widget_class, on_chosen);
  gtk_widget_class_bind_template_callback (widget_class, record);
}

static void
hw_process_picker_init (HwProcessPicker *self)
{
  self->rows = g_hash_table_new (NULL, NULL);
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_list_box_set_sort_func (self->list, compare_rows, NULL, NULL);
}

const HwListedProcess *
hw_process_picker_get_chosen (HwProcessPicker *self)
{
  HwProcessRow *row = HW_PROCESS_ROW (gtk_list_box_get_selected_row (self->list));
  const HwListedProcess *process =
      row != NULL ? hw_process_list_find (self->processes, hw_process_row_get_pid (row)) : NULL;

  return row != NULL && hw_process_row_shows (row, process) ? process : NULL;
}
