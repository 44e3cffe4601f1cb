#include "config.h"

#include "engine/query/hw-frame-times.h"

#include "engine/query/hw-event-facts.h"
#include "engine/query/hw-exact.h"
#include "engine/query/hw-lanes.h"
#include "engine/query/private/hw-result.h"

#include <glib/gi18n.h>

/* Three frames at 60 Hz, which anyone notices. */
#define NOTABLE_FRAME 50000000
/* How many calls in stacks are looked at, for the slowest frames first. */
#define MAX_LOOKS 20000000

/* A function's part in the frame in hand. */
typedef struct {
  guint32 function;
  guint32 place; /* of the sample that it was last seen in */
  gint64 time;
  double height;   /* the calls between it and the leaf, times each sample's time */
  gboolean is_own; /* the user's, and called by the main loop rather than its caller */
} Share;

typedef struct {
  HwLanes lanes;
  GHashTable *shares; /* by function */
  gint64 n_looks_left;
} Causes;

static void
clear (gpointer data)
{
  HwFrameTimes *self = data;

  hw_profile_unref (self->profile);
  g_free ((gpointer) self->frames);
}

HW_DEFINE_RESULT (HwFrameTimes, hw_frame_times, clear)

gboolean
hw_profile_has_frames (const HwProfile *profile)
{
  for (guint32 i = 0; i < profile->n_spans; i++) {
    if (hw_span_is_frame (&profile->spans[i], profile))
      return TRUE;
  }
  return FALSE;
}

static gboolean
is_own (HwCodeKind kind)
{
  return !hw_code_kind_is_library (kind) && kind != HW_CODE_UNKNOWN && kind != HW_CODE_KERNEL &&
         kind != HW_CODE_MARKER;
}

static guint32
find_first_after (const HwLanes *lanes, guint32 thread, gint64 time)
{
  guint32 low = lanes->firsts[thread];

  for (guint32 high = lanes->firsts[thread + 1]; low < high;) {
    guint32 middle = low + (high - low) / 2;

    if (hw_lanes_get_time (lanes, middle) <= time)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static void
add_sample (Causes *causes, guint32 place, gint64 time)
{
  const HwProfile *profile = causes->lanes.profile;
  const HwStackStep *steps = causes->lanes.steps.steps;
  gboolean is_in_loop = TRUE;
  guint32 height = 0;

  for (guint32 i = hw_lanes_get_leaf (&causes->lanes, place); i != HW_NONE; i = steps[i].parent) {
    guint32 function = steps[i].function;
    Share *share = g_hash_table_lookup (causes->shares, GUINT_TO_POINTER (function));

    if (share == NULL) {
      share = g_memdup2 (&(Share){ function, HW_NONE }, sizeof *share);
      g_hash_table_insert (causes->shares, GUINT_TO_POINTER (function), share);
    }
    is_in_loop &= !g_str_has_prefix (hw_profile_get_function_name (profile, function), "g_main_");
    share->is_own |= is_in_loop && is_own (profile->functions[function].kind);
    if (share->place != place) {
      share->time += time;
      share->height += (double) time * height;
    }
    share->place = place;
    height++;
  }
  causes->n_looks_left -= height;
}

/* The callee is nearer to the leaves. It may well have more time, since others call it too. */
static gboolean
is_better (const Share *share, const Share *other)
{
  if (share->is_own != other->is_own)
    return share->is_own;
  return share->height / (double) share->time < other->height / (double) other->time;
}

static void
choose_cause (const Causes *causes, HwFrameTime *frame, gint64 least)
{
  const Share *best = NULL;
  const Share *share;
  GHashTableIter iter;

  g_hash_table_iter_init (&iter, causes->shares);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &share)) {
    const char *name = hw_profile_get_function_name (causes->lanes.profile, share->function);

    if (share->time > least && strstr (name, "+0x") == NULL &&
        (best == NULL || is_better (share, best)))
      best = share;
  }
  frame->cause = best != NULL ? best->function : HW_NONE;
  frame->cause_time = best != NULL ? best->time : 0;
}

/* A sample stands for the time that led up to it, of which only some may be in the frame. */
static void
find_cause (Causes *causes, HwFrameTime *frame, const HwSpan *span)
{
  const HwLanes *lanes = &causes->lanes;
  gint64 seen = 0;

  g_hash_table_remove_all (causes->shares);
  for (guint32 place = find_first_after (lanes, span->thread, span->start);
       place < lanes->firsts[span->thread + 1]; place++) {
    gint64 end = hw_lanes_get_time (lanes, place);
    gint64 start = end - CLAMP (lanes->weights[lanes->samples[place]], 0, end - span->start);
    gint64 time = CLAMP (MIN (end, span->end) - start, 0, span->end - span->start - seen);

    add_sample (causes, place, time);
    seen += time;
    if (end >= span->end || causes->n_looks_left <= 0)
      break;
  }
  frame->is_unseen = seen < (span->end - span->start) / 2 &&
                     hw_metric_get_role (lanes->profile, &lanes->metric) != HW_ROLE_WALL_TIME;
  if (!frame->is_unseen)
    choose_cause (causes, frame, MAX (seen / 2, (span->end - span->start) / 4));
}

static gboolean
find_causes (HwFrameTimes *self, HwFrameTime *frames, GCancellable *cancellable, GError **error)
{
  const HwProfile *profile = self->profile;
  g_autoptr (HwQuery) query = hw_query_new ();
  g_autoptr (GHashTable) shares = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  Causes causes = { .shares = shares, .n_looks_left = MAX_LOOKS };
  gboolean has_lanes;

  if (self->n_slow == 0 || profile->n_metrics == 0 || hw_profile_is_exact (profile) ||
      profile->metrics[0].unit != HW_UNIT_NANOSECONDS)
    return TRUE;

  has_lanes = hw_lanes_init (&causes.lanes, profile, query, HW_NONE, cancellable, error);
  for (guint32 i = 0; has_lanes && i < self->n_slow && causes.n_looks_left > 0; i++) {
    if (profile->spans[frames[i].span].thread != HW_NONE)
      find_cause (&causes, &frames[i], &profile->spans[frames[i].span]);
  }
  hw_lanes_clear (&causes.lanes);
  return has_lanes;
}

