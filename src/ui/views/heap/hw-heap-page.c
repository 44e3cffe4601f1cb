#include "config.h"

#include "ui/views/heap/hw-heap-page.h"

#include "engine/query/hw-heap-text.h"
#include "ui/analysis/hw-analysis-watch.h"
#include "ui/compat/hw-banner.h"
#include "ui/views/common/hw-placeholder.h"
#include "ui/views/common/hw-style.h"
#include "ui/views/heap/hw-heap-flame.h"
#include "ui/views/heap/hw-heap-paths-pane.h"
#include "ui/views/heap/hw-heap-table.h"

#include <glib/gi18n.h>

#define MAX_LISTED 100 /* of the snapshots in a menu: the first half and the last */

struct _HwHeapPage {
  GtkBox parent_instance;

  HwAnalysis *analysis;
  GtkWidget *tools;
  GtkLabel *total;
  GtkMenuButton *snapshot_button;
  GtkWidget *compare_button;
  GtkMenuButton *baseline_button;
  HwBanner *banner;
  GtkWidget *separator;

  HwPlaceholder *placeholder;
  GtkStack *stack;
  GtkWidget *flame;
  GtkWidget *paths;
};

G_DEFINE_FINAL_TYPE (HwHeapPage, hw_heap_page, GTK_TYPE_BOX)

static void
add_choice (GMenu *menu, const char *text, const char *action, guint32 number)
{
  g_autofree char *printable = hw_text_printable (text);
  g_autoptr (GString) label = g_string_new (printable);
  g_autoptr (GMenuItem) item = NULL;

  g_string_replace (label, "_", "__", 0);
  item = g_menu_item_new (label->str, NULL);
  g_menu_item_set_action_and_target (item, action, "u", number);
  g_menu_append_item (menu, item);
}

static void
list_snapshots (GtkMenuButton *button, gpointer data)
{
  HwHeapPage *self = data;
  const HwProfile *profile = hw_analysis_get_profile (self->analysis);
  gboolean is_baseline = button == self->baseline_button;
  const char *action = is_baseline ? "view.heap-baseline" : "view.heap-snapshot";
  g_autoptr (GMenu) menu = g_menu_new ();

  add_choice (menu, is_baseline ? _ ("First Complete Snapshot") : _ ("Latest Complete Snapshot"),
              action, 0);
  for (guint32 i = 0; i < profile->n_heap_snapshots; i++) {
    g_autofree char *title = NULL, *partial = NULL;

    if (i >= MAX_LISTED / 2 && profile->n_heap_snapshots - i > MAX_LISTED / 2)
      continue;
    title = hw_heap_dup_title (profile, i, HW_TEXT_LOCAL);
    if (profile->heap_snapshots[i].partial != 0)
      partial = g_strdup_printf (_ ("%s (Partial)"), title);
    add_choice (menu, partial != NULL ? partial : title, action, i + 1);
  }
  gtk_menu_button_set_menu_model (button, G_MENU_MODEL (menu));
}

/* Takes @label. */
static void
set_button_label (GtkMenuButton *button, char *label)
{
  if (hw_widget_content_changed (button, label))
    gtk_menu_button_set_label (button, label);
  g_free (label);
}

static void
show_heap (HwHeapPage *self, const HwHeap *heap, const HwProfile *profile)
{
  gboolean can_compare = profile->n_heap_snapshots > 1;
  g_autofree char *warning = hw_heap_dup_own_warning (heap, profile);

  hw_label_take_text (
      self->total,
      hw_heap_dup_amounts (hw_heap_row_get_growth (&heap->total),
                           HW_TEXT_LOCAL | (heap->baseline != HW_NONE ? HW_TEXT_SIGNED : 0)));
  set_button_label (self->snapshot_button, g_strdup_printf (_ ("Snapshot %u"), heap->snapshot + 1));
  set_button_label (self->baseline_button,
                    heap->baseline != HW_NONE
                        ? g_strdup_printf (_ ("With Snapshot %u"), heap->baseline + 1)
                        : g_strdup (_ ("Choose a Snapshot")));
  gtk_widget_set_visible (GTK_WIDGET (self->snapshot_button), can_compare);
  gtk_widget_set_visible (self->compare_button, can_compare);
  gtk_widget_set_visible (GTK_WIDGET (self->baseline_button),
                          can_compare && hw_analysis_get_flag (self->analysis, "heap-compare"));

  if (warning != NULL) {
    g_autofree char *printable = hw_text_printable (warning);

    hw_banner_set_title (self->banner, printable);
  }
  hw_banner_set_revealed (self->banner, warning != NULL);
  hw_heap_flame_update (HW_HEAP_FLAME (self->flame));
  hw_placeholder_hide (self->placeholder);
}

