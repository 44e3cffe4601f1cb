#include "engine/query/hw-event-lanes.h"

#include "engine/base/hw-compare.h"
#include "wire/hw-event-records.h"

gboolean
hw_span_is_counted (const HwSpan *span, const HwProfile *profile)
{
  return !g_str_equal (profile->strings[span->category], "gc") ||
         !g_str_equal (profile->strings[span->name], HW_EVENT_OTHER_PAUSE);
}

static void
clear_lane (gpointer data)
{
  HwEventLane *lane = data;

  g_array_unref (lane->spans);
  g_array_unref (lane->reach);
}

static int
compare_starts (gconstpointer first, gconstpointer second, gpointer data)
{
  const HwSpan *spans = data;
  gint64 a = spans[*(const guint32 *) first].start;
  gint64 b = spans[*(const guint32 *) second].start;

  return HW_COMPARE (a, b);
}

static void
finish_lane (HwEventLane *lane, const HwProfile *profile)
{
  guint32 last = HW_NONE;

  g_array_sort_with_data (lane->spans, compare_starts, (gpointer) profile->spans);
  for (guint i = 0; i < lane->spans->len; i++) {
    guint32 row = g_array_index (lane->spans, guint32, i);

    if (last == HW_NONE || profile->spans[row].end > profile->spans[last].end)
      last = row;
    g_array_append_val (lane->reach, last);
    lane->n_counted += hw_span_is_counted (&profile->spans[row], profile);
  }
}

GArray *
hw_event_lanes_new (const HwProfile *profile)
{
  g_autoptr (GHashTable) by_category = g_hash_table_new (g_str_hash, g_str_equal);
  GArray *lanes = g_array_new (FALSE, FALSE, sizeof (HwEventLane));

  g_array_set_clear_func (lanes, clear_lane);
  for (guint32 i = 0; i < profile->n_spans; i++) {
    const char *category = profile->strings[profile->spans[i].category];
    GArray *spans = g_hash_table_lookup (by_category, category);

    if (spans == NULL) {
      HwEventLane lane = { category, g_array_new (FALSE, FALSE, sizeof (guint32)),
                           g_array_new (FALSE, FALSE, sizeof (guint32)) };

      spans = lane.spans;
      g_hash_table_insert (by_category, (gpointer) category, spans);
      g_array_append_val (lanes, lane);
    }
    g_array_append_val (spans, i);
  }

  for (guint i = 0; i < lanes->len; i++)
    finish_lane (&g_array_index (lanes, HwEventLane, i), profile);
  return lanes;
}

static guint
count_before (const HwEventLane *self, const HwProfile *profile, gint64 time)
{
  guint low = 0;

  for (guint length = self->spans->len; length > 0;) {
    guint half = length / 2;
    gboolean early = profile->spans[g_array_index (self->spans, guint32, low + half)].start < time;

    low += early ? half + 1 : 0;
    length = early ? length - half - 1 : half;
  }
  return low;
}

guint32
hw_event_lane_find (const HwEventLane *self, const HwProfile *profile, gint64 from, gint64 to)
{
  guint next = count_before (self, profile, from);
  guint32 row = next > 0 ? g_array_index (self->reach, guint32, next - 1) : HW_NONE;

  if (row != HW_NONE && profile->spans[row].end > from)
    return row;
  row = next < self->spans->len ? g_array_index (self->spans, guint32, next) : HW_NONE;
  return row != HW_NONE && profile->spans[row].start < to ? row : HW_NONE;
}

guint32
hw_event_lane_count (const HwEventLane *self, const HwProfile *profile, gint64 from, gint64 to)
{
  return count_before (self, profile, MAX (from, to)) - count_before (self, profile, from);
}
