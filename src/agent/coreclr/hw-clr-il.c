#include "agent/coreclr/hw-clr-il.h"

#include "agent/coreclr/hw-clr-image.h"

#define HEADER_KIND_MASK 3
#define HEADER_TINY 2
#define TINY_MAX_STACK 8
#define FAT_HEADER_SIZE 12
#define SECTION_CLAUSES 0x01
#define SECTION_FAT 0x40
#define SMALL_CLAUSE_SIZE 12
#define TWO_BYTES 0xfe

/* Each row holds from its opcode up to the next row's. */
static const struct {
  uint16_t opcode;
  uint8_t operand_size;
  uint8_t flow;
} opcodes[] = {
  { 0x00, 0, HW_IL_PLAIN },    /* nop */
  { 0x0e, 1, HW_IL_PLAIN },    /* ldarg.s */
  { 0x14, 0, HW_IL_PLAIN },    /* ldnull */
  { 0x1f, 1, HW_IL_PLAIN },    /* ldc.i4.s */
  { 0x20, 4, HW_IL_PLAIN },    /* ldc.i4 */
  { 0x21, 8, HW_IL_PLAIN },    /* ldc.i8 */
  { 0x22, 4, HW_IL_PLAIN },    /* ldc.r4 */
  { 0x23, 8, HW_IL_PLAIN },    /* ldc.r8 */
  { 0x25, 0, HW_IL_PLAIN },    /* dup */
  { 0x27, 4, HW_IL_CALLS },    /* jmp */
  { 0x2a, 0, HW_IL_ENDS },     /* ret */
  { 0x2b, 1, HW_IL_BRANCHES }, /* br.s */
  { 0x38, 4, HW_IL_BRANCHES }, /* br */
  { 0x46, 0, HW_IL_THROWS },   /* ldind.i1 */
  { 0x58, 0, HW_IL_PLAIN },    /* add */
  { 0x5b, 0, HW_IL_THROWS },   /* div */
  { 0x5f, 0, HW_IL_PLAIN },    /* and */
  { 0x6f, 4, HW_IL_CALLS },    /* callvirt */
  { 0x70, 4, HW_IL_THROWS },   /* cpobj */
  { 0x72, 4, HW_IL_PLAIN },    /* ldstr */
  { 0x73, 4, HW_IL_CALLS },    /* newobj */
  { 0x74, 4, HW_IL_THROWS },   /* castclass */
  { 0x75, 4, HW_IL_PLAIN },    /* isinst */
  { 0x76, 0, HW_IL_PLAIN },    /* conv.r.un */
  { 0x79, 4, HW_IL_THROWS },   /* unbox */
  { 0x7a, 0, HW_IL_ENDS },     /* throw */
  { 0x7b, 4, HW_IL_THROWS },   /* ldfld */
  { 0x82, 0, HW_IL_THROWS },   /* conv.ovf.i1.un */
  { 0x8c, 4, HW_IL_PLAIN },    /* box */
  { 0x8d, 4, HW_IL_THROWS },   /* newarr */
  { 0x8e, 0, HW_IL_THROWS },   /* ldlen */
  { 0x8f, 4, HW_IL_THROWS },   /* ldelema */
  { 0x90, 0, HW_IL_THROWS },   /* ldelem.i1 */
  { 0xa3, 4, HW_IL_THROWS },   /* ldelem */
  { 0xb3, 0, HW_IL_THROWS },   /* conv.ovf.i1 */
  { 0xc2, 4, HW_IL_THROWS },   /* refanyval */
  { 0xc3, 0, HW_IL_THROWS },   /* ckfinite */
  { 0xc6, 4, HW_IL_PLAIN },    /* mkrefany */
  { 0xd1, 0, HW_IL_PLAIN },    /* conv.u2 */
  { 0xd4, 0, HW_IL_THROWS },   /* conv.ovf.i */
  { 0xdc, 0, HW_IL_ENDS },     /* endfinally */
  { 0xdd, 4, HW_IL_BRANCHES }, /* leave */
  { 0xde, 1, HW_IL_BRANCHES }, /* leave.s */
  { 0xdf, 0, HW_IL_THROWS },   /* stind.i */
  { 0xe0, 0, HW_IL_PLAIN },    /* conv.u */
  { 0xfe06, 4, HW_IL_PLAIN },  /* ldftn; the newobj after an ldvirtftn throws in its place */
  { 0xfe09, 2, HW_IL_PLAIN },  /* ldarg */
  { 0xfe0f, 0, HW_IL_PLAIN },  /* localloc */
  { 0xfe11, 0, HW_IL_ENDS },   /* endfilter */
  { 0xfe12, 1, HW_IL_PLAIN },  /* unaligned. */
  { 0xfe13, 0, HW_IL_PLAIN },  /* volatile. */
  { 0xfe15, 4, HW_IL_THROWS }, /* initobj */
  { 0xfe16, 4, HW_IL_PLAIN },  /* constrained. */
  { 0xfe17, 0, HW_IL_THROWS }, /* cpblk */
  { 0xfe19, 1, HW_IL_PLAIN },  /* no. */
  { 0xfe1a, 0, HW_IL_ENDS },   /* rethrow */
  { 0xfe1c, 4, HW_IL_PLAIN },  /* sizeof */
  { 0xfe1d, 0, HW_IL_PLAIN },  /* refanytype */
};

