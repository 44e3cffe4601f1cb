#include "agent/mono/hw-mono.h"

#include "agent/core/hw-arch.h"
#include "agent/managed/hw-managed.h"

static HwMonoStart *const parts[] = {
  hw_mono_names_start,  hw_mono_code_start,        hw_mono_calls_start, hw_mono_lines_start,
  hw_mono_events_start, hw_mono_transitions_start, hw_mono_alloc_start, hw_mono_heap_start,
};

/* Mono calls this for --profile=hotwick, as often as the option is given. */
HW_EXPORT void mono_profiler_init_hotwick (const char *description);

void
mono_profiler_init_hotwick (const char *description)
{
  static bool started;
  const HwLink *link = hw_link_get ();
  char *version;

  if (started || link == NULL || !hw_mono_api_load ())
    return;
  started = true;

  version = hw_mono.get_runtime_build_info ();
  hw_managed_say_hello (HW_RUNTIME_MONO, version);
  hw_mono.free (version);

  for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
    parts[i](hw_mono.profiler_create (NULL), link);
}
