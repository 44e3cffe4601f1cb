#include "agent/core/hw-thread.h"

#include <sys/mman.h>
#include <sys/resource.h>

/* The target's handlers run here too, if they ask for an alternate stack. */
#define OWN_STACK_SIZE ((size_t) 256 * 1024)
/* The thread's descriptor lies at the top of its stack, and counts towards its size. */
#define DESCRIPTOR_ROOM (2 * HW_PAGE_SIZE)
/* The kernel keeps at least this much below the first thread's stack free of other mappings. */
#define MAX_MAIN_STACK ((size_t) 128 * 1024 * 1024)

static HwThreadState *all_threads;
static __thread HwThreadState *current;
static HwThreadState *(*find_thread) (void);
static __thread bool is_own;
static __thread uint64_t noted_cpu;

void
hw_thread_mark_own (void)
{
  is_own = true;
}

bool
hw_thread_is_own (void)
{
  return is_own;
}

void
hw_thread_note_own_cpu (void)
{
  const HwLink *link = hw_link_get ();
  uint64_t cpu = hw_read_clock (CLOCK_THREAD_CPUTIME_ID);

  if (link != NULL)
    __atomic_fetch_add (&link->shared->own_cpu, cpu - noted_cpu, __ATOMIC_RELAXED);
  noted_cpu = cpu;
}

static size_t
round_up (size_t size)
{
  return (size + 63) & ~(size_t) 63;
}

/* A guard page, the stack, the state, two stacks' frames and the unwinder's cache. */
static HwThreadState *
map_thread (uint32_t depth)
{
  size_t frames_size = round_up (depth * sizeof (HwFrameWord));
  size_t size = HW_PAGE_SIZE + OWN_STACK_SIZE + round_up (sizeof (HwThreadState)) +
                2 * frames_size + hw_unwind_cache_size ();
  char *next = hw_map (NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1);
  HwThreadState *self;

  if (next == NULL)
    return NULL;

  hw_syscall (SYS_mprotect, next, HW_PAGE_SIZE, PROT_NONE);
  next += HW_PAGE_SIZE;
  self = (HwThreadState *) (next + OWN_STACK_SIZE);
  self->mapped_size = size;
  self->own_stack = (stack_t){ .ss_sp = next, .ss_size = OWN_STACK_SIZE };
  next += OWN_STACK_SIZE + round_up (sizeof *self);
  self->frames = (HwFrameWord *) next;
  self->previous = (HwFrameWord *) (next + frames_size);
  self->walker.cache = (HwUnwindCache *) (next + 2 * frames_size);
  return self;
}

HwThreadState *
hw_thread_acquire (const HwLink *link)
{
  HwThreadState *self = __atomic_load_n (&all_threads, __ATOMIC_ACQUIRE);

  for (; self != NULL; self = self->next) {
    if (!__atomic_load_n (&self->in_use, __ATOMIC_RELAXED) &&
        !__atomic_exchange_n (&self->in_use, true, __ATOMIC_ACQUIRE))
      return self;
  }

  self = map_thread (link->settings.depth);
  if (self == NULL) {
    hw_link_notice (link, HW_NOTICE_NO_MEMORY, 0);
    return NULL;
  }

  self->in_use = true;
  while (!__atomic_compare_exchange_n (&all_threads, &self->next, self, true, __ATOMIC_RELEASE,
                                       __ATOMIC_RELAXED))
    ;
  return self;
}

void
hw_thread_release (HwThreadState *self)
{
  __atomic_store_n (&self->in_use, false, __ATOMIC_RELEASE);
}

void
hw_thread_release_others (void)
{
  for (HwThreadState *thread = all_threads; thread != NULL; thread = thread->next) {
    if (thread != current && thread->in_use)
      hw_thread_release (thread);
  }
}

HwThreadState *
hw_thread_get_all (void)
{
  return __atomic_load_n (&all_threads, __ATOMIC_ACQUIRE);
}

void
hw_thread_unmap_all (void)
{
  while (all_threads != NULL) {
    HwThreadState *thread = all_threads;

    all_threads = thread->next;
    hw_syscall (SYS_munmap, (char *) thread->own_stack.ss_sp - HW_PAGE_SIZE, thread->mapped_size);
  }
}

void
hw_thread_set_finder (HwThreadState *(*find) (void) )
{
  find_thread = find;
}

HwThreadState *
hw_thread_get (void)
{
  return current != NULL || find_thread == NULL ? current : find_thread ();
}

size_t
hw_thread_get_main_stack_size (void)
{
  struct rlimit64 limit = { 0 };

  hw_syscall (SYS_prlimit64, 0, RLIMIT_STACK, NULL, &limit);
  return limit.rlim_cur < MAX_MAIN_STACK ? limit.rlim_cur : MAX_MAIN_STACK;
}

static void
adopt_alternate_stack (HwThreadState *self)
{
  stack_t *stack = &self->target_stack;

  hw_syscall (SYS_sigaltstack, NULL, stack);
  if ((stack->ss_flags & SS_DISABLE) != 0 ||
      (stack->ss_flags == 0 && stack->ss_size < OWN_STACK_SIZE))
    hw_syscall (SYS_sigaltstack, &self->own_stack, NULL);
}

void
hw_thread_enter (HwThreadState *self, uintptr_t stack_high)
{
  self->walker.stack_high = stack_high;
  self->walker.stack_low = stack_high - self->stack_size + DESCRIPTOR_ROOM;
  self->n_exit_rounds = 0;
  adopt_alternate_stack (self);
  current = self;
}

void
hw_thread_leave (HwThreadState *self)
{
  stack_t stack = { 0 };

  current = NULL;
  hw_syscall (SYS_sigaltstack, NULL, &stack);
  if (stack.ss_sp != self->own_stack.ss_sp ||
      hw_syscall (SYS_sigaltstack, &self->target_stack, NULL) == 0)
    hw_thread_release (self);
}

long
hw_thread_swap_alternate_stack (HwThreadState *self, const stack_t *stack, stack_t *old)
{
  HwSignalMask mask = hw_change_mask (SIG_BLOCK, HW_ALL_SIGNALS);
  stack_t previous = { 0 };
  long result = hw_syscall (SYS_sigaltstack, stack, &previous);

  if (previous.ss_sp == self->own_stack.ss_sp) {
    int on_stack = previous.ss_flags & SS_ONSTACK;

    previous = self->target_stack;
    if ((previous.ss_flags & SS_DISABLE) == 0)
      previous.ss_flags |= on_stack;
  }
  if (result == 0 && stack != NULL)
    adopt_alternate_stack (self);
  hw_change_mask (SIG_SETMASK, mask);

  if (result == 0 && old != NULL)
    *old = previous;
  return result;
}
