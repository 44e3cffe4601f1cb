#include "engine/query/hw-finders.h"

#include "engine/query/hw-cost-findings.h"
#include "engine/query/hw-frame-times.h"
#include "engine/query/hw-growth.h"
#include "engine/query/hw-heap-findings.h"
#include "engine/query/hw-process-finding.h"
#include "engine/query/hw-starvation.h"
#include "engine/query/hw-wait-findings.h"

/* To add a kind of finding, add a row. Faults come first, and then what only describes. */
static const struct {
  const char *kind;
  HwFinder *find;
} finders[] = {
  { "deadlock", hw_find_deadlocks },       { "starvation", hw_find_starvation },
  { "slow-frames", hw_find_slow_frames },  { "heap-growth", hw_find_heap_growth },
  { "heap-holder", hw_find_heap_holders }, { "growing-memory", hw_find_growth },
  { "lock", hw_find_contention },          { "waiting", hw_find_waiting },
  { "process", hw_find_costly_process },   { "collection", hw_find_collection },
  { "hot", hw_find_hot_function },         { "names", hw_find_missing_names },
};

GPtrArray *
hw_finders_run (const HwSummary *summary, GCancellable *cancellable)
{
  GPtrArray *findings = hw_findings_new ();

  for (gsize i = 0; i < G_N_ELEMENTS (finders); i++) {
    guint first = findings->len;

    finders[i].find (summary, cancellable, findings);
    for (guint added = first; added < findings->len; added++)
      ((HwFinding *) findings->pdata[added])->kind = finders[i].kind;
  }
  return findings;
}
