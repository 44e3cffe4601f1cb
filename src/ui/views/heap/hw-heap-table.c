#include "config.h"

#include "ui/views/heap/hw-heap-table.h"

#include "engine/model/hw-index.h"
#include "engine/query/hw-heap-stacks.h"
#include "engine/query/hw-heap-text.h"
#include "ui/views/common/hw-style.h"

#include <glib/gi18n.h>

#define OPEN_SHARE                                                                                 \
  0.1 /* a row that retains this much of the heap, or of its growth, starts open                   \
       */

typedef struct {
  guint32 row;
  gint64 id; /* a hash of the names down to it, which outlives the snapshot */
  gboolean is_open;
} Shown;

struct _HwHeapTable {
  HwTableView parent_instance;

  gboolean is_tree;
  HwHeap *heap;
  HwHeapRows rows;
  GArray *shown;
  GHashTable *chosen; /* the ids that the user opened, to TRUE, or closed */
  gint64 picked;
};

G_DEFINE_FINAL_TYPE (HwHeapTable, hw_heap_table, HW_TYPE_TABLE_VIEW)

enum {
  RETAINED,
  BYTES,
  OBJECTS,
  OBJECTS_NOW,
  NAME
};

static const HwTableViewColumn columns[] = {
  { N_ ("Retained"), HW_CELL_COST },  { N_ ("Own Bytes"), HW_CELL_NUMBER },
  { N_ ("Objects"), HW_CELL_NUMBER }, { N_ ("Objects Now"), HW_CELL_NUMBER },
  { N_ ("Type"), HW_CELL_NAME },
};

static const Shown *
get_shown (HwHeapTable *self, guint position)
{
  return &g_array_index (self->shown, Shown, position);
}

static gint64
get_amount (const HwHeapRow *row, guint column)
{
  HwHeapAmounts growth = hw_heap_row_get_growth (row);

  return (const gint64[]){ growth.retained, growth.bytes, growth.objects,
                           row->now.objects }[column];
}

static double
get_share (HwHeapTable *self, const HwHeapRow *row)
{
  return hw_share (get_amount (row, RETAINED), get_amount (&self->heap->total, RETAINED));
}

static int
compare (HwTableView *table, guint column, guint32 a, guint32 b)
{
  const HwHeapRow *rows = HW_HEAP_TABLE (table)->rows.rows;

  if (column == NAME)
    return g_ascii_strcasecmp (rows[a].heading.name, rows[b].heading.name);
  return hw_compare_weights (get_amount (&rows[a], column), get_amount (&rows[b], column));
}

static gint64
get_id (gint64 parent, const HwHeapRow *row)
{
  return (gint64) hw_hash_mix (hw_hash_mix (parent) + g_str_hash (row->heading.name) + row->kind);
}

/* Returns new flags: whether each row matches, or has a match below it. */
static guint8 *
dup_matches (HwHeapTable *self, const HwSearch *search)
{
  guint8 *flags = g_malloc0 (self->rows.n_rows + 1);

  for (guint32 i = self->rows.n_rows; i-- > 0;) {
    const HwHeapRow *row = &self->rows.rows[i];

    flags[i] = flags[i] || hw_search_matches (search, row->heading.name);
    if (row->parent != HW_NONE)
      flags[row->parent] |= flags[i];
  }
  return flags;
}

/* Lists the siblings from @first to @end. It recurses no deeper than a path is long. */
static void
list_rows (HwHeapTable *self, guint32 first, guint32 end, gint64 parent, const guint8 *matches)
{
  g_autoptr (GArray) order = g_array_new (FALSE, FALSE, sizeof (guint32));

  for (guint32 row = first; row < end; row += self->rows.rows[row].heading.size) {
    if (matches == NULL || matches[row])
      g_array_append_val (order, row);
  }
  hw_table_view_sort (HW_TABLE_VIEW (self), (guint32 *) order->data, order->len, compare);

  for (guint i = 0; i < order->len; i++) {
    Shown shown = { g_array_index (order, guint32, i) };
    const HwHeapRow *row = &self->rows.rows[shown.row];
    gpointer open;

    shown.id = get_id (parent, row);
    if (g_hash_table_lookup_extended (self->chosen, &shown.id, NULL, &open))
      shown.is_open = open != NULL;
    else
      shown.is_open = matches != NULL || get_share (self, row) >= OPEN_SHARE;
    g_array_append_val (self->shown, shown);
    if (shown.is_open && row->heading.size > 1)
      list_rows (self, shown.row + 1, shown.row + row->heading.size, shown.id, matches);
  }
}

