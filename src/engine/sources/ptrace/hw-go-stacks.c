/* The runtime has a record, g, for each stack, and one, m, for each thread. The start of a g is
 * known to Go's linker and has not changed. The rest moves between versions, so it is searched. */
#include "engine/sources/ptrace/hw-go-stacks.h"

#define MAX_SLOT 128
#define THREAD_WORDS 32
#define SMALLEST_STACK 2048

typedef struct {
  guint64 low;
  guint64 high;
  guint64 others[4];
  guint64 thread;
  guint64 saved_sp;
} Stack;

static gboolean
read_record (const HwTask *task, guint64 address, void *record, gsize size)
{
  return address >= 4096 && address % 8 == 0 &&
         hw_task_read_memory (task, address, record, size) == size;
}

typedef struct {
  guint64 address;
  Stack current;
  Stack system;
  guint64 words[THREAD_WORDS]; /* the first is the system stack's record */
} Thread;

static gboolean
read_thread (const HwTask *task, guint64 address, Thread *thread)
{
  thread->address = address;
  return read_record (task, address, &thread->current, sizeof (Stack)) &&
         read_record (task, thread->current.thread, thread->words, sizeof thread->words) &&
         read_record (task, thread->words[0], &thread->system, sizeof (Stack)) &&
         thread->system.thread == thread->current.thread;
}

/* Beside C code, the linker puts Go's thread-local variable among the others. */
static gboolean
find_thread (HwGoStacks *self, const HwTask *task, guint64 thread_pointer, Thread *thread)
{
  guint last = self->slot != 0 ? self->slot : MAX_SLOT;
  guint64 address;

  for (guint64 slot = MAX (self->slot, 1); slot <= last; slot++) {
    if (!read_record (task, thread_pointer - 8 * slot, &address, sizeof address))
      break;
    if (read_thread (task, address, thread)) {
      self->slot = slot;
      return TRUE;
    }
  }
  return FALSE;
}

/* It comes after the stack for signals. Returns 0 if there is neither. */
static guint64
find_goroutine (const HwTask *task, const Thread *thread, Stack *stack)
{
  *stack = thread->current;
  if (thread->address != thread->words[0])
    return thread->address;

  for (gsize i = THREAD_WORDS; --i > 0;) {
    if (thread->words[i] != thread->words[0] &&
        read_record (task, thread->words[i], stack, sizeof *stack) &&
        stack->thread == thread->current.thread && stack->high - stack->low >= SMALLEST_STACK &&
        __builtin_popcountll (stack->high - stack->low) == 1)
      return thread->words[i];
  }
  return 0;
}

static gboolean
holds (const Stack *stack, guint64 address)
{
  return address >= stack->low && address < stack->high;
}

void
hw_go_stacks_find (HwGoStacks *self, const HwTask *task, guint64 thread_pointer, guint64 sp,
                   HwStopPiece pieces[HW_STOP_N_PIECES])
{
  guint64 goroutine, start;
  Thread thread;
  Stack stack;

  if (!find_thread (self, task, thread_pointer, &thread) ||
      (goroutine = find_goroutine (task, &thread, &stack)) == 0)
    return;

  pieces[2] = (HwStopPiece){ goroutine, G_STRUCT_OFFSET (Stack, others) };
  if (self->has_c_code && thread.address != thread.words[0])
    pieces[3] = (HwStopPiece){ thread.system.saved_sp, HW_STOP_STACK_SIZE };
  if (holds (&stack, sp)) {
    pieces[0].size = MIN (pieces[0].size, stack.high - pieces[0].address);
    return;
  }

  /* Neither a call of the vDSO nor a signal saves the stack pointer there. */
  if (stack.high - stack.low <= HW_STOP_STACK_SIZE)
    start = stack.low;
  else if (thread.address != goroutine && holds (&stack, stack.saved_sp))
    start = stack.saved_sp;
  else
    start = stack.high - HW_STOP_STACK_SIZE;
  pieces[1] = (HwStopPiece){ start, MIN (stack.high - start, HW_STOP_STACK_SIZE) };
}
