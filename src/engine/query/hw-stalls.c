#include "engine/query/hw-stalls.h"

#include "engine/base/hw-compare.h"
#include "engine/model/hw-marks.h"

/* What a thread is doing, going by its stack down to some step. */
typedef enum {
  OUTSIDE,
  IN_LOOP, /* in GLib's own code, which may have no names */
  AT_REST,
  BUSY,
  IN_SYNC_CALL,
} State;

gboolean
hw_stall_is_sync_call (const HwProfile *profile, guint32 function)
{
  return hw_code_kind_is_library (profile->functions[function].kind) &&
         g_str_has_suffix (hw_profile_get_function_name (profile, function), "_sync");
}

static State
enter (State state, const HwProfile *profile, guint32 function)
{
  const char *name = hw_profile_get_function_name (profile, function);
  const char *module = hw_item_get_module (profile, (HwItem){ HW_ITEM_FUNCTION, function });

  if (state == IN_SYNC_CALL)
    return state;
  if (g_str_has_prefix (name, "g_main_"))
    return strstr (name, "dispatch") != NULL ? BUSY : IN_LOOP;
  if (state == OUTSIDE || state == AT_REST)
    return state;
  if (g_str_equal (name, "g_poll") ||
      (state == IN_LOOP && strstr (name, "poll") != NULL && g_str_has_prefix (module, "libc.so")))
    return AT_REST;
  if (hw_stall_is_sync_call (profile, function))
    return IN_SYNC_CALL;
  return state == IN_LOOP && g_str_has_prefix (module, "libglib") ? IN_LOOP : BUSY;
}

static guint8 *
dup_states (const HwLanes *lanes)
{
  guint8 *states = g_new (guint8, lanes->steps.n_steps + 1);

  for (guint32 i = 0; i < lanes->steps.n_steps; i++) {
    const HwStackStep *step = &lanes->steps.steps[i];

    states[i] = enter (step->parent != HW_NONE ? states[step->parent] : OUTSIDE, lanes->profile,
                       step->function);
  }
  return states;
}

static int
compare_frames (gconstpointer a, gconstpointer b)
{
  const HwSpan *first = *(HwSpan **) a, *second = *(HwSpan **) b;

  return HW_COMPARE (first->thread, second->thread) ?: HW_COMPARE (first->start, second->start);
}

static void
keep_if_long (GArray *stalls, const HwSpan *stall)
{
  if (stall->end - stall->start > HW_NOTABLE_FRAME)
    g_array_append_val (stalls, *stall);
}

static void
search_gap (const HwLanes *lanes, const guint8 *states, guint32 thread, gint64 from, gint64 to,
            GArray *stalls)
{
  HwSpan stall = { from, from, thread, HW_NONE };

  for (guint32 place = hw_lanes_find_first_after (lanes, thread, from);
       place < lanes->firsts[thread + 1] && stall.end < to; place++) {
    gint64 end = MIN (hw_lanes_get_time (lanes, place), to);

    if (states[hw_lanes_get_leaf (lanes, place)] < BUSY) {
      keep_if_long (stalls, &stall);
      stall.start = end;
    }
    stall.end = end;
  }
  keep_if_long (stalls, &stall);
}

GArray *
hw_stalls_list (const HwLanes *lanes)
{
  const HwProfile *profile = lanes->profile;
  GArray *stalls = g_array_new (FALSE, FALSE, sizeof (HwSpan));
  g_autoptr (GPtrArray) frames = g_ptr_array_new ();
  g_autofree guint8 *states = dup_states (lanes);
  gint64 from = 0;

  for (guint32 i = 0; i < profile->n_spans; i++) {
    if (profile->spans[i].thread != HW_NONE && hw_span_is_frame (&profile->spans[i], profile))
      g_ptr_array_add (frames, (gpointer) &profile->spans[i]);
  }
  g_ptr_array_sort (frames, compare_frames);

  for (guint i = 0; i < frames->len; i++) {
    const HwSpan *frame = frames->pdata[i];
    const HwSpan *next = i + 1 < frames->len ? frames->pdata[i + 1] : NULL;
    gboolean is_last = next == NULL || next->thread != frame->thread;

    from = MAX (from, frame->end);
    search_gap (lanes, states, frame->thread, from, is_last ? HW_TIME_MAX : next->start, stalls);
    if (is_last)
      from = 0;
  }
  return stalls;
}
