#include "config.h"

#include "ui/views/hw-details.h"

#include "engine/query/hw-exact.h"
#include "engine/query/hw-text.h"
#include "ui/analysis/hw-analysis-watch.h"
#include "ui/views/common/hw-style.h"
#include "ui/views/common/hw-swatch.h"

#include <glib/gi18n.h>

#define MAX_CALLS 50
#define MAX_HOTTEST 12
#define NAME_CHARS 22

struct _HwDetails {
  AdwBin parent_instance;

  HwAnalysis *analysis;
  GtkWidget *function;
  GtkLabel *name;
  GtkLabel *signature;
  HwSwatch *swatch;
  GtkLabel *module;
  GtkWidget *source_button;
  GtkLabel *place;
  GtkLabel *self_cost;
  GtkLabel *self_cost_share;
  GtkLabel *total_cost;
  GtkLabel *total_cost_share;
  GtkLabel *second;
  GtkListBox *callers;
  GtkListBox *callees;
  GtkListBox *hottest;
  GtkWidget *empty;
};

G_DEFINE_FINAL_TYPE (HwDetails, hw_details, ADW_TYPE_BIN)

/* The parts of a row, which is used again for each result so that it keeps the focus. */
typedef struct {
  GtkLabel *name;
  GtkLabel *share;
  GtkLabel *count;
  HwSwatch *bar;
  HwProfile *profile;
  HwItem item;
  HwMetric metric;
  gint64 weight;
} Row;

static void
row_free (gpointer data)
{
  g_clear_pointer (&((Row *) data)->profile, hw_profile_unref);
  g_free (data);
}

/* Made on demand: gtk_widget_set_tooltip_text() asks the display where the pointer is each time. */
static gboolean
describe_row (GObject *widget, int x, int y, gboolean keyboard, GtkTooltip *tooltip)
{
  const Row *row = g_object_get_data (widget, "hw-row");
  g_autofree char *name = hw_dup_label (row->profile, row->item);
  g_autofree char *amount = hw_text_weight (&row->metric, row->weight, HW_TEXT_LOCAL);
  g_autofree char *text = g_strdup_printf ("%s\n%s", name, amount);

  hw_tooltip_show_names (tooltip, text, FALSE);
  return TRUE;
}

static void
append_row (GtkListBox *list)
{
  GtkGrid *grid = g_object_new (GTK_TYPE_GRID, "row-spacing", 4, "column-spacing", 6, NULL);
  GObject *widget = g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", grid, "has-tooltip", TRUE, NULL);
  Row *row = g_new0 (Row, 1);

  row->name = GTK_LABEL (hw_label_new (NULL, NULL));
  g_object_set (row->name, "hexpand", TRUE, "max-width-chars", 1, NULL);
  row->share = g_object_new (GTK_TYPE_LABEL, "css-classes",
                             (const char *[]){ "numeric", "dim-label", NULL }, NULL);
  row->count = GTK_LABEL (hw_label_new (NULL, "caption"));
  gtk_widget_add_css_class (GTK_WIDGET (row->count), "dim-label");
  gtk_label_set_max_width_chars (row->count, 1);
  gtk_widget_set_visible (GTK_WIDGET (row->count), FALSE);
  row->bar = HW_SWATCH (hw_swatch_new_bar ());
  gtk_grid_attach (grid, GTK_WIDGET (row->name), 0, 0, 1, 1);
  gtk_grid_attach (grid, GTK_WIDGET (row->share), 1, 0, 1, 1);
  gtk_grid_attach (grid, GTK_WIDGET (row->bar), 0, 1, 2, 1);
  gtk_grid_attach (grid, GTK_WIDGET (row->count), 0, 2, 2, 1);
  gtk_accessible_update_relation (GTK_ACCESSIBLE (widget), GTK_ACCESSIBLE_RELATION_LABELLED_BY,
                                  row->name, row->share, NULL, -1);
  g_object_set_data_full (widget, "hw-row", row, row_free);
  g_signal_connect (widget, "query-tooltip", G_CALLBACK (describe_row), NULL);
  gtk_list_box_append (list, GTK_WIDGET (widget));
}

static void
set_length (GtkListBox *list, guint length)
{
  GtkListBoxRow *extra;

  while ((extra = gtk_list_box_get_row_at_index (list, (int) length)) != NULL)
    gtk_list_box_remove (list, GTK_WIDGET (extra));
  while (length > 0 && gtk_list_box_get_row_at_index (list, (int) length - 1) == NULL)
    append_row (list);
  gtk_widget_set_visible (gtk_widget_get_parent (GTK_WIDGET (list)), length > 0);
}

