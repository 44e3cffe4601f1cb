/* Counts every object that CoreCLR allocates on its heap. */

#include "agent/alloc/hw-objects.h"
#include "agent/coreclr/hw-clr-fast-path.h"
#include "agent/coreclr/hw-clr-layout.h"
#include "agent/coreclr/hw-clr-names.h"
#include "agent/coreclr/hw-clr-profiler.h"
#include "agent/managed/hw-managed.h"

#define MONITOR_OBJECT_ALLOCATED UINT64_C (0x100)
#define ENABLE_OBJECT_ALLOCATED UINT64_C (0x800000)
#define LARGE_OBJECT_HEAP 3
#define LEAST_LARGE_SIZE 85000
#define WALK_ABORTED ((HwClrResult) 0x80131361)

/* An address gives a line, but tells apart the tiers of a method and costs a place in the tree for
 * each call, so it is used only where there are lines to be had. */
static HwFrameWord
name_frame (HwClrId function, uintptr_t ip)
{
  HwClrId class, module;
  uint32_t token;
  uint32_t method = hw_clr_announce_function (function);

  if (HW_CLR (GetFunctionInfo, function, &class, &module, &token) >= 0 &&
      hw_clr_module_has_lines (module))
    return hw_frame_word (HW_FRAME_RESUME_MODULE, ip);
  return hw_method_word (method, HW_NO_IL_OFFSET);
}

/* A function of 0 stands for a run of native frames. */
static HwClrResult
on_frame (HwClrId function, uintptr_t ip, uintptr_t frame, uint32_t context_size, uint8_t *context,
          void *stack)
{
  if (function == 0 || (hw_object_stack_is_empty (stack) && hw_clr_is_allocator (function)))
    return 0;
  return !hw_object_stack_add (stack, name_frame (function, ip), ip);
}

/* The runtime refuses to walk until it has started, and has no managed frames until then. */
static bool
walk (HwObjectStack *stack)
{
  static bool has_started;
  HwClrResult result = HW_CLR (DoStackSnapshot, 0, on_frame, 0, stack, NULL, 0);

  if (result < 0 && result != WALK_ABORTED)
    return !__atomic_load_n (&has_started, __ATOMIC_RELAXED);
  __atomic_store_n (&has_started, true, __ATOMIC_RELAXED);
  return true;
}

static uintptr_t
locate (uintptr_t address)
{
  return address;
}

/* The walk passes over dynamic methods. */
static HwFrameWord
name_hidden (uintptr_t address)
{
  HwClrId function = 0, rejit;

  if (HW_CLR (GetFunctionFromIP3, address, &function, &rejit) < 0 ||
      !hw_clr_function_is_emitted (function))
    return 0;
  return hw_method_word (hw_clr_announce_function (function), HW_NO_IL_OFFSET);
}

/* A program can raise the threshold, and a pinned object goes elsewhere. */
static bool
is_large (HwClrId object, size_t size)
{
  HwClrGenerationRange range;

  return size >= LEAST_LARGE_SIZE && (HW_CLR (GetObjectGeneration, object, &range) < 0 ||
                                      range.generation == LARGE_OBJECT_HEAP);
}

static void
on_object_allocated (HwClrId object, HwClrId class)
{
  size_t size = 0;

  if (hw_link_get () != NULL && HW_CLR (GetObjectSize2, object, &size) >= 0)
    hw_objects_count (hw_clr_announce_class (class), size, is_large (object, size));
}

static void
on_module_load_finished (HwClrId module, HwClrResult status)
{
  if (status >= 0)
    hw_clr_fast_path_close (module);
}

static void
on_cache_search_started (HwClrId function, int32_t *use_it)
{
  if (hw_clr_fast_path_is_inlined_in (function))
    *use_it = false;
}

static void
on_module_unload_finished (HwClrId module, HwClrResult status)
{
  hw_objects_forget_addresses ();
}

static void
on_dynamic_method_unloaded (HwClrId function)
{
  hw_fingerprint_forget_code ();
}

static bool
start (const HwSettings *settings, uint64_t *mask)
{
  static const HwObjectRuntime runtime = { walk, locate, name_hidden, hw_clr_find_layout };

  if (!hw_objects_start (&runtime))
    return false;

  *mask |= ENABLE_OBJECT_ALLOCATED | MONITOR_OBJECT_ALLOCATED | HW_CLR_ENABLE_STACK_SNAPSHOT |
           HW_CLR_MONITOR_MODULE_LOADS | HW_CLR_MONITOR_CACHE_SEARCHES |
           HW_CLR_MONITOR_DYNAMIC_UNLOADS;
  return true;
}

const HwClrPart hw_clr_alloc_part = {
  .start = start,
  .module_load_finished = on_module_load_finished,
  .cache_search_started = on_cache_search_started,
  .module_unload_finished = on_module_unload_finished,
  .object_allocated = on_object_allocated,
  .dynamic_method_unloaded = on_dynamic_method_unloaded,
};
