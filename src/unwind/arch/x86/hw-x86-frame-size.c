#include "unwind/arch/x86/hw-x86-frame-size.h"

#include "unwind/arch/x86/hw-x86.h"

#include <sys/param.h>

#define WORD 8
#define MAX_PARTS 8
#define MAX_STEPS (1 << 20)
#define MAX_FRAME (1 << 30)
#define MAX_ALIGNMENT 4096
/* Both GCC and Clang keep the end of a large frame here while they touch each of its pages. */
#define R11 11

/* Values of ModRM's middle field. */
enum {
  ADD = 0,
  AND = 4,
  SUB = 5,
  CMP = 7,
  PUSH = 6,
};

typedef enum {
  UNREACHED,
  FRAMELESS,
  FRAMED,
} Phase;

/* What holds before one instruction, on all the paths to it. Depths are below the frame pointer. */
typedef struct {
  int32_t depth;       /* the least that the stack pointer can have */
  int32_t slack;       /* how much more it can be, or HW_FRAME_SIZE_UNBOUNDED */
  int32_t probe_depth; /* that of r11, with the same slack; 0 if it is not known */
  uint8_t phase;
  uint8_t at_probe_test; /* the flags say whether the two are equal */
} State;

typedef struct {
  HwUnwindView code;
  State *states; /* for each byte */
} Part;

typedef struct {
  uint64_t *items;
  size_t length;
  size_t room;
} Addresses;

typedef struct {
  const HwUnwindTarget *target;
  uint64_t entry;
  Part parts[MAX_PARTS];
  unsigned n_parts;
  Addresses pending; /* those whose state has changed */
  unsigned n_steps;

  uint64_t wanted;
  State at_wanted;
  State at_switch;     /* of all the jumps through a register */
  State at_least_call; /* the one with the fewest arguments on the stack */
} Flow;

static void
give_up (Flow *self)
{
  self->n_steps = MAX_STEPS;
}

static void
append (Flow *self, Addresses *list, uint64_t address)
{
  if (list->length == list->room) {
    size_t room = MAX (2 * list->room, 64);
    uint64_t *items = reallocarray (list->items, room, sizeof *items);

    if (items == NULL) {
      give_up (self);
      return;
    }
    list->items = items;
    list->room = room;
  }
  list->items[list->length++] = address;
}

static void
add_part (Flow *self, HwCodeRange range)
{
  uint8_t *bytes = self->n_parts < MAX_PARTS ? hw_code_range_read (range, self->target) : NULL;
  State *states;

  if (bytes == NULL)
    return;
  if ((states = calloc (range.end - range.start, sizeof *states)) == NULL) {
    free (bytes);
    give_up (self);
    return;
  }
  self->parts[self->n_parts++] = (Part){ { range.start, range.end, bytes }, states };
}

static Part *
find_part (Flow *self, uint64_t address)
{
  for (unsigned i = 0; i < self->n_parts; i++) {
    if (hw_view_holds (&self->parts[i].code, address, 1))
      return &self->parts[i];
  }
  return NULL;
}

static bool
is_unbounded (const State *self)
{
  return self->slack == HW_FRAME_SIZE_UNBOUNDED;
}

/* Returns whether @self changed. A frameless path that meets one with a frame came through a call
 * that never returns. */
static bool
merge (State *self, const State *other)
{
  State old = *self;

  if (other->phase > self->phase) {
    *self = *other;
    return true;
  }
  if (other->phase != FRAMED)
    return false;

  if (self->depth != other->depth || self->slack != other->slack) {
    self->depth = MIN (self->depth, other->depth);
    self->slack = HW_FRAME_SIZE_UNBOUNDED;
  }
  if (self->probe_depth != other->probe_depth)
    self->probe_depth = 0;
  return self->depth != old.depth || self->slack != old.slack ||
         self->probe_depth != old.probe_depth;
}

static void
reach (Flow *self, uint64_t address, const State *state)
{
  Part *part = find_part (self, address);

  if (part != NULL && merge (&part->states[address - part->code.start], state))
    append (self, &self->pending, address);
}

/* A jump that leaves the function with the frame still up leads to its cold part. */
static void
jump (Flow *self, uint64_t address, const State *state)
{
  HwCodeRange range;

  if (state->phase == FRAMED && find_part (self, address) == NULL &&
      hw_code_range_find (&range, self->target, address))
    add_part (self, range);
  reach (self, address, state);
}

/* Once it is unbounded the depth stays, since later changes may be undone in ways we do not see. */
static void
grow (State *self, int64_t amount)
{
  if (self->phase != FRAMED || is_unbounded (self))
    return;
  if (self->depth + amount < 0 || self->depth + amount > MAX_FRAME)
    self->slack = HW_FRAME_SIZE_UNBOUNDED;
  else
    self->depth += (int32_t) amount;
}

