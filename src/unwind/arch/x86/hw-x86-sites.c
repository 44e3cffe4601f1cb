/* Tells from the code around an address whether anything could return to it. */
#include "unwind/arch/x86/hw-x86.h"

#define MAX_CALL 7 /* without prefixes */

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

static bool
matches_any (const uint8_t *bytes, const char *const *patterns)
{
  for (; *patterns; patterns++)
    if (hw_x86_matches (bytes, *patterns))
      return true;
  return false;
}

HwSite
hw_x86_classify_site (const uint8_t *code, unsigned word_size, const HwX86Sites *sites)
{
  /* It may start with ENDBR. */
  if (hw_x86_matches (code + (hw_x86_matches (code, "\xf3\x0f\x1e?") ? 4 : 0), sites->planted))
    return HW_SITE_PLANTED;
  if (matches_any (code, sites->signal_returns))
    return HW_SITE_SIGNAL;
  if (!ends_with_call (code, word_size))
    return HW_SITE_NONE;
  if (matches_any (code - HW_X86_ROOT_LEAD, sites->roots))
    return HW_SITE_ROOT;

  for (const uint8_t *at = code - HW_SITE_BEFORE; at < code - 2; at++)
    if (hw_x86_matches (at, "\x31\xed")) /* xor %ebp, %ebp */
      return HW_SITE_ENTRY;
  return HW_SITE_CALL;
}
