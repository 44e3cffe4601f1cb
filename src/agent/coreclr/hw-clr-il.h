/* Reads a method's IL, as ECMA-335 lays it out in II.25.4 and partition III. The runtime has not
 * checked a body until it has compiled it. Call these from a callback. */
#pragma once

#include "agent/coreclr/hw-clr-api.h"

#define HW_IL_HAS_SECTIONS 0x8

typedef struct {
  const uint8_t *code;
  uint32_t size;
  uint32_t flags; /* these three as in a fat header */
  uint32_t max_stack;
  uint32_t locals;
  const uint8_t *clauses;
  uint32_t n_clauses;
  bool has_fat_clauses;
} HwIlBody;

/* As a fat section stores it. */
typedef struct {
  uint32_t flags;
  uint32_t try_start;
  uint32_t try_size;
  uint32_t handler_start;
  uint32_t handler_size;
  uint32_t filter; /* an offset with HW_IL_CLAUSE_FILTER, and otherwise a type */
} HwIlClause;

#define HW_IL_CLAUSE_FILTER 0x1

typedef enum {
  HW_IL_PLAIN,  /* the next instruction always follows */
  HW_IL_THROWS, /* it may throw */
  HW_IL_CALLS,  /* its operand is a method or a signature */
  HW_IL_BRANCHES,
  HW_IL_ENDS, /* it returns or throws, or ends a handler */
} HwIlFlow;

typedef struct {
  uint32_t start;
  uint32_t end;
  uint32_t opcode; /* 0xfe00 and up for one of two bytes */
  HwIlFlow flow;
  uint32_t n_targets;
} HwIlInstruction;

enum {
  HW_IL_SWITCH = 0x45
};

/* Fails for a method without IL, or with a damaged header. */
bool hw_il_body_read (HwIlBody *self, HwClrId module, uint32_t method);
HwIlClause hw_il_body_get_clause (const HwIlBody *self, uint32_t index);

/* Replaces @instruction, which starts as zero, with the next. Returns false at the end, and at one
 * that is damaged, in which case its end is short of the body's size. */
bool hw_il_body_next (const HwIlBody *self, HwIlInstruction *instruction);
/* The result is not checked against the body's size. */
uint32_t hw_il_body_get_target (const HwIlBody *self, const HwIlInstruction *branch,
                                uint32_t index);
uint32_t hw_il_body_get_token (const HwIlBody *self, const HwIlInstruction *call);

/* Returns room for a body for SetILFunctionBody, which lasts as long as @module, or NULL. */
void *hw_il_allocate (HwClrId module, uint32_t size);
