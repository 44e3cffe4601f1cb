#include "engine/process/hw-blocked-walk.h"

#include "engine/process/hw-stack-copy.h"
#include "unwind/hw-mono-frame.h"

#define LONGEST_PROLOGUE 256

const HwCode *
hw_blocked_walk_find_code (const HwBlockedWalk *self, guint64 pc)
{
  return self->mono_code != NULL ? hw_code_map_find (self->mono_code, pc, self->time) : NULL;
}

static bool
leave_mono_code (HwUnwindFrame *frame, uint64_t pc, HwFrameWord *word, HwRegisters *caller)
{
  const HwBlockedWalk *self = (const HwBlockedWalk *) frame->target;
  const HwCode *code = hw_blocked_walk_find_code (self, pc);
  guint8 prologue[LONGEST_PROLOGUE];
  gsize size = code != NULL ? MIN (code->size, sizeof prologue) : 0;
  HwMonoFrame layout;
  HwUnwindFrame calling;

  if (code == NULL)
    return false;

  *word = hw_frame_word (0, pc);
  caller->known = 0;
  if (!hw_unwind_read (frame, code->start, prologue, size))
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
  self->last_sp = self->last.values[arch->sp];
  return self->complete;
}

void
hw_blocked_walk_run (HwBlockedWalk *self)
{
  walk (self, &(HwRegisters){ 0 });
}

/* No frame on the way saved the register, so it has the same value in the innermost one. */
gboolean
hw_blocked_walk_run_with (HwBlockedWalk *self, guint64 fp)
{
  HwRegisters registers = { 0 };

  hw_registers_set (&registers, self->target.arch->fp, fp);
  return walk (self, &registers);
}

/* In 32-bit code the register is an argument of every system call, and so is known. */
gboolean
hw_blocked_walk_lacks_frame_pointer (const HwBlockedWalk *self)
{
  const HwArch *arch = self->target.arch;

  return !self->complete && self->n_frames > 0 && self->n_frames < self->max_frames &&
         arch == &hw_arch_x86_64 && (self->last.known & HW_REGISTER_BIT (arch->fp)) == 0;
}
