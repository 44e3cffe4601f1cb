/* Leaves Go's frames, which have no unwind entries, by the frame sizes in its own table.
 *
 * A thread runs each goroutine on that one's stack, and C code, the vDSO and parts of the runtime
 * on a system stack. Where a goroutine waits for such a call, the walk crosses over to it. The
 * scheduler and signal handlers work for no goroutine, so their stacks end where they were entered.
 * Signal safe. */
#include "unwind/arch/x86/hw-x86.h"
#include "unwind/hw-cfa.h"
#include "unwind/runtimes/hw-builtin-hooks.h"
#include "unwind/runtimes/hw-go-table.h"
#include "wire/hw-prefix.h"

#define CALL_SIZE 5
#define LARGEST_RUNTIME_FRAME 4096
/* In the kernel's frame for a signal handler on x86-64, from its return address on. */
#define SIGNAL_FP 128
#define SIGNAL_SP 168
#define SIGNAL_PC 176

typedef enum {
  ORDINARY,
  OUTERMOST,
  HANDLES_SIGNALS,
  INJECTED, /* a signal handler made it look as if the interrupted code had called it */
  SCHEDULES,
  CALLS_C,
  CALLED_BY_C,
  MOVES_STACK,
} Role;

typedef struct {
  HwGoFunction function;
  uint64_t size; /* from the stack pointer up to the return address */
} GoFrame;

static bool
find_frame (const HwUnwindFrame *frame, uint64_t pc, GoFrame *found)
{
  const HwUnwindModule *module = frame->module;
  int32_t size;

  if (module == NULL || module->go == NULL ||
      !hw_go_table_find_function (module->go, pc - module->bias, &found->function))
    return false;
  size = hw_go_table_get_value (module->go, &found->function, found->function.frame_sizes,
                                pc - module->bias);
  found->size = (uint64_t) size;
  return size >= 0 && size < INT32_MAX / 2;
}

static Role
get_role (const HwGoTable *table, const HwGoFunction *function)
{
  static const struct {
    const char *name;
    Role role;
  } known[] = {
    { "runtime.asyncPreempt", INJECTED },
    { "runtime.sigpanic", INJECTED },
    { "runtime.sigpanic0", INJECTED },
    { "runtime.sigreturn", OUTERMOST },
    { "runtime.sigreturn__sigaction", OUTERMOST },
    { "runtime.sigtramp", HANDLES_SIGNALS },
    { "runtime.cgoSigtramp", HANDLES_SIGNALS },
    { "runtime.clone", SCHEDULES },
    { "runtime.mcall", SCHEDULES },
    { "runtime.morestack", SCHEDULES },
    { "gogo", SCHEDULES },
    { "runtime.asmcgocall", CALLS_C },
    { "runtime.cgocallback", CALLED_BY_C },
  };
  const char *name = hw_go_table_get_name (table, function->name);
  bool moves_stack = (function->flags & HW_GO_MOVES_STACK) != 0;

  for (size_t i = 0; name != NULL && i < sizeof known / sizeof *known; i++) {
    const char *rest = hw_prefix_skip (name, known[i].name);

    /* A wrapper for the other calling convention has the same name. */
    if (rest != NULL && *rest == '\0' && (moves_stack || known[i].role < SCHEDULES))
      return known[i].role;
  }
  if ((function->flags & HW_GO_OUTERMOST) != 0)
    return OUTERMOST;
  return moves_stack ? MOVES_STACK : ORDINARY;
}

/* A frame starts with its caller's frame pointer. Before Go 1.21, that is stored only after room
 * has been made for the whole frame. */
static bool
has_saved_fp (const HwUnwindFrame *frame, uint64_t pc, const GoFrame *go)
{
  uint8_t code[8];

  if (frame->arch->machine != EM_X86_64 || go->size == 0)
    return false;
  if (!hw_unwind_read (frame, pc, code, sizeof code))
    return true;
  return !(hw_x86_matches (code, "\x48\x89\x6c\x24") && code[4] == go->size - 8) &&
         !(hw_x86_matches (code, "\x48\x89\xac\x24") && hw_load_word (code + 4, 4) == go->size - 8);
}

