#include "config.h"

#include "engine/query/hw-frame-times.h"

#include "engine/base/hw-compare.h"
#include "engine/query/hw-event-facts.h"
#include "engine/query/hw-exact.h"
#include "engine/query/hw-stalls.h"
#include "engine/query/private/hw-result.h"

#include <glib/gi18n.h>

/* How many calls in stacks are looked at, for the slowest frames first. */
#define MAX_LOOKS 20000000

/* A function's part in the frame in hand. */
typedef struct {
  guint32 function;
  guint32 place; /* of the sample that it was last seen in */
  gint64 time;
  double height;       /* the calls between it and the leaf, times each sample's time */
  gboolean is_own;     /* the user's, and called by the main loop rather than its caller */
  gint64 drawing_time; /* in calls that it made to cairo, if it is the user's */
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
  g_free ((gpointer) self->rows);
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

static gboolean
is_in_module (const HwProfile *profile, guint32 function, const char *part)
{
  return strstr (hw_item_get_module (profile, (HwItem){ HW_ITEM_FUNCTION, function }), part) !=
         NULL;
}

static void
add_sample (Causes *causes, guint32 place, gint64 time)
{
  const HwProfile *profile = causes->lanes.profile;
  const HwStackStep *steps = causes->lanes.steps.steps;
  gboolean is_in_loop = TRUE, is_in_cairo = FALSE;
  guint32 height = 0;

  for (guint32 i = hw_lanes_get_leaf (&causes->lanes, place); i != HW_NONE; i = steps[i].parent) {
    guint32 function = steps[i].function;
    Share *share = g_hash_table_lookup (causes->shares, GUINT_TO_POINTER (function));

    if (share == NULL) {
      share = g_memdup2 (&(Share){ function, HW_NONE }, sizeof *share);
      g_hash_table_insert (causes->shares, GUINT_TO_POINTER (function), share);
    }
    is_in_loop &= !g_str_has_prefix (hw_profile_get_function_name (profile, function), "g_main_");
    is_in_loop |= hw_stall_is_sync_call (profile, function);
    share->is_own |= is_in_loop && is_own (profile->functions[function].kind);
    if (is_in_cairo && is_in_loop && share->is_own)
      share->drawing_time += time;
    is_in_cairo = !share->is_own && is_in_module (profile, function, "cairo");
    if (share->place != place) {
      share->time += time;
      share->height += (double) time * height;
    }
    share->place = place;
    height++;
  }
  causes->n_looks_left -= height;
}

/* The C library's functions say least: “poll” rather than who called it. */
static int
rank (const HwProfile *profile, const Share *share)
{
  return share->is_own ? 2 : !is_in_module (profile, share->function, "libc.so");
}

/* The callee is nearer to the leaves. It may well have more time, since others call it too. */
static gboolean
is_better (const HwProfile *profile, const Share *share, const Share *other)
{
  if (rank (profile, share) != rank (profile, other))
    return rank (profile, share) > rank (profile, other);
  return share->height / (double) share->time < other->height / (double) other->time;
}

/* GTK notes down a draw function's cairo calls, and plays them back with one cairo_paint(). */
static void
choose_cause (const Causes *causes, HwFrameTime *frame, gint64 least)
{
  const HwProfile *profile = causes->lanes.profile;
  const Share *best = NULL, *drawer = NULL, *playback = NULL;
  const Share *share;
  GHashTableIter iter;

  g_hash_table_iter_init (&iter, causes->shares);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &share)) {
    const char *name = hw_profile_get_function_name (profile, share->function);

    if (share->drawing_time > (drawer != NULL ? drawer->drawing_time : 0))
      drawer = share;
    if (share->time <= least || strstr (name, "+0x") != NULL)
      continue;
    if (g_str_equal (name, "cairo_paint"))
      playback = share;
    if (best == NULL || is_better (profile, share, best))
      best = share;
  }
  if (playback != NULL && drawer != NULL && !best->is_own) {
    best = playback;
    frame->drawer = drawer->function;
  }
  frame->cause = best != NULL ? best->function : HW_NONE;
  frame->cause_time = best != NULL ? best->time : 0;
}

static gboolean
has_wall_time (const HwProfile *profile)
{
  return hw_metric_get_role (profile, &profile->metrics[0]) == HW_ROLE_WALL_TIME;
}

/* A sample stands for the time that led up to it, of which only some may be in the frame. */
static void
find_cause (Causes *causes, HwFrameTime *frame)
{
  const HwSpan *span = &frame->span;
  const HwLanes *lanes = &causes->lanes;
  gint64 seen = 0;

  g_hash_table_remove_all (causes->shares);
  for (guint32 place = hw_lanes_find_first_after (lanes, span->thread, span->start);
       place < lanes->firsts[span->thread + 1]; place++) {
    gint64 end = hw_lanes_get_time (lanes, place);
    gint64 start = end - CLAMP (lanes->weights[lanes->samples[place]], 0, end - span->start);
    gint64 time = CLAMP (MIN (end, span->end) - start, 0, span->end - span->start - seen);

    add_sample (causes, place, time);
    seen += time;
    if (end >= span->end || causes->n_looks_left <= 0)
      break;
  }
  frame->is_unseen = seen < (span->end - span->start) / 2 && !has_wall_time (lanes->profile);
  if (!frame->is_unseen)
    choose_cause (causes, frame, MAX (seen / 2, (span->end - span->start) / 4));
}

static void
add_row (GArray *rows, const HwSpan *span, gboolean is_stall)
{
  HwFrameTime row = { *span, is_stall, .cause = HW_NONE, .drawer = HW_NONE };

  g_array_append_val (rows, row);
}

