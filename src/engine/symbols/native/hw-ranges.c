#include "engine/symbols/native/hw-ranges.h"

#include "engine/base/hw-compare.h"

GArray *
hw_ranges_new (void)
{
  return g_array_new (FALSE, FALSE, sizeof (HwRange));
}

void
hw_ranges_add (GArray *ranges, guint64 start, guint64 end, guint32 value)
{
  HwRange range = { .start = start, .end = end, .value = value };

  g_array_append_val (ranges, range);
}

static int
compare_ranges (gconstpointer a, gconstpointer b)
{
  const HwRange *first = a, *second = b;

  if (first->start != second->start)
    return first->start < second->start ? -1 : 1;
  if (first->end != second->end)
    return first->end > second->end ? -1 : 1;
  return HW_COMPARE (first->value, second->value);
}

static gboolean
is_sorted (const GArray *ranges)
{
  const HwRange *all = (const HwRange *) ranges->data;

  for (guint i = 1; i < ranges->len; i++) {
    if (compare_ranges (&all[i - 1], &all[i]) > 0)
      return FALSE;
  }
  return TRUE;
}

void
hw_ranges_sort (GArray *ranges)
{
  guint64 reach = 0;

  if (!is_sorted (ranges))
    g_array_sort (ranges, compare_ranges);
  for (guint i = 0; i < ranges->len; i++) {
    HwRange *range = &g_array_index (ranges, HwRange, i);

    range->reach = reach = MAX (reach, range->end);
  }
}

static guint
count_starts_up_to (const GArray *ranges, guint64 address)
{
  guint low = 0, high = ranges->len;

  while (low < high) {
    guint middle = low + (high - low) / 2;

    if (g_array_index (ranges, HwRange, middle).start <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

const HwRange *
hw_ranges_find (const GArray *ranges, guint64 address)
{
  for (guint i = count_starts_up_to (ranges, address); i > 0; i--) {
    const HwRange *range = &g_array_index (ranges, HwRange, i - 1);

    if (range->reach <= address)
      break;
    if (range->end > address)
      return range;
  }
  return NULL;
}

guint64
hw_ranges_find_next_start (const GArray *ranges, guint64 address)
{
  guint next = count_starts_up_to (ranges, address);

  return next < ranges->len ? g_array_index (ranges, HwRange, next).start : G_MAXUINT64;
}
