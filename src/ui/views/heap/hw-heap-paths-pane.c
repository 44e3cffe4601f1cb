#include "config.h"

#include "ui/views/heap/hw-heap-paths-pane.h"

#include "engine/query/hw-heap-paths.h"
#include "engine/query/hw-heap-text.h"
#include "ui/analysis/hw-analysis-watch.h"
#include "ui/views/common/hw-style.h"

#include <glib/gi18n.h>

#define MAX_PATHS 20

struct _HwHeapPathsPane {
  AdwBin parent_instance;

  HwAnalysis *analysis;
  GtkScrolledWindow *scroller;
  GtkLabel *title;
  GtkWidget *all_button;
  GtkListBox *list;
  GtkLabel *note;
};

G_DEFINE_FINAL_TYPE (HwHeapPathsPane, hw_heap_paths_pane, ADW_TYPE_BIN)

static void
add_step (GtkBox *box, const HwHeapRow *step)
{
  g_autofree char *name = hw_text_printable (step->heading.name);
  g_autofree char *brief = hw_heap_dup_short_name (name);
  GtkBox *line = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6));
  GtkWidget *label = hw_label_new (step->kind == HW_HEAP_ROW_TYPE ? brief : name,
                                   step->parent == HW_NONE ? "heap-root" : NULL);

  g_object_set (label, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, "tooltip-text", name, NULL);
  if (step->parent != HW_NONE)
    gtk_box_append (
        line, gtk_label_new (gtk_widget_get_default_direction () == GTK_TEXT_DIR_RTL ? "←" : "→"));
  gtk_box_append (line, label);
  if (step->kind == HW_HEAP_ROW_STATIC)
    gtk_box_append (line, hw_label_new (_ ("static field"), "dim-label"));
  gtk_box_append (box, GTK_WIDGET (line));
}

static void
add_path (HwHeapPathsPane *self, const HwHeap *heap, const HwHeapRow *end)
{
  g_autoptr (GPtrArray) steps = hw_heap_list_steps (heap, end);
  g_autofree char *amounts =
      hw_heap_dup_amounts (hw_heap_row_get_growth (end),
                           HW_TEXT_LOCAL | (heap->baseline != HW_NONE ? HW_TEXT_SIGNED : 0));
  g_autoptr (GString) spoken = g_string_new (amounts);
  GtkBox *box =
      g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 1,
                    "margin-start", 9, "margin-end", 9, "margin-top", 6, "margin-bottom", 6, NULL);
  GtkWidget *row = g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", box, "activatable", FALSE, NULL);

  gtk_box_append (box, hw_label_new (amounts, "dim-label"));
  for (guint i = 0; i < steps->len; i++) {
    add_step (box, steps->pdata[i]);
    g_string_append_printf (spoken, ", %s", ((const HwHeapRow *) steps->pdata[i])->heading.name);
  }
  hw_widget_set_label (row, spoken->str);
  gtk_list_box_append (self->list, row);
}

static char *
dup_title (const HwHeap *heap, const char *type)
{
  g_autofree char *name = hw_text_printable (type);
  g_autofree char *brief = hw_heap_dup_short_name (name);

  if (*type != '\0')
    return g_strdup_printf (_ ("Paths to %s"), brief);
  return g_strdup (heap->baseline != HW_NONE ? _ ("Paths That Grew Most") : _ ("Largest Paths"));
}

static void
list_paths (HwHeapPathsPane *self, const HwHeap *heap, const char *name)
{
  const HwHeapRow *type = *name != '\0' ? hw_heap_find_type (heap, name, NULL) : NULL;
  g_autoptr (GPtrArray) paths =
      *name == '\0' || type != NULL ? hw_heap_list_paths (heap, type) : g_ptr_array_new ();
  guint n_shown = MIN (paths->len, MAX_PATHS), n_left = paths->len - n_shown;
  char *note = NULL;

  for (guint i = 0; i < n_shown; i++)
    add_path (self, heap, paths->pdata[i]);
  gtk_widget_set_visible (GTK_WIDGET (self->list), n_shown > 0);
  if (n_shown == 0)
    note = g_strdup (_ ("This snapshot has no such objects."));
  else if (n_left > 0)
    note =
        g_strdup_printf (ngettext ("And %u smaller path", "And %u smaller paths", n_left), n_left);
  hw_label_take_text (self->note, note);
}

static void
analysis_changed (GtkWidget *widget, HwParts changed)
{
  HwHeapPathsPane *self = HW_HEAP_PATHS_PANE (widget);
  const HwHeapResult *result = hw_analysis_get_heap (self->analysis);
  const char *type = hw_analysis_get_choice (self->analysis, "heap-type");
  g_autofree char *content = NULL;
  GtkListBoxRow *row;

  if (result == NULL)
    return;
  content = g_strdup_printf ("%u %u %s", result->heap->snapshot, result->heap->baseline, type);
  if (!hw_widget_content_changed (self, content))
    return;

  while ((row = gtk_list_box_get_row_at_index (self->list, 0)) != NULL)
    gtk_list_box_remove (self->list, GTK_WIDGET (row));
  hw_label_take_text (self->title, dup_title (result->heap, type));
  gtk_widget_set_visible (self->all_button, *type != '\0');
  list_paths (self, result->heap, type);
  gtk_adjustment_set_value (gtk_scrolled_window_get_vadjustment (self->scroller), 0);
}

static void
hw_heap_paths_pane_class_init (HwHeapPathsPaneClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               HW_VIEWS_RESOURCE ("heap/hw-heap-paths-pane.ui"));
  gtk_widget_class_bind_template_child (widget_class, HwHeapPathsPane, scroller);
  gtk_widget_class_bind_template_child (widget_class, HwHeapPathsPane, title);
  gtk_widget_class_bind_template_child (widget_class, HwHeapPathsPane, all_button);
  gtk_widget_class_bind_template_child (widget_class, HwHeapPathsPane, list);
  gtk_widget_class_bind_template_child (widget_class, HwHeapPathsPane, note);
}

static void
hw_heap_paths_pane_init (HwHeapPathsPane *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  hw_forbid_hyphens (self);
}

GtkWidget *
hw_heap_paths_pane_new (HwAnalysis *analysis)
{
  HwHeapPathsPane *self = g_object_new (HW_TYPE_HEAP_PATHS_PANE, NULL);

  self->analysis = analysis;
  hw_analysis_watch (analysis, GTK_WIDGET (self), HW_PART_HEAP | HW_PART_OPTIONS, analysis_changed);
  return GTK_WIDGET (self);
}