static guint
hw_heap_table_update (HwTableView *table, HwParts changed)
{
  HwHeapTable *self = HW_HEAP_TABLE (table);
  HwAnalysis *analysis = hw_table_view_get_analysis (table);
  const HwHeapResult *result = hw_analysis_get_heap (analysis);
  const HwSearch *search = hw_analysis_get_search (analysis);
  gboolean is_narrow = hw_table_view_is_narrow (table);
  g_autofree guint8 *matches = NULL;

  g_array_set_size (self->shown, 0);
  g_clear_pointer (&self->heap, hw_heap_unref);
  if (result == NULL)
    return 0;

  self->heap = hw_heap_ref (result->heap);
  self->rows = self->is_tree ? self->heap->dominators : self->heap->types;
  matches = search != NULL ? dup_matches (self, search) : NULL;
  list_rows (self, 0, self->rows.n_rows, 0, matches);
  hw_table_view_set_column_title (table, BYTES, is_narrow ? NULL : _ (columns[BYTES].title));
  hw_table_view_set_column_title (
      table, OBJECTS_NOW,
      self->heap->baseline == HW_NONE || is_narrow ? NULL : _ (columns[OBJECTS_NOW].title));
  return self->shown->len;
}

static void
fill_name (HwHeapTable *self, const Shown *shown, HwCell *cell)
{
  const HwHeapRow *row = &self->rows.rows[shown->row];
  const HwSearch *search =
      hw_analysis_get_search (hw_table_view_get_analysis (HW_TABLE_VIEW (self)));

  cell->text = hw_text_printable (row->heading.name);
  cell->brief = row->kind == HW_HEAP_ROW_TYPE ? hw_heap_dup_short_name (cell->text) : NULL;
  cell->secondary = row->kind == HW_HEAP_ROW_STATIC ? g_strdup (_ ("static field")) : NULL;
  cell->colour =
      hw_colour_for_kind (hw_heap_row_get_code_kind (row), hw_palette_of (GTK_WIDGET (self)).dark);
  cell->has_colour = cell->whole = TRUE;
  cell->matched = search != NULL && hw_search_matches (search, row->heading.name);
  cell->depth = row->heading.depth;
  if (self->is_tree && row->heading.size == 1)
    cell->branch = HW_BRANCH_LEAF;
  else if (self->is_tree)
    cell->branch = shown->is_open ? HW_BRANCH_OPEN : HW_BRANCH_CLOSED;
}

static void
hw_heap_table_fill (HwTableView *table, guint position, guint column, HwCell *cell)
{
  HwHeapTable *self = HW_HEAP_TABLE (table);
  const HwHeapRow *row = &self->rows.rows[get_shown (self, position)->row];
  gboolean is_change = self->heap->baseline != HW_NONE && column != OBJECTS_NOW;
  HwTextFlags flags = HW_TEXT_LOCAL | (is_change ? HW_TEXT_SIGNED : 0);
  gint64 amount;

  if (column == NAME) {
    fill_name (self, get_shown (self, position), cell);
    return;
  }
  if (column != RETAINED && row->kind != HW_HEAP_ROW_TYPE)
    return;
  amount = get_amount (row, column);
  cell->faint = amount == 0;
  if (column != RETAINED) {
    cell->text = (column == BYTES ? hw_text_bytes : hw_text_count) (amount, flags);
    return;
  }
  cell->text = hw_heap_dup_retained (self->heap, amount, flags);
  /* Growth is a share of the heap that has grown, since the heap's own change may be nil. */
  cell->share =
      hw_share (ABS (amount), MAX (self->heap->total.now.bytes, self->heap->total.before.bytes));
  if (!is_change)
    cell->secondary = hw_text_percent (cell->share, HW_TEXT_LOCAL);
}

