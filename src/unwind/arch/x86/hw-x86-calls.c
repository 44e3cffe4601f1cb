/* Which calls can have led to an x86-64 function, as far as the machine code tells. */
#include "unwind/arch/x86/hw-x86-frame-size.h"
#include "unwind/arch/x86/hw-x86.h"

#define WORD 8
#define CALL_SIZE 5
#define MAX_TAIL_CALLS 16

static int64_t
get_distance (const uint8_t *bytes)
{
  int32_t distance;

  memcpy (&distance, bytes, sizeof distance);
  return distance;
}

/* The same bytes may be the end of an indirect call, but then they hardly lead into the module. */
static uint64_t
get_callee (const HwUnwindTarget *target, uint64_t address)
{
  const HwUnwindModule *module = target->find_module (target->data, address - 1);
  uint8_t call[CALL_SIZE];
  uint64_t callee;

  if (module == NULL || !target->read (target->data, address - CALL_SIZE, call, CALL_SIZE) ||
      call[0] != 0xe8)
    return 0;
  callee = address + (uint64_t) get_distance (call + 1);
  return callee >= module->start && callee < module->end ? callee : 0;
}

static bool
is_listed (const HwCodeRange *ranges, unsigned n_ranges, uint64_t address)
{
  for (unsigned i = 0; i < n_ranges; i++) {
    if (hw_code_range_holds (ranges[i], address))
      return true;
  }
  return false;
}

static bool
can_reach (const HwUnwindTarget *target, uint64_t callee, HwCodeRange function)
{
  HwCodeRange reached[MAX_TAIL_CALLS];
  unsigned n_reached = 1;

  if (hw_code_range_holds (function, callee) || !hw_code_range_find (&reached[0], target, callee))
    return true;

  for (unsigned i = 0; i < n_reached; i++) {
    HW_AUTO_FREE uint8_t *bytes = hw_code_range_read (reached[i], target);
    HwUnwindView view = { reached[i].start, reached[i].end, bytes };

    if (bytes == NULL)
      return true;
    for (HwViewCursor code = hw_view_cursor (&view, view.start); code.at < code.end;) {
      HwX86Instruction in;
      uint64_t to;

      if (!hw_x86_decode (&in, &code, WORD))
        continue;
      if (hw_x86_is_indirect_jump (&in))
        return true;
      to = code.at + (uint64_t) in.immediate;
      if (hw_x86_is_direct_jump (&in) && !is_listed (reached, n_reached, to) &&
          (hw_code_range_holds (function, to) || n_reached == MAX_TAIL_CALLS ||
           !hw_code_range_find (&reached[n_reached++], target, to)))
        return true;
    }
  }
  return false;
}

/* Bytes may only look like a jump or a LEA, so the function around them is decoded to be sure. */
static bool
is_reference (const HwUnwindTarget *target, uint64_t end)
{
  HW_AUTO_FREE uint8_t *bytes = NULL;
  HwX86Instruction in = { 0 };
  HwCodeRange function;
  HwUnwindView view;
  HwViewCursor code;

  if (!hw_code_range_find (&function, target, end - 1) ||
      (bytes = hw_code_range_read (function, target)) == NULL)
    return true;

  view = (HwUnwindView){ function.start, function.end, bytes };
  for (code = hw_view_cursor (&view, view.start); code.at < end && !code.failed;)
    hw_x86_decode (&in, &code, WORD);
  return code.failed ||
         (code.at == end &&
          (hw_x86_is_direct_jump (&in) || (in.opcode == 0x8d && in.base == HW_X86_FIXED_ADDRESS)));
}

/* By the two bytes before its distance. */
static bool
is_long_reference (const uint8_t *operand)
{
  return operand[-1] == 0xe9 || (operand[-2] == 0x0f && (operand[-1] & 0xf0) == 0x80) ||
         (operand[-2] == 0x8d && (operand[-1] & 0xc7) == 0x05);
}

/* Looks for a jump to @start, or a LEA of it. */
static bool
code_refers_to (const HwUnwindTarget *target, const HwUnwindView *code, uint64_t start)
{
  for (uint64_t at = code->start + 2; at < code->end; at++) {
    const uint8_t *operand = hw_view_at (code, at);

    if (at + 1 + (uint64_t) (int8_t) operand[0] == start &&
        (operand[-1] == 0xeb || (operand[-1] & 0xf0) == 0x70) && is_reference (target, at + 1))
      return true;
    if (code->end - at >= 4 && at + 4 + (uint64_t) get_distance (operand) == start &&
        is_long_reference (operand) && is_reference (target, at + 4))
      return true;
  }
  return false;
}

const HwCodeAnalysis hw_code_analysis_x86_64 = {
  .measure_frame = hw_x86_measure_frame,
  .get_callee = get_callee,
  .can_reach = can_reach,
  .refers_to = code_refers_to,
};
