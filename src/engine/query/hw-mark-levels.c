#include "engine/query/hw-mark-levels.h"

#include "engine/base/hw-compare.h"
#include "engine/model/hw-marks.h"

static int
compare_starts (gconstpointer first, gconstpointer second, gpointer spans)
{
  const HwSpan *a = (const HwSpan *) spans + *(const guint32 *) first;
  const HwSpan *b = (const HwSpan *) spans + *(const guint32 *) second;

  return a->start != b->start ? HW_COMPARE (a->start, b->start) : HW_COMPARE (b->end, a->end);
}

GPtrArray *
hw_mark_levels_new (const HwProfile *profile, const HwQuery *query, guint32 thread)
{
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (guint32));
  GPtrArray *levels = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  gint64 ends[HW_MAX_MARK_LEVELS] = { 0 };

  for (guint32 i = 0; i < profile->n_spans; i++) {
    const HwSpan *span = &profile->spans[i];

    if (span->thread == thread && span->end >= query->from && span->start < query->to &&
        hw_span_is_mark (span, profile))
      g_array_append_val (rows, i);
  }
  g_array_sort_with_data (rows, compare_starts, (gpointer) profile->spans);

  for (guint i = 0; i < rows->len; i++) {
    guint32 row = g_array_index (rows, guint32, i);
    guint level = 0;

    while (level < levels->len && ends[level] > profile->spans[row].start)
      level++;
    if (level == HW_MAX_MARK_LEVELS)
      continue;
    if (level == levels->len)
      g_ptr_array_add (levels, g_array_new (FALSE, FALSE, sizeof (guint32)));
    g_array_append_val (levels->pdata[level], row);
    ends[level] = profile->spans[row].end;
  }
  return levels;
}

guint
hw_mark_level_find (const GArray *level, const HwProfile *profile, gint64 time)
{
  guint low = 0;

  for (guint high = level->len; low < high;) {
    guint middle = low + (high - low) / 2;

    if (profile->spans[g_array_index (level, guint32, middle)].end < time)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}
