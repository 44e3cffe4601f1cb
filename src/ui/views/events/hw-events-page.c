#include "config.h"

#include "ui/views/events/hw-events-page.h"

#include "engine/query/hw-text.h"
#include "ui/views/common/hw-style.h"
#include "ui/views/events/hw-event-details.h"
#include "ui/views/events/hw-event-style.h"

#include <glib/gi18n.h>

/* A category with more names than this starts folded, so that the others can be seen. */
#define MAX_OPEN_NAMES 12
#define DETAILS_WIDTH 300

struct _HwEventsPage {
  HwTableView parent_instance;

  HwEventList *list;
  GPtrArray *shown;   /* of the list's categories and rows */
  GHashTable *opened; /* category → whether it is open, once that has been settled */
  char *category;     /* of the selected row, which outlives a list */
  char *name;
  GtkBox *details;
  GtkWidget *side;
};

G_DEFINE_FINAL_TYPE (HwEventsPage, hw_events_page, HW_TYPE_TABLE_VIEW)

enum {
  TOTAL,
  COUNT,
  LONGEST,
  NAME
};

static const HwTableViewColumn columns[] = {
  { N_ ("Total"), HW_CELL_NUMBER },
  { N_ ("Count"), HW_CELL_NUMBER },
  { N_ ("Slowest"), HW_CELL_NUMBER },
  { N_ ("Event"), HW_CELL_NAME },
};

static const HwEventRow *
get_row (HwTableView *table, guint position)
{
  return HW_EVENTS_PAGE (table)->shown->pdata[position];
}

static gint64
get_number (const HwEventRow *row, guint column)
{
  return column == TOTAL ? row->total : column == COUNT ? row->count : row->longest;
}

static int
compare (HwTableView *table, guint column, guint32 a, guint32 b)
{
  const HwEventRow *rows = ((HwEventsPage *) table)->list->rows;

  if (column == NAME)
    return g_ascii_strcasecmp (rows[a].name, rows[b].name);
  return hw_compare_weights (get_number (&rows[a], column), get_number (&rows[b], column));
}

static gboolean
is_open (HwEventsPage *self, const char *category)
{
  return g_hash_table_lookup (self->opened, category) != NULL;
}

/* Returns where the next category's rows begin. A search leaves only the names that match. */
static guint32
list_category (HwEventsPage *self, const HwEventRow *category, guint32 next)
{
  const HwSearch *search =
      hw_analysis_get_search (hw_table_view_get_analysis (HW_TABLE_VIEW (self)));
  g_autoptr (GArray) order = g_array_new (FALSE, FALSE, sizeof (guint32));
  const HwEventRow *rows = self->list->rows;
  guint32 first = next;

  for (; next < self->list->n_rows && g_str_equal (rows[next].category, category->category);
       next++) {
    if (search == NULL || hw_search_matches (search, rows[next].name))
      g_array_append_val (order, next);
  }
  if (!g_hash_table_contains (self->opened, category->category))
    g_hash_table_insert (self->opened, g_strdup (category->category),
                         GINT_TO_POINTER (next - first <= MAX_OPEN_NAMES));

  g_ptr_array_add (self->shown, (gpointer) category);
  if (search == NULL && !is_open (self, category->category))
    return next;

  hw_table_view_sort (HW_TABLE_VIEW (self), (guint32 *) order->data, order->len, compare);
  for (guint i = 0; i < order->len; i++)
    g_ptr_array_add (self->shown, (gpointer) &rows[g_array_index (order, guint32, i)]);
  return next;
}

static guint
hw_events_page_find_selection (HwTableView *table)
{
  HwEventsPage *self = HW_EVENTS_PAGE (table);

  for (guint i = 0; self->category != NULL && i < self->shown->len; i++) {
    const HwEventRow *row = get_row (table, i);

    if (g_str_equal (row->category, self->category) && g_strcmp0 (row->name, self->name) == 0)
      return i;
  }
  return HW_NONE;
}

static guint
hw_events_page_update (HwTableView *table, HwParts changed)
{
  HwEventsPage *self = HW_EVENTS_PAGE (table);
  HwEventList *list = hw_analysis_get_events (hw_table_view_get_analysis (table));
  guint32 next = 0;
  guint position;

  g_ptr_array_set_size (self->shown, 0);
  g_clear_pointer (&self->list, hw_event_list_unref);
  self->list = list != NULL ? hw_event_list_ref (list) : NULL;
  for (guint32 i = 0; list != NULL && i < list->n_categories; i++)
    next = list_category (self, &list->categories[i], next);

  gtk_widget_set_visible (
      self->side, hw_analysis_get_flag (hw_table_view_get_analysis (table), "show-details"));
  position = hw_events_page_find_selection (table);
  hw_event_details_show (self->details, list,
                         position != HW_NONE ? get_row (table, position) : NULL);
  return self->shown->len;
}

