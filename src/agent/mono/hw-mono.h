/* The parts of the Mono agent. To add one, write its start and add a row to the table in
 * hw-mono.c.
 *
 * A start is called once, before any managed code runs, whatever the mode. Each part has a handle
 * of its own, so several can listen to one event. But Mono sends an instrumented method's enter and
 * leave events to every handle, whichever asked for them. */
#pragma once

#include "agent/core/hw-link.h"
#include "agent/mono/hw-mono-api.h"

typedef void HwMonoStart (MonoProfilerHandle handle, const HwLink *link);

HwMonoStart hw_mono_names_start;
HwMonoStart hw_mono_code_start;
HwMonoStart hw_mono_calls_start;
HwMonoStart hw_mono_lines_start;
HwMonoStart hw_mono_alloc_start;
HwMonoStart hw_mono_heap_start;
HwMonoStart hw_mono_events_start;
HwMonoStart hw_mono_transitions_start;

/* Whether the calls of @method, or its coverage, are wanted. Not for a wrapper. */
bool hw_mono_is_counted (MonoMethod *method);
