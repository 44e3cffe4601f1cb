#include "config.h"

#include "ui/views/source/hw-source-page.h"

#include "engine/query/hw-exact.h"
#include "engine/query/hw-text.h"
#include "ui/analysis/hw-analysis-watch.h"
#include "ui/compat/hw-banner.h"
#include "ui/compat/hw-file-dialog.h"
#include "ui/views/common/hw-placeholder.h"
#include "ui/views/common/hw-style.h"
#include "ui/views/source/hw-cost-gutter.h"
#include "ui/views/source/hw-source-buffer.h"
#include "ui/views/source/hw-source-finder.h"

#include <glib/gi18n.h>

struct _HwSourcePage {
  GtkBox parent_instance;

  HwAnalysis *analysis;
  GtkWidget *header;
  GtkLabel *path;
  GtkWidget *hot_button;
  HwBanner *banner;
  HwPlaceholder *placeholder;
  GtkTextView *view;
  GtkSourceBuffer *buffer;
  HwCostGutter *gutter;

  char *asked; /* the recorded path and digest of the file being shown or read */
  GCancellable *reading;
  GError *error;
  gboolean changed_since;
  HwKey *scrolled_to;
};

G_DEFINE_FINAL_TYPE (HwSourcePage, hw_source_page, GTK_TYPE_BOX)

static void update (GtkWidget *widget, HwParts changed);

static void
go_to_hot_line (GtkWidget *widget, const char *action, GVariant *parameter)
{
  HwSourcePage *self = HW_SOURCE_PAGE (widget);
  const HwLineCosts *costs = hw_analysis_get_lines (self->analysis);
  GtkTextBuffer *buffer = GTK_TEXT_BUFFER (self->buffer);
  guint32 line = costs ? costs->hot_line : 0;
  GtkTextIter iter;

  if (costs != NULL && costs->first_line > 0 &&
      (line == 0 || hw_profile_has_coverage (costs->profile)))
    line = costs->first_line;
  gtk_text_buffer_get_iter_at_line (buffer, &iter, (int) CLAMP (line, 1, G_MAXINT) - 1);
  gtk_text_buffer_place_cursor (buffer, &iter);
  gtk_text_view_scroll_to_mark (self->view, gtk_text_buffer_get_insert (buffer), 0, TRUE, 1, 0.4);
}

/* The task's data is the path, the digest and, if the user has just chosen one, a folder. */
static void
find_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const char *const *request = data;
  HwFoundSource *found = NULL;
  GError *error = NULL;

  if (request[2] == NULL || hw_source_remember_folder (request[2], &error))
    found = hw_source_find (request[0], request[1], &error);
  if (found != NULL)
    g_task_return_pointer (task, found, (GDestroyNotify) hw_found_source_free);
  else
    g_task_return_error (task, error);
}

static void
set_buffer (HwSourcePage *self, GtkSourceBuffer *buffer)
{
  gtk_text_view_set_buffer (self->view, GTK_TEXT_BUFFER (buffer));
  self->buffer = buffer;
}

static void
file_loaded (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GtkSourceBuffer) buffer = NULL;
  g_autoptr (GError) error = NULL;
  HwSourcePage *self = data;

  buffer = hw_source_buffer_load_finish (result, &error);
  /* The page may be gone. */
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;

  g_clear_object (&self->reading);
  self->error = g_steal_pointer (&error);
  if (buffer != NULL)
    set_buffer (self, buffer);
  update (GTK_WIDGET (self), 0);
}

static void
file_found (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (HwFoundSource) found = g_task_propagate_pointer (G_TASK (result), &error);
  g_autofree char *path = found ? g_filename_display_name (found->path) : NULL;
  HwSourcePage *self = data;

  if (found != NULL) {
    self->changed_since = found->changed;
    hw_label_take_text (self->path, hw_text_printable (path));
    hw_source_buffer_load (path, found->bytes, self->reading, file_loaded, self);
  } else if (!g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED)) {
    g_clear_object (&self->reading);
    self->error = g_steal_pointer (&error);
    update (GTK_WIDGET (self), 0);
  }
}