static const char *
get_type_name (const HwHeapRow *row)
{
  return row->kind == HW_HEAP_ROW_TYPE ? row->heading.name : "";
}

static guint
hw_heap_table_find_selection (HwTableView *table)
{
  HwHeapTable *self = HW_HEAP_TABLE (table);
  const char *type = hw_analysis_get_choice (hw_table_view_get_analysis (table), "heap-type");
  guint found = HW_NONE;

  for (guint i = 0; i < self->shown->len; i++) {
    if (!g_str_equal (get_type_name (&self->rows.rows[get_shown (self, i)->row]), type))
      continue;
    if (get_shown (self, i)->id == self->picked)
      return i;
    if (*type != '\0')
      found = MIN (found, i);
  }
  return found;
}

static void
hw_heap_table_select (HwTableView *table, guint position)
{
  HwHeapTable *self = HW_HEAP_TABLE (table);
  const Shown *shown = get_shown (self, position);

  self->picked = shown->id;
  hw_analysis_set_option (hw_table_view_get_analysis (table), "heap-type",
                          g_variant_new_string (get_type_name (&self->rows.rows[shown->row])));
}

static void
choose (HwHeapTable *self, guint32 row, gint64 id, gboolean open, gboolean all_below)
{
  const HwHeapRow *rows = self->rows.rows;

  g_hash_table_insert (self->chosen, g_memdup2 (&id, sizeof id), GINT_TO_POINTER (open));
  for (guint32 child = row + 1; all_below && child < row + rows[row].heading.size;
       child += rows[child].heading.size)
    choose (self, child, get_id (id, &rows[child]), open, TRUE);
}

static void
hw_heap_table_set_open (HwTableView *table, guint position, gboolean open, gboolean all_below)
{
  HwHeapTable *self = HW_HEAP_TABLE (table);

  choose (self, get_shown (self, position)->row, get_shown (self, position)->id, open, all_below);
}

static void
hw_heap_table_finalize (GObject *object)
{
  HwHeapTable *self = HW_HEAP_TABLE (object);

  g_clear_pointer (&self->heap, hw_heap_unref);
  g_array_unref (self->shown);
  g_hash_table_unref (self->chosen);
  G_OBJECT_CLASS (hw_heap_table_parent_class)->finalize (object);
}

static void
hw_heap_table_class_init (HwHeapTableClass *klass)
{
  HwTableViewClass *table_class = HW_TABLE_VIEW_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = hw_heap_table_finalize;
  table_class->columns = columns;
  table_class->n_columns = G_N_ELEMENTS (columns);
  table_class->result = HW_PART_HEAP;
  table_class->nothing = N_ ("No Types Here");
  table_class->update = hw_heap_table_update;
  table_class->fill = hw_heap_table_fill;
  table_class->find_selection = hw_heap_table_find_selection;
  table_class->select = hw_heap_table_select;
  table_class->set_open = hw_heap_table_set_open;
}

static void
hw_heap_table_init (HwHeapTable *self)
{
  self->shown = g_array_new (FALSE, FALSE, sizeof (Shown));
  self->chosen = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
}

GtkWidget *
hw_heap_table_new (HwAnalysis *analysis, gboolean is_tree)
{
  HwHeapTable *self = g_object_new (HW_TYPE_HEAP_TABLE, NULL);

  self->is_tree = is_tree;
  hw_table_view_start (HW_TABLE_VIEW (self), analysis, is_tree ? _ ("Dominators") : _ ("Types"),
                       gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0));
  if (is_tree)
    hw_table_view_set_column_title (HW_TABLE_VIEW (self), NAME, _ ("Root and What Only It Holds"));
  return GTK_WIDGET (self);
}
