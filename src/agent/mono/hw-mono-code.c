/* Follows the code that Mono compiles or loads, so that a walk can name it and pass through it. */

#include "agent/core/hw-arch.h"
#include "agent/core/hw-walk.h"
#include "agent/managed/hw-events.h"
#include "agent/mono/hw-mono-names.h"
#include "agent/mono/hw-mono-ranges.h"
#include "agent/mono/hw-mono.h"
#include "unwind/runtimes/hw-mono-hook.h"

#define METHOD_ALIGNMENT 16
#define MAX_WAITING 256
#define MAX_SHARED_TRAMPOLINE 1024

/* Of MonoProfilerCodeBufferType. */
#define BUFFER_METHOD 0
#define BUFFER_SPECIFIC_TRAMPOLINE 5

/* By MonoProfilerCodeBufferType. */
static const char *const stub_names[] = {
  "[stub]",
  "[method trampoline]",
  "[unbox trampoline]",
  "[interface dispatch]",
  "[generics trampoline]",
  "[trampoline]",
  "[runtime helper]",
  "[monitor stub]",
  "[delegate invoke]",
  "[exception handling]",
};

static bool
find_code (void *data, const HwUnwindFrame *frame, uint64_t pc, HwMonoCode *code)
{
  const HwMonoRange *range = hw_mono_ranges_find (pc);

  if (range == NULL)
    return false;

  code->start = range->start;
  code->layout = range->frame;
  if (range->method != 0)
    code->word = hw_method_word (range->method, HW_NO_IL_OFFSET);
  return true;
}

static const HwMonoHook unwind_hook = { { .leave = hw_mono_hook_leave },
                                        find_code,
                                        .is_local = true };

static void
add_range (const uint8_t *code, size_t size, uint32_t method)
{
  HwMonoRange range = { (uintptr_t) code, size, method, hw_mono_frame_read (code, size) };
  const HwLink *link = hw_link_get ();

  if (size == 0)
    return;
  hw_mono_ranges_add (&range);
  /* The recorder walks the threads that wait. Code without a number has been announced already. */
  if (method != 0 && link != NULL && (link->settings.modes & HW_MODE_WALL) != 0)
    hw_managed_announce_code (method, range.start, size, NULL, 0);
}

/* Mono knows which IL each instruction came from only under --debug. */
static bool
announce_lines (MonoMethod *method, uint32_t number, const uint8_t *code, size_t size)
{
  MonoDomain *domain = hw_mono.debug_enabled () ? hw_mono.domain_get () : NULL;
  MonoDebugMethodJitInfo *info = domain != NULL ? hw_mono.debug_find_method (method, domain) : NULL;
  bool announced = false;

  if (info == NULL)
    return false;
  if (info->num_line_numbers > 0 && info->code_start == code) {
    /* The copy is ours, and the two kinds of entry differ only in their order. */
    for (uint32_t i = 0; i < info->num_line_numbers; i++) {
      MonoDebugLineNumberEntry entry = info->line_numbers[i];

      info->line_numbers[i] = (MonoDebugLineNumberEntry){ entry.native_offset, entry.il_offset };
    }
    announced = hw_managed_announce_code (number, (uintptr_t) code, size,
                                          (const HwIlMapEntry *) info->line_numbers,
                                          info->num_line_numbers);
  }
  hw_mono.debug_free_method_jit_info (info);
  return announced;
}

static uint32_t
add_method (MonoMethod *method, MonoJitInfo *info)
{
  const uint8_t *code = hw_mono.jit_info_get_code_start (info);
  size_t size = hw_mono.jit_info_get_code_size (info);
  uint32_t number = hw_mono_announce_method (method);

  add_range (code, size, announce_lines (method, number, code, size) ? 0 : number);
  return number;
}

/* Precompiled methods call some others directly, and Mono never loads or reports those. A byte that
 * only looks like a call at worst finds a method that is not needed. */
