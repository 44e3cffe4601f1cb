#include "unwind/hw-unwind.h"

#include "unwind/hw-cfa.h"
#include "unwind/hw-rule.h"
#include "unwind/hw-runs.h"

#define N_RECENT_MODULES 4
/* How often a walk may move to a lower address, as it does between stacks. This ends loops. */
#define MAX_STACK_SWITCHES 16
/* How near the end of the stack a null link must be to be its top, not a wiped frame. A null
 * frame pointer still has a frame's locals above it; a null return address has only padding. */
#define NULL_FP_REACH 512
#define NULL_RETURN_REACH 64

#define COLD __attribute__ ((noinline))

/* How a frame was left. From STEP_BY_TABLE on, its caller has been reached. */
typedef enum {
  STEP_NOT_TAKEN,
  STEP_FAILED,
  STEP_ROOT,
  STEP_BY_TABLE,
  STEP_BY_UNUSUAL_TABLE,
  STEP_BY_GUESS,
  STEP_BY_JUMP, /* a hook's, to another stack */
  STEP_TO_INTERRUPTED,
  STEP_NOT_BEGUN, /* the same, and the frame is left out */
} Step;

typedef struct {
  HwUnwindFrame frame;
  HwUnwindCache *cache;
  const HwUnwindModule *recent[N_RECENT_MODULES];
  unsigned n_found;
  unsigned n_switches;
  HwRuns *runs;
} Walk;

static inline bool
module_holds (const HwUnwindModule *module, uint64_t pc)
{
  return module && pc >= module->start && pc < module->end;
}

static const HwUnwindModule *
find_module (Walk *self, uint64_t pc)
{
  const HwUnwindTarget *target = self->frame.target;
  const HwUnwindModule *module;

  for (unsigned i = 0; i < N_RECENT_MODULES; i++)
    if (module_holds (self->recent[i], pc))
      return self->recent[i];

  module = target->find_module (target->data, pc);
  if (module)
    self->recent[self->n_found++ % N_RECENT_MODULES] = module;
  return module;
}

static inline HwRule *
find_rule (Walk *self, uint64_t pc)
{
  const HwUnwindModule *module = self->frame.module;

  if (!module_holds (module, pc))
    module = self->frame.module = find_module (self, pc);
  return hw_rule_lookup (
      self->cache, &self->frame,
      module ? hw_frame_word (module->id, pc - module->bias) : hw_frame_word (0, pc), pc);
}

/* Reading code can cost a system call, so the answer is kept. A refusal is not: a JIT may yet
 * write a call there. */
static HwSite
find_site (const HwUnwindFrame *frame, HwRule *rule, uint64_t return_address)
{
  HwSite site = rule->site;

  if (site == HW_SITE_UNREADABLE) {
    site = hw_site_classify (frame, return_address);
    if (site != HW_SITE_NONE)
      rule->site = site;
  }
  return site;
}

static bool
is_at_stack_top (const HwUnwindFrame *frame, uint64_t reach)
{
  const HwUnwindView *stack = &frame->target->stack;
  uint64_t sp = frame->registers.values[frame->arch->sp];

  return hw_view_holds (stack, sp, 0) && stack->end - sp <= reach;
}

/* Moves to @caller, if that is progress. */
static bool
move_to (Walk *self, const HwRegisters *caller, bool may_switch)
{
  HwUnwindFrame *frame = &self->frame;
  const HwUnwindView *stack = &frame->target->stack;
  uint64_t from = frame->registers.values[frame->arch->sp];
  uint64_t to = caller->values[frame->arch->sp];

  if (to <= from) {
    may_switch |= hw_view_holds (stack, from, 0) != hw_view_holds (stack, to, 0);
    if (!may_switch || ++self->n_switches > MAX_STACK_SWITCHES)
      return false;
  }
  frame->registers = *caller;
  return true;
}

