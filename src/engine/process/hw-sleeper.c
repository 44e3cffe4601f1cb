#include "engine/process/hw-sleeper.h"

#include "engine/process/hw-frame-search.h"
#include "engine/symbols/common/hw-image.h"

#define FIRST_COPY ((gsize) 16 * 1024)
#define LARGEST_COPY ((gsize) 8 * 1024 * 1024)
#define COPY_GROWTH 8
#define AGENT_PREFIX "/libhotwick-agent"

struct _HwSleepers {
  HwBuilder *builder;
  HwSymbolizer *symbolizer;
  HwFrameSearch *search;
  guint8 *copy;

  /* The last one. */
  HwBlockedWalk walk;
  HwProcess *process;
  HwAddressSpace *space;
};

HwSleepers *
hw_sleepers_new (HwBuilder *builder, HwSymbolizer *symbolizer, guint max_frames)
{
  HwSleepers *self = g_new0 (HwSleepers, 1);

  self->builder = builder;
  self->symbolizer = symbolizer;
  self->search = hw_frame_search_new ();
  self->walk.cache = g_malloc0 (hw_unwind_cache_size ());
  self->copy = g_malloc (LARGEST_COPY);
  self->walk.frames = g_new (HwFrameWord, max_frames);
  self->walk.max_frames = max_frames;
  return self;
}

void
hw_sleepers_free (HwSleepers *self)
{
  hw_frame_search_free (self->search);
  g_free (self->walk.cache);
  g_free (self->copy);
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
    hw_blocked_walk_run (walk);
    if (met_unknown_code (self)) {
      hw_address_space_reload (self->space);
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
}

static gboolean
is_in_agent (HwSleepers *self, HwFrameWord word)
{
  const char *path = hw_address_space_find_path (self->space, word);
  const char *name = path != NULL ? strrchr (path, '/') : NULL;

  return name != NULL && g_str_has_prefix (name, AGENT_PREFIX);
}

guint32
hw_sleepers_intern_stack (HwSleepers *self, gboolean *truncated)
{
  guint32 stack = HW_NONE;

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