static Row *
show_row (HwDetails *self, GtkListBox *list, guint index, HwProfile *profile,
          const HwMetric *metric, const HwCall *call)
{
  GtkListBoxRow *widget = gtk_list_box_get_row_at_index (list, (int) index);
  Row *row = g_object_get_data (G_OBJECT (widget), "hw-row");
  const HwSearch *search = hw_analysis_get_search (self->analysis);
  g_autofree char *name = hw_dup_label (profile, call->item);

  g_clear_pointer (&row->profile, hw_profile_unref);
  row->profile = hw_profile_ref (profile);
  row->item = call->item;
  row->metric = *metric;
  row->weight = call->weight;
  hw_label_take_text (row->name, hw_text_fit (name, NAME_CHARS));
  hw_widget_set_class (row->name, "match",
                       search &&
                           hw_search_matches (search, hw_item_get_name (profile, call->item)));
  hw_label_take_text (row->share, hw_text_percent (call->share, HW_TEXT_LOCAL));
  hw_swatch_set_share (row->bar, call->share);
  hw_swatch_set_colour (row->bar, hw_style_get_swatch (self->analysis, profile, call->item));
  return row;
}

static HwCountedCost
get_count (const HwCallers *callers, gint64 weight, HwCost second)
{
  return hw_count_of (callers->profile, &callers->second_metric, weight, second);
}

/* "300 calls · 1.20 µs each". With @whole, the count's share of that takes the mean's place. */
static char *
dup_count (const HwCallers *callers, HwCountedCost count, const HwCountedCost *whole)
{
  g_autofree char *number = hw_text_count (count.count, HW_TEXT_LOCAL);
  g_autofree char *mean = hw_count_dup_mean (count, &callers->metric, HW_TEXT_LOCAL);
  GString *text;

  if (!callers->has_second)
    return NULL;

  text = g_string_new (NULL);
  g_string_printf (text,
                   hw_metric_is_calls (callers->profile, &callers->second_metric)
                       ? ngettext ("%s call", "%s calls", count.count)
                       : ngettext ("%s allocation", "%s allocations", count.count),
                   number);
  if (whole != NULL) {
    g_autofree char *share = hw_text_percent (hw_share (count.count, whole->count), HW_TEXT_LOCAL);

    g_string_append_printf (text, " (%s)", share);
  } else if (count.count > 1) {
    g_string_append (text, " · ");
    g_string_append_printf (text, _ ("%s each"), mean);
  }
  return g_string_free (text, FALSE);
}

static void
show_calls (HwDetails *self, GtkListBox *list, const HwCallers *callers, const HwCall *calls,
            guint n_calls)
{
  HwCountedCost whole = get_count (callers, callers->cost.total, callers->second);

  set_length (list, MIN (n_calls, MAX_CALLS));
  for (guint i = 0; i < MIN (n_calls, MAX_CALLS); i++) {
    Row *row = show_row (self, list, i, callers->profile, &callers->metric, &calls[i]);

    hw_label_take_text (row->count,
                        dup_count (callers, get_count (callers, calls[i].weight, calls[i].second),
                                   list == self->callers ? &whole : NULL));
  }
}

static void
show_hottest (HwDetails *self, const HwFunctionList *list)
{
  guint n_rows = 0;

  while (list != NULL && n_rows < MIN (list->n_rows, MAX_HOTTEST) && list->rows[n_rows].self > 0)
    n_rows++;
  set_length (self->hottest, n_rows);
  gtk_widget_set_visible (self->empty, list != NULL && n_rows == 0);
  for (guint i = 0; i < n_rows; i++) {
    const HwFunctionRow *row = &list->rows[i];

    show_row (self, self->hottest, i, list->profile, &list->metric,
              &(HwCall){ row->item, row->self, hw_share (row->self, list->total) });
  }
}

static char *
dup_place (const HwProfile *profile, const HwFunction *function)
{
  g_autofree char *base = NULL;
  g_autofree char *place = NULL;

  if (function == NULL || function->file == HW_NONE)
    return NULL;
  base = g_path_get_basename (profile->strings[profile->files[function->file].path]);
  place = function->line > 0 ? g_strdup_printf ("%s:%u", base, function->line) : g_strdup (base);
  return hw_text_printable (place);
}

