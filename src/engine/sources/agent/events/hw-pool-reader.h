/* Turns a process's "pool" events into readings, and into spans of starvation. Only for the
 * recorder's thread. */
#pragma once

#include "engine/sources/agent/hw-agent-context.h"
#include "wire/hw-event-records.h"

typedef struct _HwPoolReader HwPoolReader;

HwPoolReader *hw_pool_reader_new (HwAgentContext *agent);
void hw_pool_reader_free (HwPoolReader *self);

/* The caller has checked that @record holds its frames. */
void hw_pool_reader_read (HwPoolReader *self, const HwEventRecord *record);
/* Once the process or the recording has ended. */
void hw_pool_reader_finish (HwPoolReader *self);
