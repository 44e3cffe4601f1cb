#include "config.h"

#include "engine/process/hw-copy-walker.h"

#include "engine/process/hw-go-chain.h"
#include "engine/process/hw-python-weave.h"
#include "engine/symbols/common/hw-image.h"
#include "unwind/hw-view-cursor.h"

#include <glib/gi18n.h>

#define NAME_NO_ACCESS "[no access]"

struct _HwCopyWalker {
  HwBuilder *builder;
  HwSymbolizer *symbolizer;
  HwUnwindCache *cache;
  HwFrameWord *frames;
  guint max_frames;
  guint64 *stack_pointers;
};

typedef struct {
  const HwStackCopy *copy;
  HwUnwindTarget space;
} Memory;

HwCopyWalker *
hw_copy_walker_new (HwBuilder *builder, HwSymbolizer *symbolizer, guint max_frames)
{
  HwCopyWalker *self = g_new (HwCopyWalker, 1);

  *self = (HwCopyWalker){ builder,
                          symbolizer,
                          g_malloc0 (hw_unwind_cache_size ()),
                          g_new (HwFrameWord, max_frames),
                          max_frames,
                          g_new0 (guint64, max_frames) };
  return self;
}

void
hw_copy_walker_free (HwCopyWalker *self)
{
  g_free (self->cache);
  g_free (self->frames);
  g_free (self->stack_pointers);
  g_free (self);
}

/* A kernel thread has none, and neither has a process in the middle of its exit. In the middle of
 * exec(), its registers still point into the program that has gone. */
gboolean
hw_process_has_stack (HwProcess *process, const HwStackCopy *copy)
{
  return copy->arch != NULL && copy->stack.end > copy->stack.start &&
         hw_address_space_has_code (hw_process_get_space (process), copy->pc);
}

static bool
read_memory (void *data, uint64_t address, void *bytes, size_t size)
{
  const Memory *memory = data;

  for (gsize i = 0; i < HW_MAX_OTHER_COPIES; i++) {
    if (hw_view_holds (&memory->copy->others[i], address, MAX (size, 1))) {
      memcpy (bytes, hw_view_at (&memory->copy->others[i], address), size);
      return true;
    }
  }
  return memory->space.read (memory->space.data, address, bytes, size);
}

static const HwUnwindModule *
find_module (void *data, uint64_t pc)
{
  const Memory *memory = data;

  return memory->space.find_module (memory->space.data, pc);
}

static size_t
walk (HwCopyWalker *self, HwProcess *process, const HwStackCopy *copy, gboolean *truncated)
{
  HwAddressSpace *space = hw_process_get_space (process);
  Memory memory = { copy, hw_address_space_get_target (space) };
  HwRegisters last = { 0 };
  HwUnwindTarget target = { copy->stack, read_memory,        find_module,
                            &memory,     .arch = copy->arch, .last = &last };
  const HwUnwindHook *hooks[] = { NULL, NULL };
  bool complete = false;
  size_t n_frames;

  target.stack_pointers = self->stack_pointers;
  hw_image_guard_begin ();
  /* The first walk may be the one that finds V8. */
  hooks[0] = hw_v8_reader_begin (process->v8, space, TRUE);
  do {
    target.hooks = hooks[0] != NULL ? hooks : NULL;
    n_frames = hw_unwind_walk (self->cache, &target, &copy->registers, self->frames,
                               self->max_frames, &complete);
  } while (hooks[0] == NULL && (hooks[0] = hw_v8_reader_begin (process->v8, space, TRUE)) != NULL);
  if (!complete)
    n_frames += hw_go_chain_follow (&target, copy, &last, self->frames + n_frames,
                                    self->max_frames - n_frames, &complete);
  *truncated = !hw_image_guard_end () || !complete || n_frames == 0;
  return n_frames;
}

/* Without its tables, a frame pointer that happens to be zero passes for the end of the stack. */
static gboolean
ends_in_missing_file (HwCopyWalker *self, HwProcess *process, size_t n_frames)
{
  guint32 id = n_frames > 0 ? hw_frame_word_module (self->frames[n_frames - 1]) : 0;

  return id != 0 && hw_mapped_files_get_archive (process->files) != NULL &&
         hw_mapped_files_get_elf (process->files, id) == NULL;
}

/* One frame for all such code, where bare addresses would make thousands that say nothing. */
static guint32
intern_hidden (HwBuilder *builder, guint32 parent, gint64 time)
{
  hw_builder_add_message (
      builder, HW_MESSAGE_WARNING, time, "%s",
      _ ("Time under [no access] is in processes that Hotwick could not look into: another user’s, or ones that had just exited. To name their functions, run “sudo hotwick-cli record --all”."));
  return hw_builder_intern_stack (
      builder, parent,
      hw_builder_intern_named_frame (builder, NAME_NO_ACCESS, -1, HW_NONE, HW_CODE_MARKER));
}

guint32
hw_copy_walker_intern_stack (HwCopyWalker *self, HwProcess *process, const HwStackCopy *copy,
                             gint64 time, gboolean *truncated)
{
  HwAddressSpace *space = hw_process_get_space (process);
  size_t n_frames = walk (self, process, copy, truncated);
  guint32 row;

  if (*truncated && hw_address_space_is_in_doubt (space)) {
    hw_address_space_reload (space);
    n_frames = walk (self, process, copy, truncated);
  }

  *truncated |= ends_in_missing_file (self, process, n_frames);
  if (copy->python != NULL) {
    HwWeave weave = { self->frames, self->stack_pointers, n_frames,   self->max_frames,
                      !*truncated,  copy->stack,          copy->later };

    hw_python_weave (&weave, copy->python, process, time);
    n_frames = weave.n_frames;
    *truncated = !weave.complete;
  }

  row = *truncated ? hw_builder_intern_marker (self->builder, HW_NAME_TRUNCATED) : HW_NONE;
  if (hw_address_space_is_hidden (space) && n_frames == 1 &&
      hw_frame_word_module (self->frames[0]) == 0)
    return intern_hidden (self->builder, row, time);
  while (n_frames > 0)
    row = hw_symbolizer_extend_stack (
        self->symbolizer, row,
        hw_process_intern_walked_frame (process, self->frames[--n_frames], time));
  return row;
}
