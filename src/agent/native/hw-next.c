#include "agent/native/hw-next.h"

#include <dlfcn.h>
#include <stddef.h>

#define NAME(name) #name,

static const char *const names[] = { HW_NEXT_FUNCTIONS (NAME) };
static void *addresses[HW_N_NEXT];

/* A sanitizer may call a wrapper before any constructor has run. */
void *
hw_next_get (HwNext function)
{
  if (addresses[function] == NULL)
    addresses[function] = dlsym (RTLD_NEXT, names[function]);
  return addresses[function];
}

/* dlsym() takes a lock, so it must not be left for a signal handler or a forked child to call. */
__attribute__ ((constructor)) static void
find_all (void)
{
  for (HwNext function = 0; function < HW_N_NEXT; function++)
    hw_next_get (function);
}
