#include "config.h"

#include "engine/query/hw-event-list.h"

#include "engine/base/hw-error.h"
#include "engine/query/hw-event-facts.h"
#include "engine/query/hw-event-lanes.h"
#include "engine/query/private/hw-result.h"

#include <glib/gi18n.h>

typedef struct {
  HwEventRow row;
  GHashTable *stacks; /* stack → count; NULL if there is none */
} Tally;

static void
free_tally (gpointer data)
{
  g_clear_pointer (&((Tally *) data)->stacks, g_hash_table_unref);
  g_free (data);
}

static void
clear (gpointer data)
{
  HwEventList *self = data;

  hw_profile_unref (self->profile);
  g_free ((gpointer) self->categories);
  g_free ((gpointer) self->rows);
  g_free ((gpointer) self->stacks);
}

HW_DEFINE_RESULT (HwEventList, hw_event_list, clear)

static guint
hash_row (gconstpointer data)
{
  const HwEventRow *row = data;

  return g_str_hash (row->category) * 31 + (row->name != NULL ? g_str_hash (row->name) : 0);
}

static gboolean
is_same_row (gconstpointer first, gconstpointer second)
{
  const HwEventRow *a = first;
  const HwEventRow *b = second;

  return g_str_equal (a->category, b->category) && g_strcmp0 (a->name, b->name) == 0;
}

static int
compare_rows (gconstpointer first, gconstpointer second, gpointer unused)
{
  const HwEventRow *a = first;
  const HwEventRow *b = second;

  if (!g_str_equal (a->category, b->category))
    return strcmp (a->category, b->category);
  if (a->total != b->total)
    return HW_COMPARE (b->total, a->total);
  return a->count != b->count ? HW_COMPARE (b->count, a->count) : g_strcmp0 (a->name, b->name);
}

static void
count_stack (Tally *tally, guint32 stack)
{
  gpointer key = GUINT_TO_POINTER (stack);

  if (tally->stacks == NULL)
    tally->stacks = g_hash_table_new (NULL, NULL);
  g_hash_table_insert (
      tally->stacks, key,
      GUINT_TO_POINTER (GPOINTER_TO_UINT (g_hash_table_lookup (tally->stacks, key)) + 1));
}

static int
compare_stacks (gconstpointer first, gconstpointer second, gpointer unused)
{
  const HwEventStack *a = first;
  const HwEventStack *b = second;

  return a->count != b->count ? HW_COMPARE (b->count, a->count) : HW_COMPARE (a->stack, b->stack);
}

static void
list_stacks (Tally *tally, GArray *stacks)
{
  GHashTableIter iter;
  gpointer stack, count;

  tally->row.first_stack = stacks->len;
  tally->row.n_stacks = g_hash_table_size (tally->stacks);
  g_hash_table_iter_init (&iter, tally->stacks);
  while (g_hash_table_iter_next (&iter, &stack, &count))
    g_array_append_vals (stacks,
                         &(HwEventStack){ GPOINTER_TO_UINT (stack), GPOINTER_TO_UINT (count) }, 1);
  g_qsort_with_data (&g_array_index (stacks, HwEventStack, tally->row.first_stack),
                     (int) tally->row.n_stacks, sizeof (HwEventStack), compare_stacks, NULL);
}

/* Returns FALSE if the total overflows. */
static gboolean
count_span (GHashTable *rows, const HwProfile *profile, guint32 index, const char *name)
{
  const HwSpan *span = &profile->spans[index];
  HwEventRow key = { profile->strings[span->category], name, .longest_span = index };
  HwEventRow *row = g_hash_table_lookup (rows, &key);
  gint64 length = MAX (span->end - span->start, 0);

  if (row == NULL) {
    row = g_memdup2 (&(Tally){ key }, sizeof (Tally));
    g_hash_table_add (rows, row);
  }
  if (span->stack != HW_NONE)
    count_stack ((Tally *) row, span->stack);
  row->count += name != NULL || hw_span_is_counted (span, profile);
  if (length > row->longest) {
    row->longest = length;
    row->longest_span = index;
  }
  return !__builtin_add_overflow (row->total, length, &row->total);
}

static const HwEventRow *
list_rows (GHashTable *rows, gboolean named, GArray *stacks, guint32 *n_rows)
{
  GArray *list = g_array_new (FALSE, FALSE, sizeof (HwEventRow));
  GHashTableIter iter;
  gpointer row;

  g_hash_table_iter_init (&iter, rows);
  while (g_hash_table_iter_next (&iter, &row, NULL)) {
    Tally *tally = row;

    if ((tally->row.name != NULL) != named)
      continue;
    if (tally->stacks != NULL)
      list_stacks (tally, stacks);
    g_array_append_val (list, tally->row);
  }
  return hw_array_finish (list, compare_rows, NULL, n_rows);
}

HwEventList *
hw_event_list_new (HwProfile *profile, const HwQuery *query, GCancellable *cancellable,
                   GError **error)
{
  g_autoptr (GHashTable) rows = g_hash_table_new_full (hash_row, is_same_row, free_tally, NULL);
  g_autofree guint8 *mask = hw_query_dup_thread_mask (query, profile);
  HwEventList *self;
  GArray *stacks;

  if (!hw_query_check (query, profile, error))
    return NULL;

  for (guint32 i = 0; i < profile->n_spans; i++) {
    const HwSpan *span = &profile->spans[i];

    if (hw_is_cancelled_at (i, cancellable, error))
      return NULL;
    if (!hw_event_is_chosen (span, query, mask))
      continue;
    if (!count_span (rows, profile, i, NULL) ||
        !count_span (rows, profile, i, profile->strings[span->name])) {
      g_set_error_literal (
          error, HW_ERROR, HW_ERROR_DAMAGED,
          _ ("The events’ times add up to more than 64 bits can hold, so some must be damaged."));
      return NULL;
    }
  }

  stacks = g_array_new (FALSE, FALSE, sizeof (HwEventStack));
  self = g_atomic_rc_box_new0 (HwEventList);
  self->profile = hw_profile_ref (profile);
  self->categories = list_rows (rows, FALSE, stacks, &self->n_categories);
  self->rows = list_rows (rows, TRUE, stacks, &self->n_rows);
  self->stacks = (HwEventStack *) g_array_free (stacks, FALSE);
  return self;
}
