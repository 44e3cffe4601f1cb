#include "agent/coreclr/hw-clr-code.h"

#include "agent/core/hw-arch.h"
#include "agent/coreclr/hw-clr-names.h"
#include "agent/coreclr/hw-clr-profiler.h"
#include "agent/managed/hw-numbers.h"

#include <sys/mman.h>

/* Each loop that is replaced on the stack adds one. The runtime gives none unless all of them fit.
 */
#define MAX_VERSIONS 256
#define MAX_PARTS 2 /* hot and cold */
#define SMALL_MAP 256
#define IL_PROLOG (-2)

static bool
announce_with_lines (uint32_t method, const HwClrCodeInfo *code)
{
  HwClrMapEntry small[SMALL_MAP], *entries = small;
  uint32_t n_entries = 0, room = SMALL_MAP;
  HwIlMapEntry *map;
  bool sent;

  if (HW_CLR (GetILToNativeMapping3, code->start, 0, &n_entries, NULL) >= 0 && n_entries > room) {
    room = n_entries;
    entries = hw_map (NULL, room * sizeof *entries, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1);
  }
  if (entries == NULL ||
      HW_CLR (GetILToNativeMapping3, code->start, room, &n_entries, entries) < 0 ||
      n_entries > room)
    n_entries = 0;

  /* Our entries are the smaller, so they can take the place of the runtime's. */
  map = (HwIlMapEntry *) entries;
  for (uint32_t i = 0; i < n_entries; i++) {
    int32_t il_offset = entries[i].il_offset == IL_PROLOG ? 0 : entries[i].il_offset;

    __builtin_memcpy (&map[i], &(HwIlMapEntry){ entries[i].native_start, il_offset }, sizeof *map);
  }
  sent = hw_managed_announce_code (method, code->start, code->size, map, n_entries);

  if (entries != small && entries != NULL)
    hw_syscall (SYS_munmap, entries, room * sizeof *entries);
  return sent;
}

static bool
announce_parts (uint32_t method, const HwClrCodeInfo *parts, uint32_t n_parts, bool has_lines)
{
  bool sent = true;

  for (uint32_t i = 0; i < n_parts && i < MAX_PARTS; i++)
    sent &= has_lines && i == 0
                ? announce_with_lines (method, &parts[i])
                : hw_managed_announce_code (method, parts[i].start, parts[i].size, NULL, 0);
  return sent;
}

bool
hw_clr_announce_code (HwClrId function)
{
  uintptr_t starts[MAX_VERSIONS];
  uint32_t n_starts = 0, method, token;
  HwClrId class, module = 0;
  bool sent = true;

  if (HW_CLR (GetNativeCodeStartAddresses, function, 0, MAX_VERSIONS, &n_starts, starts) < 0 ||
      n_starts == 0 || (method = hw_clr_announce_function (function)) == 0)
    return false;

  HW_CLR (GetFunctionInfo, function, &class, &module, &token);
  for (uint32_t i = 0; i < n_starts && i < MAX_VERSIONS; i++) {
    HwClrCodeInfo parts[MAX_PARTS];
    uint32_t n_parts = 0;

    if (hw_managed_find (HW_MANAGED_CODE, starts[i]) == method)
      continue;
    if (HW_CLR (GetCodeInfo4, starts[i], MAX_PARTS, &n_parts, parts) >= 0 &&
        announce_parts (method, parts, n_parts, hw_clr_module_has_lines (module)))
      hw_numbers_keep (HW_MANAGED_CODE, starts[i], method);
    else
      sent = false;
  }
  return sent;
}

void
hw_clr_announce_dynamic_code (HwClrId function)
{
  HwClrCodeInfo parts[MAX_PARTS];
  uint32_t n_parts = 0;

  if (HW_CLR (GetCodeInfo2, function, MAX_PARTS, &n_parts, parts) >= 0)
    announce_parts (hw_clr_announce_function (function), parts, n_parts, false);
}

static void
on_jit_finished (HwClrId function, HwClrResult status)
{
  if (status >= 0 && hw_link_get () != NULL)
    hw_clr_announce_code (function);
}

/* Its id may have been that of one which has been collected. */
static void
on_dynamic_jit_started (HwClrId function)
{
  hw_managed_forget (HW_MANAGED_METHOD, function);
}

static void
on_dynamic_jit_finished (HwClrId function, HwClrResult status)
{
  if (status >= 0)
    hw_clr_announce_dynamic_code (function);
}

/* Generic methods and types of other modules go too, if they were made over one of its types. */
static void
on_module_unload_finished (HwClrId module, HwClrResult status)
{
  hw_managed_forget (HW_MANAGED_ASSEMBLY, module);
  hw_managed_forget_all (HW_MANAGED_METHOD);
  hw_managed_forget_all (HW_MANAGED_TYPE);
}

static bool
start (const HwSettings *settings, uint64_t *mask)
{
  *mask |= HW_CLR_MONITOR_JIT_COMPILATION | HW_CLR_MONITOR_MODULE_LOADS;
  return true;
}

const HwClrPart hw_clr_code_part = {
  .start = start,
  .module_unload_finished = on_module_unload_finished,
  .jit_finished = on_jit_finished,
  .dynamic_jit_started = on_dynamic_jit_started,
  .dynamic_jit_finished = on_dynamic_jit_finished,
};
