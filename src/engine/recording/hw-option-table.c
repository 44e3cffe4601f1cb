#include "config.h"

#include "engine/recording/hw-option-table.h"

#include "engine/base/hw-host.h"
#include "wire/hw-perf-event.h"

#include <glib/gi18n.h>

#define FIELD(name) G_STRUCT_OFFSET (HwOptions, name)
#define A_WEEK (7 * 24 * 60 * 60)

/* clang-format off */
static const HwOption table[] = {
  { "output", HW_OPTION_TEXT, FIELD (output),
    N_("Write the session to this file (profile.hotwick)"), N_("FILE"), 'o' },

  { "mode", HW_OPTION_MODE, FIELD (modes),
    N_("cpu, wall, calls, alloc, calls,alloc, coverage or heap (cpu)"), N_("MODE"),
    .initial = HW_MODE_CPU },

  { "events", HW_OPTION_EVENTS, FIELD (events),
    N_("The kinds of event to record, separated by commas, or none"), N_("LIST"),
    .initial = HW_DEFAULT_EVENTS,
    .targets = HW_FOR_PROGRAM | HW_FOR_AGENT_PROCESS,
    .row = { 15, N_("Events") } },

  { "snapshot-interval", HW_OPTION_COUNT, FIELD (snapshot_interval_ms),
    N_("The time between an exact mode’s snapshots (500)"), N_("MILLISECONDS"),
    .initial = 500, .min = 50, .max = 3600000,
    .out_of_range = N_("The snapshot interval must be from %u to %u milliseconds, not %u.") },

  { "alloc-interval", HW_OPTION_COUNT, FIELD (alloc_interval),
    N_("Estimate allocations from one sample in this many bytes"), N_("BYTES"),
    .targets = HW_FOR_PROGRAM, .modes = HW_MODE_ALLOC,
    .refusal_for_mode = N_("An interval between allocations needs the mode “alloc”."),
    .refusal_for_process = N_("A running .NET process picks its own samples, about one in 100 KB. Leave out --alloc-interval."),
    .row = { 10, N_("Allocation Interval"),
             N_("Bytes between samples for an estimate, or 0 to count exactly"),
             .step = 65536, .max = 1 << 30 } },

  { "heap-limit", HW_OPTION_COUNT, FIELD (heap_limit_mib),
    N_("Take no snapshot of a heap that is larger than this (4096)"), N_("MIB"),
    .initial = 4096, .min = 1, .max = 1 << 20,
    .out_of_range = N_("The heap limit must be from %u to %u MiB, not %u."),
    .modes = HW_MODE_HEAP,
    .refusal_for_mode = N_("--heap-limit needs --mode=heap."),
    .row = { 11, N_("Heap Limit"),
             N_("MiB of heap beyond which the program is not paused for a snapshot"),
             .step = 1024 } },

  /* Every interval must be one that the helper grants. */
  { "interval", HW_OPTION_COUNT, FIELD (interval_us),
    N_("The time between samples (1000)"), N_("MICROSECONDS"),
    .initial = 1000, .min = HW_GRANT_MIN_INTERVAL_US, .max = HW_GRANT_MAX_INTERVAL_US,
    .out_of_range = N_("The interval must be from %u to %u microseconds, not %u."),
    .modes = HW_MODE_CPU | HW_MODE_WALL,
    .row = { 1, N_("Sampling Interval"), N_("Microseconds between samples"), .step = 100 } },

  { "depth", HW_OPTION_COUNT, FIELD (depth),
    N_("Keep at most this many frames of a stack (32768)"), N_("N"),
    .initial = 32768, .min = 1, .max = 131072,
    .out_of_range = N_("The depth must be from %u to %u frames, not %u."),
    .row = { 2, N_("Stack Depth"), N_("The most frames to keep in a sample"), .step = 128 } },

  { "duration", HW_OPTION_SECONDS, FIELD (duration),
    N_("End the program, or detach, after this long"), N_("SECONDS"),
    .row = { 3, N_("Time Limit"), N_("Seconds until the recording stops, or 0 for no limit"),
             HW_FOR_PROGRAM, N_("Seconds until the program is ended, or 0 for no limit"),
             .step = 5, .max = A_WEEK } },

  /* The form makes the other choices by itself, so its row is a switch for the last. */
  { "sampler", HW_OPTION_SAMPLER, FIELD (sampler),
    N_("How to sample: auto, agent, kernel, ptrace or runtime"), N_("SAMPLER"),
    .targets = HW_FOR_PROGRAM | HW_FOR_AGENT_PROCESS, .modes = HW_MODE_WALL,
    .row = { 13, N_("Runtime Sampler"),
             N_("Suspend .NET for each sample. Shows only managed frames, and can interrupt system calls.") } },

  { "pid", HW_OPTION_PROCESS, FIELD (target),
    N_("Attach to a running process instead of starting a program"), N_("PID") },

  { "all", HW_OPTION_SYSTEM, FIELD (target),
    N_("Record every process, for as long as the program runs if there is one"),
    .needs_kernel = TRUE },

  { "kernel", HW_OPTION_SWITCH, FIELD (kernel), N_("Show the kernel’s frames too"),
    .modes = HW_MODE_CPU, .needs_kernel = TRUE,
    .row = { 6, N_("Kernel Frames"),
             N_("Show what system calls do. Needs kernel.perf_event_paranoid of 1 or less, and names no managed code."),
             HW_FOR_SYSTEM, N_("Show what system calls and the kernel’s own threads do") } },

  { "loading", HW_OPTION_SWITCH, FIELD (loading), N_("Sample the dynamic loader’s work too"),
    .targets = HW_FOR_PROGRAM, .modes = HW_MODE_CPU, .needs_kernel = TRUE,
    .refusal_for_process = N_("A process that is already running has finished loading. Leave out --loading."),
    .row = { 7, N_("Loading"),
             N_("Include the loader’s work before main. Uses the kernel sampler, which names no managed code.") } },

  { "ask-rights", HW_OPTION_SWITCH, FIELD (ask_rights),
    N_("Use the kernel sampler, asking polkit for the rights if need be"),
    .targets = HW_FOR_PROGRAM | HW_FOR_SYSTEM, .modes = HW_MODE_CPU, .needs_kernel = TRUE,
    .refusal_for_process = N_("--ask-rights is not for a process that is already running. Use sudo instead.") },

  { "buffer-size", HW_OPTION_COUNT, FIELD (buffer_mib),
    N_("The memory shared with each process"), N_("MIB"),
    .min = 1, .max = 1024,
    .out_of_range = N_("The buffer size must be from %u to %u MiB, not %u.") },

  { "fold-recursion", HW_OPTION_SWITCH, FIELD (fold_recursion),
    N_("Count a function’s nested calls with the outermost"),
    .targets = HW_FOR_PROGRAM, .modes = HW_MODE_CALLS,
    .refusal_for_mode = N_("Only --mode=calls can fold recursion while recording. For other modes, give this option to “report” or “export”."),
    .row = { 8, N_("Fold Recursion"),
             N_("Count a function’s nested calls with the outermost, which costs less") } },

  { "own-code", HW_OPTION_SWITCH, FIELD (own_code),
    N_("Count no calls of frameworks and system libraries"),
    .targets = HW_FOR_PROGRAM, .modes = HW_MODE_CALLS,
    .refusal_for_mode = N_("Only --mode=calls can keep to own code while recording. For other modes, give this option to “report” or “export”."),
    .row = { 9, N_("Own Code Only"),
             N_("Count no calls of frameworks and system libraries, which costs less") } },

  { "cover", HW_OPTION_TEXT, FIELD (cover),
    N_("The assemblies or modules to cover (the program’s own)"), N_("PATTERN,…"),
    .targets = HW_FOR_PROGRAM, .modes = HW_MODE_COVERAGE,
    .refusal_for_mode = N_("--cover needs --mode=coverage."),
    .row = { 12, N_("Modules to Cover"),
             N_("Assemblies or modules, as patterns separated by commas. If empty, the program’s own") } },

  { "inlining", HW_OPTION_SWITCH, FIELD (inlining),
    N_("Keep .NET and Mono from inlining, so that every method has a frame"),
    .initial = TRUE,
    .targets = HW_FOR_PROGRAM, .modes = HW_MODE_CPU | HW_MODE_WALL | HW_MODE_ALLOC,
    .refusal_for_process = N_("A process that is already running has compiled its methods. Start the program with --no-inlining instead."),
    .row = { 14, N_(".NET and Mono Inlining"),
             N_("Turn off to see small methods apart from their callers. The program then runs more slowly.") } },

  { "debuginfod", HW_OPTION_SWITCH, FIELD (debuginfod),
    N_("Download missing debug information from DEBUGINFOD_URLS") },

  { "children", HW_OPTION_SWITCH, FIELD (children),
    N_("Leave out the processes that the program starts"),
    .initial = TRUE,
    .targets = HW_FOR_PROGRAM | HW_FOR_PLAIN_PROCESS,
    .row = { 4, N_("Child Processes"), N_("Also record the programs that it starts") } },

  { "wait-children", HW_OPTION_SWITCH, FIELD (wait_children),
    N_("Record until the last descendant exits") },

  { "threads", HW_OPTION_SWITCH, FIELD (threads),
    N_("Sample only the first thread of each process"),
    .initial = TRUE,
    .targets = HW_FOR_PROGRAM | HW_FOR_PROCESS,
    .row = { 5, N_("All Threads"), N_("Otherwise, only the main thread is recorded") } },

  { NULL },
};
/* clang-format on */

const HwOption *
hw_option_table_list (void)
{
  return table;
}

const HwOption *
hw_option_table_find (const char *name)
{
  const HwOption *option = table;

  while (option->name != NULL && !g_str_equal (option->name, name))
    option++;
  return option->name != NULL ? option : NULL;
}

gboolean
hw_option_is_set (const HwOption *self, const HwOptions *options)
{
  switch (self->type) {
  case HW_OPTION_SECONDS:
    return hw_option_field (self, gint64, options) != 0;
  case HW_OPTION_TEXT:
    return hw_option_field (self, char *, options) != NULL;
  case HW_OPTION_PROCESS:
    return hw_option_field (self, HwTarget, options).kind == HW_TARGET_PROCESS;
  case HW_OPTION_SYSTEM:
    return hw_option_field (self, HwTarget, options).kind == HW_TARGET_SYSTEM;
  default:
    return hw_option_field (self, guint, options) != self->initial;
  }
}

gboolean
hw_option_applies (const HwOption *self, HwTargetSet targets, HwModes modes)
{
  return (self->targets == 0 || (self->targets & targets) != 0) &&
         (self->modes == 0 || (self->modes & modes) != 0) &&
         !(self->needs_kernel && hw_host_is_outside ());
}
