#include "config.h"

#include "ui/views/flame/hw-flame-page.h"

#include "engine/query/hw-exact.h"
#include "engine/query/hw-text.h"
#include "ui/analysis/hw-analysis-watch.h"
#include "ui/views/common/hw-placeholder.h"
#include "ui/views/common/hw-style.h"
#include "ui/views/common/hw-swatch.h"
#include "ui/views/flame/hw-flame-layout.h"

#include <glib/gi18n.h>

#define MAX_LEGEND_ENTRIES 6
#define LEGEND_RESOLUTION 200 /* the legend names what has at least one part in this many */
#define LEGEND_ROWS 500

struct _HwFlamePage {
  GtkBox parent_instance;

  HwAnalysis *analysis;
  GtkWidget *graph;
  HwPlaceholder *placeholder;
  GtkWidget *by_time;
  GtkLabel *note;
  GtkBox *legend;
};

G_DEFINE_FINAL_TYPE (HwFlamePage, hw_flame_page, GTK_TYPE_BOX)

typedef struct {
  const char *title;
  HwColour colour;
  double area;
} Entry;

static int
compare_entries (gconstpointer a, gconstpointer b)
{
  double difference = ((const Entry *) b)->area - ((const Entry *) a)->area;

  return (difference > 0) - (difference < 0);
}

static void
add_entry (GArray *entries, Entry entry)
{
  for (guint i = 0; i < entries->len; i++) {
    if (g_str_equal (g_array_index (entries, Entry, i).title, entry.title)) {
      g_array_index (entries, Entry, i).area += entry.area;
      return;
    }
  }
  g_array_append_val (entries, entry);
}

/* Lists the colours that cover most of the graph. */
static void
list_colours (HwFlamePage *self, const HwCallTree *tree, GArray *entries)
{
  g_autoptr (GArray) boxes = g_array_new (FALSE, FALSE, sizeof (HwFlameBox));
  gboolean by_module = hw_style_get_scheme (self->analysis) == HW_COLOUR_BY_MODULE;
  HwFlameWindow window = { hw_flame_layout_get_extent (tree, hw_analysis_get_zoom (self->analysis)),
                           LEGEND_RESOLUTION, 0, LEGEND_ROWS };

  hw_flame_layout_tree (tree, &window, boxes);
  for (guint i = 0; i < boxes->len; i++) {
    const HwFlameBox *box = &g_array_index (boxes, HwFlameBox, i);
    HwCodeKind kind = hw_item_get_code_kind (tree->profile, box->item);
    const char *module = hw_item_get_module (tree->profile, box->item);

    if (box->node != HW_NONE && kind != HW_CODE_MARKER && (!by_module || *module != '\0'))
      add_entry (entries, (Entry){ by_module ? module : hw_code_kind_get_title (kind),
                                   hw_style_get_swatch (self->analysis, tree->profile, box->item),
                                   by_module ? box->right - box->left : 0 });
  }
  if (by_module)
    g_array_sort (entries, compare_entries);
  g_array_set_size (entries, MIN (entries->len, MAX_LEGEND_ENTRIES));
}

static void
update_legend (HwFlamePage *self)
{
  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  g_autoptr (GString) content = g_string_new (NULL);
  const HwCallTree *tree = hw_analysis_get_tree (self->analysis);
  gboolean dark = hw_palette_of (GTK_WIDGET (self)).dark;

  if (hw_analysis_get_diff (self->analysis) != NULL) {
    add_entry (entries, (Entry){ _ ("Less"), hw_colour_for_change (-1, dark) });
    add_entry (entries, (Entry){ _ ("Same or noise"), hw_colour_for_change (0, dark) });
    add_entry (entries, (Entry){ _ ("More"), hw_colour_for_change (1, dark) });
  } else if (tree != NULL) {
    list_colours (self, tree, entries);
  }
  if (hw_analysis_get_search (self->analysis) != NULL)
    add_entry (entries, (Entry){ _ ("Match"), hw_colour_for_match (dark) });

  for (guint i = 0; i < entries->len; i++)
    g_string_append_printf (content, "%d%s\n", dark, g_array_index (entries, Entry, i).title);
  if (!hw_widget_content_changed (self->legend, content->str))
    return;

  hw_box_remove_all (self->legend);
  for (guint i = 0; i < entries->len; i++) {
    g_autofree char *title = hw_text_printable (g_array_index (entries, Entry, i).title);
    GtkWidget *swatch = hw_swatch_new ();

    hw_swatch_set_colour (HW_SWATCH (swatch), g_array_index (entries, Entry, i).colour);
    gtk_box_append (self->legend, swatch);
    gtk_box_append (self->legend, hw_label_new (title, "dim-label"));
  }
}