static bool
find_row (const HwUnwindHook *self, const HwUnwindFrame *frame, uint64_t pc, HwCfaRow *row)
{
  const HwArch *arch = frame->arch;
  GoFrame go;

  if (!find_frame (frame, pc, &go) || get_role (frame->module->go, &go.function) != ORDINARY)
    return false;

  *row = (HwCfaRow){ { arch->sp, HW_COLUMN_IN_REGISTER }, (int32_t) go.size + arch->word_size };
  row->columns[arch->pc] = (HwCfaColumn){ -arch->word_size, HW_COLUMN_AT_OFFSET };
  if (has_saved_fp (frame, pc, &go))
    row->columns[arch->fp] = (HwCfaColumn){ -2 * arch->word_size, HW_COLUMN_AT_OFFSET };
  return true;
}

/* Finds the caller of a frame whose return address is at @slot. */
static bool
return_from (const HwUnwindFrame *frame, const GoFrame *go, uint64_t slot, HwRegisters *caller)
{
  const HwArch *arch = frame->arch;
  uint64_t pc, fp;

  if (!hw_unwind_read_word (frame, slot, &pc))
    return false;

  caller->known = 0;
  hw_registers_set (caller, arch->pc, pc);
  hw_registers_set (caller, arch->sp, slot + arch->word_size);
  if (go->size > 0 ? hw_unwind_read_word (frame, slot - arch->word_size, &fp)
                   : hw_registers_get (&frame->registers, arch->fp, &fp))
    hw_registers_set (caller, arch->fp, fp);
  return true;
}

/* The same for a slot that is a guess, which holds only if the caller did call this function. */
static bool
try_return_from (const HwUnwindFrame *frame, const GoFrame *go, uint64_t slot, HwRegisters *caller)
{
  uint8_t call[CALL_SIZE];
  uint64_t pc;

  if (!return_from (frame, go, slot, caller))
    return false;
  pc = caller->values[frame->arch->pc];
  return hw_unwind_read (frame, pc - sizeof call, call, sizeof call) && call[0] == 0xe8 &&
         pc + (uint64_t) hw_sign_extend (hw_load_word (call + 1, 4), 32) ==
             go->function.start + frame->module->bias;
}

/* A callback may have moved the goroutine's stack, and left the frame pointer behind. For the same
 * reason asmcgocall keeps the goroutine, and the depth of its stack pointer, side by side. */
static bool
return_from_c (const HwUnwindFrame *frame, const GoFrame *go, HwRegisters *caller)
{
  static const uint8_t places[] = { 0, 40 };
  uint64_t sp = frame->registers.values[frame->arch->sp];
  unsigned word_size = frame->arch->word_size;
  uint64_t depth, goroutine, top;

  for (size_t i = 0; i < sizeof places; i++) {
    uint64_t at = sp + places[i];

    /* A 32-bit one has the two words a little higher, above the argument. */
    if (word_size == 4)
      at += 4;
    if (hw_unwind_read_word (frame, at, &depth) &&
        hw_unwind_read_word (frame, at + word_size, &goroutine) &&
        hw_unwind_read_word (frame, goroutine + word_size, &top) &&
        try_return_from (frame, go, top - depth + go->size, caller))
      return true;
  }
  return false;
}

/* The frame pointer still points into the stack that was left: at the function's own frame or, if
 * it has none, at its caller's, whose size is not yet known. */
static bool
return_by_fp (const HwUnwindFrame *frame, const GoFrame *go, HwRegisters *caller)
{
  uint64_t fp, pc;
  GoFrame outer;

  if (frame->arch->machine != EM_X86_64 ||
      !hw_registers_get (&frame->registers, frame->arch->fp, &fp))
    return false;
  if (go->size > 0)
    return return_from (frame, go, fp + 8, caller);

  for (uint64_t size = 8;
       size <= LARGEST_RUNTIME_FRAME && hw_unwind_read_word (frame, fp - size, &pc); size += 8) {
    if (find_frame (frame, pc - 1, &outer) && outer.size == size &&
        try_return_from (frame, go, fp - size, caller))
      return true;
  }
  return false;
}

