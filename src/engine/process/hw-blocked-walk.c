#include "engine/process/hw-blocked-walk.h"

#include "unwind/runtimes/hw-mono-hook.h"

#define LONGEST_PROLOGUE 256

const HwCode *
hw_blocked_walk_find_code (const HwBlockedWalk *self, guint64 pc)
{
  return self->mono_code != NULL ? hw_code_map_find (self->mono_code, pc, self->time) : NULL;
}

static bool
find_mono_code (void *data, const HwUnwindFrame *frame, uint64_t pc, HwMonoCode *found)
{
  const HwCode *code = hw_blocked_walk_find_code (data, pc);
  guint8 prologue[LONGEST_PROLOGUE];
  gsize size;

  if (code == NULL)
    return false;

  found->start = code->start;
  size = MIN (code->size, sizeof prologue);
  if (hw_unwind_read (frame, code->start, prologue, size))
    found->layout = hw_mono_frame_read (prologue, size);
  return true;
}

static gboolean
walk (HwBlockedWalk *self, HwRegisters *registers)
{
  const HwArch *arch = self->target.arch;
  const HwMonoHook mono = { { .leave = hw_mono_hook_leave }, find_mono_code, self };
  const HwUnwindHook *const hooks[] = { self->mono_code != NULL ? &mono.hook : self->hook, NULL };
  HwUnwindTarget target = self->target;

  /* vfork() keeps its return address in one of these. */
  for (gsize i = 0; self->place.in_call && i < HW_N_CALL_ARGUMENTS; i++)
    hw_registers_set (registers, arch->syscall_arguments[i], self->place.arguments[i]);
  hw_registers_set (registers, arch->sp, self->place.sp);
  hw_registers_set (registers, arch->pc, self->place.pc);
  target.last = &self->last;
  if (hooks[0] != NULL)
    target.hooks = hooks;
  self->n_frames = hw_unwind_walk (self->cache, &target, registers, self->frames, self->max_frames,
                                   &self->complete);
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

gboolean
hw_blocked_walk_lacks_frame_pointer (const HwBlockedWalk *self)
{
  const HwArch *arch = self->target.arch;

  return !self->complete && self->n_frames > 0 && self->n_frames < self->max_frames &&
         (self->last.known & HW_REGISTER_BIT (arch->fp)) == 0;
}
