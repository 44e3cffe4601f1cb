#include "config.h"

#include "ui/views/table/hw-locks-page.h"

#include "engine/query/hw-deadlocks.h"
#include "engine/query/hw-text.h"
#include "ui/views/common/hw-style.h"

#include <glib/gi18n.h>

#define MAX_DEADLOCKS 3
/* Locks with this share of the waiting start open, and so do such holders. */
#define NOTABLE_SHARE 0.05

struct _HwLocksPage {
  HwOutline parent_instance;

  HwLockOutline *locks;
  GtkWidget *notice;
};

G_DEFINE_FINAL_TYPE (HwLocksPage, hw_locks_page, HW_TYPE_OUTLINE)

enum {
  WAITED,
  WAITS,
  NAME
};

static const HwTableViewColumn columns[] = {
  { N_ ("Waited"), HW_CELL_COST },
  { N_ ("Waits"), HW_CELL_NUMBER },
  { N_ ("Lock, Who Waits and Who Holds It"), HW_CELL_NAME },
};

static double
hw_locks_page_get_value (gconstpointer data, guint column)
{
  const HwLockRow *row = data;

  return (double) (column == WAITED ? row->total : row->count);
}

static void
hw_locks_page_fill (HwOutline *outline, gconstpointer data, guint column, HwCell *cell)
{
  const HwLockRow *row = data;

  if (column == WAITED && row->kind != HW_LOCK_ROW_CALLER)
    hw_cell_set_cost (cell, &(HwMetric){ .unit = HW_UNIT_NANOSECONDS }, row->total,
                      HW_LOCKS_PAGE (outline)->locks->list->total);
  else if (column == WAITS && row->count > 0)
    hw_cell_set_number (cell, &(HwMetric){ .unit = HW_UNIT_COUNT }, row->count);
}

static void
hw_locks_page_adjust_name (HwOutline *outline, gconstpointer data, HwCell *cell)
{
  const HwLockRow *row = data;

  if (row->kind == HW_LOCK_ROW_PLACE || row->kind == HW_LOCK_ROW_CALLER)
    return;

  g_free (cell->text);
  g_free (cell->secondary);
  cell->text = hw_text_printable (row->heading.name);
  cell->secondary = row->note != NULL ? hw_text_printable (row->note) : NULL;
  cell->whole = TRUE;
  cell->faint = row->kind == HW_LOCK_ROW_NO_HOLDER;
  cell->has_colour = row->kind == HW_LOCK_ROW_WAITER || row->kind == HW_LOCK_ROW_HOLDER;
  cell->colour = hw_colour_for_wait (row->kind == HW_LOCK_ROW_WAITER ? HW_WAIT_LOCK : HW_WAIT_NONE,
                                     hw_palette_of (GTK_WIDGET (outline)).dark);
}

static gboolean
hw_locks_page_starts_open (HwOutline *outline, gconstpointer data)
{
  const HwLockRow *row = data;

  return (row->kind == HW_LOCK_ROW_LOCK || row->kind == HW_LOCK_ROW_HOLDER) &&
         hw_share (row->total, HW_LOCKS_PAGE (outline)->locks->list->total) >= NOTABLE_SHARE;
}

static char *
dup_notice (const HwLockOutline *locks)
{
  const GPtrArray *cycles = locks->list->deadlocks;
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < MIN (cycles->len, MAX_DEADLOCKS); i++) {
    g_autofree char *cycle = hw_deadlock_describe (locks->list->profile, cycles->pdata[i]);
    g_autofree char *printable = hw_text_printable (cycle);

    g_string_append_printf (text, "%s\n", printable);
  }
  if (locks->n_omitted > 0)
    g_string_append_printf (
        text,
        ngettext ("%u more lock is not shown.", "%u more locks are not shown.", locks->n_omitted),
        locks->n_omitted);
  return g_strchomp (g_string_free (text, FALSE));
}

static void
hw_locks_page_load (HwOutline *outline)
{
  HwLocksPage *self = HW_LOCKS_PAGE (outline);
  HwLockOutline *locks = hw_analysis_get_locks (hw_table_view_get_analysis (HW_TABLE_VIEW (self)));

  g_clear_pointer (&self->locks, hw_lock_outline_unref);
  self->locks = locks ? hw_lock_outline_ref (locks) : NULL;
  hw_outline_set_rows (outline, locks ? locks->list->profile : NULL, locks ? locks->rows : NULL,
                       locks ? locks->n_rows : 0);
  hw_label_take_text (GTK_LABEL (self->notice), locks ? dup_notice (locks) : NULL);
  hw_widget_set_class (self->notice, "error", locks != NULL && locks->list->deadlocks->len > 0);
}

static void
hw_locks_page_finalize (GObject *object)
{
  g_clear_pointer (&HW_LOCKS_PAGE (object)->locks, hw_lock_outline_unref);
  G_OBJECT_CLASS (hw_locks_page_parent_class)->finalize (object);
}

static void
hw_locks_page_class_init (HwLocksPageClass *klass)
{
  HwTableViewClass *table_class = HW_TABLE_VIEW_CLASS (klass);
  HwOutlineClass *outline_class = HW_OUTLINE_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = hw_locks_page_finalize;
  table_class->columns = columns;
  table_class->n_columns = G_N_ELEMENTS (columns);
  table_class->result = HW_PART_LOCKS;
  table_class->nothing = N_ ("No Waits for a Lock Here");
  outline_class->row_size = sizeof (HwLockRow);
  outline_class->load = hw_locks_page_load;
  outline_class->fill = hw_locks_page_fill;
  outline_class->get_value = hw_locks_page_get_value;
  outline_class->adjust_name = hw_locks_page_adjust_name;
  outline_class->starts_open = hw_locks_page_starts_open;
}

static void
hw_locks_page_init (HwLocksPage *self)
{
  self->notice = g_object_new (GTK_TYPE_LABEL, "name", "locks_notice", "xalign", 0.0F, "wrap", TRUE,
                               "wrap-mode", PANGO_WRAP_WORD_CHAR, "visible", FALSE, "margin-start",
                               12, "margin-end", 12, "margin-top", 6, "margin-bottom", 6, NULL);
  hw_forbid_hyphens (self->notice);
}

GtkWidget *
hw_locks_page_new (HwAnalysis *analysis)
{
  HwLocksPage *self = g_object_new (HW_TYPE_LOCKS_PAGE, NULL);

  hw_table_view_start (HW_TABLE_VIEW (self), analysis, _ ("Locks"), self->notice);
  return GTK_WIDGET (self);
}
