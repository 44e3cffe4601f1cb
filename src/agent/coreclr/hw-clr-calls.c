/* Counts calls by CoreCLR's enter and leave hooks. Asking for those also makes the runtime compile
 * everything itself, rather than use ReadyToRun code. */

#include "agent/calls/hw-managed-calls.h"
#include "agent/calls/hw-tracer.h"
#include "agent/coreclr/hw-clr-hooks.h"
#include "agent/coreclr/hw-clr-names.h"
#include "agent/coreclr/hw-clr-profiler.h"
#include "agent/managed/hw-managed.h"

#include <limits.h>

static bool
is_wanted (HwClrId module)
{
  HwClrChar wide[PATH_MAX];
  char path[PATH_MAX];
  uint32_t length;

  wide[0] = 0;
  HW_CLR (GetModuleInfo2, module, NULL, PATH_MAX, &length, wide, NULL, NULL);
  hw_clr_convert_text (wide, PATH_MAX, path, sizeof path);
  return hw_calls_want_assembly (path);
}

/* Called as a method is compiled. The hooks get the result in place of its id. */
static uintptr_t
map_function (HwClrId function, void *data, int32_t *hook)
{
  HwClrId class, module = 0;
  uint32_t token, number;

  HW_CLR (GetFunctionInfo, function, &class, &module, &token);
  *hook = module != 0 && is_wanted (module);
  if (!*hook)
    return function;

  number = hw_clr_announce_function (function);
  return number != 0 ? hw_method_word (number, HW_NO_IL_OFFSET) : HW_CALL_WORD_FULL;
}

/* An assembly of which nothing ever runs belongs in the coverage too. */
static void
on_module_loaded (HwClrId module, HwClrResult status)
{
  if (hw_tracing.flat && status >= 0 && is_wanted (module))
    hw_clr_announce_module (module);
}

/* Handlers run on top of the frames that are being unwound, so the stack pointer alone would put
 * their calls under the method that threw. */
static void
unwind_to (HwClrId function, bool caught)
{
  uint32_t number = hw_managed_find (HW_MANAGED_METHOD, function);

  if (number != 0)
    hw_calls_unwind_to (hw_method_word (number, HW_NO_IL_OFFSET), caught);
}

static void
on_unwind_started (HwClrId function)
{
  unwind_to (function, false);
}

static void
on_unwind_finished (uintptr_t unused)
{
  hw_calls_finish_unwinding ();
}

static void
on_catch_started (HwClrId function)
{
  unwind_to (function, true);
}

static bool
start (const HwSettings *settings, uint64_t *mask)
{
  if (!hw_tracing.enabled)
    return false;

  *mask |= HW_CLR_MONITOR_ENTER_LEAVE | HW_CLR_DISABLE_INLINING;
  *mask |= hw_tracing.flat ? HW_CLR_MONITOR_MODULE_LOADS : HW_CLR_MONITOR_EXCEPTIONS;
  return true;
}

static void
set_hooks (void)
{
  void (*leave) (void) = hw_tracing.flat ? hw_clr_idle_hook : hw_clr_leave_hook;

  HW_CLR (SetFunctionIDMapper2, map_function, NULL);
  HW_CLR (SetEnterLeaveFunctionHooks3, hw_clr_enter_hook, leave, leave);
  hw_tracing_measure (hw_clr_probe_hooks);
}

const HwClrPart hw_clr_calls_part = {
  .start = start,
  .started = set_hooks,
  .module_load_finished = on_module_loaded,
  .unwind_started = on_unwind_started,
  .unwind_finished = on_unwind_finished,
  .catch_started = on_catch_started,
};