static void
add_direct_callees (MonoJitInfo *first, const HwUnwindModule *module)
{
  MonoDomain *domain = hw_mono.domain_get ();
  MonoJitInfo *waiting[MAX_WAITING];
  size_t n_waiting = 1;

  waiting[0] = first;
  while (n_waiting > 0 && domain != NULL) {
    MonoJitInfo *caller = waiting[--n_waiting];
    const uint8_t *code = hw_mono.jit_info_get_code_start (caller);
    int size = hw_mono.jit_info_get_code_size (caller);

    for (int i = 0; i + HW_MONO_CALL_SIZE <= size; i++) {
      uintptr_t target = hw_mono_frame_find_callee (code + i);
      MonoJitInfo *callee = NULL;

      if (target >= module->start && target < module->end && target % METHOD_ALIGNMENT == 0 &&
          hw_mono_ranges_find (target) == NULL)
        callee = hw_mono.jit_info_table_find (domain, (void *) target);
      if (callee == NULL)
        continue;

      add_method (hw_mono.jit_info_get_method (callee), callee);
      if (n_waiting < MAX_WAITING)
        waiting[n_waiting++] = callee;
    }
  }
}

static void
on_jit_begin (MonoProfiler *profiler, MonoMethod *method)
{
  hw_events_set_work (HW_SAMPLE_COMPILING, true);
  hw_events_open (method);
}

static void
on_jit_failed (MonoProfiler *profiler, MonoMethod *method)
{
  hw_events_set_work (HW_SAMPLE_COMPILING, false);
  hw_events_close (method);
}

/* Loading a precompiled method is reported in the same way, but its code is in a library. */
static void
on_jit_done (MonoProfiler *profiler, MonoMethod *method, MonoJitInfo *info)
{
  HwEvent event = { HW_EVENTS_JIT, hw_events_close (method), hw_events_now () };
  const HwLink *link = hw_link_get ();
  char scratch[HW_MODULES_SCRATCH_SIZE];
  const HwUnwindModule *module;
  bool log_full = false;

  hw_events_set_work (HW_SAMPLE_COMPILING, false);
  if (link == NULL || info == NULL)
    return;

  event.method = add_method (method, info);
  module = hw_modules_find (link, (uintptr_t) hw_mono.jit_info_get_code_start (info), scratch,
                            &log_full);
  if (module != NULL)
    add_direct_callees (info, module);
  else if (!log_full && event.start != 0) /* a P/Invoke is done twice, and begun once */
    hw_events_send (&event);
}

/* The trampolines that all others call are made before any profiler is loaded. They lie in a row
 * and begin alike, so one ends where the next begins. */
static void
add_shared_trampoline (uintptr_t start, uint32_t number)
{
  const uint8_t *code = (const uint8_t *) start;
  size_t size = METHOD_ALIGNMENT;

  if (start == 0 || hw_mono_ranges_find (start) != NULL || !hw_can_read (start) ||
      !hw_can_read (start + MAX_SHARED_TRAMPOLINE))
    return;
  while (size < MAX_SHARED_TRAMPOLINE && memcmp (code, code + size, sizeof (uint64_t)) != 0 &&
         hw_mono_ranges_find (start + size) == NULL)
    size += METHOD_ALIGNMENT;
  add_range (code, size, number);
}

static void
on_code_buffer (MonoProfiler *profiler, const uint8_t *code, uint64_t size, unsigned type,
                const void *data)
{
  const char *name = stub_names[type < sizeof stub_names / sizeof *stub_names ? type : 0];
  uint32_t number = hw_managed_find (HW_MANAGED_METHOD, (uintptr_t) name);

  /* A method's own code comes again, with its name. */
  if (type == BUFFER_METHOD || hw_link_get () == NULL)
    return;
  if (number == 0)
    number = hw_managed_announce_method ((uintptr_t) name, 0, 0, name);
  add_range (code, size, number);
  if (type == BUFFER_SPECIFIC_TRAMPOLINE && size >= HW_MONO_CALL_SIZE)
    add_shared_trampoline (hw_mono_frame_find_callee (code), number);
}

void
hw_mono_code_start (MonoProfilerHandle handle, const HwLink *link)
{
  hw_walker_add_hook (&unwind_hook.hook);
  hw_mono_on (handle, jit_done, on_jit_done);
  hw_mono_on (handle, jit_code_buffer, on_code_buffer);
  if (hw_events_are_wanted (HW_EVENTS_JIT)) {
    hw_mono_on (handle, jit_begin, on_jit_begin);
    hw_mono_on (handle, jit_failed, on_jit_failed);
  }
}
