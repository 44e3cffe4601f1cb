#include "config.h"

#include "engine/query/hw-summary.h"

#include "engine/query/hw-exact.h"
#include "engine/query/hw-finders.h"
#include "engine/query/hw-heap-text.h"
#include "engine/query/private/hw-missing.h"
#include "engine/query/private/hw-result.h"

#include <glib/gi18n.h>

/* Less than this share of the weight or of the samples is not worth a word. */
#define NOTABLE 0.01
/* The largest share that is not written as 100%. */
#define NEARLY_ALL 0.999

static void
clear (gpointer data)
{
  HwSummary *self = data;

  hw_profile_unref (self->profile);
  for (guint32 i = 0; i < self->n_unnamed; i++)
    g_free (self->unnamed[i].advice);
  g_free ((gpointer) self->unnamed);
  g_free (self->ending);
  g_ptr_array_unref (self->findings);
  g_strfreev (self->warnings);
  g_strfreev (self->notes);
}

HW_DEFINE_RESULT (HwSummary, hw_summary, clear)

static void
count_samples (HwSummary *self, const HwMissing *missing)
{
  const HwProfile *profile = self->profile;
  guint32 counts = hw_profile_find_role (profile, HW_ROLE_SAMPLES);

  self->n_samples = counts != HW_NONE ? self->totals[counts] : profile->n_samples;
  for (guint32 i = 0; counts != HW_NONE && i < MIN (profile->metrics[counts].decimals, 19); i++)
    self->n_samples /= 10;

  self->lost_samples = profile->info.lost_samples;
  self->truncated_samples = profile->info.truncated_samples;
  self->truncated_share = CLAMP (hw_share (self->truncated_samples, self->n_samples), 0, 1);
  if (profile->info.interval > 0)
    self->asked_rate = 1e9 / (double) profile->info.interval;
  /* No sample was due in the time that the sampler had no way to see. */
  if (counts != HW_NONE && self->metric.unit == HW_UNIT_NANOSECONDS && self->metric.decimals == 0)
    self->rate =
        hw_share (self->n_samples, self->total - missing->kernel - missing->not_recorded) * 1e9;
}

/* A row is not a sample here, so the share of whole stacks is by weight. */
static void
count_exactly (HwSummary *self, const HwFunctionList *list)
{
  const HwProfile *profile = self->profile;

  self->rate = self->asked_rate = 0;
  self->truncated_share = 0;
  for (guint32 i = 0; i < list->n_rows; i++) {
    if (g_str_equal (hw_item_get_name (profile, list->rows[i].item), HW_NAME_TRUNCATED))
      self->truncated_share = CLAMP (hw_share (list->rows[i].total, self->total), 0, 1);
  }
}

static double
get_lost_share (const HwSummary *self)
{
  return hw_share (self->lost_samples,
                   self->lost_samples + MIN (self->n_samples, G_MAXINT64 - self->lost_samples));
}

/* The time of lost samples is mostly under [unsampled] too, so the two are not added. */
static double
get_complete_share (const HwSummary *self, gint64 missing, gint64 total)
{
  const HwInfo *info = &self->profile->info;
  double share = MAX (hw_share (missing, total), get_lost_share (self));
  double complete = (1 - CLAMP (share, 0, 1)) * (1 - self->truncated_share);

  if (complete < 1 || info->n_unrecorded > 0 || info->lacks_data ||
      (!info->complete && info->format_version != 0))
    return MIN (complete, NEARLY_ALL);
  return complete;
}

static void
count_missing (HwSummary *self, const HwMissing *missing)
{
  gint64 all = hw_missing_get_all (missing);

  self->unsampled = missing->unsampled;
  self->kernel_not_sampled = missing->kernel;
  self->complete_share = get_complete_share (self, all, self->total);
  self->whole_share =
      get_complete_share (self, all - missing->unsampled, self->total - missing->unsampled);
}