static void
stop_reading (HwSourcePage *self)
{
  g_cancellable_cancel (self->reading);
  g_clear_object (&self->reading);
  g_clear_error (&self->error);
  g_clear_pointer (&self->scrolled_to, hw_key_free);
  g_clear_pointer (&self->asked, g_free);
}

static void
start_reading (HwSourcePage *self, const HwLineCosts *costs, const char *folder)
{
  const HwSourceFile *file = &costs->profile->files[costs->file];
  const char *request[] = { costs->profile->strings[file->path],
                            costs->profile->strings[file->digest], folder, NULL };
  g_autofree char *asked = g_strconcat (request[0], "\n", request[1], NULL);
  g_autoptr (GTask) task = NULL;

  if (folder == NULL && g_strcmp0 (asked, self->asked) == 0)
    return;

  stop_reading (self);
  self->asked = g_steal_pointer (&asked);
  self->reading = g_cancellable_new ();
  gtk_text_buffer_set_text (GTK_TEXT_BUFFER (self->buffer), "", 0);
  task = g_task_new (NULL, self->reading, file_found, self);
  g_task_set_task_data (task, g_strdupv ((char **) request), (GDestroyNotify) g_strfreev);
  g_task_run_in_thread (task, find_in_thread);
}

static void
folder_chosen (gpointer widget, const char *folder)
{
  const HwLineCosts *costs = hw_analysis_get_lines (HW_SOURCE_PAGE (widget)->analysis);

  if (folder != NULL && costs != NULL && costs->file != HW_NONE)
    start_reading (widget, costs, folder);
}

static void
use_folder (GtkWidget *widget, const char *action, GVariant *parameter)
{
  folder_chosen (widget, g_variant_get_bytestring (parameter));
}

static void
choose_folder (GtkWidget *widget, const char *action, GVariant *parameter)
{
  hw_file_dialog_present (&(HwFileDialog){ HW_FILE_FOLDER, _ ("Choose the Source Folder") }, widget,
                          folder_chosen);
}

static void
banner_clicked (GtkWidget *self)
{
  choose_folder (self, NULL, NULL);
}

/* Returns whether there is a file to show. */
static gboolean
check_file (HwSourcePage *self, const HwLineCosts *costs)
{
  const HwKey *key = hw_analysis_get_selection (self->analysis);
  g_autofree char *message = NULL;

  if (key == NULL || key->kind != HW_ITEM_FUNCTION) {
    hw_placeholder_show (self->placeholder, "text-x-generic-symbolic", _ ("No Function Selected"),
                         _ ("Double-click a function to see what each of its lines cost."), NULL,
                         NULL);
    return FALSE;
  }
  if (costs == NULL)
    return FALSE;

  if (costs->file == HW_NONE) {
    g_autofree char *fitted = hw_text_fit (key->name, 60);
    g_autofree char *name = hw_text_printable (fitted);

    message = g_strdup_printf (_ ("The profile has no lines for “%s”. Build it with -g, or install "
                                  "its debug symbols, and record again."),
                               name);
    hw_placeholder_show (self->placeholder, "text-x-generic-symbolic", _ ("No Line Information"),
                         message, NULL, NULL);
    return FALSE;
  }

  start_reading (self, costs, NULL);
  if (self->error != NULL) {
    message = hw_text_printable (self->error->message);
    hw_placeholder_show (self->placeholder, "folder-open-symbolic", _ ("Cannot Open Source File"),
                         message, _ ("Choose Folder…"), "source.choose-folder");
  }
  return self->error == NULL && self->reading == NULL;
}

