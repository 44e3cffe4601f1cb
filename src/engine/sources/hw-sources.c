#include "engine/sources/hw-sources.h"

#include "engine/linux/hw-clock.h"

/* Polling rests for this many times as long as it took. */
#define REST_AFTER_POLL 4
#define LONGEST_REST (50 * HW_MILLISECOND)

extern HwSourceNew hw_agent_source_new, hw_kernel_source_new, hw_ptrace_source_new,
    hw_timer_source_new, hw_calls_source_new, hw_dotnet_attach_source_new, hw_dither_source_new,
    hw_usage_source_new, hw_wait_source_new;
extern HwSourceNew hw_heap_source_new;

/* In the order in which they are called. */
static const struct {
  HwSourceNew *create;
  HwSampler sampler; /* that it goes with; HW_SAMPLER_AUTO for any */
} kinds[] = {
  { hw_agent_source_new, HW_SAMPLER_AGENT },   /* reads the agents' rings */
  { hw_kernel_source_new, HW_SAMPLER_KERNEL }, /* samples from perf_event_open() */
  { hw_ptrace_source_new, HW_SAMPLER_PTRACE }, /* samples from stopping threads */
  { hw_timer_source_new, HW_SAMPLER_PTRACE },  /* samples from timers in a traced program */
  { hw_dither_source_new, HW_SAMPLER_PTRACE },
  { hw_wait_source_new, HW_SAMPLER_WAITS },          /* waits alone */
  { hw_calls_source_new, HW_SAMPLER_AGENT },         /* what the readers of calls share */
  { hw_heap_source_new, HW_SAMPLER_AGENT },          /* says why there is no snapshot */
  { hw_dotnet_attach_source_new, HW_SAMPLER_AGENT }, /* gets the agent into a running process */
  { hw_dither_source_new, HW_SAMPLER_AGENT },        /* keeps threads in sight of the timer */
  { hw_usage_source_new, HW_SAMPLER_AUTO },          /* CPU usage and resident memory */
};

HwSource **
hw_sources_new (HwRecording *recording, HwSampler sampler)
{
  HwSource **sources = g_new0 (HwSource *, G_N_ELEMENTS (kinds) + 1), **next = sources;

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++) {
    if ((kinds[i].sampler == HW_SAMPLER_AUTO || kinds[i].sampler == sampler) &&
        (*next = kinds[i].create (recording)) != NULL)
      next++;
  }
  return sources;
}

/* The jitter keeps looks out of step with a program's own timers. */
gint64
hw_sources_poll (HwSource **sources, gint64 interval, gint64 now)
{
  gint64 pause = (gint64) ((double) interval * g_random_double_range (0.75, 1.25));
  gint64 began = hw_clock_read (CLOCK_THREAD_CPUTIME_ID);
  gboolean wanted = FALSE;
  gint64 cost;

  for (HwSource **source = sources; *source != NULL; source++) {
    if ((*source)->class->poll != NULL)
      wanted |= (*source)->class->poll (*source);
  }
  cost = hw_clock_read (CLOCK_THREAD_CPUTIME_ID) - began;
  return wanted ? now + MAX (pause, cost + MIN (REST_AFTER_POLL * cost, LONGEST_REST)) : G_MAXINT64;
}
