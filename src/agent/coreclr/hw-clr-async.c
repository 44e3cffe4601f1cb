/* Passes on what the task library says of its tasks, with the stacks that the recorder needs to
 * join them into chains. The agent keeps nothing for a task. */

#include "agent/core/hw-thread.h"
#include "agent/coreclr/hw-clr-code.h"
#include "agent/coreclr/hw-clr-profiler.h"
#include "agent/managed/hw-events.h"
#include "wire/hw-async-records.h"

#include <string.h>

/* TplEventSource's keywords, events and values. */
#define KEYWORD_TRANSFER 0x1
#define KEYWORD_OPERATION 0x8
#define KEYWORD_SYNCHRONOUS_WORK 0x20
enum {
  TASK_SCHEDULED = 7,   /* scheduler, current task, task */
  WAIT_BEGIN = 10,      /* scheduler, current task, awaited task, behaviour, waiting task */
  OPERATION_BEGIN = 14, /* task, name */
  OPERATION_END = 15,   /* task */
  WORK_BEGIN = 17,      /* task, kind */
  WORK_END = 18,        /* kind */
};
#define BEHAVIOUR_ASYNCHRONOUS 2
#define WORK_EXECUTION 2

#define N_NAMED_FRAMES 24
#define NAMED_BITS 12

static __thread uint32_t level;
static __thread uint32_t newest_method; /* a task whose first await is yet to be reported */
static __thread uint32_t newest_work;
static __thread bool has_lost;

static uint64_t named[1 << NAMED_BITS];

/* The recorder has to tell the library's frames from the program's at once, but precompiled code,
 * and all code from before an attach, is otherwise announced a little later. */
static void
name_innermost (const HwFrameWord *frames, size_t n_frames)
{
  for (size_t i = 0; i < n_frames && i < N_NAMED_FRAMES; i++) {
    uint64_t *slot = &named[(frames[i] * UINT64_C (0x9e3779b97f4a7c15)) >> (64 - NAMED_BITS)];
    HwClrId function, rejit;
    int32_t is_dynamic = 0;

    if (hw_frame_word_module (frames[i]) != 0 ||
        __atomic_load_n (slot, __ATOMIC_ACQUIRE) == frames[i])
      continue;
    if (HW_CLR (GetFunctionFromIP3, frames[i], &function, &rejit) >= 0 &&
        (HW_CLR (IsFunctionDynamic, function, &is_dynamic) != 0 || !is_dynamic))
      hw_clr_announce_code (function);
    __atomic_store_n (slot, frames[i], __ATOMIC_RELEASE);
  }
}

/* Returns the frames, less the runtime's own that deliver the event. */
static const HwFrameWord *
walk (const HwLink *link, HwThreadState *thread, HwAsyncRecord *step)
{
  const HwFrameWord *frames = thread->frames;
  bool complete = false;
  size_t depth =
      hw_walker_walk_here (&thread->walker, link, thread->frames, link->settings.depth, &complete);

  for (; depth > 0 && hw_frame_word_module (frames[0]) != 0; depth--)
    frames++;
  if (!complete || depth == 0) {
    step->flags |= HW_SAMPLE_TRUNCATED;
    return NULL;
  }

  while (step->n_kept < depth && step->n_kept < thread->n_async_frames &&
         frames[depth - 1 - step->n_kept] == thread->async_frames[step->n_kept])
    step->n_kept++;
  step->n_frames = depth - step->n_kept;
  name_innermost (frames, step->n_frames);
  return frames;
}

static void
remember_frames (HwThreadState *thread, const HwAsyncRecord *step, const HwFrameWord *frames)
{
  uint32_t depth = step->n_kept + step->n_frames, i;

  for (i = step->n_kept; i < depth && i < HW_N_ASYNC_FRAMES; i++)
    thread->async_frames[i] = frames[depth - 1 - i];
  thread->n_async_frames = i;
}

static bool
write_step (const HwLink *link, const HwAsyncRecord *step, const HwFrameWord *frames)
{
  size_t size = step->n_frames * sizeof *frames;
  HwAsyncRecord *record = hw_events_reserve (link, sizeof *record + size);

  if (record == NULL)
    return false;
  memcpy (&record->time, &step->time, sizeof *step - offsetof (HwAsyncRecord, time));
  if (frames != NULL)
    memcpy (record->frames, frames, size);
  hw_ring_commit (record, HW_RECORD_ASYNC);
  return true;
}

