#include "unwind/runtimes/hw-mono-frame.h"

#define WORD 8
#define LONGEST_INSTRUCTION 8

/* As instructions number them, and so as Mono's saved contexts do. */
enum {
  RSP = 4,
  RBP = 5,
  RIP = 16,
};

/* Where the fault handler leaves its copy of the registers, and the most it moves the stack by. */
#define FAULT_CONTEXT (UINT64_C (4) * WORD)
#define MAX_FAULT_FRAME 2048

static int32_t
read_number (const uint8_t *bytes, size_t size)
{
  int32_t number = (bytes[0] ^ 0x80) - 0x80;

  if (size == sizeof number)
    memcpy (&number, bytes, sizeof number);
  return number;
}

/* mov [rsp or rbp + distance], register */
static size_t
read_store (HwMonoFrame *self, const uint8_t *code)
{
  unsigned mode = code[2] >> 6, source = code[2] >> 3 & 7, base = code[2] & 7;
  size_t at = base == RSP ? 4 : 3;
  size_t size = mode == 2 ? 4 : mode;

  if (mode == 3 || (base == RSP ? code[3] != 0x24 : base != RBP || mode == 0))
    return 0;
  if (code[0] == 0x48 && source == RBP && base == RSP && self->saved_fp == 0)
    self->saved_fp = self->depth - (size > 0 ? read_number (code + at, size) : 0);
  return at + size;
}

/* Returns the instruction's length, or 0 if no prologue has it. */
static size_t
read_instruction (HwMonoFrame *self, const uint8_t *code)
{
  bool wide = code[0] == 0x48;

  if (code[0] == 0x55) { /* push rbp */
    self->depth += WORD;
    self->saved_fp = self->depth;
    return 1;
  }
  /* pop r11: a shared trampoline drops the address of the stub that called it. */
  if (code[0] == 0x41 && code[1] == 0x5b)
    return 2;
  if (wide && ((code[1] == 0x8b && code[2] == 0xec) || (code[1] == 0x89 && code[2] == 0xe5))) {
    self->base = self->depth; /* mov rbp, rsp */
    return 3;
  }
  if (wide && (code[1] == 0x83 || code[1] == 0x81) && code[2] == 0xec) { /* sub rsp, number */
    size_t size = code[1] == 0x83 ? 1 : 4;

    self->depth += read_number (code + 3, size);
    return 3 + size;
  }
  if (wide && code[1] == 0x85 && code[2] == 0x24 && code[3] == 0x24)
    return 4; /* test [rsp], rsp: touches each page of a large frame */
  return (wide || code[0] == 0x4c) && code[1] == 0x89 ? read_store (self, code) : 0;
}

HwMonoFrame
hw_mono_frame_read (const uint8_t *code, size_t size)
{
  HwMonoFrame self = { .depth = WORD };

  for (size_t at = 0, length = 1; at < size && length > 0; at += length) {
    uint8_t bytes[LONGEST_INSTRUCTION] = { 0 };
    HwMonoFrame before = self;

    memcpy (bytes, code + at, size - at < sizeof bytes ? size - at : sizeof bytes);
    length = read_instruction (&self, bytes);
    if (self.depth != before.depth || self.base != before.base || self.saved_fp != before.saved_fp)
      self.length = at + length;
  }
  return self;
}

/* Whether the frame has been taken down, and only the return or a tail call is left. */
static bool
is_leaving (const HwMonoFrame *self, const uint8_t *pc, size_t offset)
{
  const uint8_t *opcode = pc + ((*pc & 0xf0) == 0x40);
  size_t size = self->depth - WORD < 0x80 ? 1 : 4;

  if (*pc == 0xc3)
    return true;
  if (offset < LONGEST_INSTRUCTION ||
      (*opcode != 0xe9 && (*opcode != 0xff || (opcode[1] >> 3 & 7) != 4)))
    return false;
  if (self->base != 0)
    return pc[-1] == 0xc9 || (pc[-1] == 0x5d && pc[-3] == 0x65); /* leave, or lea and pop */
  pc -= 3 + size;
  return pc[0] == 0x48 && pc[2] == 0xc4 &&
         (uint32_t) read_number (pc + 3, size) == self->depth - WORD; /* add rsp, size */
}

bool
hw_mono_frame_leave (const HwMonoFrame *self, uintptr_t start, const HwUnwindFrame *frame,
                     HwRegisters *caller)
{
  const HwArch *arch = frame->arch;
  size_t offset = frame->registers.values[arch->pc] - start;
  const uint8_t *code = (const uint8_t *) start;
  HwMonoFrame now = *self;
  uint64_t top, pc, fp = 0;
  bool has_fp = hw_registers_get (&frame->registers, arch->fp, &fp);

  /* The thread is running this code, so it can be read. */
  if (frame->interrupted && offset < self->length)
    now = hw_mono_frame_read (code, offset);
  else if (frame->interrupted && is_leaving (self, code + offset, offset))
    now = (HwMonoFrame){ .depth = WORD };

  if (now.base != 0 && !has_fp)
    return false;
  top = now.base != 0 ? fp + now.base : frame->registers.values[arch->sp] + now.depth;
  if (!hw_unwind_read_word (frame, top - WORD, &pc) ||
      (now.saved_fp != 0 && !hw_unwind_read_word (frame, top - now.saved_fp, &fp)))
    return false;

  caller->known = 0;
  hw_registers_set (caller, arch->sp, top);
  hw_registers_set (caller, arch->pc, pc);
  if (has_fp || now.saved_fp != 0)
    hw_registers_set (caller, arch->fp, fp);
  return true;
}

void
hw_mono_frame_undo_fault (HwUnwindFrame *frame)
{
  const HwArch *arch = frame->arch;
  const HwUnwindView *stack = &frame->target->stack;
  uint64_t context = frame->registers.values[arch->sp] + FAULT_CONTEXT;
  uint64_t saved[RIP + 1];

  if (frame->interrupted || !hw_view_holds (stack, context, sizeof saved) ||
      hw_load_word (hw_view_at (stack, context + sizeof saved - WORD), WORD) !=
          frame->registers.values[arch->pc])
    return;

  memcpy (saved, hw_view_at (stack, context), sizeof saved);
  if (saved[RSP] > context + sizeof saved && saved[RSP] < context + MAX_FAULT_FRAME) {
    hw_registers_set (&frame->registers, arch->sp, saved[RSP]);
    hw_registers_set (&frame->registers, arch->fp, saved[RBP]);
    frame->interrupted = true;
  }
}

uintptr_t
hw_mono_frame_find_callee (const uint8_t *code)
{
  if (code[0] != 0xe8 && code[0] != 0xe9)
    return 0;
  return (uintptr_t) code + HW_MONO_CALL_SIZE + read_number (code + 1, 4);
}
