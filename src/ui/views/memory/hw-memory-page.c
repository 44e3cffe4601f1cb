#include "config.h"

#include "ui/views/memory/hw-memory-page.h"

#include "ui/analysis/hw-analysis-watch.h"
#include "ui/views/common/hw-placeholder.h"
#include "ui/views/common/hw-style.h"
#include "ui/views/memory/hw-figure-list.h"
#include "ui/views/memory/hw-heap-plot.h"
#include "ui/views/memory/hw-suppression-tools.h"

#include <glib/gi18n.h>

#define N_LISTED 5
#define N_MATCHES_LISTED 50
#define N_SUPPRESSIONS_LISTED 20
#define COLUMN_WIDTH 300
#define LEGEND_WIDTH 270

struct _HwMemoryPage {
  AdwBin parent_instance;

  HwAnalysis *analysis;
  HwMemoryUse *use;
  HwPlaceholder *placeholder;
  GtkLabel *notice;
  GtkWidget *heap;
  GtkLabel *moment;
  HwHeapPlot *plot;
  GtkWidget *sites; /* the column with the next two */
  HwFigureList *leaks, *temporaries;
  GPtrArray *shown_leaks, *shown_temporaries; /* the call site of each row */
  HwFigureList *legend, *sizes, *suppressions;
};

G_DEFINE_FINAL_TYPE (HwMemoryPage, hw_memory_page, ADW_TYPE_BIN)

static char *
dup_bytes (gint64 bytes)
{
  return hw_text_bytes (bytes, HW_TEXT_LOCAL);
}

/* The legend gives the moment that is picked, or else the most that each call site held. */
static void
fill_legend (HwMemoryPage *self)
{
  const HwHeapChart *chart = &self->use->chart;
  const HwHeapPoint *point = chart->n_points > 0 ? hw_heap_plot_get_point (self->plot) : NULL;
  g_autofree char *total = dup_bytes (point != NULL ? point->total : chart->highest);
  g_autofree char *time = hw_text_duration (point != NULL ? point->time : 0, HW_TEXT_LOCAL);
  /* Translators: an amount of memory, and a time. */
  char *moment = point != NULL ? g_strdup_printf (_ ("%s at %s"), total, time)
                               : g_strdup_printf (_ ("At most %s"), total);

  gtk_accessible_update_property (GTK_ACCESSIBLE (self->plot), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                  moment, -1);
  hw_label_take_text (self->moment, moment);
  for (guint32 i = 0; i < chart->n_layers; i++) {
    HwItem item = chart->layers[i].item;
    HwColour colour = hw_heap_plot_get_colour (chart, i, hw_palette_of (GTK_WIDGET (self)).dark);
    gboolean is_one = item.kind != HW_ITEM_ROOT;

    hw_figure_list_add (
        self->legend,
        (HwFigure){ is_one ? hw_dup_label (self->use->profile, item) : g_strdup (_ ("All others")),
                    NULL, dup_bytes (point != NULL ? point->held[i] : chart->layers[i].most), -1,
                    &colour, .is_link = is_one });
  }
  hw_figure_list_finish (self->legend, NULL);
}

/* Returns a new array of the first few of @sites, or in a search of those that match. */
static GPtrArray *
list_shown (HwMemoryPage *self, const HwCallSite *sites, guint32 n_sites)
{
  const HwSearch *search = hw_analysis_get_search (self->analysis);
  GPtrArray *shown = g_ptr_array_new ();

  for (guint32 i = 0; i < n_sites && shown->len < (search != NULL ? N_MATCHES_LISTED : N_LISTED);
       i++) {
    if (search == NULL ||
        hw_search_matches (search, hw_item_get_name (self->use->profile, sites[i].item)))
      g_ptr_array_add (shown, (gpointer) &sites[i]);
  }
  return shown;
}

