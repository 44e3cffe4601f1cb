#include "config.h"

#include "engine/query/hw-cost-findings.h"

#include "engine/query/hw-idle.h"
#include "engine/query/hw-plumbing.h"

#include <glib/gi18n.h>

#define HOT_SHARE 0.25
#define COLLECTION_SHARE 0.1
#define COLLECTION_NS 20000000
#define UNNAMED_SHARE 0.2
/* A share of fewer samples is chance. */
#define FEWEST_SAMPLES 20

typedef gboolean (*Test) (const HwProfile *profile, guint32 function);

/* The weight of the samples that have a function of some sort on their stack. Each is charged to
 * the innermost such function. */
typedef struct {
  gint64 total;
  guint32 heaviest; /* HW_NONE if there is none */
  gint64 weight;    /* of that one */
  guint32 leaf;     /* the function in which most of that was sampled */
  gint64 leaf_weight;
  guint32 callee; /* the innermost named function under it that has most of that, or HW_NONE */
} Charges;

/* Two thirds, since a function with well under half can pass half of a short run's samples. */
static gboolean
is_most (gint64 part, gint64 whole)
{
  return part > whole - whole / 3;
}

static guint32
get_leaf (const HwProfile *profile, guint32 stack)
{
  return profile->locations[profile->frames[profile->stacks[stack].frame].location].function;
}

static gboolean
is_nameless (const HwProfile *profile, guint32 function)
{
  return hw_item_is_nameless (profile, (HwItem){ HW_ITEM_FUNCTION, function });
}

/* Returns a new array with the innermost function of each stack that passes @test, or HW_NONE. It
 * is NULL if no function does. */
static guint32 *
dup_owners (const HwProfile *profile, Test test)
{
  g_autofree guint8 *passes = g_malloc0 ((gsize) profile->n_functions + 1);
  g_autofree guint32 *locations = NULL;
  gboolean has_any = FALSE;
  guint32 *owners;

  for (guint32 i = 0; i < profile->n_functions; i++)
    has_any |= passes[i] = test (profile, i);
  if (!has_any)
    return NULL;

  locations = g_new (guint32, (gsize) profile->n_locations + 1);
  for (guint32 i = 0; i < profile->n_locations; i++) {
    const HwLocation *row = &profile->locations[i];

    locations[i] = row->caller != HW_NONE ? locations[row->caller] : HW_NONE;
    if (passes[row->function])
      locations[i] = row->function;
  }
  owners = g_new (guint32, (gsize) profile->n_stacks + 1);
  for (guint32 i = 0; i < profile->n_stacks; i++) {
    const HwStack *row = &profile->stacks[i];

    owners[i] = locations[profile->frames[row->frame].location];
    if (owners[i] == HW_NONE && row->parent != HW_NONE)
      owners[i] = owners[row->parent];
  }
  return owners;
}

/* Returns the place of the largest of @sums that is above zero, or HW_NONE. It clears them. */
static guint32
take_largest (gint64 *sums, guint32 n_sums, gint64 *largest)
{
  guint32 place = HW_NONE;

  for (guint32 i = 0; i < n_sums; i++) {
    if (sums[i] > *largest) {
      *largest = sums[i];
      place = i;
    }
    sums[i] = 0;
  }
  return place;
}

/* Sets @functions to those of @stack that are under @owner, from the innermost outward. */
static void
list_under (const HwProfile *profile, const guint32 *lowest, guint32 stack, guint32 owner,
            GArray *functions)
{
  g_array_set_size (functions, 0);
  for (; stack != HW_NONE; stack = profile->stacks[stack].parent) {
    for (guint32 at = profile->frames[profile->stacks[stack].frame].location; at != HW_NONE;
         at = profile->locations[at].caller) {
      if (lowest[profile->locations[at].function] == owner)
        return;
      g_array_append_val (functions, lowest[profile->locations[at].function]);
    }
  }
}

/* @weights has what each stack is charged to the heaviest. */
static guint32
find_callee (const HwProfile *profile, const guint32 *lowest, const gint64 *weights,
             const Charges *charges)
{
  g_autoptr (GArray) functions = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autofree guint32 *counted_in = g_new0 (guint32, profile->n_functions); /* a stack plus one */
  g_autofree gint64 *totals = g_new0 (gint64, profile->n_functions);
  guint32 callee = HW_NONE;

  for (guint32 stack = 0; stack < profile->n_stacks; stack++) {
    if (weights[stack] == 0)
      continue;
    list_under (profile, lowest, stack, charges->heaviest, functions);
    for (guint i = functions->len; i-- > 0;) {
      guint32 function = g_array_index (functions, guint32, i);
      gboolean had_most = is_most (totals[function], charges->weight);

      if (counted_in[function] == stack + 1)
        continue;
      counted_in[function] = stack + 1;
      totals[function] += weights[stack];
      /* A caller gets there no later than what only it calls. */
      if (!had_most && is_most (totals[function], charges->weight) &&
          !is_nameless (profile, function))
        callee = function;
    }
  }
  return callee != HW_NONE && is_most (totals[callee], charges->weight) ? callee : HW_NONE;
}