/* Compilers write one section, which has the clauses. */
static bool
read_section (HwIlBody *self, const uint8_t *end)
{
  const uint8_t *section = self->code + self->size;
  ptrdiff_t clause_size;

  section += -(uintptr_t) section % 4;
  if (end - section < 4 || (section[0] & ~SECTION_FAT) != SECTION_CLAUSES)
    return false;

  self->has_fat_clauses = (section[0] & SECTION_FAT) != 0;
  clause_size = self->has_fat_clauses ? sizeof (HwIlClause) : SMALL_CLAUSE_SIZE;
  self->clauses = section + 4;
  /* Some compilers leave the section's header out of its size. */
  self->n_clauses = hw_clr_peek (section + 1, self->has_fat_clauses ? 3 : 1) / clause_size;
  return self->n_clauses * clause_size <= end - self->clauses;
}

bool
hw_il_body_read (HwIlBody *self, HwClrId module, uint32_t method)
{
  const uint8_t *header = NULL;
  uint32_t size = 0;

  if (HW_CLR (GetILFunctionBody, module, method, (const void **) &header, &size) < 0 || size == 0)
    return false;

  if ((header[0] & HEADER_KIND_MASK) == HEADER_TINY) {
    *self = (HwIlBody){ header + 1, header[0] >> 2, .max_stack = TINY_MAX_STACK };
    return self->size < size;
  }
  if (size < FAT_HEADER_SIZE || header[1] >> 4 != FAT_HEADER_SIZE / 4)
    return false;

  *self =
      (HwIlBody){ header + FAT_HEADER_SIZE, hw_clr_peek (header + 4, 4), hw_clr_peek (header, 2),
                  hw_clr_peek (header + 2, 2), hw_clr_peek (header + 8, 4) };
  return self->size <= size - FAT_HEADER_SIZE &&
         ((self->flags & HW_IL_HAS_SECTIONS) == 0 || read_section (self, header + size));
}

HwIlClause
hw_il_body_get_clause (const HwIlBody *self, uint32_t index)
{
  const uint8_t *small = self->clauses + index * SMALL_CLAUSE_SIZE;

  if (self->has_fat_clauses)
    return ((const HwIlClause *) self->clauses)[index];
  return (HwIlClause){ hw_clr_peek (small, 2),
                       hw_clr_peek (small + 2, 2),
                       small[4],
                       hw_clr_peek (small + 5, 2),
                       small[7],
                       hw_clr_peek (small + 8, 4) };
}

bool
hw_il_body_next (const HwIlBody *self, HwIlInstruction *instruction)
{
  HwIlInstruction next = { .start = instruction->end };
  uint64_t end = next.start;
  size_t row = 0;

  if (end >= self->size)
    return false;
  next.opcode = self->code[end++];
  if (next.opcode == TWO_BYTES && end < self->size)
    next.opcode = TWO_BYTES << 8 | self->code[end++];

  while (row + 1 < sizeof opcodes / sizeof *opcodes && opcodes[row + 1].opcode <= next.opcode)
    row++;
  next.flow = opcodes[row].flow;
  next.n_targets = next.flow == HW_IL_BRANCHES;
  end += opcodes[row].operand_size;
  if (next.opcode == HW_IL_SWITCH && end <= self->size) {
    next.n_targets = hw_clr_peek (self->code + next.start + 1, 4);
    end += 4 * (uint64_t) next.n_targets;
  }
  if (end > self->size)
    return false;

  next.end = (uint32_t) end;
  *instruction = next;
  return true;
}

uint32_t
hw_il_body_get_target (const HwIlBody *self, const HwIlInstruction *branch, uint32_t index)
{
  const uint8_t *end = self->code + branch->end;

  if (branch->end - branch->start == 2)
    return branch->end + (int8_t) end[-1];
  return branch->end + hw_clr_peek (end - 4 * (size_t) (branch->n_targets - index), 4);
}

uint32_t
hw_il_body_get_token (const HwIlBody *self, const HwIlInstruction *call)
{
  return hw_clr_peek (self->code + call->end - 4, 4);
}

void *
hw_il_allocate (HwClrId module, uint32_t size)
{
  HwClrObject *allocator = NULL;
  void *body;

  if (HW_CLR (GetILFunctionBodyAllocator, module, &allocator) < 0)
    return NULL;
  body =
      ((void *(*) (HwClrObject *, uint32_t)) allocator->slots[HW_CLR_SLOT_Alloc]) (allocator, size);
  HW_CLR_ON (allocator, Release);
  return body;
}