static void
sum_metrics (HwSummary *self)
{
  const HwProfile *profile = self->profile;

  for (guint32 metric = 0; metric < profile->n_metrics; metric++) {
    gint64 total = 0;

    for (guint32 i = 0; i < profile->n_samples; i++)
      total += profile->samples.weights[metric][i];
    self->totals[metric] = total;
    self->measured[metric] = hw_measured_find (profile, metric, NULL);
  }
}

static void
find_busiest (HwSummary *self)
{
  const HwProfile *profile = self->profile;
  g_autofree gint64 *weights = g_new0 (gint64, (gsize) profile->n_threads + 1);

  for (guint32 i = 0; profile->n_metrics > 0 && i < profile->n_samples; i++)
    weights[profile->samples.thread[i]] += profile->samples.weights[0][i];

  for (guint32 thread = 0; thread < profile->n_threads; thread++) {
    guint32 place = self->n_busiest;

    for (; place > 0 && self->busiest[place - 1].weight < weights[thread]; place--) {
      if (place < HW_SUMMARY_N_BUSIEST)
        self->busiest[place] = self->busiest[place - 1];
    }
    if (place < HW_SUMMARY_N_BUSIEST)
      self->busiest[place] = (HwBusyThread){ thread, weights[thread] };
    self->n_busiest = MIN (self->n_busiest + 1, HW_SUMMARY_N_BUSIEST);
  }
}

char *
hw_summary_describe_ending (const HwInfo *info)
{
  switch (info->end) {
  case HW_END_EXITED:
    return g_strdup_printf (_ ("Exited with status %d"), info->exit_status);
  case HW_END_SIGNALED:
    return g_strdup_printf (_ ("Killed by signal %d (%s)"), info->exit_status - 128,
                            g_strsignal (info->exit_status - 128));
  case HW_END_STOPPED:
    return g_strdup (_ ("Still running when the recording stopped"));
  case HW_END_ENDED:
    return g_strdup (_ ("Ended by Hotwick"));
  default:
    return g_strdup (_ ("Not known"));
  }
}

/* The program that was recorded is "own code" even when the user did not build it. */
static gboolean
is_packaged (const char *path)
{
  return g_str_has_prefix (path, "/usr/") && !g_str_has_prefix (path, "/usr/local/") &&
         !g_str_has_prefix (path, "/usr/src/");
}

static char *
advise (const HwProfile *profile, const HwModule *module)
{
  const char *name = profile->strings[module->name];

  if (module->symbols == HW_SYMBOLS_MISSING)
    return g_strdup_printf (
        _ ("“%s” could not be read, or had changed since it ran. Find a copy of that build, then use Get Names or “hotwick-cli symbolize”."),
        name);
  if (module->kind == HW_CODE_LIBRARY || is_packaged (profile->strings[module->path]))
    return g_strdup_printf (
        _ ("“%s” is stripped. Use Get Names or “hotwick-cli symbolize”, with debuginfod or once its debug package (-dbgsym, -dbg or -debuginfo) is installed."),
        name);
  return g_strdup_printf (
      _ ("“%s” has no symbols. Give its debug file to Get Names or “hotwick-cli symbolize”. Or build it with -g, do not strip it, and record again."),
      name);
}

static int
compare_unnamed (gconstpointer a, gconstpointer b, gpointer unused)
{
  return HW_COMPARE (((const HwUnnamedModule *) b)->weight, ((const HwUnnamedModule *) a)->weight);
}

static void
find_unnamed (HwSummary *self, const HwFunctionList *list)
{
  const HwProfile *profile = self->profile;
  g_autofree gint64 *weights = g_new0 (gint64, (gsize) profile->n_modules + 1);
  GArray *unnamed = g_array_new (FALSE, FALSE, sizeof (HwUnnamedModule));

  for (guint32 i = 0; i < list->n_rows; i++) {
    HwItem item = list->rows[i].item;
    const char *module = hw_item_get_module (profile, item);

    /* The kernel's vDSO has no file, and no package names its insides. */
    if (*module != '\0' && *module != '[' && hw_item_is_nameless (profile, item))
      weights[profile->functions[item.row].module] += list->rows[i].self;
  }
  for (guint32 i = 0; i < profile->n_modules; i++) {
    if (hw_share (weights[i], self->total) >= NOTABLE)
      g_array_append_vals (
          unnamed, &(HwUnnamedModule){ i, weights[i], advise (profile, &profile->modules[i]) }, 1);
  }
  self->unnamed = hw_array_finish (unnamed, compare_unnamed, NULL, &self->n_unnamed);
}

