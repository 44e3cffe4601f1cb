/* Collections as events: one for each that GC.CollectionCount() counts, lasting as long as it stops
 * the program.
 *
 * The profiler's callbacks give the pause and the sizes. They have no reason, and leave out the
 * younger collection that can run in the pause that starts a background one. EventPipe has both,
 * but slows a program's start, so it begins with the first collection that is not asked for. */

#include "agent/core/hw-arch.h"
#include "agent/coreclr/hw-clr-generations.h"
#include "agent/coreclr/hw-clr-heap.h"
#include "agent/coreclr/hw-clr-profiler.h"
#include "agent/managed/hw-events.h"
#include "wire/hw-event-records.h"

#define GC_KEYWORD 1
#define OLDEST_GENERATION 2
#define MAX_FRAMES 512

/* The runtime's events, and the offsets of their fields. */
enum {
  GC_START = 1,
  GC_END = 2,
  GC_TRIGGERED = 35,
  COUNT = 0,
  DEPTH = 4,
  REASON = 8,
  TYPE = 12,
};

#define REASON_INDUCED 1 /* in the callback too */
#define TYPE_BACKGROUND 1

static const char *const names[] = { "Generation 0", "Generation 1", "Generation 2" };

#define ASKED_FOR "Asked for by the program"
#define LOW_MEMORY "Low memory"
static const char *const reasons[] = {
  [0] = "Allocating small objects",
  [1] = ASKED_FOR,
  [2] = LOW_MEMORY,
  [4] = "Allocating large objects",
  [5] = "Out of space for small objects",
  [6] = "Out of space for large objects",
  [7] = ASKED_FOR,
  [9] = LOW_MEMORY,
  [10] = ASKED_FOR,
  [11] = LOW_MEMORY,
  [12] = LOW_MEMORY,
  [13] = LOW_MEMORY,
  [17] = ASKED_FOR,
};

/* The runtime holds a lock from a collection's trigger to the end of its pause. */
static HwEvent trigger; /* its thread and stack, if the thread is not 0 */
static HwFrameWord trigger_frames[MAX_FRAMES];
static HwEvent pause_so_far; /* if its start is not 0 */
static HwEvent put_off;      /* a background collection, while a younger one goes first */
/* A background collection ends on a thread of its own, which reads and writes these. */
static bool is_collecting;
static bool is_background;
static bool has_finished;
static uint32_t background_count; /* its number among all collections */

/* With server GC, the thread that triggers a collection is not the one that makes it. */
static void
note_trigger (void)
{
  trigger.tid = (uint32_t) hw_syscall (SYS_gettid);
  hw_events_take_stack (&trigger, trigger_frames, MAX_FRAMES);
  hw_events_set_pause (true);
}

/* The rest of the pause belongs to whatever comes next. */
static void
send_collection (void)
{
  HwEvent event = pause_so_far;

  event.end = hw_events_now ();
  if (event.name == names[OLDEST_GENERATION] && hw_clr_heap_is_collecting ())
    event.detail = "For a heap snapshot";
  if (trigger.tid != 0) {
    event.tid = trigger.tid;
    event.frames = trigger.frames;
    event.n_frames = trigger.n_frames;
    event.is_truncated = trigger.is_truncated;
  }
  if (!is_background && __atomic_load_n (&has_finished, __ATOMIC_SEQ_CST))
    event.values[HW_EVENT_SIZE_AFTER] = hw_clr_measure_heap ();
  hw_events_send (&event);
  pause_so_far = (HwEvent){ HW_EVENTS_GC, event.end, .tid = pause_so_far.tid };
}

static void
on_suspend_started (uint32_t reason)
{
  pause_so_far = (HwEvent){ HW_EVENTS_GC };
  if (reason != HW_CLR_SUSPEND_FOR_GC && reason != HW_CLR_SUSPEND_FOR_GC_PREP)
    return;

  pause_so_far.start = hw_events_now ();
  pause_so_far.tid = (uint32_t) hw_syscall (SYS_gettid);
  hw_events_set_work (HW_SAMPLE_COLLECTING, true);
  hw_events_set_pause (true);
  if (reason == HW_CLR_SUSPEND_FOR_GC && trigger.tid == 0)
    note_trigger ();
}