static int
compare_rows (gconstpointer a, gconstpointer b)
{
  const HwSpan *first = &((HwFrameTime *) a)->span, *second = &((HwFrameTime *) b)->span;

  return HW_COMPARE (second->end - second->start, first->end - first->start);
}

static void
add_stalls (HwFrameTimes *self, GArray *rows, const HwLanes *lanes, const HwQuery *query)
{
  g_autoptr (GArray) stalls = hw_stalls_list (lanes);
  g_autofree guint8 *mask = hw_query_dup_thread_mask (query, self->profile);

  for (guint i = 0; i < stalls->len; i++) {
    if (hw_event_is_chosen (&g_array_index (stalls, HwSpan, i), query, mask))
      add_row (rows, &g_array_index (stalls, HwSpan, i), TRUE);
  }
  self->n_stalls = rows->len - self->n_frames;
  if (self->n_stalls > 0)
    g_array_sort (rows, compare_rows);
}

static gboolean
read_samples (HwFrameTimes *self, GArray *rows, const HwQuery *query, GCancellable *cancellable,
              GError **error)
{
  const HwProfile *profile = self->profile;
  g_autoptr (HwQuery) whole = hw_query_new ();
  g_autoptr (GHashTable) shares = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  Causes causes = { .shares = shares, .n_looks_left = MAX_LOOKS };
  gboolean has_lanes;

  if (profile->n_metrics == 0 || hw_profile_is_exact (profile) ||
      profile->metrics[0].unit != HW_UNIT_NANOSECONDS ||
      (self->n_slow == 0 && !(has_wall_time (profile) && hw_profile_has_frames (profile))))
    return TRUE;

  has_lanes = hw_lanes_init (&causes.lanes, profile, whole, HW_NONE, cancellable, error);
  if (has_lanes && has_wall_time (profile))
    add_stalls (self, rows, &causes.lanes, query);
  for (guint32 i = 0; has_lanes && i < self->n_slow + self->n_stalls; i++) {
    if (g_array_index (rows, HwFrameTime, i).span.thread != HW_NONE && causes.n_looks_left > 0)
      find_cause (&causes, &g_array_index (rows, HwFrameTime, i));
  }
  hw_lanes_clear (&causes.lanes);
  return has_lanes;
}

HwFrameTimes *
hw_frame_times_new (HwProfile *profile, const HwQuery *query, GCancellable *cancellable,
                    GError **error)
{
  g_autoptr (HwFrameTimes) self = NULL;
  g_autoptr (GArray) spans = NULL;
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (HwFrameTime));

  if (!hw_query_check (query, profile, error))
    return NULL;

  spans = hw_event_list_longest (profile, query, HW_CATEGORY_FRAMES);
  self = g_atomic_rc_box_new0 (HwFrameTimes);
  *self = (HwFrameTimes){ hw_profile_ref (profile), .n_frames = spans->len };
  for (guint32 i = 0; i < spans->len; i++) {
    const HwSpan *span = &profile->spans[g_array_index (spans, guint32, i)];

    add_row (rows, span, FALSE);
    self->n_slow += hw_span_is_slow (span);
    if (i == spans->len / 2)
      self->median = span->end - span->start;
  }
  if (!read_samples (self, rows, query, cancellable, error))
    return NULL;

  self->n_rows = rows->len;
  self->rows = g_array_steal (rows, NULL);
  return g_steal_pointer (&self);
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

/* Returns a new array with the row of each thread's first frame, and one more for no thread. */
static guint32 *
find_first_frames (const HwFrameTimes *times)
{
  const HwProfile *profile = times->profile;
  guint32 *firsts = hw_rows_new (profile->n_threads);

  for (guint32 i = 0; i < times->n_rows; i++) {
    const HwSpan *span = &times->rows[i].span;
    guint32 *first = &firsts[MIN (span->thread, profile->n_threads)];

    if (*first == HW_NONE || span->start < times->rows[*first].span.start)
      *first = i;
  }
  return firsts;
}

static char *
describe_cause (const HwProfile *profile, const HwFrameTime *frame)
{
  const HwSpan *span = &frame->span;
  g_autofree char *length = hw_text_duration (span->end - span->start, HW_TEXT_PLAIN);
  g_autofree char *name = NULL;

  if (frame->is_unseen)
    return g_strdup_printf (
        _ ("The slowest took %s, and its thread was mostly not running. Record wall-clock time to see what it waited for."),
        length);
  if (frame->cause_time < (span->end - span->start) / 2)
    return g_strdup_printf (_ ("The slowest took %s."), length);
  name = hw_finding_dup_name (profile, hw_frame_time_get_blamed (frame));
  if (frame->drawer != HW_NONE)
    return g_strdup_printf (_ ("The slowest took %s, mostly in cairo, drawing for “%s”."), length,
                            name);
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
  g_autofree char *limit = hw_text_duration (HW_NOTABLE_FRAME, HW_TEXT_PLAIN);
  g_autofree char *cause = NULL;
  const HwFrameTime *slowest = NULL;
  guint32 n_notable = 0;
  HwFinding *finding;

  for (guint32 i = 0; times != NULL && i < times->n_slow + times->n_stalls; i++) {
    const HwSpan *span = &times->rows[i].span;

    if (!times->rows[i].is_stall && span->end - span->start > HW_NOTABLE_FRAME &&
        firsts[MIN (span->thread, profile->n_threads)] != i && n_notable++ == 0)
      slowest = &times->rows[i];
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
  finding->thread = slowest->span.thread;
  finding->from = slowest->span.start;
  finding->to = slowest->span.end;
}
