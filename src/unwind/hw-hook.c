#include "unwind/hw-hook.h"

static const HwUnwindHook *const no_hooks[] = { NULL };

static const HwUnwindHook *const *
get_hooks (const HwUnwindFrame *frame)
{
  return frame->target->hooks ? frame->target->hooks : no_hooks;
}

bool
hw_hooks_find_row (const HwUnwindFrame *frame, uint64_t pc, HwCfaRow *row)
{
  for (const HwUnwindHook *const *at = hw_builtin_hooks; *at; at++)
    if ((*at)->find_row && (*at)->find_row (*at, frame, pc, row))
      return true;
  return false;
}

static HwLeaveResult
leave (const HwUnwindHook *const *hooks, HwUnwindFrame *frame, uint64_t pc, HwFrameWord *word,
       HwRegisters *caller)
{
  HwLeaveResult result = HW_LEAVE_NOT_MINE;

  for (; *hooks && result == HW_LEAVE_NOT_MINE; hooks++)
    if ((*hooks)->leave)
      result = (*hooks)->leave (*hooks, frame, pc, word, caller);
  return result;
}

HwLeaveResult
hw_hooks_leave (HwUnwindFrame *frame, uint64_t pc, HwFrameWord *word, HwRegisters *caller)
{
  HwLeaveResult result = leave (get_hooks (frame), frame, pc, word, caller);

  return result == HW_LEAVE_NOT_MINE ? leave (hw_builtin_hooks, frame, pc, word, caller) : result;
}

static bool
repair (const HwUnwindHook *const *hooks, HwUnwindFrame *frame, const HwOddReturn *odd)
{
  for (; *hooks; hooks++)
    if ((*hooks)->repair && (*hooks)->repair (*hooks, frame, odd))
      return true;
  return false;
}

bool
hw_hooks_repair (HwUnwindFrame *frame, const HwOddReturn *odd)
{
  return repair (get_hooks (frame), frame, odd) || repair (hw_builtin_hooks, frame, odd);
}

static HwSite
refine (const HwUnwindHook *const *hooks, const HwArch *arch, const uint8_t *code, HwSite site)
{
  for (; *hooks; hooks++)
    if ((*hooks)->classify_site)
      site = (*hooks)->classify_site (*hooks, arch, code, site);
  return site;
}

HwSite
hw_site_classify (const HwUnwindFrame *frame, uint64_t address)
{
  const HwArch *arch = frame->arch;
  uint8_t bytes[HW_SITE_BEFORE + HW_SITE_AFTER];
  const uint8_t *code = bytes + HW_SITE_BEFORE;
  HwSite site;

  /* A pointer into the stack is the commonest garbage, and data can look like a call. */
  if (hw_view_holds (&frame->target->stack, address, 0))
    return HW_SITE_NONE;
  if (!hw_unwind_read_code (frame, address - HW_SITE_BEFORE, address - 1, bytes, sizeof bytes))
    return HW_SITE_UNREADABLE;

  site = refine (get_hooks (frame), arch, code, arch->classify_site (code));
  return refine (hw_builtin_hooks, arch, code, site);
}
