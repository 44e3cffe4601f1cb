/* Reads the calling thread's Python frames into its walks. Safe in a signal handler. */

#include "agent/core/hw-arch.h"
#include "agent/core/hw-hash.h"
#include "agent/python/hw-interpreters.h"
#include "agent/python/hw-python-code.h"
#include "unwind/hw-hook.h"
#include "unwind/python/hw-python-thread-name.h"

#define N_RECENT 4
#define MAX_THREAD_NAME 256
/* An anchor that no native frame holds, so that the stack counts as cut off. */
#define NOWHERE (UINT64_MAX - 1)

int (*hw_interpreter_is_running) (void);

typedef struct {
  HwPythonCode code;
  uint64_t key; /* its number or its hash; 0 until that is known */
} RecentCode;

/* The frames that are to be shown, one at a time. */
typedef struct {
  HwPythonFrames frames;
  HwPythonFrame frame;
  RecentCode *code; /* NULL at the end */
  uint32_t position;
  RecentCode recent[N_RECENT];
  unsigned n_recent;
} Reader;

typedef struct {
  HwUnwindHook hook;
  const HwLink *link;
  Reader *reader;
  bool *is_ring_full;
} Hook;

static RecentCode *
find_code (Reader *self, uint64_t address)
{
  RecentCode *recent;

  for (unsigned i = 0; i < self->n_recent && i < N_RECENT; i++) {
    if (self->recent[i].code.address == address)
      return &self->recent[i];
  }
  recent = &self->recent[self->n_recent++ % N_RECENT];
  recent->key = 0;
  return hw_python_code_read (&recent->code, self->frames.python, self->frames.memory, address)
             ? recent
             : NULL;
}

static void
advance (Reader *self)
{
  HwPythonFrameState state = HW_PYTHON_FRAME_HIDDEN;

  while (state == HW_PYTHON_FRAME_HIDDEN && hw_python_frames_next (&self->frames, &self->frame)) {
    self->code = find_code (self, self->frame.code);
    state = self->code != NULL ? hw_python_frame_locate (&self->frame, self->frames.python,
                                                         &self->code->code, &self->position)
                               : HW_PYTHON_FRAME_WRONG;
  }
  self->frames.is_lost |= state == HW_PYTHON_FRAME_WRONG;
  if (state != HW_PYTHON_FRAME_SHOWN)
    self->code = NULL;
}

static void
start (Reader *self, const HwInterpreter *interpreter, HwPythonMemory *memory)
{
  hw_python_frames_init (&self->frames, &interpreter->python, memory,
                         hw_interpreter_find_thread (interpreter, memory));
  self->frame = (HwPythonFrame){ 0 };
  self->n_recent = 0;
  advance (self);
}

static void
find_runs (const HwUnwindHook *hook, const HwUnwindFrame *frame, HwRunCursor *cursor)
{
  const Reader *reader = ((const Hook *) hook)->reader;

  cursor->anchor = reader->code != NULL     ? reader->frame.anchor
                   : reader->frames.is_lost ? NOWHERE
                                            : 0;
}

static size_t
read_run (const HwUnwindHook *hook, const HwUnwindFrame *frame, HwRunCursor *cursor,
          HwFrameWord *frames, size_t max_frames)
{
  const Hook *self = (const Hook *) hook;
  Reader *reader = self->reader;
  size_t n_frames = 0;

  if (reader->code == NULL) {
    cursor->anchor = 0;
    return 0;
  }

  for (; reader->code != NULL && reader->frame.anchor == cursor->anchor && n_frames < max_frames;
       advance (reader)) {
    RecentCode *recent = reader->code;

    if (recent->key == 0)
      recent->key = hw_python_code_intern (&recent->code, reader->frames.python,
                                           reader->frames.memory, self->link);
    *self->is_ring_full |= recent->key == 0;
    frames[n_frames++] = hw_python_word (recent->key, reader->position);
  }
  find_runs (hook, frame, cursor);
  return n_frames;
}