static void
warn_of_share (GPtrArray *warnings, double share, const char *format)
{
  g_autofree char *percent = hw_text_percent (share, HW_TEXT_PLAIN);

  if (share >= NOTABLE)
    g_ptr_array_add (warnings, g_strdup_printf (format, percent));
}

static GPtrArray *
list_messages (const HwProfile *profile, HwMessageLevel level)
{
  GPtrArray *texts = g_ptr_array_new ();

  for (guint32 i = 0; i < profile->n_messages; i++) {
    if (profile->messages[i].level == level)
      g_ptr_array_add (texts, g_strdup (profile->strings[profile->messages[i].text]));
  }
  return texts;
}

static GStrv
list_notes (const HwSummary *self)
{
  GPtrArray *notes =
      self->exact ? list_messages (self->profile, HW_MESSAGE_INFO) : g_ptr_array_new ();

  for (guint32 i = 0; i < self->profile->n_metrics; i++) {
    const char *reason = self->measured[i].reason;

    if (reason != NULL && !g_ptr_array_find_with_equal_func (notes, reason, g_str_equal, NULL))
      g_ptr_array_add (notes, g_strdup (reason));
  }
  for (guint32 i = 0; i < self->n_hottest; i++) {
    if (g_str_equal (hw_item_get_name (self->profile, self->hottest[i].item), HW_NAME_UNSAMPLED))
      warn_of_share (
          notes, hw_share (self->hottest[i].self, self->total),
          _ ("%s of the time is under [unsampled]: it was used where no sample saw it, such as while a process started or ended."));
  }
  if (self->continuations.share > 0)
    g_ptr_array_add (notes, hw_continuations_dup_advice (self->continuations));
  g_ptr_array_add (notes, NULL);
  return (GStrv) g_ptr_array_free (notes, FALSE);
}

static void
warn_of_snapshots (GPtrArray *warnings, const HwProfile *profile)
{
  if (hw_profile_is_heap (profile) && profile->n_heap_snapshots == 0 &&
      !hw_heap_may_get_snapshot (profile) && warnings->len == 0)
    g_ptr_array_add (warnings, g_strdup (hw_heap_explain_absence (profile)));
  for (guint32 i = 0; i < profile->n_heap_snapshots; i++) {
    if (profile->heap_snapshots[i].partial != 0)
      g_ptr_array_add (warnings, hw_heap_dup_warning (profile, i));
  }
}

static GStrv
list_warnings (const HwSummary *self)
{
  GPtrArray *warnings = list_messages (self->profile, HW_MESSAGE_WARNING);

  warn_of_snapshots (warnings, self->profile);
  warn_of_share (
      warnings, get_lost_share (self),
      _ ("%s of the samples were lost. Record with a longer interval or a larger buffer."));
  warn_of_share (
      warnings, self->truncated_share,
      _ ("%s of the stacks were cut off, so their outer functions lack that weight. They are under [truncated]."));
  if (self->continuations.is_mute)
    g_ptr_array_add (warnings, hw_continuations_dup_advice (self->continuations));
  g_ptr_array_add (warnings, NULL);
  return (GStrv) g_ptr_array_free (warnings, FALSE);
}

