#include "config.h"

#include "ui/views/table/hw-changes-page.h"

#include "engine/query/hw-text.h"
#include "ui/views/common/hw-style.h"
#include "ui/views/table/hw-row-order.h"

#include <glib/gi18n.h>

struct _HwChangesPage {
  HwTableView parent_instance;

  HwRowOrder *order;
  HwDiff *diff;   /* belongs to the order */
  gint64 largest; /* change of any weight, which fills a bar */
};

G_DEFINE_FINAL_TYPE (HwChangesPage, hw_changes_page, HW_TYPE_TABLE_VIEW)

enum {
  SELF_CHANGE,
  BEFORE,
  AFTER,
  TOTAL_CHANGE,
  NAME
};

static const HwTableViewColumn columns[] = {
  { N_ ("Self Change"), HW_CELL_COST },  { N_ ("Self Before"), HW_CELL_NUMBER },
  { N_ ("Self After"), HW_CELL_NUMBER }, { N_ ("Total Change"), HW_CELL_COST },
  { N_ ("Function"), HW_CELL_NAME },
};

static const HwChange *
get_change (HwChangesPage *self, guint position)
{
  return &self->diff->changes[hw_row_order_get_row (self->order, position)];
}

static gint64
get_weight (const HwChange *change, guint column)
{
  if (column == SELF_CHANGE)
    return change->after.self - change->before.self;
  if (column == TOTAL_CHANGE)
    return change->after.total - change->before.total;
  return column == BEFORE ? change->before.self : change->after.self;
}

static int
compare (gconstpointer result, guint column, guint32 a, guint32 b)
{
  const HwDiff *diff = result;

  if (column == SELF_CHANGE)
    return hw_compare_weights (b, a);
  if (column == NAME)
    return g_ascii_strcasecmp (hw_item_get_name (diff->tree->profile, diff->changes[a].item),
                               hw_item_get_name (diff->tree->profile, diff->changes[b].item));
  return hw_compare_weights (ABS (get_weight (&diff->changes[a], column)),
                             ABS (get_weight (&diff->changes[b], column)));
}

static guint
hw_changes_page_update (HwTableView *table, HwParts changed)
{
  HwChangesPage *self = HW_CHANGES_PAGE (table);
  HwDiff *diff = hw_analysis_get_diff (hw_table_view_get_analysis (table));

  diff = self->diff = hw_row_order_update (self->order, diff, diff ? diff->n_changes : 0);

  self->largest = 0;
  for (guint i = 0; diff != NULL && i < diff->n_changes; i++) {
    self->largest = MAX (self->largest, ABS (get_weight (&diff->changes[i], SELF_CHANGE)));
    self->largest = MAX (self->largest, ABS (get_weight (&diff->changes[i], TOTAL_CHANGE)));
  }
  return hw_row_order_get_length (self->order);
}

static void
fill_change (HwChangesPage *self, const HwChange *change, guint column, HwCell *cell)
{
  HwTextFlags flags = HW_TEXT_LOCAL | HW_TEXT_SIGNED;
  gint64 difference = get_weight (change, column);
  gint64 before = column == SELF_CHANGE ? change->before.self : change->before.total;
  gboolean is_noise = column == SELF_CHANGE ? change->self_is_noise : change->total_is_noise;

  if (difference == 0) {
    hw_cell_set_number (cell, &self->diff->tree->metric, 0);
    return;
  }

  cell->text = hw_text_weight (&self->diff->tree->metric, difference, flags);
  if (is_noise)
    cell->secondary = g_strdup (C_ ("change", "noise"));
  else if (before == 0)
    cell->secondary = g_strdup (C_ ("change", "new"));
  else
    cell->secondary = hw_text_percent (hw_share (difference, before), flags);

  cell->faint = is_noise;
  cell->share = hw_share (difference, self->largest);
  cell->has_colour = TRUE;
  cell->colour = hw_colour_for_change (cell->faint ? 0 : hw_compare_weights (0, difference),
                                       hw_palette_of (GTK_WIDGET (self)).dark);
}

static void
hw_changes_page_fill (HwTableView *table, guint position, guint column, HwCell *cell)
{
  HwChangesPage *self = HW_CHANGES_PAGE (table);
  const HwChange *change = get_change (self, position);

  if (column == NAME)
    hw_cell_set_item (cell, hw_table_view_get_analysis (table), self->diff->tree->profile,
                      change->item);
  else if (column == BEFORE || column == AFTER)
    hw_cell_set_number (cell, &self->diff->tree->metric, get_weight (change, column));
  else
    fill_change (self, change, column, cell);
}

static guint
hw_changes_page_find_selection (HwTableView *table)
{
  HwChangesPage *self = HW_CHANGES_PAGE (table);
  const HwKey *key = hw_analysis_get_selection (hw_table_view_get_analysis (table));

  for (guint i = 0; key != NULL && i < hw_row_order_get_length (self->order); i++) {
    if (hw_key_matches (key, self->diff->tree->profile, get_change (self, i)->item))
      return i;
  }
  return HW_NONE;
}

static void
hw_changes_page_select (HwTableView *table, guint position)
{
  HwChangesPage *self = HW_CHANGES_PAGE (table);

  hw_analysis_select_item (hw_table_view_get_analysis (table), self->diff->tree->profile,
                           get_change (self, position)->item);
}

static void
hw_changes_page_finalize (GObject *object)
{
  hw_row_order_free (HW_CHANGES_PAGE (object)->order);
  G_OBJECT_CLASS (hw_changes_page_parent_class)->finalize (object);
}

static void
hw_changes_page_class_init (HwChangesPageClass *klass)
{
  HwTableViewClass *table_class = HW_TABLE_VIEW_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = hw_changes_page_finalize;
  table_class->columns = columns;
  table_class->n_columns = G_N_ELEMENTS (columns);
  table_class->result = HW_PART_TREE;
  table_class->update = hw_changes_page_update;
  table_class->fill = hw_changes_page_fill;
  table_class->find_selection = hw_changes_page_find_selection;
  table_class->select = hw_changes_page_select;
}

static void
hw_changes_page_init (HwChangesPage *self)
{
  static const HwRowOrderClass diffs = { compare, (GBoxedCopyFunc) hw_diff_ref,
                                         (GDestroyNotify) hw_diff_unref };

  self->order = hw_row_order_new (HW_TABLE_VIEW (self), &diffs);
}

GtkWidget *
hw_changes_page_new (HwAnalysis *analysis)
{
  HwTableView *self = g_object_new (HW_TYPE_CHANGES_PAGE, NULL);

  hw_table_view_start (
      self, analysis, _ ("Changes"),
      hw_table_view_new_tools (_ ("Own Code Only"),
                               _ ("Charge Libraries’ Cost to the Code That Called Them"),
                               "view.own-code"));
  return GTK_WIDGET (self);
}
