/* Tells from the code around an address whether anything could return to it. */
#include "unwind/x86/hw-x86.h"

#define SMALLEST_PAGE 4096
#define SITE_BEFORE 32
#define SITE_AFTER 16
#define MAX_CALL 7 /* without prefixes */

bool
hw_x86_read_code (const HwUnwindFrame *frame, uint64_t start, uint64_t anchor, uint8_t *bytes,
                  size_t size)
{
  uint64_t page = anchor & -(uint64_t) SMALLEST_PAGE;
  uint64_t first = start > page ? start : page;
  uint64_t end = start + size < page + SMALLEST_PAGE ? start + size : page + SMALLEST_PAGE;

  if (hw_unwind_read (frame, start, bytes, size))
    return true;
  memset (bytes, 0xcc, size);
  return first >= start && first < end && end - first < size &&
         hw_unwind_read (frame, first, bytes + (first - start), end - first);
}

bool
hw_x86_matches (const uint8_t *bytes, const char *pattern)
{
  for (; *pattern; pattern++, bytes++)
    if (*pattern != '?' && (uint8_t) *pattern != *bytes)
      return false;
  return true;
}

static bool
ends_with_call (const uint8_t *end, unsigned word_size)
{
  HwUnwindView view = { 0, MAX_CALL, end - MAX_CALL };

  for (unsigned start = 0; start < MAX_CALL; start++) {
    HwViewCursor code = hw_view_cursor (&view, start);
    HwX86Instruction instruction;

    if (hw_x86_decode (&instruction, &code, word_size) && hw_x86_is_call (&instruction) &&
        code.at == view.end)
      return true;
  }
  return false;
}

/* A counter in the frame is compared with 0. While it is greater, a branch skips the passing of its
 * address and the call. */
static bool
ends_with_patchpoint (const uint8_t *end)
{
  for (uint8_t size = 11; size <= 18; size++) {
    const uint8_t *start = end - size;

    if (start[-3] == 0 && start[-2] == 0x7f && start[-1] == size &&
        (hw_x86_matches (start, "\x48\x8d\x7d") || hw_x86_matches (start, "\x48\x8d\xbd")))
      return true;
  }
  return false;
}

static bool
matches_any (const uint8_t *bytes, const char *const *patterns)
{
  for (; *patterns; patterns++)
    if (hw_x86_matches (bytes, *patterns))
      return true;
  return false;
}

HwSite
hw_x86_classify_site (const HwUnwindFrame *frame, uint64_t address, const HwX86Sites *sites)
{
  uint8_t bytes[SITE_BEFORE + SITE_AFTER];
  const uint8_t *at = bytes + SITE_BEFORE;

  /* A pointer into the stack is the commonest garbage, and data can look like a call. */
  if (hw_view_holds (&frame->target->stack, address, 0))
    return HW_SITE_NONE;
  if (!hw_x86_read_code (frame, address - SITE_BEFORE, address - 1, bytes, sizeof bytes))
    return HW_SITE_UNREADABLE;

  /* It may start with ENDBR. */
  if (hw_x86_matches (at + (hw_x86_matches (at, "\xf3\x0f\x1e?") ? 4 : 0), sites->planted))
    return HW_SITE_PLANTED;
  /* A goroutine returns to the second byte of runtime.goexit. */
  if (hw_x86_matches (at - 2, "\xcc\x90\xe8????\x90\xcc"))
    return HW_SITE_PLANTED;
  if (matches_any (at, sites->signal_returns))
    return HW_SITE_SIGNAL;
  if (!ends_with_call (at, frame->arch->word_size))
    return HW_SITE_NONE;
  if (matches_any (at - HW_X86_ROOT_LEAD, sites->roots))
    return HW_SITE_ROOT;

  if (ends_with_patchpoint (at))
    return HW_SITE_PATCHPOINT;

  for (unsigned i = 0; i < SITE_BEFORE - 2; i++)
    if (hw_x86_matches (bytes + i, "\x31\xed")) /* xor %ebp, %ebp */
      return HW_SITE_ENTRY;
  return HW_SITE_CALL;
}
