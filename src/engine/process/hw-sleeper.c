#include "engine/process/hw-sleeper.h"

#include "engine/process/hw-frame-search.h"
#include "engine/process/hw-python-weave.h"
#include "engine/process/hw-wait-sites.h"
#include "engine/symbols/common/hw-image.h"

#define FIRST_COPY ((gsize) 16 * 1024)
#define LARGEST_COPY ((gsize) 8 * 1024 * 1024)
#define COPY_GROWTH 8
#define AGENT_PREFIX "/libhotwick-agent"

struct _HwSleepers {
  HwBuilder *builder;
  HwSymbolizer *symbolizer;
  HwFrameSearch *search;
  HwWaitSites *sites;
  guint8 *copy;
  guint64 *stack_pointers;

  /* The last one. */
  HwBlockedWalk walk;
  HwProcess *process;
  HwAddressSpace *space;
  HwPythonStack *python; /* may be NULL */
};

HwSleepers *
hw_sleepers_new (HwBuilder *builder, HwSymbolizer *symbolizer, guint max_frames)
{
  HwSleepers *self = g_new0 (HwSleepers, 1);

  self->builder = builder;
  self->symbolizer = symbolizer;
  self->search = hw_frame_search_new ();
  self->sites = hw_wait_sites_new ();
  self->walk.cache = g_malloc0 (hw_unwind_cache_size ());
  self->copy = g_malloc (LARGEST_COPY);
  self->walk.frames = g_new (HwFrameWord, max_frames);
  self->stack_pointers = g_new (guint64, max_frames);
  self->walk.max_frames = max_frames;
  return self;
}

void
hw_sleepers_free (HwSleepers *self)
{
  hw_frame_search_free (self->search);
  hw_wait_sites_free (self->sites);
  g_free (self->walk.cache);
  g_free (self->copy);
  g_free (self->stack_pointers);
  g_free (self->python);
  g_free (self->walk.frames);
  g_free (self);
}

static gboolean
met_unknown_code (HwSleepers *self)
{
  const HwBlockedWalk *walk = &self->walk;

  for (gsize i = 0; i < walk->n_frames; i++) {
    if (hw_frame_word_module (walk->frames[i]) == 0 &&
        hw_address_space_find_path (self->space, walk->frames[i]) == NULL)
      return TRUE;
  }
  return !walk->complete && hw_address_space_find_path (self->space, walk->last_pc) == NULL;
}

static gboolean
has_code_of (HwSleepers *self, guint64 address)
{
  guint32 module = hw_frame_word_module (hw_address_space_find_word (self->space, address));

  for (gsize i = 0; i < self->walk.n_frames; i++) {
    if (hw_frame_word_module (self->walk.frames[i]) == module)
      return TRUE;
  }
  return FALSE;
}

/* Looking for a thread that Python does not know costs the most. */
static void
read_python (HwSleepers *self, guint32 tid)
{
  HwPythonReader *reader = hw_process_get_python_reader (self->process);

  g_clear_pointer (&self->python, g_free);
  /* A thread is walked once for each wait, so there may be no second chance. */
  hw_python_reader_note_mappings (reader, hw_address_space_count (self->space));
  if (!hw_python_reader_search (reader, tid) ||
      (self->walk.complete && !has_code_of (self, hw_python_reader_get_code (reader))))
    return;

  hw_python_reader_catch (reader, tid, self->walk.max_frames);
  self->python = hw_python_reader_describe (reader);
}

void
hw_sleepers_walk (HwSleepers *self, HwProcess *process, const HwTask *task,
                  const HwTaskPlace *place, gint64 time)
{
  const HwJitTraits *traits = hw_jit_code_get_traits (process->jit);
  HwBlockedWalk *walk = &self->walk;
  guint64 sp = place->sp;

  self->process = process;
  self->space = hw_process_get_space (process);
  walk->target = hw_address_space_get_target (self->space);
  walk->target.stack_pointers = self->stack_pointers;
  walk->mono_code =
      traits != NULL && traits->has_mono_frames ? hw_jit_code_get_map (process->jit) : NULL;
  walk->hook = traits != NULL ? traits->blocked_hook : NULL;
  walk->time = time;
  walk->place = *place;

  /* Where the stack ends is not known, and most are short. */
  hw_image_guard_begin ();
  for (gsize size = FIRST_COPY; size <= LARGEST_COPY; size *= COPY_GROWTH) {
    gsize length = hw_task_read_memory (task, sp, self->copy, size);

    walk->target.stack = (HwUnwindView){ sp, sp + length, self->copy };
    hw_address_space_take_miss (self->space);
    hw_blocked_walk_run (walk);
    /* A return address into new code would be passed over, and its frame left out. The cache keeps
     * such a guess. */
    if (hw_address_space_take_miss (self->space) || met_unknown_code (self)) {
      hw_address_space_reload (self->space);
      memset (walk->cache, 0, hw_unwind_cache_size ());
      walk->target.arch = hw_address_space_get_target (self->space).arch;
      hw_blocked_walk_run (walk);
    }
    hw_frame_search_run (self->search, walk, self->space);
    if (walk->hook == NULL &&
        (walk->hook = hw_v8_reader_begin (process->v8, self->space, FALSE)) != NULL) {
      hw_blocked_walk_run (walk);
      hw_frame_search_run (self->search, walk, self->space);
    }
    if (walk->complete || length < size || walk->n_frames == walk->max_frames)
      break;
  }
  walk->complete &= hw_image_guard_end ();
  read_python (self, task->tid);
}

static gboolean
is_in_agent (HwSleepers *self, HwFrameWord word)
{
  const char *path = hw_address_space_find_path (self->space, word);
  const char *name = path != NULL ? strrchr (path, '/') : NULL;

  return name != NULL && g_str_has_prefix (name, AGENT_PREFIX);
}

HwWaitCause
hw_sleepers_find_cause (HwSleepers *self)
{
  const HwBlockedWalk *walk = &self->walk;

  return hw_wait_sites_find_cause (self->sites, self->space, &walk->place, walk->frames,
                                   walk->n_frames);
}

guint32
hw_sleepers_intern_stack (HwSleepers *self, gboolean *truncated)
{
  guint32 stack = HW_NONE;

  if (self->python != NULL) {
    HwBlockedWalk *walk = &self->walk;
    HwWeave weave = { walk->frames, self->stack_pointers, walk->n_frames, walk->max_frames,
                      walk->complete };

    hw_python_weave (&weave, self->python, self->process, walk->time);
    g_clear_pointer (&self->python, g_free);
    walk->n_frames = weave.n_frames;
    walk->complete = weave.complete;
  }

  *truncated = !self->walk.complete;
  if (*truncated)
    stack = hw_builder_intern_marker (self->builder, HW_NAME_TRUNCATED);

  for (gsize i = self->walk.n_frames; i-- > 0;) {
    HwFrameWord word = self->walk.frames[i];

    if (!is_in_agent (self, word))
      stack = hw_symbolizer_extend_stack (
          self->symbolizer, stack,
          hw_process_intern_walked_frame (self->process, word, self->walk.time));
  }
  return stack;
}
