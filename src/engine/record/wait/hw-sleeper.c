#include "engine/record/wait/hw-sleeper.h"

#include "engine/record/managed/hw-managed-reader.h"
#include "engine/record/remote/hw-remote.h"
#include "engine/record/wait/hw-frame-search.h"
#include "engine/symbols/common/hw-image.h"

#define FIRST_COPY ((gsize) 16 * 1024)
#define LARGEST_COPY ((gsize) 8 * 1024 * 1024)
#define COPY_GROWTH 8
#define AGENT_PREFIX "/libhotwick-agent"

struct _HwSleepers {
  HwRecording *recording;
  HwRemote *remote;
  HwFrameSearch *search;
  guint8 *copy;

  /* The last one. */
  HwBlockedWalk walk;
  HwAgentReader *reader;
  HwSpace *space;
};

HwSleepers *
hw_sleepers_new (HwRecording *recording)
{
  HwSleepers *self = g_new0 (HwSleepers, 1);

  self->recording = recording;
  self->remote = hw_remote_new (recording);
  self->search = hw_frame_search_new ();
  self->walk.cache = g_malloc0 (hw_unwind_cache_size ());
  self->copy = g_malloc (LARGEST_COPY);
  self->walk.frames = g_new (HwFrameWord, recording->options->depth);
  self->walk.max_frames = recording->options->depth;
  return self;
}

void
hw_sleepers_free (HwSleepers *self)
{
  hw_remote_free (self->remote);
  hw_frame_search_free (self->search);
  g_free (self->walk.cache);
  g_free (self->copy);
  g_free (self->walk.frames);
  g_free (self);
}

void
hw_sleepers_forget (HwSleepers *self, guint32 pid)
{
  hw_remote_forget_space (self->remote, pid);
}

static gboolean
met_unknown_code (HwSleepers *self)
{
  const HwBlockedWalk *walk = &self->walk;

  for (gsize i = 0; i < walk->n_frames; i++) {
    if (hw_frame_word_module (walk->frames[i]) == 0 &&
        hw_space_find_path (self->space, walk->frames[i]) == NULL)
      return TRUE;
  }
  return !walk->complete && hw_space_find_path (self->space, walk->last_pc) == NULL;
}

void
hw_sleepers_walk (HwSleepers *self, HwAgentReader *reader, const HwTask *task,
                  const HwTaskPlace *place)
{
  gboolean is_mono = hw_managed_reader_get_runtime (reader) == HW_RUNTIME_MONO;
  HwBlockedWalk *walk = &self->walk;
  guint64 sp = place->sp;

  self->reader = reader;
  self->space = hw_remote_get_space (self->remote, task->pid);
  walk->target = hw_space_get_target (self->space);
  walk->mono_code = is_mono ? hw_managed_reader_get_code_map (reader) : NULL;
  walk->time = hw_recording_now (self->recording);
  walk->place = *place;

  /* Where the stack ends is not known, and most are short. */
  hw_image_guard_begin ();
  for (gsize size = FIRST_COPY; size <= LARGEST_COPY; size *= COPY_GROWTH) {
    gsize length = hw_task_read_memory (task, sp, self->copy, size);

    walk->target.stack = (HwUnwindView){ sp, sp + length, self->copy };
    hw_blocked_walk_run (walk);
    if (met_unknown_code (self)) {
      hw_space_reload (self->space);
      walk->target.arch = hw_space_get_target (self->space).arch;
      hw_blocked_walk_run (walk);
    }
    hw_frame_search_run (self->search, walk, self->space);
    if (walk->complete || length < size || walk->n_frames == walk->max_frames)
      break;
  }
  walk->complete &= hw_image_guard_end ();
}

static gboolean
is_in_agent (HwSleepers *self, HwFrameWord word)
{
  const char *path = hw_space_find_path (self->space, word);
  const char *name = path != NULL ? strrchr (path, '/') : NULL;

  return name != NULL && g_str_has_prefix (name, AGENT_PREFIX);
}

guint32
hw_sleepers_intern_stack (HwSleepers *self, gboolean *truncated)
{
  guint32 stack = HW_NONE;

  *truncated = !self->walk.complete;
  if (*truncated)
    stack = hw_recording_intern_marker (self->recording, HW_NAME_TRUNCATED);

  for (gsize i = self->walk.n_frames; i-- > 0;) {
    HwFrameWord word = self->walk.frames[i];

    if (!is_in_agent (self, word))
      stack = hw_symbolizer_extend_stack (
          self->recording->symbolizer, stack,
          hw_frame_word_module (word) == 0
              ? hw_agent_reader_intern_frame (self->reader, word, self->walk.time)
              : hw_space_intern_frame (self->space, word));
  }
  return stack;
}
