#include "config.h"

#include "engine/query/hw-doubts.h"

#include "engine/query/hw-measured.h"
#include "engine/query/hw-overlay.h"
#include "engine/query/hw-summary.h"
#include "engine/query/private/hw-missing.h"

#include <glib/gi18n.h>
#include <math.h>
#include <signal.h>

#define NOTABLE 0.01

enum {
  BEFORE,
  AFTER,
  N_SIDES
};

/* How far a run's true total may be from the one that was measured. */
typedef struct {
  guint side;
  double below, above; /* @above may be INFINITY */
  char *text;
} Gap;

struct _HwDoubts {
  gint64 totals[N_SIDES];
  GPtrArray *flaws; /* sentences that hold whatever the figures are */
  GArray *gaps;
  gboolean is_unmeasured;
};

/* What stands in for all or part of a stack that is not known. */
static const char *const markers[] = {
  HW_NAME_UNSAMPLED,   HW_NAME_KERNEL_NOT_SAMPLED, HW_NAME_NOT_RECORDED, HW_NAME_TRUNCATED,
  HW_NAME_BUFFER_FULL, HW_NAME_TOO_DEEP,           HW_NAME_NO_ACCESS,
};

static const char *
name_side (guint side)
{
  /* Translators: one of two runs that are compared. It starts a line, before a colon. */
  return side == BEFORE ? _ ("The run before") : _ ("The run after");
}

/* Takes @text. */
static char *
say_of_side (guint side, char *text)
{
  g_autofree char *taken = text;

  return g_strdup_printf ("%s: %s", name_side (side), taken);
}

/* A shell exits with 128 plus the signal that ended its command. */
static gboolean
has_crashed (const HwInfo *info)
{
  switch (info->exit_status - 128) {
  case SIGABRT:
  case SIGBUS:
  case SIGFPE:
  case SIGILL:
  case SIGSEGV:
  case SIGSYS:
  case SIGTRAP:
  case SIGXCPU:
  case SIGXFSZ:
    return TRUE;
  case SIGKILL:
    return info->end != HW_END_ENDED;
  default:
    return FALSE;
  }
}

static gboolean
ended_alike (const HwInfo *a, const HwInfo *b)
{
  return a->end == b->end && (a->end == HW_END_ENDED || a->exit_status == b->exit_status);
}

static void
find_flaws (HwDoubts *self, HwProfile *const *profiles)
{
  const HwInfo *before = &profiles[BEFORE]->info;
  const HwInfo *after = &profiles[AFTER]->info;

  for (guint side = 0; side < N_SIDES; side++) {
    const HwInfo *info = &profiles[side]->info;
    char *text = NULL;

    if (has_crashed (info))
      text = g_strdup_printf (_ ("the program crashed, with signal %d (%s)."),
                              info->exit_status - 128, g_strsignal (info->exit_status - 128));
    else if (!info->complete)
      text = g_strdup (_ ("the recording is cut short, or still going on."));
    if (text != NULL)
      g_ptr_array_add (self->flaws, say_of_side (side, text));
  }

  /* Another profiler's file does not say how its run ended. */
  if (self->flaws->len > 0 || before->origin != NULL || after->origin != NULL)
    return;

  if (!ended_alike (before, after)) {
    g_autofree char *first = hw_summary_describe_ending (before);
    g_autofree char *second = hw_summary_describe_ending (after);

    g_ptr_array_add (
        self->flaws,
        g_strdup_printf (_ ("The runs ended in different ways: “%s” before, and “%s” after."),
                         first, second));
  } else if (before->left_children != after->left_children) {
    g_ptr_array_add (
        self->flaws,
        say_of_side (
            before->left_children ? BEFORE : AFTER,
            g_strdup (_ (
                "children of the program were still running when the recording stopped. Record with --wait-children."))));
  }
}

/* Takes @text. */
static void
add_gap (HwDoubts *self, guint side, double below, double above, char *text)
{
  if (below > 0 || above > 0)
    g_array_append_vals (
        self->gaps, &(Gap){ side, MAX (below, 0), MAX (above, 0), say_of_side (side, text) }, 1);
  else
    g_free (text);
}

/* Adds what no sample of @profile holds. A query cannot narrow it, since nobody knows whose it is.
 */