static COLD Step
step_general (Walk *self, uint64_t pc)
{
  HwUnwindFrame *frame = &self->frame;
  HwRegisters caller;
  HwCfaRow row;
  HwFde fde;

  /* An interrupted frame may be in vfork, with no stack of its own, or half way through longjmp. */
  if (!frame->module || !hw_fde_find (&fde, frame->module, frame->arch->word_size, pc) ||
      !hw_cfa_row_find (&row, &fde, pc) || !hw_cfa_row_apply (&row, &fde, frame, &caller) ||
      !move_to (self, &caller, frame->interrupted || fde.is_signal_frame))
    return STEP_FAILED;
  return STEP_BY_UNUSUAL_TABLE;
}

/* A plain frame that is not wholly inside the view of the stack. */
static COLD Step
step_plain_slowly (Walk *self, const HwRule *rule, uint64_t cfa)
{
  HwUnwindFrame *frame = &self->frame;
  const HwArch *arch = frame->arch;
  HwRegisters caller = frame->registers;
  uint64_t word_size = arch->word_size;

  caller.known &= arch->preserved;
  hw_registers_set (&caller, arch->sp, cfa);
  hw_restore_register (frame, &caller, arch->pc, cfa - rule->return_slot * word_size);
  if (!(caller.known & HW_REGISTER_BIT (arch->pc)))
    return STEP_FAILED;
  for (unsigned i = 0; i < rule->n_saved; i++)
    hw_restore_register (frame, &caller, rule->saved[i].number,
                         cfa - rule->saved[i].slot * word_size);
  return move_to (self, &caller, frame->interrupted) ? STEP_BY_TABLE : STEP_FAILED;
}

static inline __attribute__ ((always_inline)) Step
step_plain_sized (Walk *self, const HwRule *rule, const HwArch *arch, size_t word_size)
{
  HwRegisters *registers = &self->frame.registers;
  const HwUnwindView *stack = &self->frame.target->stack;
  uint64_t cfa = registers->values[rule->cfa_register] + (uint64_t) rule->cfa_offset;
  uint64_t size = rule->depth * word_size;
  HwRegisterMask known = registers->known;
  const uint8_t *top;

  if (!(known & HW_REGISTER_BIT (rule->cfa_register)))
    return STEP_FAILED;
  if (cfa <= registers->values[arch->sp] || !hw_view_holds (stack, cfa - size, size))
    return step_plain_slowly (self, rule, cfa);

  top = hw_view_at (stack, cfa);
  known = (known & arch->preserved) | HW_REGISTER_BIT (arch->sp) | HW_REGISTER_BIT (arch->pc);
  for (unsigned i = 0; i < rule->n_saved; i++) {
    unsigned number = rule->saved[i].number;

    registers->values[number] = hw_load_word (top - rule->saved[i].slot * word_size, word_size);
    known |= HW_REGISTER_BIT (number);
  }
  registers->values[arch->sp] = cfa;
  registers->values[arch->pc] = hw_load_word (top - rule->return_slot * word_size, word_size);
  registers->known = known;
  return STEP_BY_TABLE;
}

/* With the size a constant, a slot costs no multiplication. */
static inline __attribute__ ((always_inline)) Step
step_plain (Walk *self, const HwRule *rule, const HwArch *arch)
{
  return arch->word_size == sizeof (uint64_t)
             ? step_plain_sized (self, rule, arch, sizeof (uint64_t))
             : step_plain_sized (self, rule, arch, sizeof (uint32_t));
}

static Step
step_frame_pointer (HwUnwindFrame *frame)
{
  uint64_t fp;

  if (!hw_registers_get (&frame->registers, frame->arch->fp, &fp))
    return STEP_FAILED;
  if (fp == 0)
    return is_at_stack_top (frame, NULL_FP_REACH) ? STEP_ROOT : STEP_FAILED;
  return hw_unwind_follow_frame_pointer (frame, fp) ? STEP_BY_GUESS : STEP_FAILED;
}