static void
send_thread_name (HwInterpreterState *self, const HwLink *link, const Reader *reader, char *scratch)
{
  HwPythonText name;
  uint64_t hash;
  uint32_t tid;

  if (!hw_python_find_thread_name (reader->frames.python, reader->frames.memory, &reader->frame,
                                   &name))
    return;

  tid = hw_syscall (SYS_gettid);
  hash = hw_python_text_hash (&name, tid);
  if (hash == self->thread_name)
    return;
  hw_python_text_to_utf8 (&name, scratch, MAX_THREAD_NAME);
  if (hw_link_send_text (link, HW_RECORD_MANAGED_THREAD_NAME, tid, 0, scratch))
    self->thread_name = hash;
}

/* Other programs do not pay for its share of the stack. */
static __attribute__ ((noinline)) void
walk_again (HwOwnMemory *memory, const HwLink *link, HwNativeWalk *walk)
{
  const HwInterpreter *interpreter = hw_interpreters_get (memory->state->found);
  bool is_ring_full = false;
  Reader reader;
  const Hook hook = {
    { .find_runs = find_runs, .read_run = read_run }, link, &reader, &is_ring_full
  };
  const HwUnwindHook *hooks[HW_UNWIND_MAX_HOOKS + 1] = { &hook.hook };
  HwUnwindTarget target = *walk->target;

  if (interpreter->is_program && interpreter->is_running ())
    __atomic_store_n (&hw_interpreter_is_running, interpreter->is_running, __ATOMIC_RELAXED);

  hw_own_memory_forget (memory);
  start (&reader, interpreter, &memory->memory);
  if (reader.code == NULL) {
    walk->complete &= !reader.frames.is_lost;
    return;
  }

  for (size_t i = 0; target.hooks != NULL && target.hooks[i] != NULL && i + 1 < HW_UNWIND_MAX_HOOKS;
       i++)
    hooks[i + 1] = target.hooks[i];
  target.hooks = hooks;
  walk->n_frames = hw_unwind_walk (walk->cache, &target, walk->registers, walk->frames,
                                   walk->max_frames, &walk->complete);
  walk->n_frames = is_ring_full
                       ? 0
                       : hw_python_fold (walk->frames, walk->n_frames, interpreter->module->id,
                                         interpreter->is_own_file);
  if (reader.code == NULL && !reader.frames.is_lost)
    send_thread_name (memory->state, link, &reader, walk->scratch);
}

void
hw_interpreter_add_frames (HwInterpreterState *self, const HwLink *link, HwNativeWalk *walk)
{
  HwOwnMemory memory = hw_own_memory_open (self);

  self->found = hw_interpreters_find (&memory, link, walk);
  if (self->found != 0)
    walk_again (&memory, link, walk);
}

/* Between two instructions, what a running interpreter's frames point to is alive. So a page that
 * was readable in an earlier call is not asked about again. */
uint64_t
hw_interpreter_hash_stack (HwInterpreterState *self, unsigned found)
{
  const HwInterpreter *interpreter = hw_interpreters_get (found);
  HwOwnMemory memory = hw_own_memory_open (self);
  uint64_t hash = 1;
  Reader reader;

  if (!interpreter->is_running ())
    hw_own_memory_forget (&memory);

  for (start (&reader, interpreter, &memory.memory); reader.code != NULL; advance (&reader)) {
    if (reader.code->key == 0)
      reader.code->key = hw_python_code_hash (&reader.code->code, &memory.memory);
    hash = hw_hash_add (hw_hash_add (hash, reader.code->key),
                        reader.frame.anchor << HW_PYTHON_POSITION_BITS | reader.position);
  }
  return reader.frames.is_lost ? 0 : hash;
}

void *
hw_interpreter_find_symbol (HwInterpreterState *self, unsigned found, const char *name)
{
  HwOwnMemory memory = hw_own_memory_open (self);

  return (void *) (uintptr_t) hw_python_symbols_find (&hw_interpreters_get (found)->python.symbols,
                                                      &memory.memory, name, NULL);
}
