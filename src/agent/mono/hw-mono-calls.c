/* Counts calls by Mono's enter and leave events. Code that was compiled ahead of time has none, so
 * the recorder turns that off. */

#include "agent/calls/hw-managed-calls.h"
#include "agent/calls/hw-tracer.h"
#include "agent/managed/hw-numbers.h"
#include "agent/mono/hw-mono-names.h"
#include "agent/mono/hw-mono.h"

/* MonoProfilerCallInstrumentationFlags */
#define ON_ENTER (1u << 1)
#define ON_EVERY_LEAVE (1u << 3 | 1u << 5 | 1u << 6)

#define PROBE_NUMBER UINT32_MAX

bool
hw_mono_is_counted (MonoMethod *method)
{
  const char *path =
      hw_mono.image_get_filename (hw_mono.class_get_image (hw_mono.method_get_class (method)));

  return hw_mono.method_get_token (method) != 0 &&
         hw_calls_want_assembly (path != NULL ? path : "");
}

static unsigned
choose (MonoProfiler *profiler, MonoMethod *method)
{
  uint32_t number = hw_mono_is_counted (method) ? hw_mono_announce_method (method) : 0;

  if (number == 0) {
    hw_managed_forget (HW_MANAGED_COUNTED, (uintptr_t) method);
    return 0;
  }
  hw_numbers_keep (HW_MANAGED_COUNTED, (uintptr_t) method, number);
  return hw_tracing.flat ? ON_ENTER : ON_ENTER | ON_EVERY_LEAVE;
}

/* Returns 0 for a method that only another part asked for. */
static HwFrameWord
find_word (MonoMethod *method)
{
  uint32_t number = hw_managed_find (HW_MANAGED_COUNTED, (uintptr_t) method);

  if (number == PROBE_NUMBER)
    return HW_CALL_WORD_PROBE;
  return number != 0 ? hw_method_word (number, HW_NO_IL_OFFSET) : 0;
}

static __attribute__ ((noinline)) void
on_enter (MonoProfiler *profiler, MonoMethod *method, void *context)
{
  HwFrameWord word = find_word (method);

  if (word != 0)
    hw_calls_enter (word, 0);
}

static __attribute__ ((noinline)) void
on_leave (MonoProfiler *profiler, MonoMethod *method, void *context)
{
  HwFrameWord word = find_word (method);

  if (word != 0)
    hw_calls_leave (word, 0);
}

static void
probe (void)
{
  on_enter (NULL, (MonoMethod *) probe, NULL);
  on_leave (NULL, (MonoMethod *) probe, NULL);
}

void
hw_mono_calls_start (MonoProfilerHandle handle, const HwLink *link)
{
  if (!hw_tracing.enabled)
    return;

  hw_mono_on (handle, call_instrumentation_filter, choose);
  hw_mono_on (handle, method_enter, on_enter);
  hw_mono_on (handle, method_leave, on_leave);
  hw_mono_on (handle, method_tail_call, on_leave);
  hw_mono_on (handle, method_exception_leave, on_leave);

  hw_numbers_keep (HW_MANAGED_COUNTED, (uintptr_t) probe, PROBE_NUMBER);
  hw_tracing_measure (probe);
}