static char *
dup_note (HwFlamePage *self, gboolean by_time)
{
  const HwFlameChart *chart = by_time ? hw_analysis_get_chart (self->analysis) : NULL;
  const HwCallTree *tree = by_time ? NULL : hw_analysis_get_tree (self->analysis);
  g_autofree char *thread = NULL;

  if (chart == NULL)
    return tree && tree->cut ? g_strdup (_ ("The most distant callers are left out")) : NULL;

  thread = hw_dup_thread_title (chart->profile, chart->thread);
  if (hw_thread_goes_by_process (chart->profile, chart->thread))
    return g_strdup_printf (
        chart->cut ? _ ("Process %s, without its deepest calls") : _ ("Process %s"), thread);
  if (chart->cut)
    return g_strdup_printf (_ ("Thread %s, without its deepest calls"), thread);
  return g_strdup_printf (_ ("Thread %s"), thread);
}

static void
analysis_changed (GtkWidget *widget, HwParts changed)
{
  HwFlamePage *self = HW_FLAME_PAGE (widget);
  const HwProfile *profile = hw_analysis_get_profile (self->analysis);
  const HwCallTree *tree = hw_analysis_get_tree (self->analysis);
  gboolean by_time = hw_analysis_get_flag (self->analysis, "by-time");
  gboolean is_exact = profile != NULL && hw_profile_is_exact (profile);

  if (by_time && profile != NULL && (profile->info.untimed || is_exact))
    hw_placeholder_show (self->placeholder, "document-open-recent-symbolic", _ ("No Order of Time"),
                         is_exact
                             ? _ ("This mode counts what happened, but not in what order.")
                             : _ ("This profile was imported from a format that has no times."),
                         _ ("Merge Calls"), "view.by-time");
  else if (hw_placeholder_check (self->placeholder, self->analysis) && !by_time && tree != NULL &&
           hw_call_tree_get (tree, 0).total <= 0)
    hw_placeholder_show (self->placeholder, "hw-flame-symbolic", _ ("Nothing to Draw"),
                         _ ("The weights add up to zero or less. The tables still list them."),
                         NULL, NULL);
  gtk_widget_set_visible (self->by_time,
                          !hw_analysis_is_comparison (self->analysis) && (by_time || !is_exact));
  hw_label_take_text (self->note, dup_note (self, by_time));
  update_legend (self);
}

static void
hw_flame_page_class_init (HwFlamePageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               HW_VIEWS_RESOURCE ("flame/hw-flame-page.ui"));
  gtk_widget_class_bind_template_child (widget_class, HwFlamePage, by_time);
  gtk_widget_class_bind_template_child (widget_class, HwFlamePage, note);
  gtk_widget_class_bind_template_child (widget_class, HwFlamePage, legend);
}

static void
hw_flame_page_init (HwFlamePage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

GtkWidget *
hw_flame_page_new (HwAnalysis *analysis)
{
  HwFlamePage *self = g_object_new (HW_TYPE_FLAME_PAGE, NULL);

  self->analysis = analysis;
  self->graph = hw_flame_graph_new (analysis);
  self->placeholder = hw_placeholder_new (g_object_new (
      GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy", GTK_POLICY_NEVER, "child", self->graph, NULL));
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->placeholder));
  hw_analysis_watch (analysis, GTK_WIDGET (self),
                     HW_PART_TREE | HW_PART_CHART | HW_PART_ZOOM | HW_PART_OPTIONS | HW_PART_STYLE,
                     analysis_changed);
  return GTK_WIDGET (self);
}

HwFlameGraph *
hw_flame_page_get_graph (HwFlamePage *self)
{
  return HW_FLAME_GRAPH (self->graph);
}
