#include "unwind/runtimes/hw-mono-hook.h"

HwLeaveResult
hw_mono_hook_leave (const HwUnwindHook *hook, HwUnwindFrame *frame, uint64_t pc, HwFrameWord *word,
                    HwRegisters *caller)
{
  const HwMonoHook *self = (const HwMonoHook *) hook;
  HwMonoCode code;

  hw_mono_frame_undo_fault (frame);
  if (frame->interrupted)
    pc = frame->registers.values[frame->arch->pc];
  code = (HwMonoCode){ .word = hw_frame_word (0, pc) };
  if (!self->find_code (self->data, frame, pc, &code))
    return HW_LEAVE_NOT_MINE;

  *word = code.word;
  /* The code of an interrupted frame is read in place. */
  frame->interrupted &= self->is_local;
  return code.layout.depth != 0 && hw_mono_frame_leave (&code.layout, code.start, frame, caller)
             ? HW_LEAVE_TO_CALLER
             : HW_LEAVE_LOST;
}
