#include "unwind/hw-expression.h"

enum {
  OP_ADDR = 0x03,
  OP_DEREF = 0x06,
  OP_CONST1U = 0x08,
  OP_CONST8S = 0x0f,
  OP_CONSTU = 0x10,
  OP_CONSTS = 0x11,
  OP_DUP = 0x12,
  OP_DROP = 0x13,
  OP_OVER = 0x14,
  OP_PICK = 0x15,
  OP_SWAP = 0x16,
  OP_ROT = 0x17,
  OP_ABS = 0x19,
  OP_AND = 0x1a,
  OP_DIV = 0x1b,
  OP_MINUS = 0x1c,
  OP_MOD = 0x1d,
  OP_MUL = 0x1e,
  OP_NEG = 0x1f,
  OP_NOT = 0x20,
  OP_OR = 0x21,
  OP_PLUS = 0x22,
  OP_PLUS_UCONST = 0x23,
  OP_SHL = 0x24,
  OP_SHR = 0x25,
  OP_SHRA = 0x26,
  OP_XOR = 0x27,
  OP_BRA = 0x28,
  OP_EQ = 0x29,
  OP_GE = 0x2a,
  OP_GT = 0x2b,
  OP_LE = 0x2c,
  OP_LT = 0x2d,
  OP_NE = 0x2e,
  OP_SKIP = 0x2f,
  OP_LIT0 = 0x30,
  OP_LIT31 = 0x4f,
  OP_REG0 = 0x50,
  OP_REG31 = 0x6f,
  OP_BREG0 = 0x70,
  OP_BREG31 = 0x8f,
  OP_REGX = 0x90,
  OP_BREGX = 0x92,
  OP_DEREF_SIZE = 0x94,
  OP_NOP = 0x96,
};

#define MAX_DEPTH 16
#define MAX_STEPS 256

/* Any fault fails @code, which ends the run. */
typedef struct {
  const HwUnwindFrame *frame;
  HwViewCursor code;
  uint64_t start;
  uint64_t stack[MAX_DEPTH];
  unsigned depth;
} Evaluator;

static uint64_t
fail (Evaluator *self)
{
  hw_view_cursor_fail (&self->code);
  return 0;
}

static void
push (Evaluator *self, uint64_t value)
{
  if (self->depth < MAX_DEPTH)
    self->stack[self->depth++] = self->frame->arch->word_size == 4 ? (uint32_t) value : value;
  else
    fail (self);
}

static uint64_t
pop (Evaluator *self)
{
  return self->depth > 0 ? self->stack[--self->depth] : fail (self);
}

static uint64_t
peek (Evaluator *self, unsigned below)
{
  return below < self->depth ? self->stack[self->depth - 1 - below] : fail (self);
}

/* Moves the top entry down past @count others. */
static void
sink (Evaluator *self, unsigned count)
{
  uint64_t top = peek (self, 0);

  if (count >= self->depth) {
    fail (self);
    return;
  }
  for (unsigned i = 1; i <= count; i++) {
    self->stack[self->depth - i] = self->stack[self->depth - i - 1];
    self->stack[self->depth - i - 1] = top;
  }
}

static int64_t
as_signed (const Evaluator *self, uint64_t value)
{
  return hw_sign_extend (value, self->frame->arch->word_size * 8U);
}

static uint64_t
get_register (Evaluator *self, uint64_t number)
{
  uint64_t value;

  return hw_registers_get (&self->frame->registers, number, &value) ? value : fail (self);
}

static void
push_based (Evaluator *self, uint64_t number)
{
  uint64_t base = get_register (self, number);

  push (self, base + (uint64_t) hw_view_cursor_sleb (&self->code));
}

static void
dereference (Evaluator *self, unsigned size)
{
  uint64_t address = pop (self);
  uint64_t value = 0;

  if (self->code.failed || size == 0 || size > sizeof value ||
      !hw_unwind_read (self->frame, address, &value, size))
    fail (self);
  push (self, value);
}

static void
branch (Evaluator *self, bool taken)
{
  int64_t distance = hw_view_cursor_signed (&self->code, 2);
  uint64_t to = self->code.at + (uint64_t) distance;

  if (self->code.failed || to < self->start || to > self->code.end)
    fail (self);
  else if (taken)
    self->code.at = to;
}