static COLD Step
step_by_hook (Walk *self, uint64_t pc, HwFrameWord *word)
{
  HwRegisters caller;

  caller.known = 0;
  switch (hw_hooks_leave (&self->frame, pc, word, &caller)) {
  case HW_LEAVE_NOT_MINE:
    return STEP_NOT_TAKEN;
  case HW_LEAVE_TO_CALLER:
    return move_to (self, &caller, false) ? STEP_BY_GUESS : STEP_FAILED;
  case HW_LEAVE_TO_OTHER_STACK:
    return move_to (self, &caller, true) ? STEP_BY_JUMP : STEP_FAILED;
  case HW_LEAVE_TO_INTERRUPTED:
    return move_to (self, &caller, false) ? STEP_TO_INTERRUPTED : STEP_FAILED;
  case HW_LEAVE_NOT_BEGUN:
    return move_to (self, &caller, true) ? STEP_NOT_BEGUN : STEP_FAILED;
  case HW_LEAVE_OUTERMOST:
    return STEP_ROOT;
  default:
    return STEP_FAILED;
  }
}

/* An interrupted frame may not have set up a frame pointer, and a module's code or a JIT's simplest
 * methods may never do so. The instructions are therefore read first. */
static COLD Step
step_without_entry (Walk *self, HwRule *cached, HwSite site)
{
  HwUnwindFrame *frame = &self->frame;
  const HwArch *arch = frame->arch;
  HwRule fresh = { 0 };
  /* A guess for an interrupted frame depends on its registers, and a JIT may rewrite its code. */
  HwRule *rule = frame->interrupted ? &fresh : cached;
  uint64_t fp;

  if (site == HW_SITE_ENTRY && hw_registers_get (&frame->registers, arch->fp, &fp) && fp == 0)
    return STEP_ROOT;

  if (!rule->guessed && (frame->interrupted || site != HW_SITE_UNREADABLE)) {
    HwCfaRow row;
    HwGuess guess = arch->guess_row (frame, &row);

    if (guess == HW_GUESS_ROOT)
      return STEP_ROOT;
    if (guess == HW_GUESS_ROW)
      hw_rule_set_row (rule, arch, &row);
    rule->guessed = true;
  }

  if (rule->depth == 0)
    return step_frame_pointer (frame);
  return step_plain (self, rule, arch) == STEP_FAILED ? STEP_FAILED : STEP_BY_GUESS;
}

/* Returns whether the frame was not what it seemed, and has been changed. */
static COLD bool
repair (HwUnwindFrame *frame, HwSite site, Step step, HwFrameWord callee)
{
  if (site == HW_SITE_SIGNAL)
    return frame->interrupted = frame->arch->signal_entry_may_start_late;
  return hw_hooks_repair (frame, &(HwOddReturn){ site, callee, step == STEP_BY_UNUSUAL_TABLE });
}

/* The walk has just left the last of @frames, whose stack pointer was @sp. This puts the runs that
 * are anchored in that frame before it, and returns the new number of frames. */
static COLD size_t
insert_runs (Walk *self, uint64_t sp, HwFrameWord *frames, size_t n_frames, size_t max_frames)
{
  const HwUnwindFrame *frame = &self->frame;
  const HwUnwindView *stack = &frame->target->stack;
  uint64_t end = frame->registers.values[frame->arch->sp];
  HwFrameWord native = frames[n_frames - 1];

  /* What lies between two stacks belongs to no frame. */
  if (hw_view_holds (stack, sp, 0) != hw_view_holds (stack, end, 0))
    return n_frames;

  /* Only a leaf has a red zone, but below any other frame the runs have been taken already. */
  n_frames--;
  n_frames += hw_runs_read (self->runs, frame, sp - frame->arch->red_zone, end, frames + n_frames,
                            max_frames - n_frames);
  if (n_frames < max_frames)
    frames[n_frames++] = native;
  return n_frames;
}

/* A stack is never left empty, since that stands for a sample that was lost. */
static COLD size_t
drop_hidden (HwFrameWord *frames, size_t n_frames, uint64_t pc)
{
  size_t n_kept = 0;

  for (size_t i = 0; i < n_frames; i++) {
    if (frames[i] != HW_FRAME_HIDDEN)
      frames[n_kept++] = frames[i];
  }
  if (n_kept == 0 && n_frames > 0)
    frames[n_kept++] = hw_frame_word (0, pc);
  return n_kept;
}

