/* The runtime's EventPipe events, for the parts that need more than its callbacks tell. One session
 * serves them all. There is none unless a part asks, since it slows the program's start. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
  HW_CLR_PROVIDER_RUNTIME,
  HW_CLR_PROVIDER_TASKS,
  HW_CLR_N_PROVIDERS
} HwClrProvider;

typedef enum {
  HW_CLR_LEVEL_INFORMATIONAL = 4,
  HW_CLR_LEVEL_VERBOSE = 5,
} HwClrLevel;

/* It comes at once, on the thread that raised it, to every part's pipe_event(). */
typedef struct {
  HwClrProvider provider;
  uint32_t id;
  uint32_t version;
  uint32_t size;
  const uint8_t *data; /* the fields, with no padding between them */
} HwClrPipeEvent;

/* Only from a part's start(). What several parts ask for is combined. */
void hw_clr_pipe_ask (HwClrProvider provider, uint64_t keywords, HwClrLevel level);
/* After that, for informational events of the runtime's that may have to be turned off again. */
void hw_clr_pipe_ask_apart (uint64_t keywords);
/* Does so, from a thread of ours that is in no callback. Fails if they still come. */
bool hw_clr_pipe_stop_apart (void);
/* Whether those events have begun to come, or have been refused. Any thread. */
bool hw_clr_pipe_has_started (void);

/* Asks for the runtime's own informational events, if they can wait for
 * hw_clr_pipe_start_late(). After an attach, and before .NET 8, they come from the start. */
void hw_clr_pipe_ask_late (uint64_t keywords);
/* From any callback, even within a collection. The runtime's native events come once it returns. */
void hw_clr_pipe_start_late (void);

/* Returns the 32-bit field that is @offset bytes into @event, or 0 if that is too short. */
uint32_t hw_clr_pipe_read_number (const HwClrPipeEvent *event, uint32_t offset);

/* For the profiler. Returns HW_CLR_N_PROVIDERS for any other provider than those above. */
HwClrProvider hw_clr_pipe_identify (uintptr_t handle);
/* For the profiler, when an event comes after the recording's end. */
void hw_clr_pipe_abandon (void);
