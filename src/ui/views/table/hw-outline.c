#include "ui/views/table/hw-outline.h"

#include "engine/query/hw-text.h"

/* A row starts open if it ends within so many rows of the top, or holds all the others. */
#define ROWS_OPENED 40

typedef struct {
  const HwProfile *profile;
  const char *rows;
  guint32 n_rows;

  GArray *shown;      /* of guint32 rows */
  GPtrArray *paths;   /* of each shown row */
  GHashTable *chosen; /* the paths that the user opened, to TRUE, or closed */
  char *picked;       /* the path of the row last picked */
} HwOutlinePrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (HwOutline, hw_outline, HW_TYPE_TABLE_VIEW)

#define PRIVATE(self) ((HwOutlinePrivate *) hw_outline_get_instance_private (HW_OUTLINE (self)))

static const HwHeading *
get_heading (gpointer self, guint32 row)
{
  return (gconstpointer) (PRIVATE (self)->rows + row * HW_OUTLINE_GET_CLASS (self)->row_size);
}

static const HwHeading *
get_shown (gpointer self, guint position)
{
  return get_heading (self, g_array_index (PRIVATE (self)->shown, guint32, position));
}

static gboolean
is_name (HwTableView *table, guint column)
{
  return column + 1 == HW_TABLE_VIEW_GET_CLASS (table)->n_columns;
}

static int
compare (HwTableView *table, guint column, guint32 a, guint32 b)
{
  HwOutlineClass *klass = HW_OUTLINE_GET_CLASS (table);
  double first;
  double second;

  if (is_name (table, column))
    return g_ascii_strcasecmp (get_heading (table, a)->name, get_heading (table, b)->name);
  first = klass->get_value (get_heading (table, a), column);
  second = klass->get_value (get_heading (table, b), column);
  return (first < second) - (first > second);
}

/* Pushes the siblings from @first to @end, so that the one to show first is on top. */
static void
push_sorted (HwTableView *table, GArray *pending, guint32 first, guint32 end)
{
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (guint32));

  for (guint32 row = first; row < end; row += get_heading (table, row)->size)
    g_array_append_val (rows, row);
  hw_table_view_sort (table, (guint32 *) rows->data, rows->len, compare);
  for (guint i = rows->len; i-- > 0;)
    g_array_append_val (pending, g_array_index (rows, guint32, i));
}

static gboolean
starts_open (HwOutline *self, guint32 row)
{
  const HwHeading *heading = get_heading (self, row);

  if (HW_OUTLINE_GET_CLASS (self)->starts_open != NULL)
    return HW_OUTLINE_GET_CLASS (self)->starts_open (self, heading);
  return row + heading->size <= ROWS_OPENED || heading->size == PRIVATE (self)->n_rows;
}

static gboolean
has_match_below (HwTableView *table, guint32 row, const HwSearch *search)
{
  for (guint32 i = 1; i < get_heading (table, row)->size; i++) {
    if (hw_search_matches (search, get_heading (table, row + i)->name))
      return TRUE;
  }
  return FALSE;
}

static guint
hw_outline_update (HwTableView *table, HwParts changed)
{
  HwOutlinePrivate *priv = PRIVATE (table);
  g_autoptr (GArray) pending = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autoptr (GPtrArray) above = g_ptr_array_new ();
  const HwSearch *search = hw_analysis_get_search (hw_table_view_get_analysis (table));
  gboolean seeks = search != NULL && hw_table_view_is_seeking (table);

  HW_OUTLINE_GET_CLASS (table)->load (HW_OUTLINE (table));
  g_array_set_size (priv->shown, 0);
  g_ptr_array_set_size (priv->paths, 0);

  push_sorted (table, pending, 0, priv->n_rows);
  while (pending->len > 0) {
    guint32 row = g_array_index (pending, guint32, pending->len - 1);
    const HwHeading *heading = get_heading (table, row);
    char *path = g_strconcat (heading->depth > 0 ? above->pdata[heading->depth - 1] : "", "\n",
                              heading->name, NULL);
    gpointer open;

    g_array_set_size (pending, pending->len - 1);
    g_array_append_val (priv->shown, row);
    g_ptr_array_add (priv->paths, path);
    g_ptr_array_set_size (above, (int) heading->depth);
    g_ptr_array_add (above, path);

    /* A new search opens the way to its first match. */
    if (seeks && has_match_below (table, row, search))
      g_hash_table_insert (priv->chosen, g_strdup (path), GINT_TO_POINTER (TRUE));
    seeks = seeks && !hw_search_matches (search, heading->name);
    if (!g_hash_table_lookup_extended (priv->chosen, path, NULL, &open))
      open = GINT_TO_POINTER (starts_open (HW_OUTLINE (table), row));
    if (open)
      push_sorted (table, pending, row + 1, row + heading->size);
  }
  return priv->shown->len;
}