static void
set_depth (State *self, int64_t depth)
{
  *self = (State){ .phase = FRAMED };
  grow (self, depth);
}

static int32_t
to_probe_depth (int64_t depth)
{
  return depth > 0 && depth <= MAX_FRAME ? (int32_t) depth : 0;
}

/* Follows @to = @from + @addend. */
static void
move (State *self, unsigned to, unsigned from, int64_t addend)
{
  if (to == HW_X86_BP && from == HW_X86_SP)
    set_depth (self, addend);
  else if (self->phase != FRAMED)
    return;
  else if (to == HW_X86_SP && from == HW_X86_SP)
    grow (self, -addend);
  else if (to == HW_X86_SP && from == HW_X86_BP)
    set_depth (self, -addend);
  else if (to == HW_X86_SP)
    self->slack = HW_FRAME_SIZE_UNBOUNDED;
  /* One is added, so that a depth of 0 can be told from none. */
  else if (to == R11 && from == HW_X86_SP)
    self->probe_depth = to_probe_depth (self->depth - addend + 1);
  else if (to == R11 && from == R11 && self->probe_depth != 0)
    self->probe_depth = to_probe_depth (self->probe_depth - addend);
  else if (to == R11)
    self->probe_depth = 0;
}

static void
apply_immediate (State *self, unsigned operand, const HwX86Instruction *in)
{
  if (in->group == ADD || in->group == SUB)
    move (self, operand, operand, in->group == ADD ? in->immediate : -in->immediate);
  else if (in->group == AND && operand == HW_X86_SP && self->slack == 0 && in->immediate < 0 &&
           in->immediate >= -MAX_ALIGNMENT)
    self->slack = (int32_t) ~in->immediate;
  else if (in->group != CMP)
    move (self, operand, HW_X86_NO_REGISTER, 0);
}

static void
apply_arithmetic (State *self, const HwX86Instruction *in)
{
  unsigned operand = in->in_memory ? HW_X86_NO_REGISTER : in->base;

  switch (in->opcode) {
  case 0x89:
    move (self, operand, in->reg, 0);
    break;
  case 0x8b:
    move (self, in->reg, operand, 0);
    break;
  case 0x8d:
    move (self, in->reg, in->indexed ? HW_X86_NO_REGISTER : in->base, in->displacement);
    break;
  case 0x81:
  case 0x83:
    apply_immediate (self, operand, in);
    break;
  case 0x39:
  case 0x3b:
    self->at_probe_test =
        (in->reg == R11 && operand == HW_X86_SP) || (in->reg == HW_X86_SP && operand == R11);
    break;
  case 0x00 ... 0x37: /* the second bit says which operand is written */
    move (self, in->opcode & 2 ? in->reg : operand, HW_X86_NO_REGISTER, 0);
    break;
  case 0x87: /* xchg */
    move (self, operand, HW_X86_NO_REGISTER, 0);
    __attribute__ ((fallthrough));
  case HW_X86_MAP_0F + 0x40 ... HW_X86_MAP_0F + 0x4f: /* cmov */
    move (self, in->reg, HW_X86_NO_REGISTER, 0);
    break;
  default:
    break;
  }
}

/* GCC aligns to 256 bytes, or to 65,536, by clearing the low part of the stack pointer. */
static void
apply_to_low_part (State *self, const HwX86Instruction *in)
{
  bool is_byte = in->rex != 0 && (in->rex & HW_X86_REX_B) == 0;
  bool is_operand = !in->in_memory && in->base == HW_X86_SP;

  if (self->phase != FRAMED)
    return;
  if (is_byte && (in->opcode == 0xb0 + HW_X86_SP || (in->opcode == 0x30 && is_operand)))
    self->slack = self->slack == 0 ? UINT8_MAX : HW_FRAME_SIZE_UNBOUNDED;
  else if (in->rex == 0 && (in->opcode == 0xb8 + HW_X86_SP || (in->opcode == 0x31 && is_operand)))
    self->slack = HW_FRAME_SIZE_UNBOUNDED;
}

static void
follow_call (Flow *self, State *state, const HwX86Instruction *in, uint64_t next)
{
  uint64_t callee = next + (uint64_t) in->immediate;

  state->probe_depth = 0;
  if (state->phase != FRAMED)
    return;

  if (next == self->wanted)
    merge (&self->at_wanted, state);
  if (self->at_least_call.phase != FRAMED || state->depth < self->at_least_call.depth)
    self->at_least_call.depth = state->depth;
  self->at_least_call.slack = MAX (self->at_least_call.slack, state->slack);
  self->at_least_call.phase = FRAMED;

  /* Mono calls a method's finally blocks, which share its frame. */
  if (in->opcode == 0xe8 && callee > self->entry && callee < self->parts[0].code.end) {
    State inside = *state;

    grow (&inside, WORD);
    reach (self, callee, &inside);
  }
}