static void
find_absent (HwDoubts *self, guint side, const HwProfile *profile, const char *name, guint decimals)
{
  const HwInfo *info = &profile->info;
  guint32 metric = hw_profile_find_metric (profile, name);
  guint32 counts = hw_profile_find_role (profile, HW_ROLE_SAMPLES);
  HwMissing missing = hw_missing_sum (profile, metric);
  double scale = pow (10, (double) decimals - profile->metrics[metric].decimals);
  double n_samples =
      counts != HW_NONE ? (double) hw_missing_sum (profile, counts).total : profile->n_samples;
  double mean = n_samples > 0 ? (double) (missing.total - hw_missing_get_all (&missing)) / n_samples
                              : INFINITY;
  HwMetricRole role = hw_metric_type_find (name)->role;
  gboolean is_time = role == HW_ROLE_CPU_TIME || role == HW_ROLE_WALL_TIME;
  g_autofree char *lost = hw_text_count (info->lost_samples, HW_TEXT_PLAIN);

  if (info->lacks_data)
    add_gap (self, side, 0, INFINITY,
             g_strdup (_ ("part of it is missing, as it was paused or as its warnings say.")));

  /* Most samplers put the time of a lost sample under [unsampled], where it is part of the total.
   */
  if (info->lost_samples > 0)
    add_gap (
        self, side, 0, scale * (mean * (double) info->lost_samples - (double) missing.unsampled),
        g_strdup_printf (
            ngettext ("%s sample was lost.", "%s samples were lost.", info->lost_samples), lost));

  /* Only their time is known. */
  if (info->n_unrecorded > 0)
    add_gap (
        self, side, 0,
        is_time ? scale * (double) (info->unrecorded_cpu - missing.not_recorded) : INFINITY,
        g_strdup_printf (ngettext ("%u process ran without being recorded.",
                                   "%u processes ran without being recorded.", info->n_unrecorded),
                         info->n_unrecorded));

  if (metric == counts && info->interval > 0) {
    HwMissing cpu = hw_missing_sum (profile, hw_profile_find_role (profile, HW_ROLE_CPU_TIME));
    g_autofree char *time = hw_text_duration (hw_missing_get_all (&cpu), HW_TEXT_PLAIN);

    add_gap (self, side, 0, scale * (double) hw_missing_get_all (&cpu) / (double) info->interval,
             g_strdup_printf (_ ("%s of CPU time has no samples."), time));
  }
}

/* The rows of @query's threads are those of the run after. */
static void
find_unmeasured (HwDoubts *self, guint side, const HwProfile *profile, const HwQuery *query,
                 const char *name)
{
  g_autofree guint8 *threads = side == AFTER ? hw_query_dup_thread_mask (query, profile) : NULL;
  HwMeasured measured = hw_measured_find (profile, hw_profile_find_metric (profile, name), threads);

  if (measured.extent == HW_MEASURED_NOT)
    self->is_unmeasured = TRUE;
  if (measured.extent == HW_MEASURED_NOT ||
      (measured.extent == HW_MEASURED_PARTLY &&
       (side == AFTER || query->processes->len + query->threads->len == 0)))
    g_ptr_array_add (self->flaws, say_of_side (side, g_strdup_printf (_ ("%s: not measured. %s"),
                                                                      hw_text_metric_title (name),
                                                                      measured.reason)));
}

static gboolean
has_transform (const HwQuery *query, guint kinds)
{
  for (guint i = 0; i < query->transforms->len; i++) {
    if ((kinds & 1u << ((const HwTransform *) query->transforms->pdata[i])->kind) != 0)
      return TRUE;
  }
  return FALSE;
}

/* Sums the samples in the range and threads of @query: with @known only those whose whole stack is
 * known, and with @filtered only those that its transforms keep. */
static gboolean
sum_samples (HwProfile *const *profiles, const HwQuery *query, gboolean known, gboolean filtered,
             double *sums, GCancellable *cancellable, GError **error)
{
  g_autoptr (HwQuery) copy = hw_query_copy (query);
  g_autoptr (HwProfile) overlay = NULL;

  if (!filtered)
    g_ptr_array_set_size (copy->transforms, 0);
  for (gsize i = 0; known && i < G_N_ELEMENTS (markers); i++) {
    HwKey *key = hw_key_new_function (markers[i], NULL);

    g_ptr_array_insert (copy->transforms, 0, hw_transform_new (HW_TRANSFORM_DROP, key));
    hw_key_free (key);
  }
  overlay = hw_overlay_new (profiles[BEFORE], profiles[AFTER], copy, cancellable, error);
  if (overlay == NULL)
    return FALSE;

  sums[BEFORE] = (double) hw_missing_sum (overlay, HW_OVERLAY_BEFORE).total;
  sums[AFTER] = (double) hw_missing_sum (overlay, HW_OVERLAY_AFTER).total;
  return TRUE;
}

/* Returns a new list of those that @profile has. */
static char *
name_markers (const HwProfile *profile)
{
  GString *names = g_string_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (markers); i++) {
    g_autoptr (HwKey) key = hw_key_new_function (markers[i], NULL);
    HwItem item;

    if (hw_key_find (key, profile, &item))
      g_string_append_printf (names, "%s%s", names->len > 0 ? ", " : "", markers[i]);
  }
  return g_string_free (names, FALSE);
}

/* A filter may wrongly leave out a sample whose stack is not known. Unless it keeps samples only
 * for a function that they have, it may wrongly keep one too. */
