/* Prints the median time of each kind of query, and its size: bench-query [SAMPLES [STACKS …]] */
#include "session.h"

#include "engine/query/hw-function-list.h"
#include "engine/query/hw-timeline.h"

#include <time.h>

#define N_RUNS 5
#define MEDIAN 2

/* These return the number of rows in the result. */
static guint32
make_tree (HwProfile *profile, const HwQuery *query)
{
  g_autoptr (HwCallTree) tree = hw_call_tree_new (profile, query, NULL, NULL);

  return tree->n_nodes;
}

static guint32
make_list (HwProfile *profile, const HwQuery *query)
{
  g_autoptr (HwFunctionList) list = hw_function_list_new (profile, query, NULL, NULL);

  return list->n_rows;
}

static guint32
make_timeline (HwProfile *profile, const HwQuery *query)
{
  g_autoptr (HwTimeline) timeline = hw_timeline_new (profile, query, NULL, NULL, NULL);

  return timeline->profile->n_threads;
}

static int
compare (const void *a, const void *b)
{
  return *(const int *) a - *(const int *) b;
}

static void
measure (const char *title, guint32 (*run) (HwProfile *, const HwQuery *), HwProfile *profile,
         const HwQuery *query)
{
  int times[N_RUNS], cpu_times[N_RUNS];
  guint32 n_rows = 0;

  for (int i = 0; i < N_RUNS; i++) {
    gint64 start = g_get_monotonic_time ();
    clock_t cpu_start = clock ();

    n_rows = run (profile, query);
    cpu_times[i] = (int) (clock () - cpu_start);
    times[i] = (int) (g_get_monotonic_time () - start);
  }
  qsort (times, N_RUNS, sizeof *times, compare);
  qsort (cpu_times, N_RUNS, sizeof *cpu_times, compare);
  g_print ("%-24s %8.1f ms %8.1f ms of CPU %9u rows\n", title, (double) times[MEDIAN] / 1e3,
           cpu_times[MEDIAN] * 1e3 / CLOCKS_PER_SEC, n_rows);
}

int
main (int argc, char **argv)
{
  g_autoptr (HwProfile) profile = hw_bench_session_new (argc - 1, argv + 1);
  g_autoptr (HwQuery) query = hw_query_new ();

  g_print ("%u samples; medians of %d runs\n", profile->n_samples, N_RUNS);
  measure ("call tree", make_tree, profile, query);
  measure ("function list", make_list, profile, query);
  measure ("timeline", make_timeline, profile, query);
  query->invert = TRUE;
  measure ("inverted tree", make_tree, profile, query);
  query->invert = FALSE;
  query->group = HW_GROUP_THREAD;
  measure ("tree by thread", make_tree, profile, query);
  query->group = HW_GROUP_NONE;
  hw_query_add_transform (query, hw_transform_new (HW_TRANSFORM_OWN_CODE, NULL));
  hw_query_add_transform (query, hw_transform_new (HW_TRANSFORM_FOLD_RECURSION, NULL));
  measure ("tree, two transforms", make_tree, profile, query);
  return 0;
}
