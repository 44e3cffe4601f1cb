#include "agent/coreclr/hw-clr-rewrite.h"

#include "agent/core/hw-arch.h"
#include "agent/coreclr/hw-clr-il.h"
#include "agent/coreclr/hw-clr-names.h"

#include <string.h>
#include <sys/mman.h>

#define OPEN_FOR_WRITING 1
#define METHOD_STATIC 0x10
#define FAT_HEADER 0x3003
#define FAT_HEADER_SIZE 12
#define FAT_CLAUSES 0x41
#define COUNTING_SIZE 16
#define LONG_BRANCH_SIZE 5
#define MAX_CODE_SIZE (16 * 1024 * 1024)
#define MAX_CLAUSES (0xffffff / sizeof (HwIlClause) - 1)

enum {
  OP_LDARG_0 = 0x02,
  OP_LDC_I8 = 0x21,
  OP_POP = 0x26,
  OP_CALL = 0x28,
  OP_RET = 0x2a,
  OP_BR_S = 0x2b,
  OP_BR = 0x38,
  OP_LDFLD = 0x7b,
  OP_LDFLDA = 0x7c,
  OP_LEAVE = 0xdd,
  OP_LEAVE_S = 0xde,
  OP_CONV_U = 0xe0,
  OP_TAIL = 0xfe14,
};

/* There is one for each byte of the old code, and one for its end. */
typedef struct {
  uint32_t moved_to; /* where its counting begins, if it has any */
  bool starts_instruction;
  bool starts_block;
  bool needs_return; /* a tail call comes before, and only a return may follow that */
} Place;

typedef struct {
  HwIlBody body;
  Place *places;
  HwClrIlMapEntry *map;
  uint32_t n_instructions;
  uint8_t *out;
} Rewriter;

static HwClrObject *
open_for_writing (HwClrId module, const HwClrGuid *interface)
{
  HwClrObject *metadata = NULL;

  return HW_CLR (GetModuleMetaData, module, OPEN_FOR_WRITING, interface, &metadata) == 0 ? metadata
                                                                                         : NULL;
}

/* A native function will not do: the runtime could never stop a loop whose only calls were those.
 */
uint32_t
hw_clr_rewrite_prepare (HwClrId module)
{
  static const HwClrGuid assembly_emit = {
    0x211ef15b, 0x5317, 0x4438, { 0xb1, 0x96, 0xde, 0xc8, 0x7b, 0x88, 0x76, 0x93 }
  };
  static const HwClrGuid emit = {
    0xba3fee4c, 0xecb9, 0x4e41, { 0x83, 0xb7, 0x18, 0x3f, 0xa4, 0x1c, 0xd8, 0x59 }
  };
  static const uint8_t key[] = { 0x7c, 0xec, 0x85, 0xd7, 0xbe, 0xa7, 0x79, 0x8e };
  static const uint8_t signature[] = { 0x00, 1, 0x0a, 0x10, 0x0a }; /* static long (ref long) */
  static const uint64_t any_version[7];
  HwClrObject *assemblies = open_for_writing (module, &assembly_emit);
  HwClrObject *members = open_for_writing (module, &emit);
  uint32_t library, type, method = 0;

  if (assemblies != NULL && members != NULL &&
      HW_CLR_ON (assemblies, DefineAssemblyRef, key, sizeof key, u"System.Private.CoreLib",
                 any_version, NULL, 0, 0, &library) >= 0 &&
      HW_CLR_ON (members, DefineTypeRefByName, library, u"System.Threading.Interlocked", &type) >=
          0)
    HW_CLR_ON (members, DefineMemberRef, type, u"Increment", signature, sizeof signature, &method);
  if (assemblies != NULL)
    HW_CLR_ON (assemblies, Release);
  if (members != NULL)
    HW_CLR_ON (members, Release);
  return method;
}