size_t
hw_unwind_walk (HwUnwindCache *cache, const HwUnwindTarget *target, const HwRegisters *registers,
                HwFrameWord *frames, size_t max_frames, bool *complete)
{
  const HwArch arch = target->arch ? *target->arch : hw_arch_native;
  const HwRegisterMask needed = HW_REGISTER_BIT (arch.sp) | HW_REGISTER_BIT (arch.pc);
  HwRuns runs;
  Walk self = { { &arch, target, NULL, *registers, true }, cache, .runs = &runs };
  HwUnwindFrame *frame = &self.frame;
  Step step = STEP_BY_TABLE;
  HwRule *rule = NULL;
  uint64_t last_pc = 0;
  size_t n_frames = 0;
  /* Frames whose code cannot be read are kept only if the walk goes on to reach known code. */
  size_t n_certain = 0;

  *complete = false;
  if ((registers->known & needed) != needed)
    return 0;
  hw_runs_init (&runs, frame);

  while (n_frames < max_frames) {
    uint64_t address = frame->registers.values[arch.pc];
    uint64_t sp = frame->registers.values[arch.sp];
    uint64_t pc = address - !frame->interrupted;
    HwSite site = HW_SITE_CALL;
    HwRuleKind kind;
    Step by_hook;

    if (!frame->interrupted && !hw_can_be_code (address)) {
      *complete = address == 0 && is_at_stack_top (frame, NULL_RETURN_REACH);
      break;
    }
    if (!rule || pc != last_pc)
      rule = find_rule (&self, pc);
    last_pc = pc;
    kind = rule->kind;
    frames[n_frames] = rule->key;
    if (target->stack_pointers)
      target->stack_pointers[n_frames] = sp;

    if (kind == HW_RULE_NO_ENTRY &&
        (by_hook = step_by_hook (&self, pc, &frames[n_frames])) != STEP_NOT_TAKEN) {
      n_certain = n_frames += by_hook != STEP_NOT_BEGUN;
      step = by_hook;
    } else {
      /* Only a table that leads to a table is taken on trust. */
      if ((step >= STEP_BY_GUESS || kind == HW_RULE_NO_ENTRY || rule->ends_fde) &&
          !frame->interrupted && kind != HW_RULE_SIGNAL) {
        site = find_site (frame, rule, address);
        if ((site == HW_SITE_NONE || site == HW_SITE_RUNTIME || site == HW_SITE_SIGNAL) &&
            repair (frame, site, step, frames[n_frames - 1]))
          continue;
        if (site == HW_SITE_NONE)
          break;
        if (site == HW_SITE_ROOT || site == HW_SITE_PLANTED)
          kind = HW_RULE_ROOT;
      }

      /* No call comes before a planted return address, and one less would name another function. */
      if (!frame->interrupted && (kind == HW_RULE_SIGNAL || site == HW_SITE_PLANTED))
        frames[n_frames]++;
      n_frames++;
      if (site != HW_SITE_UNREADABLE || kind != HW_RULE_NO_ENTRY)
        n_certain = n_frames;

      if (kind == HW_RULE_PLAIN)
        step = step_plain (&self, rule, &arch);
      else if (kind == HW_RULE_NO_ENTRY)
        step = step_without_entry (&self, rule, site);
      else
        step = kind == HW_RULE_ROOT ? STEP_ROOT : step_general (&self, pc);
    }

    if (step < STEP_BY_TABLE) {
      *complete = step == STEP_ROOT;
      break;
    }
    frame->interrupted = kind == HW_RULE_SIGNAL || step >= STEP_TO_INTERRUPTED;
    if (frame->registers.values[arch.sp] > runs.lowest_anchor && !frame->interrupted &&
        step != STEP_BY_JUMP) {
      size_t n_with_runs = insert_runs (&self, sp, frames, n_frames, max_frames);

      if (n_with_runs > n_frames)
        n_certain = n_frames = n_with_runs;
    }
  }

  if (target->last)
    *target->last = frame->registers;
  if (n_frames < max_frames) {
    *complete &= n_certain == n_frames;
    n_frames = n_certain;
  }
  if (hw_runs_are_left (&runs)) {
    if (!*complete)
      n_frames +=
          hw_runs_read (&runs, frame, 0, UINT64_MAX, frames + n_frames, max_frames - n_frames);
    *complete = false;
  }
  return target->hooks ? drop_hidden (frames, n_frames, registers->values[arch.pc]) : n_frames;
}