static uint64_t
combine (Evaluator *self, uint8_t opcode)
{
  uint64_t right = pop (self);
  uint64_t left = pop (self);
  int64_t signed_left = as_signed (self, left);
  int64_t signed_right = as_signed (self, right);

  switch (opcode) {
  case OP_AND:
    return left & right;
  case OP_OR:
    return left | right;
  case OP_XOR:
    return left ^ right;
  case OP_PLUS:
    return left + right;
  case OP_MINUS:
    return left - right;
  case OP_MUL:
    return left * right;
  case OP_DIV:
    if (signed_right == -1) /* the least number over -1 would trap */
      return -left;
    return signed_right != 0 ? (uint64_t) (signed_left / signed_right) : fail (self);
  case OP_MOD:
    return right != 0 ? left % right : fail (self);
  case OP_SHL:
    return right < 64 ? left << right : 0;
  case OP_SHR:
    return right < 64 ? left >> right : 0;
  case OP_SHRA:
    return (uint64_t) (signed_left >> (right < 64 ? right : 63));
  case OP_EQ:
    return left == right;
  case OP_NE:
    return left != right;
  case OP_GE:
    return signed_left >= signed_right;
  case OP_GT:
    return signed_left > signed_right;
  case OP_LE:
    return signed_left <= signed_right;
  case OP_LT:
    return signed_left < signed_right;
  default:
    return fail (self);
  }
}

static void
execute (Evaluator *self, uint8_t opcode)
{
  HwViewCursor *code = &self->code;
  unsigned word_size = self->frame->arch->word_size;
  unsigned size;
  uint64_t value;

  switch (opcode) {
  case OP_NOP:
    break;
  case OP_LIT0 ... OP_LIT31:
    push (self, opcode - OP_LIT0);
    break;
  case OP_CONST1U ... OP_CONST8S: /* unsigned and signed alternate */
    size = 1U << ((opcode - OP_CONST1U) / 2);
    value = hw_view_cursor_unsigned (code, size);
    push (self, opcode & 1 ? (uint64_t) hw_sign_extend (value, size * 8) : value);
    break;
  case OP_CONSTU:
  case OP_CONSTS:
    push (self, hw_view_cursor_leb128 (code, opcode == OP_CONSTS));
    break;
  case OP_ADDR:
    push (self, hw_view_cursor_unsigned (code, word_size));
    break;
  case OP_REG0 ... OP_REG31:
    push (self, get_register (self, opcode - OP_REG0));
    break;
  case OP_REGX:
    push (self, get_register (self, hw_view_cursor_uleb (code)));
    break;
  case OP_BREG0 ... OP_BREG31:
    push_based (self, opcode - OP_BREG0);
    break;
  case OP_BREGX:
    push_based (self, hw_view_cursor_uleb (code));
    break;
  case OP_DEREF:
    dereference (self, word_size);
    break;
  case OP_DEREF_SIZE:
    dereference (self, hw_view_cursor_byte (code));
    break;
  case OP_DUP:
  case OP_OVER:
    push (self, peek (self, opcode == OP_OVER));
    break;
  case OP_PICK:
    push (self, peek (self, hw_view_cursor_byte (code)));
    break;
  case OP_DROP:
    pop (self);
    break;
  case OP_SWAP:
    sink (self, 1);
    break;
  case OP_ROT:
    sink (self, 2);
    break;
  case OP_ABS:
    value = pop (self);
    push (self, as_signed (self, value) < 0 ? -value : value);
    break;
  case OP_NEG:
    push (self, -pop (self));
    break;
  case OP_NOT:
    push (self, ~pop (self));
    break;
  case OP_PLUS_UCONST:
    value = pop (self);
    push (self, value + hw_view_cursor_uleb (code));
    break;
  case OP_SKIP:
    branch (self, true);
    break;
  case OP_BRA:
    branch (self, pop (self) != 0);
    break;
  default:
    push (self, combine (self, opcode));
  }
}

bool
hw_expression_evaluate (HwViewCursor code, const HwUnwindFrame *frame, const uint64_t *initial,
                        uint64_t *result)
{
  Evaluator self = { .frame = frame, .code = code, .start = code.at };

  if (initial)
    push (&self, *initial);
  for (unsigned step = 0; self.code.at < self.code.end; step++) {
    if (step == MAX_STEPS)
      return false;
    execute (&self, hw_view_cursor_byte (&self.code));
  }
  *result = pop (&self);
  return !self.code.failed;
}