static bool
start_block (Rewriter *self, uint64_t offset)
{
  if (offset <= self->body.size)
    self->places[offset].starts_block = true;
  return offset <= self->body.size;
}

static bool
mark_targets (Rewriter *self)
{
  HwIlInstruction instruction = { 0 };
  bool is_sound = start_block (self, 0);

  while (hw_il_body_next (&self->body, &instruction)) {
    self->places[instruction.start].starts_instruction = true;
    for (uint32_t i = 0; i < instruction.n_targets; i++)
      is_sound &= start_block (self, hw_il_body_get_target (&self->body, &instruction, i));
  }
  for (uint32_t i = 0; i < self->body.n_clauses; i++) {
    HwIlClause clause = hw_il_body_get_clause (&self->body, i);

    is_sound &= start_block (self, clause.try_start) && start_block (self, clause.handler_start) &&
                start_block (self, (uint64_t) clause.try_start + clause.try_size) &&
                start_block (self, (uint64_t) clause.handler_start + clause.handler_size) &&
                ((clause.flags & HW_IL_CLAUSE_FILTER) == 0 || start_block (self, clause.filter));
  }
  for (uint32_t i = 0; i < self->body.size; i++)
    is_sound &= self->places[i].starts_instruction || !self->places[i].starts_block;
  return is_sound && instruction.end == self->body.size;
}

static uint32_t
measure (const HwIlInstruction *instruction)
{
  return instruction->flow == HW_IL_BRANCHES && instruction->opcode != HW_IL_SWITCH
             ? LONG_BRANCH_SIZE
             : instruction->end - instruction->start;
}

/* Ends a block after whatever may not go on to the next instruction, and gives each its place. */
static void
lay_out (Rewriter *self, bool has_this)
{
  HwIlInstruction instruction = { 0 };
  uint32_t size = 0, previous = 0;
  bool is_tail_call = false;

  for (; hw_il_body_next (&self->body, &instruction); previous = instruction.opcode) {
    Place *place = &self->places[instruction.start], *next = &self->places[instruction.end];
    bool reads_own_field = has_this && previous == OP_LDARG_0 && !place->starts_block &&
                           (instruction.opcode == OP_LDFLD || instruction.opcode == OP_LDFLDA);

    if (is_tail_call && instruction.flow == HW_IL_CALLS)
      next->needs_return = next->starts_block;
    else if (instruction.flow != HW_IL_PLAIN && !reads_own_field)
      next->starts_block = true;
    is_tail_call =
        instruction.opcode == OP_TAIL || (is_tail_call && instruction.flow == HW_IL_PLAIN);

    place->moved_to = size;
    self->map[self->n_instructions++] = (HwClrIlMapEntry){ instruction.start, size, true };
    size += (place->starts_block ? COUNTING_SIZE : 0) + measure (&instruction) + next->needs_return;
  }
  self->places[self->body.size].moved_to = size;
  start_block (self, self->body.size);
}

static void
put (Rewriter *self, uint64_t value, unsigned size)
{
  for (; size > 0; size--, value >>= 8)
    *self->out++ = (uint8_t) value;
}

static void
put_counting (Rewriter *self, uint64_t *counter, uint32_t increment)
{
  put (self, OP_LDC_I8, 1);
  put (self, (uintptr_t) counter, 8);
  put (self, OP_CONV_U, 1);
  put (self, OP_CALL, 1);
  put (self, increment, 4);
  put (self, OP_POP, 1);
}

static void
put_branch (Rewriter *self, const HwIlInstruction *branch)
{
  uint32_t opcode = branch->opcode;

  put (self,
       opcode == OP_LEAVE_S ? OP_LEAVE
       : opcode < OP_BR     ? opcode - OP_BR_S + OP_BR
                            : opcode,
       1);
  if (opcode == HW_IL_SWITCH)
    put (self, branch->n_targets, 4);
  for (uint32_t i = 0; i < branch->n_targets; i++)
    put (self,
         self->places[hw_il_body_get_target (&self->body, branch, i)].moved_to -
             self->places[branch->end].moved_to,
         4);
}