static void
fill_sites (HwMemoryPage *self)
{
  const HwMemoryUse *use = self->use;

  g_clear_pointer (&self->shown_leaks, g_ptr_array_unref);
  g_clear_pointer (&self->shown_temporaries, g_ptr_array_unref);
  self->shown_leaks = list_shown (self, use->leaks, use->n_leaks);
  self->shown_temporaries = list_shown (self, use->temporaries, use->n_temporaries);

  for (guint i = 0; i < self->shown_leaks->len; i++) {
    const HwCallSite *site = self->shown_leaks->pdata[i];
    g_autofree char *growth = hw_call_site_dup_growth (site, HW_TEXT_LOCAL);

    hw_figure_list_add (
        self->leaks,
        (HwFigure){ hw_dup_label (use->profile, site->item),
                    /* Translators: a rate such as "600 KiB/s". */
                    site->growth > 0 ? g_strdup_printf (_ ("grows %s"), growth) : NULL,
                    dup_bytes (site->leaked), MAX (hw_share (site->leaked, use->leaked), 0),
                    .is_alarming = TRUE, .is_link = TRUE });
  }
  hw_figure_list_finish (self->leaks, dup_bytes (use->leaked));

  for (guint i = 0; i < self->shown_temporaries->len; i++) {
    const HwCallSite *site = self->shown_temporaries->pdata[i];
    g_autofree char *share =
        hw_text_percent (hw_share (site->temporary, site->allocations), HW_TEXT_LOCAL);

    hw_figure_list_add (
        self->temporaries,
        (HwFigure){ hw_dup_label (use->profile, site->item),
                    /* Translators: a percentage of the allocations that a function makes. */
                    g_strdup_printf (_ ("%s of its own"), share),
                    hw_text_count (site->temporary, HW_TEXT_LOCAL),
                    hw_share (site->temporary, use->temporary), .is_link = TRUE });
  }
  hw_figure_list_finish (self->temporaries, use->has_temporary
                                                ? hw_text_count (use->temporary, HW_TEXT_LOCAL)
                                                : g_strdup (_ ("Not measured")));
}

static void
fill_sizes (HwMemoryPage *self)
{
  const HwMemoryUse *use = self->use;

  for (const HwSizeRow *row = use->sizes; row < use->sizes + use->n_sizes; row++)
    hw_figure_list_add (self->sizes, (HwFigure){ hw_size_row_dup_label (row, HW_TEXT_LOCAL),
                                                 dup_bytes (row->bytes),
                                                 hw_text_count (row->allocations, HW_TEXT_LOCAL),
                                                 hw_share (row->allocations, use->allocations) });
  hw_figure_list_finish (self->sizes, use->profile->samples.size != NULL
                                          ? hw_text_count (use->allocations, HW_TEXT_LOCAL)
                                          : g_strdup (_ ("Not measured")));
}

static void
fill_suppressions (HwMemoryPage *self)
{
  const HwMemoryUse *use = self->use;

  for (guint32 i = 0; i < MIN (use->n_suppressions, N_SUPPRESSIONS_LISTED); i++) {
    g_autofree char *label = hw_suppression_dup_label (use->suppressions[i].suppression);

    hw_figure_list_add (
        self->suppressions,
        (HwFigure){ hw_text_printable (label), NULL, dup_bytes (use->suppressions[i].bytes), -1 });
  }
  hw_figure_list_finish (self->suppressions, dup_bytes (use->suppressed));
}

static void
analysis_changed (GtkWidget *widget, HwParts changed)
{
  HwMemoryPage *self = HW_MEMORY_PAGE (widget);
  HwMemoryUse *use = hw_analysis_get_memory (self->analysis);
  g_autoptr (HwMemoryUse) old = NULL;
  gboolean is_measured;

  if (use == NULL)
    return;
  old = self->use;
  self->use = hw_memory_use_ref (use);
  is_measured = use->measured.extent != HW_MEASURED_NOT;

  if (!is_measured && use->n_sizes == 0)
    hw_placeholder_show (self->placeholder, "dialog-information-symbolic", _ ("Not Measured"),
                         use->measured.reason, NULL, NULL);
  else
    hw_placeholder_hide (self->placeholder);
  hw_label_take_text (self->notice, g_strdup (use->measured.reason));
  gtk_widget_set_visible (self->heap, use->chart.n_points > 0);
  gtk_widget_set_visible (gtk_widget_get_parent (self->sites), is_measured);

  if (use->chart.n_points > 0)
    hw_heap_plot_set (self->plot, use);
  fill_legend (self);
  fill_sites (self);
  fill_sizes (self);
  fill_suppressions (self);
}

/* The details pane then has the function's callers, in the list's own metric. */
static void
show_site (HwMemoryPage *self, guint position, HwFigureList *list)
{
  g_autoptr (HwMemoryUse) use = hw_memory_use_ref (self->use);
  const GPtrArray *shown = list == self->leaks ? self->shown_leaks : self->shown_temporaries;
  HwItem item = list == self->legend ? use->chart.layers[position].item
                                     : ((const HwCallSite *) shown->pdata[position])->item;

  if (list != self->legend)
    hw_analysis_set_option (self->analysis, "metric",
                            g_variant_new_string (list == self->leaks ? "leaked" : "temporary"));
  hw_analysis_select_item (self->analysis, use->profile, item);
}

static void
hw_memory_page_finalize (GObject *object)
{
  HwMemoryPage *self = HW_MEMORY_PAGE (object);

  g_clear_pointer (&self->shown_leaks, g_ptr_array_unref);
  g_clear_pointer (&self->shown_temporaries, g_ptr_array_unref);
  g_clear_pointer (&self->use, hw_memory_use_unref);
  G_OBJECT_CLASS (hw_memory_page_parent_class)->finalize (object);
}

