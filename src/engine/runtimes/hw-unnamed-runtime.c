#include "config.h"

#include "engine/runtimes/hw-unnamed-runtime.h"

#include "engine/model/hw-metrics.h"
#include "engine/runtimes/hw-runtimes.h"

#include <glib/gi18n.h>

#define LEAST_SAMPLES 10
#define NOTABLE_OF_ALL 0.05
/* Some code that a runtime has thrown away has no name even with the flags. */
#define NOTABLE_OF_COMPILED 0.25

enum {
  HAS_COMPILED = 1 << 0,
  HAS_UNNAMED = 1 << 1,
  IS_CUT_OFF = 1 << 2,
};

typedef struct {
  const HwRuntime *runtime;
  guint flags;
} Stack;

typedef struct {
  const HwRuntime *runtime;
  double n_compiled, n_lacking;
} Process;

/* Returns NULL if no module is that of a runtime with flags. */
static const HwRuntime **
list_runtimes (const HwProfile *profile)
{
  g_autofree const HwRuntime **runtimes = g_new0 (const HwRuntime *, profile->n_modules);
  gboolean has_any = FALSE;

  for (guint32 i = 0; i < profile->n_modules; i++) {
    const HwRuntime *found = hw_runtimes_find_by_file (profile->strings[profile->modules[i].path]);

    runtimes[i] = found != NULL && found->naming_flags != NULL ? found : NULL;
    has_any |= runtimes[i] != NULL;
  }
  return has_any ? g_steal_pointer (&runtimes) : NULL;
}

static Stack *
describe_stacks (const HwProfile *profile, const HwRuntime **runtimes)
{
  Stack *stacks = g_new0 (Stack, profile->n_stacks);

  for (guint32 i = 0; i < profile->n_stacks; i++) {
    const HwFrame *frame = &profile->frames[profile->stacks[i].frame];
    const HwFunction *function = &profile->functions[profile->locations[frame->location].function];
    HwCodeKind kind = function->kind;

    if (profile->stacks[i].parent != HW_NONE)
      stacks[i] = stacks[profile->stacks[i].parent];
    else if (g_str_equal (profile->strings[function->name], HW_NAME_TRUNCATED))
      stacks[i].flags = IS_CUT_OFF;

    if (frame->module != HW_NONE && runtimes[frame->module] != NULL)
      stacks[i].runtime = runtimes[frame->module];
    if (frame->module == HW_NONE && frame->offset != 0 && kind == HW_CODE_UNKNOWN)
      stacks[i].flags |= HAS_COMPILED | HAS_UNNAMED;
    else if (kind == HW_CODE_JAVA || kind == HW_CODE_JAVA_LIBRARY)
      stacks[i].flags |= HAS_COMPILED | ((stacks[i].flags & IS_CUT_OFF) != 0 ? HAS_UNNAMED : 0);
    else if (kind == HW_CODE_MANAGED || kind == HW_CODE_MANAGED_LIBRARY ||
             kind == HW_CODE_JAVASCRIPT || kind == HW_CODE_JAVASCRIPT_LIBRARY)
      stacks[i].flags |= HAS_COMPILED;
  }
  return stacks;
}

const HwRuntime *
hw_unnamed_runtime_find (const HwProfile *profile)
{
  g_autofree const HwRuntime **runtimes = list_runtimes (profile);
  g_autofree Stack *stacks = runtimes != NULL ? describe_stacks (profile, runtimes) : NULL;
  g_autofree Process *processes = NULL;
  guint32 metric = hw_profile_find_role (profile, HW_ROLE_CPU_TIME);
  Process worst = { 0 };
  double n_samples = 0;

  if (stacks == NULL)
    return NULL;

  processes = g_new0 (Process, profile->n_processes);
  for (guint32 i = 0; i < profile->n_samples; i++) {
    const Stack *stack = &stacks[profile->samples.stack[i]];
    Process *process = &processes[profile->threads[profile->samples.thread[i]].process];

    if (stack->runtime != NULL)
      process->runtime = stack->runtime;
    /* A runtime's idle threads would drown the rest. */
    if (metric != HW_NONE && profile->samples.weights[metric][i] == 0)
      continue;
    n_samples++;
    process->n_compiled += (stack->flags & HAS_COMPILED) != 0;
    process->n_lacking += (stack->flags & HAS_UNNAMED) != 0;
  }

  for (guint32 i = 0; i < profile->n_processes; i++) {
    if (processes[i].runtime != NULL && processes[i].n_lacking > worst.n_lacking &&
        processes[i].n_lacking > NOTABLE_OF_COMPILED * processes[i].n_compiled)
      worst = processes[i];
  }
  return worst.n_lacking >= MAX (LEAST_SAMPLES, NOTABLE_OF_ALL * n_samples) ? worst.runtime : NULL;
}

char *
hw_unnamed_runtime_dup_flags (const HwRuntime *runtime, GStrv environment)
{
  const char *old = g_environ_getenv (environment, runtime->naming_variable);
  gboolean is_list = runtime->naming_flags[0] == '-';

  if (old != NULL && g_str_has_suffix (old, runtime->naming_flags))
    return NULL;
  if (old == NULL || *old == '\0' || !is_list)
    return g_strdup (runtime->naming_flags);
  return g_strconcat (old, " ", runtime->naming_flags, NULL);
}

void
hw_unnamed_runtime_warn (HwBuilder *builder, gint64 time)
{
  g_autoptr (HwProfile) profile = hw_builder_snapshot (builder);
  const HwRuntime *runtime = hw_unnamed_runtime_find (profile);

  if (runtime != NULL)
    hw_builder_add_message (
        builder, HW_MESSAGE_WARNING, time,
        _ ("Much of the %s code lacks names or callers. Start the program with %s='%s' in its environment, and record it to its end."),
        runtime->title, runtime->naming_variable, runtime->naming_flags);
}