static void
put_code (Rewriter *self, uint32_t increment, HwClrCounterFunc get_counter, void *data)
{
  HwIlInstruction instruction = { 0 };

  while (hw_il_body_next (&self->body, &instruction)) {
    if (self->places[instruction.start].starts_block) {
      uint32_t end = instruction.end;

      while (!self->places[end].starts_block)
        end++;
      put_counting (self, get_counter (end, data), increment);
    }
    if (instruction.flow == HW_IL_BRANCHES) {
      put_branch (self, &instruction);
    } else {
      memcpy (self->out, self->body.code + instruction.start, measure (&instruction));
      self->out += measure (&instruction);
    }
    put (self, OP_RET, self->places[instruction.end].needs_return);
  }
}

static void
put_range (Rewriter *self, uint32_t start, uint32_t size)
{
  put (self, self->places[start].moved_to, 4);
  put (self, self->places[start + size].moved_to - self->places[start].moved_to, 4);
}

static void
put_clauses (Rewriter *self)
{
  put (self, 0, -(uintptr_t) self->out % 4);
  put (self, FAT_CLAUSES, 1);
  put (self, 4 + self->body.n_clauses * sizeof (HwIlClause), 3);
  for (uint32_t i = 0; i < self->body.n_clauses; i++) {
    HwIlClause clause = hw_il_body_get_clause (&self->body, i);
    bool has_filter = (clause.flags & HW_IL_CLAUSE_FILTER) != 0;

    put (self, clause.flags, 4);
    put_range (self, clause.try_start, clause.try_size);
    put_range (self, clause.handler_start, clause.handler_size);
    put (self, has_filter ? self->places[clause.filter].moved_to : clause.filter, 4);
  }
}

static void *
write_body (Rewriter *self, HwClrId module, uint32_t increment, HwClrCounterFunc get_counter,
            void *data)
{
  const HwIlBody *old = &self->body;
  uint32_t size = self->places[old->size].moved_to;
  void *body =
      hw_il_allocate (module, FAT_HEADER_SIZE + size + 8 + old->n_clauses * sizeof (HwIlClause));

  if ((self->out = body) == NULL)
    return NULL;

  put (self, old->flags | FAT_HEADER, 2);
  put (self, old->max_stack + (old->max_stack < UINT16_MAX), 2);
  put (self, size, 4);
  put (self, old->locals, 4);
  put_code (self, increment, get_counter, data);
  if ((old->flags & HW_IL_HAS_SECTIONS) != 0)
    put_clauses (self);
  return body;
}

void
hw_clr_rewrite (HwClrId function, HwClrId module, uint32_t method, uint32_t increment,
                HwClrCounterFunc get_counter, void *data)
{
  Rewriter self = { 0 };
  HwClrMethodRow row;
  size_t room;
  void *body;

  if (!hw_il_body_read (&self.body, module, method) || self.body.size > MAX_CODE_SIZE ||
      self.body.n_clauses > MAX_CLAUSES)
    return;
  room = (self.body.size + 1) * (sizeof *self.places + sizeof *self.map);
  self.places = hw_map (NULL, room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
  if (self.places == NULL)
    return;
  self.map = (HwClrIlMapEntry *) (self.places + self.body.size + 1);

  if (mark_targets (&self)) {
    lay_out (&self, hw_clr_read_method_row (module, method, &row) &&
                        (row.attributes & METHOD_STATIC) == 0);
    body = write_body (&self, module, increment, get_counter, data);
    /* The map keeps the lines of the program's own stack traces right. */
    if (body != NULL && HW_CLR (SetILFunctionBody, module, method, body) >= 0)
      HW_CLR (SetILInstrumentedCodeMap, function, true, self.n_instructions, self.map);
  }
  hw_syscall (SYS_munmap, self.places, room);
}
