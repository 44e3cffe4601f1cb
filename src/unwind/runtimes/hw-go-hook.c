/* Knows the outermost frame of a goroutine. The rest of Go's code is left by its instructions and
 * its frame pointers. Signal safe. */
#include "unwind/arch/x86/hw-x86.h"
#include "unwind/runtimes/hw-builtin-hooks.h"

/* A goroutine returns to the second byte of runtime.goexit. */
static HwSite
classify_site (const HwUnwindHook *self, const HwArch *arch, const uint8_t *code, HwSite site)
{
  if ((arch->machine == EM_X86_64 || arch->machine == EM_386) &&
      hw_x86_matches (code - 2, "\xcc\x90\xe8????\x90\xcc"))
    return HW_SITE_PLANTED;
  return site;
}

const HwUnwindHook hw_go_hook = { .classify_site = classify_site };
