/* The record of one step in the life of a .NET task. It goes in the data ring, as HW_RECORD_ASYNC,
 * so it is in order with its thread's samples. */
#pragma once

#include "wire/hw-records.h"

typedef enum {
  HW_ASYNC_METHOD, /* an async method must wait for the first time, and so becomes a task */
  HW_ASYNC_WORK,   /* a task is made to run a delegate, as by Task.Run() */
  HW_ASYNC_JOIN,   /* a task is made that stands for others, as by Task.WhenAll() */
  HW_ASYNC_AWAIT,  /* a method awaits another task. Other kinds of awaitable have no step */
  HW_ASYNC_ENTER,  /* the thread starts to run the task, or resumes it */
  HW_ASYNC_LEAVE,  /* it leaves the one that it entered last; the record has no task */
  HW_ASYNC_END,
  HW_ASYNC_N_STEPS
} HwAsyncStep;

typedef struct {
  HwRecord record;
  HwU64 time;
  uint32_t tid;
  uint32_t task;
  uint32_t awaited;
  uint32_t n_lost; /* the process's lost events so far */
  uint32_t level;  /* how many tasks the thread is inside, not counting one that it enters */
  uint16_t step;   /* HwAsyncStep */
  uint16_t flags;  /* HW_SAMPLE_TRUNCATED; HW_SAMPLE_STEPS_LOST if its thread's last one was lost */

  /* Both are 0 for a step without a stack. */
  uint32_t n_kept; /* outermost frames that are as in the thread's last step that had a stack */
  uint32_t n_frames;
  HwFrameWord frames[]; /* the rest, innermost first */
} HwAsyncRecord;