static void
update (GtkWidget *widget, HwParts changed)
{
  HwSourcePage *self = HW_SOURCE_PAGE (widget);
  HwLineCosts *costs = hw_analysis_get_lines (self->analysis);
  const HwKey *key = hw_analysis_get_selection (self->analysis);
  HwCoverage *coverage = hw_analysis_get_coverage (self->analysis);
  gboolean shown =
      hw_placeholder_check (self->placeholder, self->analysis) && check_file (self, costs);

  gtk_source_buffer_set_style_scheme (
      self->buffer, gtk_source_style_scheme_manager_get_scheme (
                        gtk_source_style_scheme_manager_get_default (),
                        hw_palette_of (widget).dark ? "Adwaita-dark" : "Adwaita"));
  hw_cost_gutter_set_costs (self->gutter, shown && !coverage ? costs : NULL);
  hw_cost_gutter_set_marks (self->gutter, coverage,
                            shown && coverage ? hw_coverage_find_file (coverage, costs->file)
                                              : NULL);
  gtk_widget_set_visible (self->hot_button, coverage == NULL);
  gtk_widget_set_visible (self->header, shown);
  gtk_widget_set_opacity (GTK_WIDGET (self->view), shown);
  hw_banner_set_revealed (self->banner, shown && self->changed_since);

  if (shown && !hw_key_equal (key, self->scrolled_to)) {
    g_clear_pointer (&self->scrolled_to, hw_key_free);
    self->scrolled_to = hw_key_copy (key);
    go_to_hot_line (widget, NULL, NULL);
  }
}

static void
hw_source_page_dispose (GObject *object)
{
  stop_reading (HW_SOURCE_PAGE (object));
  G_OBJECT_CLASS (hw_source_page_parent_class)->dispose (object);
}

static void
hw_source_page_class_init (HwSourcePageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_source_init ();
  g_type_ensure (HW_TYPE_BANNER);
  G_OBJECT_CLASS (klass)->dispose = hw_source_page_dispose;
  gtk_widget_class_install_action (widget_class, "source.go-to-hot-line", NULL, go_to_hot_line);
  gtk_widget_class_install_action (widget_class, "source.choose-folder", NULL, choose_folder);
  gtk_widget_class_install_action (widget_class, "source.use-folder", "ay", use_folder);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               HW_VIEWS_RESOURCE ("source/hw-source-page.ui"));
  gtk_widget_class_bind_template_child (widget_class, HwSourcePage, header);
  gtk_widget_class_bind_template_child (widget_class, HwSourcePage, path);
  gtk_widget_class_bind_template_child (widget_class, HwSourcePage, hot_button);
  gtk_widget_class_bind_template_child (widget_class, HwSourcePage, banner);
}

static void
hw_source_page_init (HwSourcePage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  hw_banner_set_title (self->banner,
                       _ ("This file has changed since the recording, so lines may not match"));
  hw_banner_set_button_label (self->banner, _ ("Choose Folder…"));
  g_signal_connect_swapped (self->banner, "button-clicked", G_CALLBACK (banner_clicked), self);

  self->view = g_object_new (GTK_SOURCE_TYPE_VIEW, "editable", FALSE, "monospace", TRUE,
                             "show-line-numbers", TRUE, "highlight-current-line", TRUE, "tab-width",
                             4, "left-margin", 6, "bottom-margin", 12, NULL);
  gtk_widget_set_direction (GTK_WIDGET (self->view), GTK_TEXT_DIR_LTR);
  hw_widget_set_label (self->view, _ ("Source"));
  self->buffer = GTK_SOURCE_BUFFER (gtk_text_view_get_buffer (self->view));
  gtk_text_buffer_set_enable_undo (GTK_TEXT_BUFFER (self->buffer), FALSE);
  self->gutter = g_object_new (HW_TYPE_COST_GUTTER, NULL);
  gtk_source_gutter_insert (
      gtk_source_view_get_gutter (GTK_SOURCE_VIEW (self->view), GTK_TEXT_WINDOW_LEFT),
      GTK_SOURCE_GUTTER_RENDERER (self->gutter), GTK_SOURCE_VIEW_GUTTER_POSITION_LINES - 1);

  self->placeholder =
      hw_placeholder_new (g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->view, NULL));
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->placeholder));
}

GtkWidget *
hw_source_page_new (HwAnalysis *analysis)
{
  HwSourcePage *self = g_object_new (HW_TYPE_SOURCE_PAGE, NULL);

  self->analysis = analysis;
  hw_analysis_watch (
      analysis, GTK_WIDGET (self),
      HW_PART_LINES | HW_PART_COVERAGE | HW_PART_TREE | HW_PART_SELECTION | HW_PART_STYLE, update);
  return GTK_WIDGET (self);
}
