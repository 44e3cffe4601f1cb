/* Follows the tasks that each thread of a .NET process is inside, and joins the thread's stacks to
 * the methods that led to them. Only for the recorder's thread.
 *
 * A task keeps the stack that it was begun in, itself joined. When a thread enters the task, that
 * stack takes the place of the frames that the thread had by then. */
#pragma once

#include "engine/sources/agent/async/hw-await-rows.h"
#include "engine/sources/agent/hw-agent-context.h"
#include "wire/hw-async-records.h"

typedef struct _HwAsyncChains HwAsyncChains;

/* It borrows both. */
HwAsyncChains *hw_async_chains_new (HwAgentContext *agent, HwAwaitRows *rows);
void hw_async_chains_free (HwAsyncChains *self);

/* Fails if @record, whose size is right, makes no sense. */
gboolean hw_async_chains_read (HwAsyncChains *self, const HwAsyncRecord *record);
void hw_async_chains_end_thread (HwAsyncChains *self, guint32 tid);
void hw_async_chains_finish (HwAsyncChains *self, gint64 time);

/* As hw_agent_context_join_stack(). */
guint32 hw_async_chains_join (HwAsyncChains *self, guint32 tid, guint32 stack,
                              const guint32 *sample_flags);