/* @left_out is set for each thread to pass over. It may be NULL. */
static Charges
charge (const HwProfile *profile, guint32 metric, Test test, const guint8 *left_out)
{
  const HwSamples *samples = &profile->samples;
  g_autofree guint32 *owners = dup_owners (profile, test);
  g_autofree guint32 *lowest = NULL;
  g_autofree gint64 *sums = NULL;
  g_autofree gint64 *weights = NULL;
  Charges self = { .heaviest = HW_NONE, .callee = HW_NONE };

  if (owners == NULL)
    return self;

  lowest = hw_dup_lowest_rows (profile, HW_ITEM_FUNCTION);
  sums = g_new0 (gint64, profile->n_functions);
  for (guint32 i = 0; i < profile->n_samples; i++) {
    if (owners[samples->stack[i]] != HW_NONE && !(left_out && left_out[samples->thread[i]])) {
      sums[lowest[owners[samples->stack[i]]]] += samples->weights[metric][i];
      self.total += samples->weights[metric][i];
    }
  }
  self.heaviest = take_largest (sums, profile->n_functions, &self.weight);

  weights = g_new0 (gint64, profile->n_stacks);
  for (guint32 i = 0; i < profile->n_samples; i++) {
    guint32 owner = owners[samples->stack[i]];

    if (owner != HW_NONE && lowest[owner] == self.heaviest &&
        !(left_out && left_out[samples->thread[i]]))
      weights[samples->stack[i]] += samples->weights[metric][i];
  }
  for (guint32 i = 0; i < profile->n_stacks; i++)
    sums[lowest[get_leaf (profile, i)]] += weights[i];
  self.leaf = take_largest (sums, profile->n_functions, &self.leaf_weight);

  if (is_most (self.leaf_weight, self.weight) && self.leaf != self.heaviest &&
      !is_nameless (profile, self.leaf))
    self.callee = self.leaf;
  else
    self.callee = find_callee (profile, lowest, weights, &self);
  return self;
}

/* Weights of both signs can make a part larger than the whole, which no sentence could explain. */
static gboolean
stands_out (const HwSummary *summary, gint64 part, gint64 whole, double threshold)
{
  gboolean is_sampled = hw_profile_find_role (summary->profile, HW_ROLE_SAMPLES) != HW_NONE;

  return whole > 0 && part <= whole && hw_share (part, whole) >= threshold &&
         (!is_sampled || summary->n_samples >= FEWEST_SAMPLES);
}

static gboolean
is_own (const HwProfile *profile, guint32 function)
{
  return hw_code_kind_is_own (profile->functions[function].kind);
}

/* Sets @whole to the weight of the threads that do not only idle, which the window shows at first.
 */
static Charges
find_hottest (const HwSummary *summary, gint64 *whole)
{
  const HwProfile *profile = summary->profile;
  g_autoptr (HwQuery) query = hw_query_new ();
  g_autofree guint8 *idle = hw_idle_dup_threads (profile, query);
  Charges own = charge (profile, 0, is_own, idle);

  *whole = 0;
  for (guint32 i = 0; i < profile->n_samples; i++)
    *whole += idle[profile->samples.thread[i]] ? 0 : profile->samples.weights[0][i];
  /* The summary's hottest functions may be those of idle threads. */
  if (*whole != summary->total)
    return own;

  for (guint32 i = 0; i < summary->n_hottest; i++) {
    const HwFunctionRow *row = &summary->hottest[i];

    if (row->self > own.weight && !stands_out (summary, own.weight, summary->total, HOT_SHARE) &&
        hw_item_get_code_kind (summary->profile, row->item) != HW_CODE_MARKER)
      return (Charges){ 0, row->item.row, row->self, row->item.row, row->self, HW_NONE };
  }
  return own;
}

/* Returns NULL for a metric that is no cost. */
static const char *
get_hot_format (HwMetricRole role)
{
  switch (role) {
  case HW_ROLE_CPU_TIME:
    return _ ("“%s” uses %s of the CPU time.");
  case HW_ROLE_WALL_TIME:
    return _ ("“%s” takes %s of the wall-clock time.");
  case HW_ROLE_ALLOCATED_BYTES:
    return _ ("“%s” allocates %s of the bytes.");
  case HW_ROLE_CALLS:
  case HW_ROLE_LINE_HITS:
    return NULL;
  default:
    return _ ("“%s” accounts for %s of the total.");
  }
}