static void
fill_name (HwEventsPage *self, guint position, HwCell *cell)
{
  const HwEventRow *row = get_row (HW_TABLE_VIEW (self), position);
  gboolean has_names =
      position + 1 < self->shown->len && get_row (HW_TABLE_VIEW (self), position + 1)->name != NULL;

  cell->text =
      row->name != NULL ? hw_text_printable (row->name) : hw_event_dup_title (row->category);
  cell->colour = hw_event_get_colour (row->category, hw_palette_of (GTK_WIDGET (self)).dark);
  cell->has_colour = TRUE;
  cell->matched =
      row->name != NULL &&
      hw_analysis_get_search (hw_table_view_get_analysis (HW_TABLE_VIEW (self))) != NULL;
  cell->depth = row->name != NULL;
  cell->branch = row->name != NULL ? HW_BRANCH_LEAF : has_names ? HW_BRANCH_OPEN : HW_BRANCH_CLOSED;
}

static void
hw_events_page_fill (HwTableView *table, guint position, guint column, HwCell *cell)
{
  const HwMetric metric = { .unit = column == COUNT ? HW_UNIT_COUNT : HW_UNIT_NANOSECONDS };
  gint64 number = get_number (get_row (table, position), column);

  if (column == NAME)
    fill_name (HW_EVENTS_PAGE (table), position, cell);
  else if (number != 0)
    hw_cell_set_number (cell, &metric, number);
  else
    *cell = (HwCell){ .text = g_strdup ("–"), .faint = TRUE };
}

static void
hw_events_page_select (HwTableView *table, guint position)
{
  HwEventsPage *self = HW_EVENTS_PAGE (table);
  const HwEventRow *row = get_row (table, position);

  g_free (self->category);
  g_free (self->name);
  self->category = g_strdup (row->category);
  self->name = g_strdup (row->name);
  hw_event_details_show (self->details, self->list, row);
}

static void
hw_events_page_set_open (HwTableView *table, guint position, gboolean open, gboolean all_below)
{
  g_hash_table_insert (HW_EVENTS_PAGE (table)->opened,
                       g_strdup (get_row (table, position)->category), GINT_TO_POINTER (open));
}

static void
hw_events_page_finalize (GObject *object)
{
  HwEventsPage *self = HW_EVENTS_PAGE (object);

  g_clear_pointer (&self->list, hw_event_list_unref);
  g_ptr_array_unref (self->shown);
  g_hash_table_unref (self->opened);
  g_free (self->category);
  g_free (self->name);
  G_OBJECT_CLASS (hw_events_page_parent_class)->finalize (object);
}

static void
hw_events_page_class_init (HwEventsPageClass *klass)
{
  HwTableViewClass *table_class = HW_TABLE_VIEW_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = hw_events_page_finalize;
  table_class->columns = columns;
  table_class->n_columns = G_N_ELEMENTS (columns);
  table_class->result = HW_PART_EVENTS;
  table_class->nothing = N_ ("No Events Here");
  table_class->update = hw_events_page_update;
  table_class->fill = hw_events_page_fill;
  table_class->find_selection = hw_events_page_find_selection;
  table_class->select = hw_events_page_select;
  table_class->set_open = hw_events_page_set_open;
}

static void
hw_events_page_init (HwEventsPage *self)
{
  self->shown = g_ptr_array_new ();
  self->opened = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->details = g_object_new (GTK_TYPE_BOX, "name", "event_details", "orientation",
                                GTK_ORIENTATION_VERTICAL, "spacing", 3, "margin-start", 12,
                                "margin-end", 12, "margin-top", 12, "margin-bottom", 12, NULL);
}

GtkWidget *
hw_events_page_new (HwAnalysis *analysis)
{
  HwEventsPage *self = g_object_new (HW_TYPE_EVENTS_PAGE, NULL);
  g_autoptr (GtkWidget) table = NULL;

  self->side = g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->details, "hscrollbar-policy",
                             GTK_POLICY_NEVER, "width-request", DETAILS_WIDTH, NULL);
  hw_table_view_start (HW_TABLE_VIEW (self), analysis, _ ("Events"),
                       gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0));
  table = g_object_ref (adw_bin_get_child (ADW_BIN (self)));
  adw_bin_set_child (ADW_BIN (self), NULL);
  adw_bin_set_child (ADW_BIN (self),
                     g_object_new (GTK_TYPE_PANED, "start-child", table, "end-child", self->side,
                                   "resize-end-child", FALSE, "shrink-start-child", FALSE,
                                   "shrink-end-child", FALSE, NULL));
  return GTK_WIDGET (self);
}

gboolean
hw_events_page_applies (const HwProfile *profile)
{
  return profile->n_spans > 0;
}
