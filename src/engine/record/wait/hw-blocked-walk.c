#include "engine/record/wait/hw-blocked-walk.h"

#include "engine/record/remote/hw-stack-copy.h"
#include "engine/record/wait/hw-frame-search.h"
#include "unwind/hw-eh-frame.h"
#include "unwind/hw-mono-frame.h"

#define LONGEST_PROLOGUE 256

static const HwCode *
find_code (const HwBlockedWalk *self, guint64 pc)
{
  return self->mono_code != NULL ? hw_code_map_find (self->mono_code, pc, self->time) : NULL;
}

static bool
leave_mono_code (HwFrame *frame, uint64_t pc, HwFrameWord *word, HwRegisters *caller)
{
  const HwBlockedWalk *self = (const HwBlockedWalk *) frame->target;
  const HwCode *code = find_code (self, pc);
  guint8 prologue[LONGEST_PROLOGUE];
  gsize size = code != NULL ? MIN (code->size, sizeof prologue) : 0;
  HwMonoFrame layout;
  HwFrame calling;

  if (code == NULL)
    return false;

  *word = hw_frame_word (0, pc);
  caller->known = 0;
  if (!hw_frame_read (frame, code->start, prologue, size))
    return true;

  /* An interrupted frame would have its code read in place, which is not in this process. */
  hw_mono_frame_undo_fault (frame);
  calling = *frame;
  calling.interrupted = false;
  layout = hw_mono_frame_read (prologue, size);
  hw_mono_frame_leave (&layout, code->start, &calling, caller);
  return true;
}

static gboolean
walk (HwBlockedWalk *self, HwRegisters *registers)
{
  const HwArch *arch = self->target.arch;

  /* vfork() keeps its return address in one of these. */
  for (gsize i = 0; self->place.in_call && i < HW_N_CALL_ARGUMENTS; i++)
    hw_registers_set (registers, hw_arch_get_call_argument (arch, i), self->place.arguments[i]);
  hw_registers_set (registers, arch->sp, self->place.sp);
  hw_registers_set (registers, arch->pc, self->place.pc);
  self->target.last = &self->last;
  self->target.runtime = self->mono_code != NULL ? leave_mono_code : NULL;
  self->n_frames = hw_unwind_walk (self->cache, &self->target, registers, self->frames,
                                   self->max_frames, &self->complete);
  self->last_pc = self->last.values[arch->pc] - 1;
  return self->complete;
}

void
hw_blocked_walk_run (HwBlockedWalk *self)
{
  walk (self, &(HwRegisters){ 0 });
}

/* No frame on the way saved the register, so it has the same value in the innermost one. */
static gboolean
try_frame_pointer (gpointer data, guint64 fp)
{
  HwBlockedWalk *self = data;
  HwRegisters registers = { 0 };

  hw_registers_set (&registers, self->target.arch->fp, fp);
  return walk (self, &registers);
}

static void
search_for_frame_pointer (HwBlockedWalk *self)
{
  const HwArch *arch = self->target.arch;
  guint64 pc = self->last_pc;
  const HwUnwindModule *module = self->target.find_module (self->target.data, pc);
  const HwCode *code = find_code (self, pc);
  HwFrameSearch search = { .target = &self->target,
                           .sp = self->last.values[arch->sp],
                           .try = try_frame_pointer,
                           .data = self };
  HwFde fde;

  if (code != NULL) {
    search.start = code->start;
    search.end = code->start + code->size;
  } else if (module != NULL && hw_fde_find (&fde, module, arch->word_size, pc)) {
    search.start = fde.start;
    search.end = fde.end;
  }

  /* The failed tries have overwritten the frames that are certain. */
  if (!hw_frame_search_run (&search))
    hw_blocked_walk_run (self);
}

/* In 32-bit code the register is an argument of every system call, and so is known. */
void
hw_blocked_walk_recover (HwBlockedWalk *self)
{
  if (!self->complete && self->n_frames < self->max_frames &&
      self->target.arch == &hw_arch_x86_64 &&
      (self->last.known & HW_REGISTER_BIT (self->target.arch->fp)) == 0)
    search_for_frame_pointer (self);
}
