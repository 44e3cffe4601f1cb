#include "agent/native/hw-next.h"

#include <dlfcn.h>
#include <stddef.h>

#define NAME(name) #name,

static const char *const names[] = { HW_NEXT_FUNCTIONS (NAME) };
static void *addresses[HW_N_NEXT];

static void *
find (HwNext function)
{
  void *address = dlsym (RTLD_NEXT, names[function]);

#ifdef __i386__
  /* Before glibc 2.36 that is the oldest version, whose attributes are not today's. */
  if (function == HW_NEXT_pthread_create &&
      address == dlvsym (RTLD_NEXT, names[function], "GLIBC_2.0"))
    return dlvsym (RTLD_NEXT, names[function], "GLIBC_2.1");
#endif
  return address;
}

/* A sanitizer may call a wrapper before any constructor has run. */
void *
hw_next_get (HwNext function)
{
  if (addresses[function] == NULL)
    addresses[function] = find (function);
  return addresses[function];
}

/* dlsym() takes a lock, so it must not be left for a signal handler or a forked child to call. */
__attribute__ ((constructor)) static void
find_all (void)
{
  for (HwNext function = 0; function < HW_N_NEXT; function++)
    hw_next_get (function);
}
