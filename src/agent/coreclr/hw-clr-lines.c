/* The coverage of lines. A method that has debug information is given counters as it is first
 * compiled. They are nodes in the shared memory, and all threads add to the same ones. */

#include "agent/alloc/hw-lock.h"
#include "agent/calls/hw-tracer.h"
#include "agent/coreclr/hw-clr-names.h"
#include "agent/coreclr/hw-clr-profiler.h"
#include "agent/coreclr/hw-clr-rewrite.h"
#include "agent/managed/hw-numbers.h"

/* It also holds up the compiling of one instance of a generic method while another's rewrites it.
 */
static HwLock lock;
static HwCallTable table;

static void
on_module_loaded (HwClrId module, HwClrResult status)
{
  static bool has_core_library;
  uint32_t assembly, increment;

  /* It loads first, while there is one thread. Counting its lines would recurse without end. */
  if (!has_core_library) {
    has_core_library = true;
    return;
  }

  /* The part that counts calls has announced each module that is covered. */
  if (status < 0 || (assembly = hw_managed_find (HW_MANAGED_ASSEMBLY, module)) == 0 ||
      !hw_clr_module_has_lines (module) || (increment = hw_clr_rewrite_prepare (module)) == 0)
    return;

  hw_numbers_keep (HW_MANAGED_INCREMENT, assembly, increment);
  hw_lock (&lock);
  hw_call_table_add_block (&table, HW_CALL_WORD_ASSEMBLY, assembly);
  hw_unlock (&lock);
}

static uint64_t *
get_counter (uint32_t end, void *method)
{
  HwFrameWord word = hw_method_word (*(uint32_t *) method, HW_NO_IL_OFFSET);

  return &hw_call_table_add_block (&table, word, end)->calls;
}

static void
on_jit_started (HwClrId function)
{
  uint32_t token = 0, assembly, increment, method;
  HwClrId class, module = 0;
  uintptr_t key;

  HW_CLR (GetFunctionInfo, function, &class, &module, &token);
  if ((assembly = hw_clr_announce_module (module)) == 0 ||
      (increment = hw_managed_find (HW_MANAGED_INCREMENT, assembly)) == 0 ||
      (method = hw_clr_announce_function (function)) == 0)
    return;

  key = (uintptr_t) assembly << 24 | (token & 0xffffff);
  hw_lock (&lock);
  if (hw_managed_find (HW_MANAGED_COVERED, key) == 0) {
    hw_numbers_keep (HW_MANAGED_COVERED, key, method);
    hw_clr_rewrite (function, module, token, increment, get_counter, &method);
  }
  hw_unlock (&lock);
}

static bool
start (const HwSettings *settings, uint64_t *mask)
{
  const HwLink *link = hw_link_get ();

  *mask |= HW_CLR_MONITOR_JIT_COMPILATION | HW_CLR_MONITOR_MODULE_LOADS;
  return hw_tracing.flat && link != NULL && hw_call_table_init (&table, link);
}

const HwClrPart hw_clr_lines_part = {
  .start = start,
  .module_load_finished = on_module_loaded,
  .jit_started = on_jit_started,
};