void
hw_find_hot_function (const HwSummary *summary, GCancellable *cancellable, GPtrArray *findings)
{
  const HwProfile *profile = summary->profile;
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree char *percent = NULL;
  g_autofree char *name = NULL;
  const char *format;
  gint64 whole;
  Charges hot;

  if (summary->total <= 0)
    return;
  format = get_hot_format (hw_metric_get_role (profile, &summary->metric));
  if (format == NULL)
    return;
  hot = find_hottest (summary, &whole);
  if (!stands_out (summary, hot.weight, whole, HOT_SHARE))
    return;

  name = hw_finding_dup_name (profile, hot.heaviest);
  percent = hw_text_percent (hw_share (hot.weight, whole), HW_TEXT_PLAIN);
  g_string_printf (text, format, name, percent);
  if (hot.callee != HW_NONE) {
    g_autofree char *callee = hw_finding_dup_name (profile, hot.callee);

    g_string_append_c (text, ' ');
    g_string_append_printf (text, _ ("Most of that is in “%s”."), callee);
  } else if (hot.leaf != hot.heaviest || hot.leaf_weight < hot.weight - hot.weight / 10) {
    g_string_append_c (text, ' ');
    g_string_append (text, _ ("That includes the libraries that it calls."));
  }
  if (whole != summary->total) {
    g_string_append_c (text, ' ');
    g_string_append (text, _ ("Idle threads are left out."));
  }
  /* The graph may have folded a nameless caller away. */
  hw_findings_add (findings, "flame", "%s", text->str)->function =
      hot.callee != HW_NONE && is_nameless (profile, hot.heaviest) ? hot.callee : hot.heaviest;
}

static gboolean
collects (const HwProfile *profile, guint32 function)
{
  return hw_plumbing_is_collector (hw_profile_get_function_name (profile, function),
                                   profile->functions[function].kind);
}

void
hw_find_collection (const HwSummary *summary, GCancellable *cancellable, GPtrArray *findings)
{
  const HwProfile *profile = summary->profile;
  guint32 cpu = hw_profile_find_role (profile, HW_ROLE_CPU_TIME);
  g_autofree char *percent = NULL;
  HwFinding *finding;
  Charges charges;

  if (cpu == HW_NONE)
    return;
  charges = charge (profile, cpu, collects, NULL);
  if (charges.total < COLLECTION_NS ||
      !stands_out (summary, charges.total, summary->totals[cpu], COLLECTION_SHARE))
    return;

  percent = hw_text_percent (hw_share (charges.total, summary->totals[cpu]), HW_TEXT_PLAIN);
  finding = hw_findings_add (
      findings, "flame",
      _ ("Garbage collection uses %s of the CPU time. Allocate less, or keep fewer objects alive."),
      percent);
  finding->function = charges.heaviest;
  finding->metric = profile->strings[profile->metrics[cpu].name];
}

static gboolean
is_runtime_work (const HwProfile *profile, guint32 function)
{
  return profile->functions[function].kind == HW_CODE_GC ||
         profile->functions[function].kind == HW_CODE_JIT;
}

/* [GC] and [JIT] say enough about the nameless functions that they call. */
static gint64
sum_explained (const HwProfile *profile)
{
  g_autofree guint32 *owners = dup_owners (profile, is_runtime_work);
  gint64 sum = 0;

  for (guint32 i = 0; owners != NULL && i < profile->n_samples; i++) {
    guint32 stack = profile->samples.stack[i];

    if (owners[stack] != HW_NONE && is_nameless (profile, get_leaf (profile, stack)))
      sum += profile->samples.weights[0][i];
  }
  return sum;
}

void
hw_find_missing_names (const HwSummary *summary, GCancellable *cancellable, GPtrArray *findings)
{
  g_autofree char *percent = NULL;
  gint64 weight = 0;

  for (guint32 i = 0; i < summary->n_unnamed; i++)
    weight += summary->unnamed[i].weight;
  if (weight <= 0)
    return;
  weight -= sum_explained (summary->profile);
  if (!stands_out (summary, weight, summary->total, UNNAMED_SHARE))
    return;

  percent = hw_text_percent (hw_share (weight, summary->total), HW_TEXT_PLAIN);
  hw_findings_add (findings, "functions", _ ("%s of the total is in functions without names. %s"),
                   percent, summary->unnamed[0].advice);
}
