#include "engine/process/hw-call-sites.h"

#include "unwind/arch/x86/hw-x86.h"
#include "unwind/hw-hook.h"

#define WORD 8
#define CALL_SIZE 5
#define MAX_TAIL_CALLS 16
#define LOWEST_CODE 4096
/* A larger one would hold up the recorder. */
#define MAX_SEGMENT_SIZE ((guint64) 16 * 1024 * 1024)

gboolean
hw_call_site_is_believable (const HwUnwindTarget *target, guint64 address)
{
  HwUnwindFrame frame = { .arch = target->arch, .target = target };

  return address >= LOWEST_CODE && address >> HW_FRAME_OFFSET_BITS == 0 &&
         hw_site_classify (&frame, address) >= HW_SITE_CALL;
}

static gint64
get_distance (const guint8 *bytes)
{
  gint32 distance;

  memcpy (&distance, bytes, sizeof distance);
  return distance;
}

/* The same bytes may be the end of an indirect call, but then they hardly lead into the module. */
guint64
hw_call_site_get_callee (const HwUnwindTarget *target, guint64 address)
{
  const HwUnwindModule *module = target->find_module (target->data, address - 1);
  guint8 call[CALL_SIZE];
  guint64 callee;

  if (module == NULL || !target->read (target->data, address - CALL_SIZE, call, CALL_SIZE) ||
      call[0] != 0xe8)
    return 0;
  callee = address + (guint64) get_distance (call + 1);
  return callee >= module->start && callee < module->end ? callee : 0;
}

static gboolean
is_listed (const HwCodeRange *ranges, guint n_ranges, guint64 address)
{
  for (guint i = 0; i < n_ranges; i++) {
    if (hw_code_range_holds (ranges[i], address))
      return TRUE;
  }
  return FALSE;
}

gboolean
hw_call_can_reach (const HwUnwindTarget *target, guint64 callee, HwCodeRange function)
{
  HwCodeRange reached[MAX_TAIL_CALLS];
  guint n_reached = 1;

  if (hw_code_range_holds (function, callee) || !hw_code_range_find (&reached[0], target, callee))
    return TRUE;

  for (guint i = 0; i < n_reached; i++) {
    g_autofree guint8 *bytes = hw_code_range_read (reached[i], target);
    HwUnwindView view = { reached[i].start, reached[i].end, bytes };

    if (bytes == NULL)
      return TRUE;
    for (HwViewCursor code = hw_view_cursor (&view, view.start); code.at < code.end;) {
      HwX86Instruction in;
      guint64 to;

      if (!hw_x86_decode (&in, &code, WORD))
        continue;
      if (hw_x86_is_indirect_jump (&in))
        return TRUE;
      to = code.at + (guint64) in.immediate;
      if (hw_x86_is_direct_jump (&in) && !is_listed (reached, n_reached, to) &&
          (hw_code_range_holds (function, to) || n_reached == MAX_TAIL_CALLS ||
           !hw_code_range_find (&reached[n_reached++], target, to)))
        return TRUE;
    }
  }
  return FALSE;
}

/* Bytes may only look like a jump or a LEA, so the function around them is decoded to be sure. */
static gboolean
is_reference (const HwUnwindTarget *target, guint64 end)
{
  g_autofree guint8 *bytes = NULL;
  HwX86Instruction in = { 0 };
  HwCodeRange function;
  HwUnwindView view;
  HwViewCursor code;

  if (!hw_code_range_find (&function, target, end - 1) ||
      (bytes = hw_code_range_read (function, target)) == NULL)
    return TRUE;

  view = (HwUnwindView){ function.start, function.end, bytes };
  for (code = hw_view_cursor (&view, view.start); code.at < end && !code.failed;)
    hw_x86_decode (&in, &code, WORD);
  return code.failed ||
         (code.at == end &&
          (hw_x86_is_direct_jump (&in) || (in.opcode == 0x8d && in.base == HW_X86_FIXED_ADDRESS)));
}

/* By the two bytes before its distance. */
static gboolean
is_long_reference (const guint8 *operand)
{
  return operand[-1] == 0xe9 || (operand[-2] == 0x0f && (operand[-1] & 0xf0) == 0x80) ||
         (operand[-2] == 0x8d && (operand[-1] & 0xc7) == 0x05);
}

/* Looks for a jump to @start, or a LEA of it. */
static gboolean
code_refers_to (const HwUnwindTarget *target, const HwUnwindView *code, guint64 start)
{
  for (guint64 at = code->start + 2; at < code->end; at++) {
    const guint8 *operand = hw_view_at (code, at);

    if (at + 1 + (guint64) (gint8) operand[0] == start &&
        (operand[-1] == 0xeb || (operand[-1] & 0xf0) == 0x70) && is_reference (target, at + 1))
      return TRUE;
    if (code->end - at >= 4 && at + 4 + (guint64) get_distance (operand) == start &&
        is_long_reference (operand) && is_reference (target, at + 4))
      return TRUE;
  }
  return FALSE;
}

gboolean
hw_function_is_only_called (const HwUnwindTarget *target, HwElf *file, guint64 bias,
                            guint64 address)
{
  guint64 start = address - bias;
  /* Code at a fixed address may hold it in 32 bits. */
  gsize address_size = file->header.e_type == ET_EXEC ? 4 : WORD;
  GElf_Phdr segment;

  if (start == file->header.e_entry)
    return FALSE;

  for (int i = 0; gelf_getphdr (file->elf, i, &segment) != NULL; i++) {
    HwUnwindView view = { bias + segment.p_vaddr, bias + segment.p_vaddr + segment.p_filesz };

    if (segment.p_type != PT_LOAD)
      continue;
    if (segment.p_filesz > MAX_SEGMENT_SIZE || segment.p_offset > file->image->size ||
        segment.p_filesz > file->image->size - segment.p_offset || view.end < view.start)
      return FALSE;

    /* This finds it in a table of pointers, a relocation or the exported symbols. */
    view.bytes = file->image->data + segment.p_offset;
    if (memmem (view.bytes, segment.p_filesz, &start, address_size) != NULL ||
        ((segment.p_flags & PF_X) != 0 && code_refers_to (target, &view, address)))
      return FALSE;
  }
  return TRUE;
}