static void
show_identity (HwDetails *self, const HwProfile *profile, HwItem item)
{
  const HwFunction *function =
      item.row < profile->n_functions ? &profile->functions[item.row] : NULL;
  const char *kind = hw_code_kind_get_title (hw_item_get_code_kind (profile, item));
  g_autofree char *module = hw_text_printable (hw_item_get_module (profile, item));
  g_autofree char *label = hw_dup_label (profile, item);
  char *name = hw_text_shorten (label, strlen (label) > NAME_CHARS ? HW_NAME_NO_NAMESPACES
                                                                   : HW_NAME_NO_TEMPLATES);

  if (function != NULL && function->signature != 0)
    hw_label_take_text (self->signature, hw_text_printable (profile->strings[function->signature]));
  else
    hw_label_take_text (self->signature, g_str_equal (name, label) ? NULL : g_strdup (label));
  hw_label_take_text (self->name, name);
  hw_label_take_text (self->module,
                      *module ? g_strdup_printf ("%s · %s", module, kind) : g_strdup (kind));
  hw_swatch_set_colour (self->swatch, hw_style_get_swatch (self->analysis, profile, item));
  hw_label_take_text (self->place, dup_place (profile, function));
  gtk_widget_set_visible (self->source_button, gtk_widget_get_visible (GTK_WIDGET (self->place)));
}

static void
show_cost (GtkLabel *amount, GtkLabel *share, const HwCallers *callers, gint64 weight)
{
  hw_label_take_text (amount, hw_text_weight (&callers->metric, weight, HW_TEXT_LOCAL));
  hw_label_take_text (share, hw_text_percent (hw_share (weight, callers->total), HW_TEXT_LOCAL));
}

static void
analysis_changed (GtkWidget *widget, HwParts changed)
{
  HwDetails *self = HW_DETAILS (widget);
  const HwCallers *callers = hw_analysis_get_callers (self->analysis);
  gboolean found = callers != NULL && callers->found;

  gtk_widget_set_visible (self->function, found);
  show_hottest (self, found ? NULL : hw_analysis_get_hottest (self->analysis));
  if (!found)
    return;

  show_identity (self, callers->profile, callers->item);
  show_cost (self->self_cost, self->self_cost_share, callers, callers->cost.self);
  show_cost (self->total_cost, self->total_cost_share, callers, callers->cost.total);
  hw_label_take_text (
      self->second,
      dup_count (callers, get_count (callers, callers->cost.total, callers->second), NULL));
  show_calls (self, self->callers, callers, callers->callers, callers->n_callers);
  show_calls (self, self->callees, callers, callers->callees, callers->n_callees);
}

static void
row_activated (HwDetails *self, GObject *widget)
{
  const Row *row = g_object_get_data (widget, "hw-row");

  hw_analysis_select_item (self->analysis, row->profile, row->item);
}

static void
hw_details_class_init (HwDetailsClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  g_type_ensure (HW_TYPE_SWATCH);
  gtk_widget_class_set_template_from_resource (widget_class, HW_VIEWS_RESOURCE ("hw-details.ui"));
  gtk_widget_class_bind_template_child (widget_class, HwDetails, function);
  gtk_widget_class_bind_template_child (widget_class, HwDetails, name);
  gtk_widget_class_bind_template_child (widget_class, HwDetails, signature);
  gtk_widget_class_bind_template_child (widget_class, HwDetails, swatch);
  gtk_widget_class_bind_template_child (widget_class, HwDetails, module);
  gtk_widget_class_bind_template_child (widget_class, HwDetails, source_button);
  gtk_widget_class_bind_template_child (widget_class, HwDetails, place);
  gtk_widget_class_bind_template_child (widget_class, HwDetails, self_cost);
  gtk_widget_class_bind_template_child (widget_class, HwDetails, self_cost_share);
  gtk_widget_class_bind_template_child (widget_class, HwDetails, total_cost);
  gtk_widget_class_bind_template_child (widget_class, HwDetails, total_cost_share);
  gtk_widget_class_bind_template_child (widget_class, HwDetails, second);
  gtk_widget_class_bind_template_child (widget_class, HwDetails, callers);
  gtk_widget_class_bind_template_child (widget_class, HwDetails, callees);
  gtk_widget_class_bind_template_child (widget_class, HwDetails, hottest);
  gtk_widget_class_bind_template_child (widget_class, HwDetails, empty);
}

static void
hw_details_init (HwDetails *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  hw_forbid_hyphens (self->name);
  hw_forbid_hyphens (self->signature);
  g_signal_connect_swapped (self->callers, "row-activated", G_CALLBACK (row_activated), self);
  g_signal_connect_swapped (self->callees, "row-activated", G_CALLBACK (row_activated), self);
  g_signal_connect_swapped (self->hottest, "row-activated", G_CALLBACK (row_activated), self);
}

GtkWidget *
hw_details_new (HwAnalysis *analysis)
{
  HwDetails *self = g_object_new (HW_TYPE_DETAILS, NULL);

  self->analysis = analysis;
  hw_analysis_watch (analysis, GTK_WIDGET (self),
                     HW_PART_CALLERS | HW_PART_HOTTEST | HW_PART_SELECTION | HW_PART_SEARCH |
                         HW_PART_OPTIONS | HW_PART_STYLE,
                     analysis_changed);
  return GTK_WIDGET (self);
}
