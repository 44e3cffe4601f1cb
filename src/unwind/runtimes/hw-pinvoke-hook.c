/* So that the collector can walk past native code, such a method keeps three words in its frame, in
 * the runtime's InlinedCallFrame: its stack pointer, where it goes on, and its frame pointer. */

#include "unwind/runtimes/hw-pinvoke-hook.h"

/* Precompiled code has a helper fill them in, which notes its own return address. */
#define MAX_CALL_DISTANCE 512
/* They are among the method's first locals. */
#define MAX_LINK_DISTANCE 65536

/* The stack pointer is noted in the prologue, so stackalloc may have lowered it since. That room
 * can hold the words of a call that has ended, and then neither is believed. Returns 0 for none. */
static uint64_t
find_frame_pointer (const HwUnwindFrame *frame, uint64_t address)
{
  const HwUnwindView *stack = &frame->target->stack;
  uint64_t size = frame->arch->word_size;
  uint64_t sp = frame->registers.values[frame->arch->sp];
  uint64_t found = 0;
  unsigned n_found = 0;

  for (uint64_t at = sp; hw_view_holds (stack, at, 3 * size); at += size) {
    uint64_t noted_sp = hw_load_word (hw_view_at (stack, at), size);
    uint64_t noted_address = hw_load_word (hw_view_at (stack, at + size), size);
    uint64_t fp = hw_load_word (hw_view_at (stack, at + 2 * size), size);

    if (address - noted_address > MAX_CALL_DISTANCE || noted_sp < sp || noted_sp > at ||
        fp - at > MAX_LINK_DISTANCE)
      continue;
    if (noted_sp == sp)
      return fp;
    found = fp;
    n_found++;
  }
  return n_found == 1 ? found : 0;
}

static HwLeaveResult
leave (const HwUnwindHook *self, HwUnwindFrame *frame, uint64_t pc, HwFrameWord *word,
       HwRegisters *caller)
{
  uint64_t fp;

  if (!frame->interrupted && !hw_registers_get (&frame->registers, frame->arch->fp, &fp) &&
      (fp = find_frame_pointer (frame, pc + 1)) != 0)
    hw_registers_set (&frame->registers, frame->arch->fp, fp);
  return HW_LEAVE_NOT_MINE;
}

const HwUnwindHook hw_pinvoke_hook = { .leave = leave };
