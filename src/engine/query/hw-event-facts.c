#include "config.h"

#include "engine/query/hw-event-facts.h"

#include "engine/base/hw-compare.h"
#include "engine/model/hw-marks.h"
#include "engine/query/hw-event-lanes.h"

#include <glib/gi18n.h>

static gboolean
is_method (const HwProfile *profile, guint32 stack)
{
  const HwLocation *location =
      &profile->locations[profile->frames[profile->stacks[stack].frame].location];
  const HwFunction *function = &profile->functions[location->function];

  /* A runtime's stubs have their names in brackets. */
  return (function->kind == HW_CODE_MANAGED || function->kind == HW_CODE_MANAGED_LIBRARY) &&
         profile->strings[function->name][0] != '[';
}

GArray *
hw_event_list_functions (const HwProfile *profile, guint32 stack)
{
  GArray *functions = g_array_new (FALSE, FALSE, sizeof (guint32));
  guint32 at = stack;

  while (at != HW_NONE && !is_method (profile, at))
    at = profile->stacks[at].parent;
  for (at = at != HW_NONE ? at : stack; at != HW_NONE; at = profile->stacks[at].parent) {
    guint32 location = profile->frames[profile->stacks[at].frame].location;

    for (; location != HW_NONE; location = profile->locations[location].caller)
      g_array_append_vals (functions, &profile->locations[location].function, 1);
  }
  return functions;
}

guint32
hw_event_find_cause (const HwProfile *profile, guint32 stack)
{
  g_autoptr (GArray) functions = hw_event_list_functions (profile, stack);

  for (guint i = 0; i < functions->len; i++) {
    guint32 function = g_array_index (functions, guint32, i);

    if (profile->functions[function].kind == HW_CODE_MANAGED)
      return function;
  }
  return functions->len > 0 ? g_array_index (functions, guint32, 0) : HW_NONE;
}

char *
hw_event_dup_sizes (const HwSpan *span, HwTextFlags flags)
{
  g_autofree char *before = hw_text_bytes (span->size_before, flags);
  g_autofree char *after = hw_text_bytes (span->size_after, flags);

  if (span->size_before == 0)
    return g_strdup ("");
  if (span->size_after == 0)
    return g_strdup_printf (_ ("Heap: %s before"), before);
  return g_strdup_printf (_ ("Heap: %s before, %s after"), before, after);
}

gboolean
hw_event_is_chosen (const HwSpan *span, const HwQuery *query, const guint8 *mask)
{
  return hw_query_covers (query, span->start) && (span->thread == HW_NONE || mask[span->thread]);
}

static int
compare_lengths (gconstpointer first, gconstpointer second, gpointer spans)
{
  const HwSpan *a = (const HwSpan *) spans + *(const guint32 *) first;
  const HwSpan *b = (const HwSpan *) spans + *(const guint32 *) second;

  return HW_COMPARE (b->end - b->start, a->end - a->start);
}

GArray *
hw_event_list_longest (const HwProfile *profile, const HwQuery *query, const char *category)
{
  g_autofree guint8 *mask = hw_query_dup_thread_mask (query, profile);
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (guint32));
  gboolean are_marks = g_str_equal (category, HW_CATEGORY_MARKS);

  for (guint32 i = 0; i < profile->n_spans; i++) {
    const HwSpan *span = &profile->spans[i];

    if ((are_marks ? hw_span_is_mark (span, profile)
                   : g_str_equal (profile->strings[span->category], category)) &&
        hw_span_is_counted (span, profile) && hw_event_is_chosen (span, query, mask))
      g_array_append_val (rows, i);
  }
  g_array_sort_with_data (rows, compare_lengths, (gpointer) profile->spans);
  return rows;
}