HwFrameTimes *
hw_frame_times_new (HwProfile *profile, const HwQuery *query, GCancellable *cancellable,
                    GError **error)
{
  g_autoptr (HwFrameTimes) self = NULL;
  g_autoptr (GArray) rows = NULL;
  HwFrameTime *frames;

  if (!hw_query_check (query, profile, error))
    return NULL;

  rows = hw_event_list_longest (profile, query, HW_CATEGORY_FRAMES);
  frames = g_new (HwFrameTime, rows->len + 1);
  self = g_atomic_rc_box_new0 (HwFrameTimes);
  *self = (HwFrameTimes){ hw_profile_ref (profile), frames, rows->len };
  for (guint32 i = 0; i < rows->len; i++) {
    const HwSpan *span = &profile->spans[g_array_index (rows, guint32, i)];

    frames[i] = (HwFrameTime){ g_array_index (rows, guint32, i), HW_NONE };
    self->n_slow += hw_span_is_slow (span);
    if (i == rows->len / 2)
      self->median = span->end - span->start;
  }
  return find_causes (self, frames, cancellable, error) ? g_steal_pointer (&self) : NULL;
}

char *
hw_frame_times_describe (const HwFrameTimes *self, HwTextFlags flags)
{
  g_autofree char *n_frames = hw_text_count (self->n_frames, flags);
  g_autofree char *n_slow = hw_text_count (self->n_slow, flags);
  g_autofree char *limit = hw_text_duration (HW_SLOW_FRAME, flags);
  g_autofree char *median = hw_text_duration (self->median, flags);

  return g_strdup_printf (ngettext ("%s of %s frame took over %s. The median is %s.",
                                    "%s of %s frames took over %s. The median is %s.",
                                    self->n_frames),
                          n_slow, n_frames, limit, median);
}

HwQuery *
hw_span_narrow_query (const HwSpan *span, const HwQuery *query)
{
  HwQuery *narrow = hw_query_copy (query);

  narrow->from = span->start;
  narrow->to = MAX (span->end, span->start + 1);
  if (span->thread != HW_NONE) {
    g_array_set_size (narrow->processes, 0);
    g_array_set_size (narrow->threads, 0);
    g_array_append_val (narrow->threads, span->thread);
  }
  return narrow;
}

/* Returns a new array with the span of each thread's first frame, and one more for no thread. */
static guint32 *
find_first_frames (const HwFrameTimes *times)
{
  const HwProfile *profile = times->profile;
  guint32 *firsts = hw_rows_new (profile->n_threads);

  for (guint32 i = 0; i < times->n_frames; i++) {
    const HwSpan *span = &profile->spans[times->frames[i].span];
    guint32 *first = &firsts[MIN (span->thread, profile->n_threads)];

    if (*first == HW_NONE || span->start < profile->spans[*first].start)
      *first = times->frames[i].span;
  }
  return firsts;
}

static char *
describe_cause (const HwProfile *profile, const HwFrameTime *frame)
{
  const HwSpan *span = &profile->spans[frame->span];
  g_autofree char *length = hw_text_duration (span->end - span->start, HW_TEXT_PLAIN);
  g_autofree char *name = NULL;

  if (frame->is_unseen)
    return g_strdup_printf (
        _ ("The slowest took %s, and its thread was mostly not running. Record wall-clock time to see what it waited for."),
        length);
  if (frame->cause_time < (span->end - span->start) / 2)
    return g_strdup_printf (_ ("The slowest took %s."), length);
  name = hw_finding_dup_name (profile, frame->cause);
  return g_strdup_printf (_ ("The slowest took %s, mostly in “%s”."), length, name);
}

/* A program's first frame loads its fonts and shaders, and nothing moves before it. */
void
hw_find_slow_frames (const HwSummary *summary, GCancellable *cancellable, GPtrArray *findings)
{
  HwProfile *profile = summary->profile;
  g_autoptr (HwQuery) query = hw_query_new ();
  g_autoptr (HwFrameTimes) times = hw_frame_times_new (profile, query, cancellable, NULL);
  g_autofree guint32 *firsts = times != NULL ? find_first_frames (times) : NULL;
  g_autofree char *limit = hw_text_duration (NOTABLE_FRAME, HW_TEXT_PLAIN);
  g_autofree char *cause = NULL;
  const HwFrameTime *slowest = NULL;
  guint32 n_notable = 0;
  HwFinding *finding;

  for (guint32 i = 0; times != NULL && i < times->n_slow; i++) {
    const HwSpan *span = &profile->spans[times->frames[i].span];

    if (span->end - span->start > NOTABLE_FRAME &&
        firsts[MIN (span->thread, profile->n_threads)] != times->frames[i].span && n_notable++ == 0)
      slowest = &times->frames[i];
  }
  if (slowest == NULL)
    return;

  cause = describe_cause (profile, slowest);
  finding = hw_findings_add (findings, "frames",
                             ngettext ("The program stutters: %u frame took over %s to draw. %s",
                                       "The program stutters: %u frames took over %s to draw. %s",
                                       n_notable),
                             n_notable, limit, cause);
  finding->function = slowest->cause;
  finding->thread = profile->spans[slowest->span].thread;
  finding->from = profile->spans[slowest->span].start;
  finding->to = profile->spans[slowest->span].end;
}
