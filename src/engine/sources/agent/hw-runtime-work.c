#include "engine/sources/agent/hw-runtime-work.h"

#include "wire/hw-records.h"

/* These do nothing but collect, and no callback comes on them. */
static gboolean
is_collector_thread (HwBuilder *builder, guint32 thread)
{
  static const char *const names[] = { ".NET BGC", ".NET Server GC", "SGen worker", NULL };
  const HwThread *row = hw_builder_get (builder, HW_TABLE_THREADS, thread);

  return g_strv_contains (names, hw_builder_get_string (builder, row->name));
}

static gboolean
is_main_thread (HwBuilder *builder, guint32 thread)
{
  const HwThread *row = hw_builder_get (builder, HW_TABLE_THREADS, thread);
  const HwProcessInfo *process = hw_builder_get (builder, HW_TABLE_PROCESSES, row->process);

  return row->tid == process->pid;
}

static HwStack
get_stack (HwBuilder *builder, guint32 stack)
{
  return *(const HwStack *) hw_builder_get (builder, HW_TABLE_STACKS, stack);
}

static const HwFrame *
get_frame (HwBuilder *builder, guint32 frame)
{
  return hw_builder_get (builder, HW_TABLE_FRAMES, frame);
}

static gboolean
is_managed (HwBuilder *builder, guint32 frame)
{
  const HwLocation *location =
      hw_builder_get (builder, HW_TABLE_LOCATIONS, get_frame (builder, frame)->location);
  const HwFunction *function = hw_builder_get (builder, HW_TABLE_FUNCTIONS, location->function);

  return function->kind == HW_CODE_MANAGED || function->kind == HW_CODE_MANAGED_LIBRARY;
}

/* Returns how many of @frames, innermost first, lie below those of libc that start the thread. */
static guint
count_below_start (HwBuilder *builder, const guint32 *frames, guint n_frames)
{
  guint count = n_frames - 1;

  while (count > 0 && get_frame (builder, frames[count - 1])->module ==
                          get_frame (builder, frames[n_frames - 2])->module)
    count--;
  return count;
}

static guint32
append (HwBuilder *builder, guint32 stack, HwCodeKind kind)
{
  const char *name = kind == HW_CODE_GC ? "[GC]" : "[JIT]";

  return hw_builder_intern_stack (builder, stack,
                                  hw_builder_intern_named_frame (builder, name, -1, HW_NONE, kind));
}

/* Before Main and after it, nothing shows where in the main thread's stack the work begins, so only
 * the innermost frame is claimed. */
static guint32
insert (HwBuilder *builder, guint32 leaf, HwCodeKind kind, gboolean is_main)
{
  g_autoptr (GArray) native = g_array_new (FALSE, FALSE, sizeof (guint32));
  guint32 stack = leaf;
  const guint32 *frames;
  guint n_below;

  while (stack != HW_NONE && !is_managed (builder, get_stack (builder, stack).frame)) {
    HwStack row = get_stack (builder, stack);

    g_array_append_val (native, row.frame);
    stack = row.parent;
  }
  /* The runtime has called the program, as it may to find an assembly. */
  if (native->len == 0)
    return leaf;

  frames = (const guint32 *) native->data;
  if (stack != HW_NONE)
    n_below = native->len;
  else
    n_below = is_main ? 1 : count_below_start (builder, frames, native->len);
  for (guint i = native->len; i > n_below; i--)
    stack = hw_builder_intern_stack (builder, stack, frames[i - 1]);
  stack = append (builder, stack, kind);
  for (guint i = n_below; i > 0; i--)
    stack = hw_builder_intern_stack (builder, stack, frames[i - 1]);
  return stack;
}

guint32
hw_runtime_work_mark (HwBuilder *builder, guint32 stack, guint32 thread, guint32 flags)
{
  if ((flags & HW_SAMPLE_COLLECTING) != 0 || is_collector_thread (builder, thread))
    return insert (builder, stack, HW_CODE_GC, is_main_thread (builder, thread));
  if ((flags & HW_SAMPLE_COMPILING) != 0)
    return insert (builder, stack, HW_CODE_JIT, is_main_thread (builder, thread));
  return stack;
}

guint32
hw_runtime_work_find_caller (HwBuilder *builder, guint32 stack)
{
  while (stack != HW_NONE && !is_managed (builder, get_stack (builder, stack).frame))
    stack = get_stack (builder, stack).parent;
  return stack;
}

static gboolean
is_in_jit (HwBuilder *builder, guint32 frame)
{
  guint32 row = get_frame (builder, frame)->module;
  const HwModule *module = row != HW_NONE ? hw_builder_get (builder, HW_TABLE_MODULES, row) : NULL;

  return module != NULL &&
         g_str_equal (hw_builder_get_string (builder, module->name), "libclrjit.so");
}

guint32
hw_runtime_work_mark_wait (HwBuilder *builder, guint32 stack, gboolean is_held)
{
  guint32 caller = hw_runtime_work_find_caller (builder, stack);

  if (caller == HW_NONE)
    return stack;
  if (is_held)
    return insert (builder, stack, HW_CODE_GC, FALSE);
  for (guint32 at = stack; at != caller; at = get_stack (builder, at).parent) {
    if (is_in_jit (builder, get_stack (builder, at).frame))
      return insert (builder, stack, HW_CODE_JIT, FALSE);
  }
  return stack;
}

guint32
hw_runtime_work_mark_managed (HwBuilder *builder, guint32 stack, guint32 flags)
{
  if ((flags & HW_SAMPLE_COLLECTING) != 0)
    return append (builder, stack, HW_CODE_GC);
  return (flags & HW_SAMPLE_COMPILING) != 0 ? append (builder, stack, HW_CODE_JIT) : stack;
}

gboolean
hw_runtime_work_is_sleep (HwBuilder *builder, guint32 stack)
{
  guint32 caller = hw_runtime_work_find_caller (builder, stack);
  const HwLocation *location;
  const HwFunction *function;

  if (caller == HW_NONE)
    return FALSE;
  location = hw_builder_get (builder, HW_TABLE_LOCATIONS,
                             get_frame (builder, get_stack (builder, caller).frame)->location);
  function = hw_builder_get (builder, HW_TABLE_FUNCTIONS, location->function);
  return g_pattern_match_simple ("*System.Threading.Thread.*Sleep*",
                                 hw_builder_get_string (builder, function->name));
}