static void
on_gc_started (int n_generations, const int32_t *collected, uint32_t reason)
{
  int generation = 0;

  if (pause_so_far.name != NULL)
    send_collection ();
  while (generation < OLDEST_GENERATION && generation + 1 < n_generations &&
         collected[generation + 1])
    generation++;
  pause_so_far.name = names[generation];
  pause_so_far.detail = reason == REASON_INDUCED ? ASKED_FOR : NULL;
  pause_so_far.values[HW_EVENT_SIZE_BEFORE] = hw_clr_measure_heap ();
  is_background = false;
  __atomic_store_n (&has_finished, false, __ATOMIC_SEQ_CST);
  __atomic_store_n (&is_collecting, true, __ATOMIC_SEQ_CST);

  /* One that is asked for may open a region with no collections, which has no room for what the
   * runtime allocates as a session starts. */
  if (reason != REASON_INDUCED)
    hw_clr_pipe_start_late ();
}

static void
read_start (const HwClrPipeEvent *event)
{
  uint32_t depth = hw_clr_pipe_read_number (event, DEPTH);
  uint32_t reason = hw_clr_pipe_read_number (event, REASON);

  if (pause_so_far.name == NULL || put_off.name != NULL)
    return;

  is_background = hw_clr_pipe_read_number (event, TYPE) == TYPE_BACKGROUND;
  if (is_background)
    __atomic_store_n (&background_count, hw_clr_pipe_read_number (event, COUNT), __ATOMIC_SEQ_CST);
  if (pause_so_far.name == names[OLDEST_GENERATION] && depth < OLDEST_GENERATION) {
    put_off = pause_so_far;
    pause_so_far.name = names[depth];
    pause_so_far.detail = "Before a background collection";
  } else if (reason < sizeof reasons / sizeof *reasons && reasons[reason] != NULL) {
    pause_so_far.detail = reasons[reason];
  } else {
    pause_so_far.detail = "The collector’s own tuning";
  }
}

static void
end_background (void)
{
  hw_events_send (&(HwEvent){ HW_EVENTS_GC, .name = HW_EVENT_BACKGROUND_ENDED,
                              .values[HW_EVENT_SIZE_AFTER] = hw_clr_measure_heap () });
}

/* The callback cannot tell a background collection's end from that of a younger one under way. One
 * that gets no thread of its own ends within its first pause after all. */
static void
read_end (const HwClrPipeEvent *event)
{
  if (hw_clr_pipe_read_number (event, COUNT) ==
      __atomic_load_n (&background_count, __ATOMIC_SEQ_CST)) {
    __atomic_store_n (&is_background, false, __ATOMIC_SEQ_CST);
    end_background ();
  }
  if (hw_clr_pipe_read_number (event, DEPTH) >= OLDEST_GENERATION || put_off.name == NULL)
    return;

  send_collection ();
  put_off.start = pause_so_far.start;
  put_off.values[HW_EVENT_SIZE_BEFORE] = hw_clr_measure_heap ();
  pause_so_far = put_off;
  put_off.name = NULL;
  is_background = true;
}

static void
on_pipe_event (const HwClrPipeEvent *event)
{
  if (event->provider != HW_CLR_PROVIDER_RUNTIME)
    return;
  if (event->id == GC_TRIGGERED)
    note_trigger ();
  else if (event->id == GC_START)
    read_start (event);
  else if (event->id == GC_END)
    read_end (event);
}

static void
on_gc_finished (uintptr_t unused)
{
  if (__atomic_load_n (&is_collecting, __ATOMIC_SEQ_CST))
    __atomic_store_n (&has_finished, true, __ATOMIC_SEQ_CST);
  else
    end_background ();
}

/* This comes on the thread that began the pause. */
static void
on_resume_started (uintptr_t unused)
{
  hw_events_set_work (HW_SAMPLE_COLLECTING, false);
  if (pause_so_far.name != NULL || pause_so_far.start != 0)
    hw_events_set_pause (false);

  if (pause_so_far.name != NULL) {
    send_collection ();
    trigger.tid = 0;
  } else if (pause_so_far.start != 0) {
    pause_so_far.name = HW_EVENT_OTHER_PAUSE;
    hw_events_send (&pause_so_far);
  }
  __atomic_store_n (&is_collecting, false, __ATOMIC_SEQ_CST);
  pause_so_far = put_off = (HwEvent){ HW_EVENTS_GC };
}

static bool
start (const HwSettings *settings, uint64_t *mask)
{
  if ((settings->events & HW_EVENTS_GC) == 0)
    return false;

  *mask |= HW_CLR_BASIC_GC | HW_CLR_MONITOR_SUSPENDS;
  hw_clr_pipe_ask_late (GC_KEYWORD);
  return true;
}

const HwClrPart hw_clr_collections_part = {
  .start = start,
  .pipe_event = on_pipe_event,
  .suspend_started = on_suspend_started,
  .resume_started = on_resume_started,
  .gc_started = on_gc_started,
  .gc_finished = on_gc_finished,
};