static void
step (Flow *self, uint64_t address)
{
  const Part *part = find_part (self, address);
  State state = part->states[address - part->code.start];
  bool at_probe_test = state.at_probe_test && state.probe_depth != 0;
  HwViewCursor code = hw_view_cursor (&part->code, address);
  HwX86Instruction in;

  if (!hw_x86_decode (&in, &code, WORD))
    return;

  state.at_probe_test = false;
  if (hw_x86_is_call (&in)) {
    follow_call (self, &state, &in, code.at);
  } else if (at_probe_test && (in.opcode == 0x75 || in.opcode == HW_X86_MAP_0F + 0x85) &&
             in.immediate < 0) {
    /* The loop over the pages ends with the stack pointer at r11. */
    grow (&state, state.probe_depth - 1 - state.depth);
    state.probe_depth = 0;
  } else if (hw_x86_is_direct_jump (&in)) {
    state.probe_depth = 0;
    jump (self, code.at + (uint64_t) in.immediate, &state);
    if (in.opcode == 0xe9 || in.opcode == 0xeb)
      return;
  } else if (hw_x86_is_indirect_jump (&in)) {
    merge (&self->at_switch, &state);
    return;
  } else if (in.opcode == 0xc2 || in.opcode == 0xc3) {
    return;
  } else if (in.opcode == 0xc9 || (in.opcode == 0x5d && (in.rex & HW_X86_REX_B) == 0)) {
    state = (State){ .phase = FRAMELESS }; /* leave, or pop rbp */
  } else if ((in.opcode >= 0x50 && in.opcode <= 0x57) || in.opcode == 0x68 || in.opcode == 0x6a ||
             (in.opcode == 0xff && in.group == PUSH)) {
    grow (&state, WORD);
  } else if (in.opcode >= 0x58 && in.opcode <= 0x5f) {
    grow (&state, -WORD);
  } else if ((in.rex & HW_X86_REX_W) != 0) {
    apply_arithmetic (&state, &in);
  } else {
    apply_to_low_part (&state, &in);
  }

  if (code.at < code.end)
    reach (self, code.at, &state);
}

static void
run (Flow *self)
{
  while (self->pending.length > 0 && ++self->n_steps < MAX_STEPS)
    step (self, self->pending.items[--self->pending.length]);
}

static bool
is_padding (const HwX86Instruction *in)
{
  return in->opcode == 0x90 || in->opcode == HW_X86_MAP_0F + 0x1f;
}

/* A case of a switch has the frame of the jump. A landing pad has that of a call, less the
 * arguments. */
static const State *
get_body_state (const Flow *self)
{
  return self->at_switch.phase == FRAMED ? &self->at_switch : &self->at_least_call;
}

/* Starts from each piece of code that no direct jump leads to. */
static void
run_unreached (Flow *self)
{
  Addresses starts = { 0 };
  bool changed = true;

  for (const Part *part = self->parts; part < self->parts + self->n_parts; part++) {
    for (HwViewCursor code = hw_view_cursor (&part->code, part->code.start); code.at < code.end;) {
      uint64_t address = code.at;
      HwX86Instruction in;

      if (hw_x86_decode (&in, &code, WORD) && !is_padding (&in) &&
          part->states[address - part->code.start].phase == UNREACHED) {
        append (self, &starts, address);
        reach (self, address, get_body_state (self));
        run (self);
      }
    }
  }

  /* One case may call alloca() and loop round to the others. */
  while (changed && self->n_steps < MAX_STEPS) {
    for (size_t i = 0; i < starts.length; i++)
      reach (self, starts.items[i], get_body_state (self));
    changed = self->pending.length > 0;
    run (self);
  }
  free (starts.items);
}

bool
hw_x86_measure_frame (HwFrameSize *self, const HwUnwindTarget *target, HwCodeRange function,
                      uint64_t address)
{
  Flow flow = { .target = target, .entry = function.start, .wanted = address };
  const State *found = &flow.at_wanted;

  add_part (&flow, function);
  reach (&flow, function.start, &(State){ .phase = FRAMELESS });
  run (&flow);
  if (flow.at_switch.phase == FRAMELESS && get_body_state (&flow)->phase != FRAMED)
    flow.at_least_call.phase = FRAMELESS; /* each case has a prologue of its own */
  if (found->phase != FRAMED || flow.at_switch.phase == FRAMED)
    run_unreached (&flow);

  for (unsigned i = 0; i < flow.n_parts; i++) {
    free ((void *) flow.parts[i].code.bytes);
    free (flow.parts[i].states);
  }
  free (flow.pending.items);
  self->least = found->depth;
  self->most = is_unbounded (found) ? HW_FRAME_SIZE_UNBOUNDED : found->depth + found->slack;
  return found->phase == FRAMED && flow.n_steps < MAX_STEPS;
}