/* Steps go on while the recording is paused, since the chains outlast the pause. */
static void
send_step (HwAsyncRecord *step, bool with_stack)
{
  const HwLink *link = hw_link_get ();
  HwThreadState *thread = hw_thread_get ();
  const HwFrameWord *frames = NULL;
  bool walks = with_stack && thread != NULL;
  HwSignalMask mask = 0;

  if (link == NULL)
    return;

  step->time = hw_events_now ();
  step->tid = thread != NULL ? thread->tid : (uint32_t) hw_syscall (SYS_gettid);
  step->n_lost = (uint32_t) __atomic_load_n (&link->shared->lost_events, __ATOMIC_RELAXED);
  step->level = level;
  step->flags = (has_lost ? HW_SAMPLE_STEPS_LOST : 0) |
                (with_stack && thread == NULL ? HW_SAMPLE_TRUNCATED : 0);
  level += (step->step == HW_ASYNC_ENTER) - (step->step == HW_ASYNC_LEAVE);

  /* This borrows the sampler's walker and spare frames, so samples are held back meanwhile. */
  if (walks) {
    mask = hw_change_mask (SIG_BLOCK, HW_ALL_SIGNALS);
    frames = walk (link, thread, step);
  }
  has_lost = !write_step (link, step, frames);
  if (has_lost)
    __atomic_fetch_add (&link->shared->lost_events, 1, __ATOMIC_RELAXED);
  else if (frames != NULL)
    remember_frames (thread, step, frames);
  hw_events_set_work (HW_SAMPLE_STEPS_LOST, has_lost);
  hw_events_set_work (HW_SAMPLE_IN_TASK, level > 0);
  if (walks)
    hw_change_mask (SIG_SETMASK, mask);
}

static bool
is_called (const HwClrPipeEvent *event, const char *prefix)
{
  for (size_t at = sizeof (uint32_t); *prefix != '\0'; prefix++, at += sizeof (HwClrChar)) {
    if (at + 1 >= event->size || event->data[at] != (uint8_t) *prefix || event->data[at + 1] != 0)
      return false;
  }
  return true;
}

static void
begin_task (const HwClrPipeEvent *event)
{
  HwAsyncRecord step = { .task = hw_clr_pipe_read_number (event, 0) };

  if (is_called (event, "Async: ")) {
    step.step = HW_ASYNC_METHOD;
    newest_method = step.task;
  } else if (is_called (event, "Task: ") || is_called (event, "Task.ContinueWith")) {
    step.step = HW_ASYNC_WORK;
    newest_work = step.task;
  } else if (is_called (event, "Task.When") || is_called (event, "Task.Unwrap")) {
    step.step = HW_ASYNC_JOIN;
  } else {
    return;
  }
  send_step (&step, step.step != HW_ASYNC_JOIN);
}

/* This is the only news of a task that is run at once, as Parallel.For() runs its first. */
static void
schedule_task (const HwClrPipeEvent *event)
{
  HwAsyncRecord step = { .step = HW_ASYNC_WORK, .task = hw_clr_pipe_read_number (event, 8) };

  if (step.task != newest_work)
    send_step (&step, true);
}

/* A method's first await has the stack that it began with. */
static void
begin_await (const HwClrPipeEvent *event)
{
  HwAsyncRecord step = { .step = HW_ASYNC_AWAIT,
                         .task = hw_clr_pipe_read_number (event, 16),
                         .awaited = hw_clr_pipe_read_number (event, 8) };

  if (hw_clr_pipe_read_number (event, 12) == BEHAVIOUR_ASYNCHRONOUS && step.task != 0)
    send_step (&step, step.task != newest_method);
  newest_method = 0;
}

static void
on_pipe_event (const HwClrPipeEvent *event)
{
  uint32_t first = hw_clr_pipe_read_number (event, 0);

  if (event->provider != HW_CLR_PROVIDER_TASKS)
    return;

  if (event->id == OPERATION_BEGIN) {
    begin_task (event);
  } else if (event->id == TASK_SCHEDULED) {
    schedule_task (event);
  } else if (event->id == WAIT_BEGIN) {
    begin_await (event);
  } else if (event->id == OPERATION_END) {
    send_step (&(HwAsyncRecord){ .step = HW_ASYNC_END, .task = first }, false);
  } else if (event->id == WORK_BEGIN && hw_clr_pipe_read_number (event, 4) == WORK_EXECUTION) {
    newest_method = 0;
    send_step (&(HwAsyncRecord){ .step = HW_ASYNC_ENTER, .task = first }, true);
  } else if (event->id == WORK_END && first == WORK_EXECUTION && level > 0) {
    send_step (&(HwAsyncRecord){ .step = HW_ASYNC_LEAVE }, false);
  }
}

static bool
start (const HwSettings *settings, uint64_t *mask)
{
  if ((settings->events & HW_EVENTS_ASYNC) == 0)
    return false;

  hw_clr_pipe_ask (HW_CLR_PROVIDER_TASKS,
                   KEYWORD_TRANSFER | KEYWORD_OPERATION | KEYWORD_SYNCHRONOUS_WORK,
                   HW_CLR_LEVEL_INFORMATIONAL);
  return true;
}

const HwClrPart hw_clr_async_part = { .start = start, .pipe_event = on_pipe_event };
