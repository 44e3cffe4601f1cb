#include "agent/core/hw-walk.h"

#include "agent/core/hw-arch.h"

#include <string.h>

#define N_REMEMBERED 16
#define N_PAGES 64

/* What is found out during one walk holds for the rest of it, and no longer. */
typedef struct {
  HwWalker *walker;
  const HwLink *link;
  const HwUnwindModule *modules[N_REMEMBERED];
  uintptr_t pages[N_PAGES];
  const HwUnwindHook *hooks[HW_UNWIND_MAX_HOOKS + 1];
  size_t n_modules;
  bool log_full;
} Walk;

static const HwUnwindHook *hooks[HW_UNWIND_MAX_HOOKS + 1];
static HwStackObserver observer;

void
hw_walker_set_observer (HwStackObserver observe)
{
  observer = observe;
}

void
hw_walker_observe (const HwFrameWord *frames, size_t n_frames)
{
  if (observer != NULL)
    observer (frames, n_frames);
}

void
hw_walker_add_hook (const HwUnwindHook *hook)
{
  for (size_t i = 0; i < HW_UNWIND_MAX_HOOKS; i++) {
    const HwUnwindHook *found = NULL;

    if (__atomic_compare_exchange_n (&hooks[i], &found, hook, false, __ATOMIC_RELEASE,
                                     __ATOMIC_RELAXED) ||
        found == hook)
      return;
  }
}

/* Another thread may add one during the walk, which therefore gets a list of its own. */
static const HwUnwindHook *const *
copy_hooks (Walk *walk)
{
  size_t n = 0;

  while ((walk->hooks[n] = __atomic_load_n (&hooks[n], __ATOMIC_ACQUIRE)) != NULL)
    n++;
  return n > 0 ? walk->hooks : NULL;
}

static bool
check_page (Walk *walk, uintptr_t address)
{
  uintptr_t page = address / HW_PAGE_SIZE;
  uintptr_t *known = &walk->pages[page % N_PAGES];

  if (page == 0 || (*known != page && !hw_can_read (address)))
    return false;
  *known = page;
  return true;
}

/* For code, and for the stacks of coroutines and signal handlers. */
static bool
read_elsewhere (void *data, uint64_t address, void *bytes, size_t size)
{
  if (size == 0 || size > HW_PAGE_SIZE || address > UINTPTR_MAX - size ||
      !check_page (data, address) || !check_page (data, address + size - 1))
    return false;

  memcpy (bytes, (const void *) (uintptr_t) address, size);
  return true;
}

static const HwUnwindModule *
find_module (void *data, uint64_t pc)
{
  Walk *walk = data;
  const HwUnwindModule *module;

  for (size_t i = 0; i < walk->n_modules && i < N_REMEMBERED; i++) {
    if (pc >= walk->modules[i]->start && pc < walk->modules[i]->end)
      return walk->modules[i];
  }

  module = hw_modules_find (walk->link, pc, walk->walker->scratch, &walk->log_full);
  if (module != NULL)
    walk->modules[walk->n_modules++ % N_REMEMBERED] = module;
  return module;
}

static HwUnwindView
get_stack_view (const HwWalker *self, uintptr_t pointer)
{
  uintptr_t start = pointer - (pointer % HW_PAGE_SIZE >= HW_RED_ZONE ? HW_RED_ZONE : 0);

  if (pointer < self->stack_low || pointer >= self->stack_high)
    return (HwUnwindView){ 0 };
  return (HwUnwindView){ start, self->stack_high, (const uint8_t *) start };
}

static size_t
drop_agent_frames (HwFrameWord *frames, size_t n_frames)
{
  size_t n_kept = 0;

  for (size_t i = 0; i < n_frames; i++) {
    if (!hw_modules_is_agent (hw_frame_word_module (frames[i])))
      frames[n_kept++] = frames[i];
  }
  return n_kept;
}

size_t
hw_walker_walk (HwWalker *self, const HwLink *link, const ucontext_t *context, HwFrameWord *frames,
                size_t max_frames, bool *complete)
{
  Walk walk = { .walker = self, .link = link };
  HwUnwindTarget target = {
    .stack = get_stack_view (self, hw_context_get_stack_pointer (context)),
    .read = read_elsewhere,
    .find_module = find_module,
    .data = &walk,
    .hooks = copy_hooks (&walk),
  };
  HwRegisters registers;
  HwNativeWalk native = {
    self->cache, &target, &registers, frames, .max_frames = max_frames, .scratch = self->scratch
  };

  hw_registers_from_context (&registers, context);
  native.n_frames =
      hw_unwind_walk (self->cache, &target, &registers, frames, max_frames, &native.complete);
  hw_interpreter_add_frames (&self->interpreter, link, &native);
  hw_walker_observe (frames, native.n_frames);

  *complete = native.complete;
  return walk.log_full ? 0 : drop_agent_frames (frames, native.n_frames);
}

size_t
hw_walker_walk_here (HwWalker *self, const HwLink *link, HwFrameWord *frames, size_t max_frames,
                     bool *complete)
{
  ucontext_t context;

  context.uc_mcontext = (mcontext_t){ 0 };
  hw_context_capture (&context);
  return hw_walker_walk (self, link, &context, frames, max_frames, complete);
}
