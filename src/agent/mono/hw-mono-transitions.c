/* Calls between managed and native code, as events. Mono has no event for them, but each passes
 * through a wrapper, which can be instrumented like any method. */

#include "agent/managed/hw-events.h"
#include "agent/managed/hw-numbers.h"
#include "agent/mono/hw-mono-names.h"
#include "agent/mono/hw-mono.h"

#include <string.h>

/* MonoProfilerCallInstrumentationFlags: enter, leave and exception leave. */
#define ENTER_AND_LEAVE (1u << 1 | 1u << 3 | 1u << 6)

/* The runtime's own helpers are reached through wrappers too, but no program asked for those. */
static unsigned
choose (MonoProfiler *profiler, MonoMethod *method)
{
  char name[HW_MONO_MAX_NAME] = "";

  if (hw_mono.method_get_token (method) == 0)
    hw_mono_name_method (method, name);
  if (strstr (name, "__icall_wrapper") != NULL || (strstr (name, "[managed-to-native]") == NULL &&
                                                   strstr (name, "[native-to-managed]") == NULL)) {
    hw_managed_forget (HW_MANAGED_TRANSITION, (uintptr_t) method);
    return 0;
  }
  hw_numbers_keep (HW_MANAGED_TRANSITION, (uintptr_t) method, hw_mono_announce_method (method));
  return ENTER_AND_LEAVE;
}

/* The thread may not be attached to Mono yet, so these ask it nothing. */
static void
on_enter (MonoProfiler *profiler, MonoMethod *method, void *context)
{
  if (hw_managed_find (HW_MANAGED_TRANSITION, (uintptr_t) method) != 0)
    hw_events_open (method);
}

static void
on_leave (MonoProfiler *profiler, MonoMethod *method, void *context)
{
  uint32_t number = hw_managed_find (HW_MANAGED_TRANSITION, (uintptr_t) method);

  if (number != 0)
    hw_events_send (
        &(HwEvent){ HW_EVENTS_TRANSITIONS, hw_events_close (method), .method = number });
}

void
hw_mono_transitions_start (MonoProfilerHandle handle, const HwLink *link)
{
  if (!hw_events_are_wanted (HW_EVENTS_TRANSITIONS))
    return;

  hw_mono_on (handle, call_instrumentation_filter, choose);
  hw_mono_on (handle, method_enter, on_enter);
  hw_mono_on (handle, method_leave, on_leave);
  hw_mono_on (handle, method_exception_leave, on_leave);
}
