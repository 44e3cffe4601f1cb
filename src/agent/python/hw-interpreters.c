#include "agent/python/hw-interpreters.h"

#include "agent/core/hw-maps.h"

#include <pthread.h>

#define PROGRAM_MODULE 1

/* What a module is: one of these, or an interpreter's number. */
enum {
  UNSEEN = 0,
  OTHER_CODE = UINT8_MAX,
};

static uint8_t verdicts[HW_MAX_MODULES + 1];
static HwInterpreter interpreters[HW_MAX_INTERPRETERS];
static unsigned n_interpreters;
static unsigned lasting; /* one that is never unloaded, or 0 */

static bool
is_named_python (const HwUnwindModule *module, char *scratch)
{
  return hw_maps_find_path (module->start, scratch, HW_MODULES_SCRATCH_SIZE) &&
         hw_python_is_own_file (scratch);
}

static void *
find_function (HwInterpreter *self, HwPythonMemory *memory, const char *name)
{
  uint64_t address = hw_python_symbols_find (&self->python.symbols, memory, name, NULL);

  if (address == 0)
    self->python.build = HW_PYTHON_OTHER_BUILD;
  return (void *) (uintptr_t) address;
}

static void
find_functions (HwInterpreter *self, HwPythonMemory *memory)
{
  self->get_own_thread = find_function (self, memory, "PyGILState_GetThisThreadState");
  self->is_running = find_function (self, memory, "Py_IsInitialized");
  if (self->python.layout->minor < 12) {
    self->get_running_thread = find_function (self, memory, "_PyThreadState_UncheckedGet");
    self->get_main_interpreter = find_function (self, memory, "PyInterpreterState_Main");
    self->get_newest_interpreter = find_function (self, memory, "PyInterpreterState_Head");
  }
}

/* Two threads may each add the same one, which does no harm. */
static unsigned
examine (HwOwnMemory *memory, uint32_t id, char *scratch)
{
  const HwUnwindModule *module = hw_modules_get (id);
  HwInterpreter *self;
  HwPython python;
  unsigned index;

  hw_own_memory_forget (memory);
  if (!hw_python_open (&python, &memory->memory, module->start) ||
      (index = __atomic_fetch_add (&n_interpreters, 1, __ATOMIC_RELAXED)) >= HW_MAX_INTERPRETERS)
    return OTHER_CODE;

  self = &interpreters[index];
  self->python = python;
  self->module = module;
  self->is_own_file = is_named_python (module, scratch);
  self->is_program = is_named_python (hw_modules_get (PROGRAM_MODULE), scratch);
  if (python.build == HW_PYTHON_KNOWN)
    find_functions (self, &memory->memory);
  if (id == PROGRAM_MODULE || self->is_program)
    __atomic_store_n (&lasting, index + 1, __ATOMIC_RELEASE);
  return index + 1;
}

static unsigned
find_in_stack (HwOwnMemory *memory, const HwNativeWalk *walk)
{
  for (size_t i = 0; i < walk->n_frames; i++) {
    uint32_t id = hw_frame_word_module (walk->frames[i]);
    unsigned verdict;

    if (id == 0 || id > HW_MAX_MODULES)
      continue;
    if ((verdict = __atomic_load_n (&verdicts[id], __ATOMIC_ACQUIRE)) == UNSEEN) {
      verdict = examine (memory, id, walk->scratch);
      __atomic_store_n (&verdicts[id], verdict, __ATOMIC_RELEASE);
    }
    if (verdict != OTHER_CODE)
      return verdict;
  }
  return 0;
}

static void
report_build (HwInterpreter *self, const HwLink *link, char *scratch)
{
  if (__atomic_load_n (&self->told_to, __ATOMIC_RELAXED) == link->serial)
    return;
  if (!hw_maps_find_path (self->module->start, scratch, HW_MODULES_SCRATCH_SIZE))
    scratch[0] = '\0';
  if (hw_link_send_text (link, HW_RECORD_PYTHON_BUILD, self->python.version, self->python.build,
                         scratch))
    __atomic_store_n (&self->told_to, link->serial, __ATOMIC_RELAXED);
}

/* Its functions are called only where it cannot be unloaded meanwhile. */
unsigned
hw_interpreters_find (HwOwnMemory *memory, const HwLink *link, const HwNativeWalk *walk)
{
  unsigned number = find_in_stack (memory, walk);

  if (number == 0 && !walk->complete)
    number = __atomic_load_n (&lasting, __ATOMIC_ACQUIRE);
  if (number == 0 || interpreters[number - 1].python.build == HW_PYTHON_KNOWN)
    return number;
  report_build (&interpreters[number - 1], link, walk->scratch);
  return 0;
}

const HwInterpreter *
hw_interpreters_get (unsigned number)
{
  return &interpreters[number - 1];
}

uint64_t
hw_interpreter_find_thread (const HwInterpreter *self, HwPythonMemory *memory)
{
  /* Before 3.12, a thread's own state is the first that it had, even in a subinterpreter. */
  if (self->get_running_thread != NULL &&
      self->get_newest_interpreter () != self->get_main_interpreter ()) {
    uint64_t running = (uintptr_t) self->get_running_thread ();

    if (hw_python_read64 (memory, running + self->python.layout->thread.handle) == pthread_self ())
      return running;
  }
  return (uintptr_t) self->get_own_thread ();
}