static void
hw_memory_page_class_init (HwMemoryPageClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = hw_memory_page_finalize;
}

/* The children end with NULL. */
static GtkWidget *
new_box (GtkOrientation orientation, int spacing, const gpointer *children)
{
  GtkWidget *box = gtk_box_new (orientation, spacing);

  for (; *children != NULL; children++)
    gtk_box_append (GTK_BOX (box), *children);
  return box;
}

static GtkWidget *
new_heap (HwMemoryPage *self)
{
  GtkWidget *title = hw_label_new (_ ("Heap Over Time"), "heading");

  self->moment = GTK_LABEL (hw_label_new (NULL, "numeric"));
  self->plot = hw_heap_plot_new ();
  self->legend = hw_figure_list_new (NULL, _ ("The call sites that hold the most"));
  gtk_widget_set_hexpand (title, TRUE);
  g_object_set (self->legend, "width-request", LEGEND_WIDTH, "hexpand", FALSE, NULL);
  g_signal_connect_object (self->plot, "moved", G_CALLBACK (fill_legend), self, G_CONNECT_SWAPPED);
  g_signal_connect_swapped (self->legend, "activated", G_CALLBACK (show_site), self);

  return new_box (
      GTK_ORIENTATION_VERTICAL, 6,
      (gpointer[]){
          new_box (GTK_ORIENTATION_HORIZONTAL, 12, (gpointer[]){ title, self->moment, NULL }),
          new_box (GTK_ORIENTATION_HORIZONTAL, 12, (gpointer[]){ self->plot, self->legend, NULL }),
          NULL });
}

static void
add_column (GtkWidget *columns, GtkWidget *column)
{
  gtk_flow_box_append (GTK_FLOW_BOX (columns),
                       g_object_new (GTK_TYPE_FLOW_BOX_CHILD, "child", column, "focusable", FALSE,
                                     "width-request", COLUMN_WIDTH, NULL));
}

static GtkWidget *
new_columns (HwMemoryPage *self)
{
  GtkWidget *columns =
      g_object_new (GTK_TYPE_FLOW_BOX, "max-children-per-line", 2, "selection-mode",
                    GTK_SELECTION_NONE, "column-spacing", 30, "row-spacing", 18, NULL);

  self->leaks =
      hw_figure_list_new (_ ("Leaks"), _ ("Never freed. Those that keep growing come first."));
  self->temporaries = hw_figure_list_new (_ ("Temporary Allocations"),
                                          _ ("Freed before the thread allocated again."));
  self->sizes =
      hw_figure_list_new (_ ("Sizes"), _ ("The bytes and the number of allocations of each size."));
  self->suppressions = hw_figure_list_new (_ ("Suppressed Leaks"),
                                           _ ("Kept on purpose, and not counted as leaked."));
  self->sites = new_box (GTK_ORIENTATION_VERTICAL, 18,
                         (gpointer[]){ self->leaks, self->temporaries, self->suppressions, NULL });
  g_signal_connect_swapped (self->leaks, "activated", G_CALLBACK (show_site), self);
  g_signal_connect_swapped (self->temporaries, "activated", G_CALLBACK (show_site), self);
  add_column (columns, self->sites);
  add_column (columns, GTK_WIDGET (self->sizes));
  return columns;
}

static void
hw_memory_page_init (HwMemoryPage *self)
{
  GtkWidget *content;

  self->notice = g_object_new (GTK_TYPE_LABEL, "wrap", TRUE, "xalign", 0.0, "visible", FALSE, NULL);
  self->heap = new_heap (self);
  content = new_box (GTK_ORIENTATION_VERTICAL, 18,
                     (gpointer[]){ self->notice, self->heap, new_columns (self), NULL });
  gtk_widget_add_css_class (content, "memory-page");
  self->placeholder =
      hw_placeholder_new (g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", content, NULL));
  gtk_viewport_set_scroll_to_focus (GTK_VIEWPORT (gtk_widget_get_parent (content)), TRUE);
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->placeholder));
}

GtkWidget *
hw_memory_page_new (HwAnalysis *analysis)
{
  HwMemoryPage *self = g_object_new (HW_TYPE_MEMORY_PAGE, NULL);

  self->analysis = analysis;
  gtk_box_append (GTK_BOX (self->suppressions), hw_suppression_tools_new (analysis));
  hw_analysis_watch (analysis, GTK_WIDGET (self), HW_PART_MEMORY | HW_PART_SEARCH | HW_PART_STYLE,
                     analysis_changed);
  return GTK_WIDGET (self);
}