static void
hw_outline_fill (HwTableView *table, guint position, guint column, HwCell *cell)
{
  HwOutlineClass *klass = HW_OUTLINE_GET_CLASS (table);
  HwAnalysis *analysis = hw_table_view_get_analysis (table);
  const HwSearch *search = hw_analysis_get_search (analysis);
  const HwHeading *heading = get_shown (table, position);

  if (!is_name (table, column)) {
    klass->fill (HW_OUTLINE (table), heading, column, cell);
    return;
  }

  if (heading->item.kind != HW_ITEM_ROOT)
    hw_cell_set_item (cell, analysis, PRIVATE (table)->profile, heading->item);
  else
    cell->text = hw_text_printable (heading->name);
  cell->matched = search != NULL && hw_search_matches (search, heading->name);
  cell->depth = heading->depth;
  cell->branch = heading->size > 1 ? HW_BRANCH_CLOSED : HW_BRANCH_LEAF;
  if (position + 1 < PRIVATE (table)->shown->len &&
      get_shown (table, position + 1)->depth > heading->depth)
    cell->branch = HW_BRANCH_OPEN;
  if (klass->adjust_name != NULL)
    klass->adjust_name (HW_OUTLINE (table), heading, cell);
}

static guint
hw_outline_find_selection (HwTableView *table)
{
  HwOutlinePrivate *priv = PRIVATE (table);
  const HwKey *key = hw_analysis_get_selection (hw_table_view_get_analysis (table));
  guint found = HW_NONE;

  for (guint i = 0; i < priv->shown->len; i++) {
    HwItem item = get_shown (table, i)->item;

    if (key != NULL ? !hw_key_matches (key, priv->profile, item) : item.kind != HW_ITEM_ROOT)
      continue;
    if (g_strcmp0 (priv->picked, priv->paths->pdata[i]) == 0)
      return i;
    if (key != NULL)
      found = MIN (found, i);
  }
  return found;
}

static void
hw_outline_select (HwTableView *table, guint position)
{
  HwOutlinePrivate *priv = PRIVATE (table);
  HwItem item = get_shown (table, position)->item;

  g_free (priv->picked);
  priv->picked = g_strdup (priv->paths->pdata[position]);
  if (item.kind != HW_ITEM_ROOT)
    hw_analysis_select_item (hw_table_view_get_analysis (table), priv->profile, item);
  else
    hw_analysis_select_node (hw_table_view_get_analysis (table), HW_NONE);
}

static void
hw_outline_set_open (HwTableView *table, guint position, gboolean open, gboolean all_below)
{
  HwOutlinePrivate *priv = PRIVATE (table);
  const char *path = priv->paths->pdata[position];
  guint32 row = g_array_index (priv->shown, guint32, position);
  guint32 end = all_below ? row + get_heading (table, row)->size : row;

  g_hash_table_insert (priv->chosen, g_strdup (path), GINT_TO_POINTER (open));
  /* No outline has rows to open further down. */
  for (guint32 child = row + 1; child < end; child += get_heading (table, child)->size)
    g_hash_table_insert (priv->chosen,
                         g_strconcat (path, "\n", get_heading (table, child)->name, NULL),
                         GINT_TO_POINTER (open));
}

static void
hw_outline_finalize (GObject *object)
{
  HwOutlinePrivate *priv = PRIVATE (object);

  g_array_unref (priv->shown);
  g_ptr_array_unref (priv->paths);
  g_hash_table_unref (priv->chosen);
  g_free (priv->picked);
  G_OBJECT_CLASS (hw_outline_parent_class)->finalize (object);
}

static void
hw_outline_class_init (HwOutlineClass *klass)
{
  HwTableViewClass *table_class = HW_TABLE_VIEW_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = hw_outline_finalize;
  table_class->update = hw_outline_update;
  table_class->fill = hw_outline_fill;
  table_class->find_selection = hw_outline_find_selection;
  table_class->select = hw_outline_select;
  table_class->set_open = hw_outline_set_open;
}

static void
hw_outline_init (HwOutline *self)
{
  HwOutlinePrivate *priv = PRIVATE (self);

  priv->shown = g_array_new (FALSE, FALSE, sizeof (guint32));
  priv->paths = g_ptr_array_new_with_free_func (g_free);
  priv->chosen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

void
hw_outline_set_rows (HwOutline *self, const HwProfile *profile, gconstpointer rows, guint32 n_rows)
{
  PRIVATE (self)->profile = profile;
  PRIVATE (self)->rows = rows;
  PRIVATE (self)->n_rows = n_rows;
}

gconstpointer
hw_outline_get_row (HwOutline *self, guint position)
{
  return get_shown (HW_TABLE_VIEW (self), position);
}
