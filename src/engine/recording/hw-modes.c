#include "config.h"

#include "engine/recording/hw-modes.h"

#include "engine/base/hw-error.h"
#include "engine/base/hw-host.h"

#include <glib/gi18n.h>

/* Counting calls needs the agent from the program's start. */
/* clang-format off */
static const HwChoice modes_table[] = {
  { HW_MODE_CPU, "cpu", N_("CPU Time"),
    N_("Where the processor’s time goes. Barely slows the program."),
    HW_FOR_ANY },
  { HW_MODE_WALL, "wall", N_("Wall-Clock Time"),
    N_("Where every thread’s time goes, whether it runs or waits."),
    HW_FOR_PROGRAM | HW_FOR_PROCESS, .reads_proc = TRUE },
  { HW_MODE_CALLS, "calls", N_("Calls"),
    N_("How often each function is called, and for how long. Slows short functions a lot. Native code needs -finstrument-functions."),
    HW_FOR_PROGRAM },
  { HW_MODE_ALLOC, "alloc", N_("Allocations"),
    N_("Who allocates memory, and what leaks. Slows code that allocates a lot."),
    HW_FOR_PROGRAM | HW_FOR_AGENT_PROCESS },
  { HW_MODE_CALLS | HW_MODE_ALLOC, "calls,alloc", N_("Calls and Allocations"),
    N_("Both in one run. The times then include the cost of counting allocations."),
    HW_FOR_PROGRAM },
  { HW_MODE_COVERAGE, "coverage", N_("Coverage"),
    N_("Which methods run and which never do. Slows short functions. Native code needs -finstrument-functions."),
    HW_FOR_PROGRAM },
  { HW_MODE_HEAP, "heap", N_("Heap Snapshots"),
    N_("What keeps .NET or Mono objects alive. Snapshots pause the program."),
    HW_FOR_PROGRAM | HW_FOR_AGENT_PROCESS },
  { 0 },
};

static const HwChoice samplers_table[] = {
  { HW_SAMPLER_AUTO, "auto" },
  { HW_SAMPLER_AGENT, "agent" },
  { HW_SAMPLER_KERNEL, "kernel" },
  { HW_SAMPLER_PTRACE, "ptrace" },
  { HW_SAMPLER_RUNTIME, "runtime" },
  { 0 },
};

static const HwChoice events_table[] = {
  { HW_EVENTS_MARKS, "marks", N_("Marks"),
    N_("The frames, marks and counters that GTK and other code send to Sysprof") },
  { HW_EVENTS_JIT, "jit", N_("JIT Compilation"), N_("The time taken to compile each method") },
  { HW_EVENTS_GC, "gc", N_("Garbage Collections"), N_("Each one’s pause, reason, sizes and stack") },
  { HW_EVENTS_EXCEPTIONS, "exceptions", N_("Exceptions"), N_("Each one’s type and stack") },
  { HW_EVENTS_THREADS, "threads", N_("Threads"), N_("When managed threads start and end") },
  { HW_EVENTS_POOL, "pool", N_("Thread Pool"), N_("Its queue and threads, and what starves it") },
  { HW_EVENTS_LOCKS, "locks", N_("Locks"),
    N_("Who waits for each and who holds it, with wall-clock time") },
  { HW_EVENTS_LOADS, "loads", N_("Loading"), N_("Domains, assemblies and modules") },
  { HW_EVENTS_CLASSES, "classes", N_("Class Loading"), N_("Slows the program’s start") },
  { HW_EVENTS_TRANSITIONS, "transitions", N_("Transitions"),
    N_("Calls between managed and native code. Can slow the program a lot.") },
  { HW_EVENTS_ASYNC, "async", N_("Async Methods"),
    N_("Who led to the work after an await, and where .NET tasks wait. Slows each await.") },
  { 0 },
};
/* clang-format on */

const HwChoice *
hw_modes_list (void)
{
  return modes_table;
}

const HwChoice *
hw_events_list (void)
{
  return events_table;
}

const HwChoice *
hw_choices_find (const HwChoice *choices, guint flags)
{
  while (choices->name != NULL && choices->flags != flags)
    choices++;
  return choices->name != NULL ? choices : NULL;
}

gboolean
hw_modes_apply (HwModes modes, HwTargetSet targets)
{
  const HwChoice *mode = hw_choices_find (modes_table, modes);

  return (mode->targets & targets) != 0 && !(mode->reads_proc && hw_host_is_outside ());
}

static const HwChoice *
find_named (const HwChoice *choices, const char *name)
{
  while (choices->name != NULL && !g_str_equal (choices->name, name))
    choices++;
  return choices->name != NULL ? choices : NULL;
}

static gboolean
combine (const HwChoice *choices, const char *text, guint *flags)
{
  g_auto (GStrv) names = g_strsplit (text, ",", -1);

  *flags = 0;
  for (gsize i = 0; names[i] != NULL; i++) {
    const HwChoice *choice = find_named (choices, g_strstrip (names[i]));

    if (choice == NULL)
      return FALSE;
    *flags |= choice->flags;
  }
  return TRUE;
}

/* @format takes the text and the choices. */
static gboolean
refuse (const HwChoice *choices, const char *format, const char *text, GError **error)
{
  g_autoptr (GString) list = g_string_new (choices->name);

  while ((++choices)->name != NULL)
    g_string_append_printf (list, " | %s", choices->name);
  g_set_error (error, HW_ERROR, HW_ERROR_USAGE, format, text, list->str);
  return FALSE;
}

gboolean
hw_sampler_parse (const char *text, HwSampler *sampler, GError **error)
{
  const HwChoice *choice = find_named (samplers_table, text);

  if (choice == NULL)
    return refuse (samplers_table, _ ("There is no sampler “%s”. Choose from: %s"), text, error);
  *sampler = choice->flags;
  return TRUE;
}

gboolean
hw_modes_parse (const char *text, HwModes *modes, GError **error)
{
  guint flags;

  if (!combine (modes_table, text, &flags) || hw_choices_find (modes_table, flags) == NULL)
    return refuse (modes_table, _ ("There is no mode “%s”. Choose from: %s"), text, error);
  *modes = flags;
  return TRUE;
}

gboolean
hw_events_parse (const char *text, HwEvents *events, GError **error)
{
  guint flags = 0;

  if (!g_str_equal (text, "none") && !combine (events_table, text, &flags))
    return refuse (events_table, _ ("“%s” is not a list of events. Choose from: %s"), text, error);
  *events = flags;
  return TRUE;
}

char *
hw_events_to_string (HwEvents events)
{
  GString *text = g_string_new (events == 0 ? "none" : NULL);

  for (const HwChoice *kind = events_table; kind->name != NULL; kind++) {
    if ((events & kind->flags) != 0)
      g_string_append_printf (text, "%s%s", text->len > 0 ? "," : "", kind->name);
  }
  return g_string_free (text, FALSE);
}
