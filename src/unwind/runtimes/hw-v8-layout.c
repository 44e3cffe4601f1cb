#include "unwind/runtimes/hw-v8-layout.h"

#include <stddef.h>

/* Each row has been checked against that release of Node.js, by the tests that record it. */
static const struct {
  uint8_t major, minor;
  uint8_t shared_name, bytecode_positions, code_deopt, n_entry_flags;
} versions[] = {
  { 10, 2, 16, 32, 16, 1 }, /* 18 */
  { 11, 3, 16, 32, 16, 1 }, /* 20 */
  { 12, 4, 16, 24, 8, 1 },  /* 22 */
  { 13, 6, 24, 24, 8, 1 },  /* 24 */
  { 14, 1, 24, 24, 8, 2 },  /* 25 */
  { 14, 6, 24, 24, 8, 2 },  /* 26 */
};

bool
hw_v8_layout_complete (HwV8Layout *self)
{
  /* A build that compresses its pointers has another layout. */
  if (self->tagged_size != sizeof (uint64_t) || self->shared_type == 0)
    return false;

  for (size_t i = 0; i < sizeof versions / sizeof *versions; i++) {
    if (versions[i].major != self->major || versions[i].minor != self->minor)
      continue;
    self->shared_name = versions[i].shared_name;
    self->shared_script = self->shared_name + 16;
    self->bytecode_positions = versions[i].bytecode_positions;
    self->code_deopt = versions[i].code_deopt;
    self->code_stream = 32;
    self->n_entry_flags = versions[i].n_entry_flags;
    if (self->inlining_index == 0) {
      self->literals_index = 2;
      self->inlining_index = 7;
    }
    return true;
  }
  return false;
}