HwSummary *
hw_summary_new (HwProfile *profile, GCancellable *cancellable, GError **error)
{
  g_autoptr (HwQuery) query = hw_query_new ();
  g_autoptr (HwFunctionList) list = hw_function_list_new (profile, query, cancellable, error);
  g_autoptr (HwCoverage) coverage =
      list != NULL ? hw_coverage_new (profile, query, cancellable, error) : NULL;
  HwMissing missing;
  HwSummary *self;

  if (coverage == NULL)
    return NULL;

  self = g_atomic_rc_box_new0 (HwSummary);
  self->profile = hw_profile_ref (profile);
  self->metric = list->metric;
  self->total = list->total;
  self->ending = hw_summary_describe_ending (&profile->info);
  for (guint32 i = 0; i < MIN (list->n_rows, HW_SUMMARY_N_HOTTEST) && list->rows[i].self > 0; i++)
    self->hottest[self->n_hottest++] = list->rows[i];

  self->exact = hw_profile_is_exact (profile);
  self->functions = coverage->total.functions;
  self->lines = coverage->total.lines;
  sum_metrics (self);
  missing = hw_missing_sum (profile, 0);
  count_samples (self, &missing);
  if (self->exact)
    count_exactly (self, list);
  count_missing (self, &missing);
  find_busiest (self);
  find_unnamed (self, list);
  self->continuations = hw_continuations_find (profile);
  self->notes = list_notes (self);
  self->warnings = list_warnings (self);
  self->findings = hw_finders_run (self, cancellable);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    g_clear_pointer (&self, hw_summary_unref);
  return self;
}

char *
hw_summary_dup_total (const HwSummary *self, guint32 metric, HwTextFlags flags)
{
  const HwMetric *row = &self->profile->metrics[metric];
  HwMetricRole role = hw_metric_get_role (self->profile, row);

  if (self->totals[metric] == 0 && self->measured[metric].extent != HW_MEASURED_WHOLLY &&
      (role == HW_ROLE_SUPPRESSED_BYTES || role == HW_ROLE_MAPPED_BYTES))
    return NULL;
  return hw_measured_dup_total (self->profile, row, self->measured[metric].extent,
                                self->totals[metric], flags);
}

/* Takes @amount. */
static void
append_count (GString *line, const char *format, char *amount)
{
  g_string_append (line, line->len > 0 ? " · " : "");
  g_string_append_printf (line, format, amount);
  g_free (amount);
}

char *
hw_summary_dup_counts (const HwSummary *self, HwTextFlags flags)
{
  guint32 calls = hw_profile_find_role (self->profile, HW_ROLE_CALLS);
  guint32 allocations = hw_profile_find_role (self->profile, HW_ROLE_ALLOCATIONS);
  GString *line = g_string_new (NULL);

  if (self->functions.found > 0) {
    /* Translators: %s is such as "3 of 4". */
    append_count (line, ngettext ("%s function ran", "%s functions ran", self->functions.found),
                  hw_hits_dup_text (self->functions, flags));
  } else if (calls != HW_NONE) {
    append_count (line, ngettext ("%s call", "%s calls", self->totals[calls]),
                  hw_text_count (self->totals[calls], flags));
  }
  if (self->profile->n_heap_snapshots > 0)
    append_count (line, ngettext ("%s snapshot", "%s snapshots", self->profile->n_heap_snapshots),
                  hw_text_count (self->profile->n_heap_snapshots, flags));
  if (self->lines.found > 0)
    append_count (line, ngettext ("%s line ran", "%s lines ran", self->lines.found),
                  hw_hits_dup_text (self->lines, flags));
  if (allocations != HW_NONE && self->measured[allocations].extent == HW_MEASURED_NOT)
    append_count (line, "%s", g_strdup (_ ("Allocations not measured")));
  else if (allocations != HW_NONE)
    append_count (line,
                  self->profile->info.is_estimate
                      ? ngettext ("%s allocation (estimate)", "%s allocations (estimate)",
                                  self->totals[allocations])
                      : ngettext ("%s allocation", "%s allocations", self->totals[allocations]),
                  hw_text_count (self->totals[allocations], flags));
  return g_string_free (line, FALSE);
}
