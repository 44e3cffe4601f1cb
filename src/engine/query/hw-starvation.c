#include "config.h"

#include "engine/query/hw-starvation.h"

#include "engine/base/hw-compare.h"
#include "engine/query/hw-event-facts.h"
#include "engine/query/hw-item.h"

#include <glib/gi18n.h>

#define NOTABLE_NS 50000000
#define MAX_FINDINGS 3

typedef struct {
  guint32 function;
  guint32 stack; /* of its longest span */
  gint64 total;
} Blocker;

static int
compare_totals (gconstpointer a, gconstpointer b)
{
  return HW_COMPARE (((const Blocker *) b)->total, ((const Blocker *) a)->total);
}

static char *
describe (const HwProfile *profile, const Blocker *blocker)
{
  g_autoptr (GArray) functions = hw_event_list_functions (profile, blocker->stack);
  g_autofree char *name = hw_finding_dup_name (profile, blocker->function);
  g_autofree char *total = hw_text_duration (blocker->total, HW_TEXT_PLAIN);
  g_autofree char *callee = NULL;
  guint place = 0;

  if (profile->functions[blocker->function].kind != HW_CODE_MANAGED)
    return g_strdup_printf (
        _ ("The thread pool is starved: for %s, work waited while its threads were blocked in “%s”. None of your methods is in their stacks. To see one that was inlined, start the program with --no-inlining."),
        total, name);

  while (g_array_index (functions, guint32, place) != blocker->function)
    place++;
  callee =
      hw_finding_dup_name (profile, g_array_index (functions, guint32, place > 0 ? place - 1 : 0));
  return g_strdup_printf (
      _ ("“%s” starves the thread pool: for %s, work waited while the pool’s threads were blocked in “%s”. Await there instead of blocking, or give that work a thread of its own."),
      name, total, callee);
}

void
hw_starvation_find (const HwProfile *profile, const HwQuery *query, GPtrArray *findings)
{
  g_autoptr (GArray) rows = hw_event_list_longest (profile, query, "pool");
  g_autoptr (GArray) blockers = g_array_new (FALSE, FALSE, sizeof (Blocker));
  g_autoptr (GHashTable) places = g_hash_table_new (NULL, NULL); /* function → index + 1 */

  for (guint i = 0; i < rows->len; i++) {
    const HwSpan *span = &profile->spans[g_array_index (rows, guint32, i)];
    Blocker first = { hw_event_find_cause (profile, span->stack), span->stack };
    guint place =
        GPOINTER_TO_UINT (g_hash_table_lookup (places, GUINT_TO_POINTER (first.function)));
    gint64 *total;

    if (first.function == HW_NONE)
      continue;
    if (place == 0) {
      place = g_array_append_val (blockers, first)->len;
      g_hash_table_insert (places, GUINT_TO_POINTER (first.function), GUINT_TO_POINTER (place));
    }
    total = &g_array_index (blockers, Blocker, place - 1).total;
    *total += CLAMP (span->end - span->start, 0, G_MAXINT64 - *total);
  }

  g_array_sort (blockers, compare_totals);
  for (guint i = 0; i < MIN (blockers->len, MAX_FINDINGS); i++) {
    const Blocker *blocker = &g_array_index (blockers, Blocker, i);
    g_autofree char *text = describe (profile, blocker);

    if (blocker->total >= NOTABLE_NS)
      hw_findings_add (findings, "events", "%s", text)->function = blocker->function;
  }
}

void
hw_find_starvation (const HwSummary *summary, GCancellable *cancellable, GPtrArray *findings)
{
  g_autoptr (HwQuery) query = hw_query_new ();

  hw_starvation_find (summary->profile, query, findings);
}