static gboolean
find_unplaced (HwDoubts *self, HwProfile *const *profiles, const HwQuery *query,
               const HwMetric *metric, GCancellable *cancellable, GError **error)
{
  gboolean focuses =
      has_transform (query, 1u << HW_TRANSFORM_FOCUS | 1u << HW_TRANSFORM_FOCUS_SUBTREE);
  gboolean drops = has_transform (query, 1u << HW_TRANSFORM_DROP | 1u << HW_TRANSFORM_KEEP_MANAGED |
                                             1u << HW_TRANSFORM_KEEP_EXTERNAL);
  double all[N_SIDES], known[N_SIDES], known_kept[N_SIDES];

  if (!focuses && !drops)
    return TRUE;
  if (!sum_samples (profiles, query, FALSE, FALSE, all, cancellable, error) ||
      !sum_samples (profiles, query, TRUE, FALSE, known, cancellable, error) ||
      !sum_samples (profiles, query, TRUE, TRUE, known_kept, cancellable, error))
    return FALSE;

  for (guint side = 0; side < N_SIDES; side++) {
    double unknown = all[side] - known[side];
    double kept = (double) self->totals[side] - known_kept[side];
    g_autofree char *amount = hw_text_weight (metric, llround (unknown), HW_TEXT_PLAIN);
    g_autofree char *names = name_markers (profiles[side]);

    add_gap (self, side, drops ? kept : 0, unknown - kept,
             /* Translators: an amount, and a list such as "[unsampled], [truncated]". */
             g_strdup_printf (_ ("%s is under %s, and the filter cannot tell whether it counts."),
                              amount, names));
  }
  return TRUE;
}

static void
clear_gap (gpointer gap)
{
  g_free (((Gap *) gap)->text);
}

HwDoubts *
hw_doubts_new (HwProfile *before, HwProfile *after, const HwQuery *query, const HwMetric *metric,
               const gint64 totals[2], GCancellable *cancellable, GError **error)
{
  HwProfile *profiles[N_SIDES] = { before, after };
  const char *name = after->strings[after->metrics[hw_query_get_metric (query, after)].name];
  g_autoptr (HwDoubts) self = g_new (HwDoubts, 1);

  *self = (HwDoubts){ { totals[BEFORE], totals[AFTER] },
                      g_ptr_array_new_with_free_func (g_free),
                      g_array_new (FALSE, FALSE, sizeof (Gap)) };
  g_array_set_clear_func (self->gaps, clear_gap);

  find_flaws (self, profiles);
  for (guint side = 0; side < N_SIDES; side++) {
    find_unmeasured (self, side, profiles[side], query, name);
    find_absent (self, side, profiles[side], name, metric->decimals);
  }
  return find_unplaced (self, profiles, query, metric, cancellable, error) ? g_steal_pointer (&self)
                                                                           : NULL;
}

void
hw_doubts_free (HwDoubts *self)
{
  g_ptr_array_unref (self->flaws);
  g_array_unref (self->gaps);
  g_free (self);
}

gboolean
hw_doubts_is_unmeasured (const HwDoubts *self)
{
  return self->is_unmeasured;
}

/* Without dividing, so that a growth of exactly the threshold passes. */
gboolean
hw_is_over_threshold (long double before, long double after, double threshold)
{
  return isfinite (threshold) && (after - before) * 100 > threshold * fabsl (before);
}

/* How far @gap can move its side's total against the answer @is_over. */
static double
get_reach (const HwDoubts *self, const Gap *gap, gboolean is_over, double least_share)
{
  double reach = (gap->side == BEFORE) == is_over ? gap->above : -gap->below;

  return fabs (reach) >= least_share * fabs ((double) self->totals[gap->side]) ? reach : 0;
}

GStrv
hw_doubts_list (const HwDoubts *self, double threshold)
{
  g_autoptr (GStrvBuilder) texts = g_strv_builder_new ();
  long double worst[N_SIDES] = { self->totals[BEFORE], self->totals[AFTER] };
  double least_share = isfinite (threshold) ? 0 : NOTABLE;
  double limit = isfinite (threshold) ? threshold : 0;
  gboolean is_over = hw_is_over_threshold (worst[BEFORE], worst[AFTER], limit);
  gboolean could_differ;

  for (guint i = 0; i < self->flaws->len; i++)
    g_strv_builder_add (texts, self->flaws->pdata[i]);

  for (guint i = 0; i < self->gaps->len; i++) {
    const Gap *gap = &g_array_index (self->gaps, Gap, i);

    worst[gap->side] += get_reach (self, gap, is_over, least_share);
  }
  could_differ = isinf (worst[BEFORE]) || isinf (worst[AFTER]) ||
                 hw_is_over_threshold (worst[BEFORE], worst[AFTER], limit) != is_over;
  for (guint i = 0; could_differ && i < self->gaps->len; i++) {
    const Gap *gap = &g_array_index (self->gaps, Gap, i);

    if (get_reach (self, gap, is_over, least_share) != 0)
      g_strv_builder_add (texts, gap->text);
  }
  return g_strv_builder_end (texts);
}
