/* Decides what the JIT may inline. An inlined method has no frame, and the runtime cannot say which
 * machine code is that method's, so its cost goes to its caller.
 *
 * That misleads where the caller is not the code that names the method: the JIT guesses the target
 * of a hot delegate or virtual call, and puts the user's lambda or comparer inside the framework's
 * loop. So those are kept apart, unless they are so slight that a call would cost as much. So is a
 * method that hands its work to a loop, beside which a call is nothing. */

#include "agent/coreclr/hw-clr-il.h"
#include "agent/coreclr/hw-clr-image.h"
#include "agent/coreclr/hw-clr-names.h"
#include "agent/coreclr/hw-clr-profiler.h"
#include "wire/hw-code-paths.h"

#include <string.h>

#define NO_INLINING 0x8
#define AGGRESSIVE_INLINING 0x100
#define TABLE_METHOD_DEF 0x06
#define MAX_SLIGHT_SIZE 128 /* bytes of IL, with those of its callees */
#define MAX_FOLLOWED_CALLS 16

static bool inlines_nothing;

static bool
has_loop (const HwIlBody *body)
{
  HwIlInstruction instruction = { 0 };

  while (hw_il_body_next (body, &instruction)) {
    for (uint32_t i = 0; i < instruction.n_targets; i++) {
      if (hw_il_body_get_target (body, &instruction, i) < instruction.end)
        return true;
    }
  }
  return false;
}

/* Whether it is short, has no loop, and calls only such methods. Takes from @budget. One that is
 * defined elsewhere, or in a generic type, is judged by its name. */
static bool
is_slight (HwClrId module, uint32_t method, uint32_t *budget)
{
  static const char *const slight_names[] = { "get_",      "set_",        "op_", "Equals",
                                              "CompareTo", "GetHashCode", NULL };
  HwIlInstruction instruction = { 0 };
  HwClrMethodRow row;
  HwIlBody body;

  if (!hw_clr_read_method_row (module, method, &row) || (row.implementation & NO_INLINING) != 0)
    return false;
  if (method >> 24 != TABLE_METHOD_DEF)
    return hw_text_starts_with_any (row.name, slight_names);
  if (!hw_il_body_read (&body, module, method) || body.size > *budget || has_loop (&body))
    return false;

  *budget -= body.size;
  while (hw_il_body_next (&body, &instruction)) {
    if (instruction.flow == HW_IL_CALLS &&
        !is_slight (module, hw_il_body_get_token (&body, &instruction), budget))
      return false;
  }
  return true;
}

/* Whether, before its first branch, it calls a method of its module that has a loop or does the
 * same. The JIT is not likely to inline that one. Takes from @budget. */
static bool
leads_to_loop (HwClrId module, const HwIlBody *body, uint32_t *budget)
{
  HwIlInstruction instruction = { 0 };

  while (*budget > 0 && hw_il_body_next (body, &instruction) &&
         instruction.flow != HW_IL_BRANCHES) {
    uint32_t token =
        instruction.flow == HW_IL_CALLS ? hw_il_body_get_token (body, &instruction) : 0;
    HwClrMethodRow row;
    HwIlBody callee;

    if (token >> 24 != TABLE_METHOD_DEF)
      continue;
    --*budget;
    if (hw_clr_read_method_row (module, token, &row) &&
        (row.implementation & AGGRESSIVE_INLINING) == 0 &&
        hw_il_body_read (&callee, module, token) &&
        (has_loop (&callee) || leads_to_loop (module, &callee, budget)))
      return true;
  }
  return false;
}

/* Returns 0 unless @function is the user's own. */
static HwClrId
find_own_module (HwClrId function, uint32_t *token)
{
  HwClrId class, module = 0;

  HW_CLR (GetFunctionInfo, function, &class, &module, token);
  return hw_clr_module_is_own (module) ? module : 0;
}

static void
on_inlining (HwClrId caller, HwClrId callee, int32_t *allow)
{
  uint32_t token, callers_token, n_bytes = MAX_SLIGHT_SIZE, n_calls = MAX_FOLLOWED_CALLS;
  HwClrId module = hw_link_get () != NULL ? find_own_module (callee, &token) : 0;
  HwClrMethodRow row;
  HwIlBody body;

  if (module == 0 || !hw_clr_read_method_row (module, token, &row) ||
      (row.implementation & AGGRESSIVE_INLINING) != 0)
    return;
  if (strstr (row.name, ">b__") != NULL || find_own_module (caller, &callers_token) == 0)
    *allow = is_slight (module, token, &n_bytes);
  else if (hw_il_body_read (&body, module, token))
    *allow = !leads_to_loop (module, &body, &n_calls);
}

/* Precompiled code has had its inlining done. */
static void
on_cache_search_started (HwClrId function, int32_t *use_it)
{
  uint32_t token;

  if (inlines_nothing && find_own_module (function, &token) != 0)
    *use_it = false;
}

static bool
start (const HwSettings *settings, uint64_t *mask)
{
  inlines_nothing = (settings->flags & HW_SETTING_NO_INLINING) != 0;
  *mask |= inlines_nothing ? HW_CLR_DISABLE_INLINING | HW_CLR_MONITOR_CACHE_SEARCHES
                           : HW_CLR_MONITOR_JIT_COMPILATION;
  return true;
}

const HwClrPart hw_clr_inlining_part = {
  .start = start,
  .inlining = on_inlining,
  .cache_search_started = on_cache_search_started,
};
