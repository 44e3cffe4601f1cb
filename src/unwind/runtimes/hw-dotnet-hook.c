/* Repairs the two places where .NET's frame pointers do not lead to the caller: a fault, and a
 * method that was replaced while it ran. Signal safe. */
#include "unwind/arch/x86/hw-x86.h"
#include "unwind/runtimes/hw-builtin-hooks.h"

#define MAX_REPLACED_FRAME 65536

/* A patchpoint is where a method may be swapped for optimised code. A counter in the frame is
 * compared with 0. While it is greater, a branch skips the passing of its address and the call. */
static bool
ends_with_x86_64_patchpoint (const uint8_t *end)
{
  for (uint8_t size = 11; size <= 18; size++) {
    const uint8_t *start = end - size;

    if (start[-3] == 0 && start[-2] == 0x7f && start[-1] == size &&
        (hw_x86_matches (start, "\x48\x8d\x7d") || hw_x86_matches (start, "\x48\x8d\xbd")))
      return true;
  }
  return false;
}

static HwSite
classify_site (const HwUnwindHook *self, const HwArch *arch, const uint8_t *code, HwSite site)
{
  if ((site == HW_SITE_CALL || site == HW_SITE_ENTRY) && arch->machine == EM_X86_64 &&
      ends_with_x86_64_patchpoint (code))
    return HW_SITE_RUNTIME;
  return site;
}

/* The new code builds its frame below the old one. Its link is a copy of the old frame's, and its
 * return address a leftover that points into the old code. This moves on to the real caller, whose
 * address lies beside the original link. */
static bool
skip_replaced_frame (HwUnwindFrame *frame)
{
  const HwArch *arch = frame->arch;
  uint64_t sp = frame->registers.values[arch->sp];
  uint64_t link, word, address;

  if (!hw_registers_get (&frame->registers, arch->fp, &link))
    return false;
  for (uint64_t at = sp; at < link && at - sp < MAX_REPLACED_FRAME; at += arch->word_size) {
    if (!hw_unwind_read_word (frame, at + (uint64_t) arch->frame_record.caller_fp, &word))
      return false;
    if (word == link &&
        hw_unwind_read_word (frame, at + (uint64_t) arch->frame_record.return_address, &address) &&
        hw_site_classify (frame, address) >= HW_SITE_CALL)
      return hw_unwind_follow_frame_pointer (frame, at);
  }
  return false;
}

static bool
repair (const HwUnwindHook *self, HwUnwindFrame *frame, const HwOddReturn *odd)
{
  /* A patchpoint calls the runtime's own code in earnest, but never compiled code. */
  if (odd->site == HW_SITE_RUNTIME)
    return hw_frame_word_module (odd->callee) == 0 && skip_replaced_frame (frame);

  /* A fault is handled under a made-up frame, whose entry leads to the very instruction. */
  frame->interrupted = odd->by_unusual_entry && !frame->module;
  return frame->interrupted;
}

const HwUnwindHook hw_dotnet_hook = { .classify_site = classify_site, .repair = repair };