static void
explain_absence (HwHeapPage *self, const HwProfile *profile)
{
  if (profile->n_heap_snapshots > 0)
    hw_placeholder_show (self->placeholder, "hw-flame-symbolic", _ ("Analysing the Snapshot…"),
                         NULL, NULL, NULL);
  else if (hw_heap_may_get_snapshot (profile))
    hw_placeholder_show (
        self->placeholder, "camera-photo-symbolic", _ ("No Snapshot Yet"),
        _ ("Take one now, and another once memory has grown. One is also taken at the end. Each pauses the program."),
        _ ("Take Snapshot"), "win.take-snapshot");
  else
    hw_placeholder_show (self->placeholder, "camera-photo-symbolic", _ ("No Snapshot"),
                         hw_heap_explain_absence (profile), NULL, NULL);
}

static void
analysis_changed (GtkWidget *widget, HwParts changed)
{
  HwHeapPage *self = HW_HEAP_PAGE (widget);
  const HwProfile *profile = hw_analysis_get_profile (self->analysis);
  const HwHeapResult *result = hw_analysis_get_heap (self->analysis);
  GtkWidget *view = gtk_stack_get_child_by_name (
      self->stack, hw_analysis_get_choice (self->analysis, "heap-view"));

  if (view != NULL)
    gtk_stack_set_visible_child (self->stack, view);
  gtk_widget_set_visible (self->paths, hw_analysis_get_flag (self->analysis, "show-details"));
  gtk_widget_set_visible (self->tools, result != NULL);
  gtk_widget_set_visible (self->separator, result != NULL);
  if (result != NULL)
    show_heap (self, result->heap, profile);
  else if (profile != NULL)
    explain_absence (self, profile);
}

static void
hw_heap_page_class_init (HwHeapPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  g_type_ensure (HW_TYPE_BANNER);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               HW_VIEWS_RESOURCE ("heap/hw-heap-page.ui"));
  gtk_widget_class_bind_template_child (widget_class, HwHeapPage, tools);
  gtk_widget_class_bind_template_child (widget_class, HwHeapPage, total);
  gtk_widget_class_bind_template_child (widget_class, HwHeapPage, snapshot_button);
  gtk_widget_class_bind_template_child (widget_class, HwHeapPage, compare_button);
  gtk_widget_class_bind_template_child (widget_class, HwHeapPage, baseline_button);
  gtk_widget_class_bind_template_child (widget_class, HwHeapPage, banner);
  gtk_widget_class_bind_template_child (widget_class, HwHeapPage, separator);
}

static void
hw_heap_page_init (HwHeapPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  hw_banner_set_button_label (self->banner, NULL);
  gtk_menu_button_set_create_popup_func (self->snapshot_button, list_snapshots, self, NULL);
  gtk_menu_button_set_create_popup_func (self->baseline_button, list_snapshots, self, NULL);
}

GtkWidget *
hw_heap_page_new (HwAnalysis *analysis)
{
  HwHeapPage *self = g_object_new (HW_TYPE_HEAP_PAGE, NULL);

  self->analysis = analysis;
  self->flame = hw_heap_flame_new (analysis);
  self->paths = hw_heap_paths_pane_new (analysis);
  self->stack = g_object_new (GTK_TYPE_STACK, "hhomogeneous", FALSE, NULL);
  gtk_stack_add_named (self->stack, hw_heap_table_new (analysis, FALSE), "types");
  gtk_stack_add_named (self->stack, hw_heap_table_new (analysis, TRUE), "dominators");
  gtk_stack_add_named (self->stack, self->flame, "flame");
  self->placeholder = hw_placeholder_new (g_object_new (
      GTK_TYPE_PANED, "start-child", self->stack, "end-child", self->paths, "resize-end-child",
      FALSE, "shrink-start-child", FALSE, "shrink-end-child", FALSE, NULL));
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->placeholder));
  hw_analysis_watch (analysis, GTK_WIDGET (self),
                     HW_PART_HEAP | HW_PART_PROFILE | HW_PART_OPTIONS | HW_PART_SEARCH,
                     analysis_changed);
  return GTK_WIDGET (self);
}

HwFlameGraph *
hw_heap_page_get_graph (HwHeapPage *self)
{
  return hw_heap_flame_get_graph (HW_HEAP_FLAME (self->flame));
}