/* Without the system stack, the C frames are lost. But a callback's frame is laid on the goroutine
 * as if a stand-in for them had called it. */
static bool
skip_c_frames (const HwUnwindFrame *frame, const GoFrame *go, HwRegisters *caller)
{
  const HwArch *arch = frame->arch;
  GoFrame stand_in;

  if (!return_from (frame, go, frame->registers.values[arch->sp] + go->size, caller) ||
      !find_frame (frame, caller->values[arch->pc], &stand_in))
    return false;
  return (stand_in.function.flags & HW_GO_OUTERMOST) != 0 ||
         return_from (frame, &stand_in, caller->values[arch->sp] + stand_in.size, caller);
}

/* Fails unless the interrupted stack can be read. */
static bool
return_from_signal (const HwUnwindFrame *frame, uint64_t slot, HwRegisters *caller)
{
  const HwArch *arch = frame->arch;
  uint64_t fp, sp, pc, top;

  if (arch->machine != EM_X86_64 || !hw_unwind_read_word (frame, slot + SIGNAL_FP, &fp) ||
      !hw_unwind_read_word (frame, slot + SIGNAL_SP, &sp) ||
      !hw_unwind_read_word (frame, slot + SIGNAL_PC, &pc) || !hw_unwind_read_word (frame, sp, &top))
    return false;

  hw_registers_set (caller, arch->fp, fp);
  hw_registers_set (caller, arch->sp, sp);
  hw_registers_set (caller, arch->pc, pc);
  return true;
}

static HwLeaveResult
leave (const HwUnwindHook *self, HwUnwindFrame *frame, uint64_t pc, HwFrameWord *word,
       HwRegisters *caller)
{
  uint64_t slot;
  bool is_at_start;
  GoFrame go;
  Role role;

  if (!find_frame (frame, pc, &go))
    return HW_LEAVE_NOT_MINE;

  role = get_role (frame->module->go, &go.function);
  slot = frame->registers.values[frame->arch->sp] + go.size;
  /* A thread that loses its turn at a tick is often asked to yield before it is back. That signal
   * comes before the tick's, whose time is still that of the interrupted code. */
  is_at_start = frame->interrupted && pc - frame->module->bias == go.function.start;
  if (role == HANDLES_SIGNALS && is_at_start && return_from_signal (frame, slot, caller))
    return HW_LEAVE_NOT_BEGUN;
  if (role == OUTERMOST || role == HANDLES_SIGNALS)
    return HW_LEAVE_OUTERMOST;
  if (role == INJECTED && !return_from (frame, &go, slot, caller))
    return HW_LEAVE_LOST;
  if (role == INJECTED)
    return is_at_start ? HW_LEAVE_NOT_BEGUN : HW_LEAVE_TO_INTERRUPTED;
  /* It may not have left the stack yet, or be back on it. */
  if (frame->interrupted && try_return_from (frame, &go, slot, caller))
    return HW_LEAVE_TO_CALLER;
  if (role == SCHEDULES)
    return HW_LEAVE_OUTERMOST;

  if ((role == CALLS_C && return_from_c (frame, &go, caller)) ||
      return_by_fp (frame, &go, caller) ||
      (role == CALLED_BY_C && skip_c_frames (frame, &go, caller)))
    return HW_LEAVE_TO_OTHER_STACK;
  return HW_LEAVE_LOST;
}

/* Without the table, frames are left by their instructions. A goroutine's last returns to the
 * second byte of runtime.goexit. */
static HwSite
classify_site (const HwUnwindHook *self, const HwArch *arch, const uint8_t *code, HwSite site)
{
  if ((arch->machine == EM_X86_64 || arch->machine == EM_386) &&
      hw_x86_matches (code - 2, "\xcc\x90\xe8????\x90\xcc"))
    return HW_SITE_PLANTED;
  return site;
}

const HwUnwindHook hw_go_hook = {
  .find_row = find_row,
  .leave = leave,
  .classify_site = classify_site,
};
