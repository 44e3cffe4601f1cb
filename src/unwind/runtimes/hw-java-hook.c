/* Knows where Java's interpreter goes on after a call. It pushes such an address and jumps, so no
 * call comes before it. Signal safe. */
#include "unwind/arch/x86/hw-x86.h"
#include "unwind/runtimes/hw-builtin-hooks.h"

/* The code there takes the stack pointer back from its frame: as an address, or since Java 21 as a
 * distance. */
static HwSite
classify_site (const HwUnwindHook *self, const HwArch *arch, const uint8_t *code, HwSite site)
{
  if (site == HW_SITE_NONE && arch->machine == EM_X86_64 &&
      (hw_x86_matches (code, "\x48\x8b\x65\xf0\x48\xc7\x45\xf0") ||
       hw_x86_matches (code, "\x48\x8b\x4d\xf0\x48\x8d\x64\xcd")))
    return HW_SITE_CALL;
  return site;
}

const HwUnwindHook hw_java_hook = { .classify_site = classify_site };
