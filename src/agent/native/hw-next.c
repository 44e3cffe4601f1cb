#include "agent/native/hw-next.h"

#include <dlfcn.h>
#include <stddef.h>

#define NAME(name) #name,

static const char *const names[] = { HW_NEXT_FUNCTIONS (NAME) };
void *hw_next_addresses[HW_N_NEXT];

/* Before glibc 2.36, dlsym() gives the oldest version of a function, which behaves otherwise. */
static const struct {
  HwNext function;
  const char *oldest;
  const char *current;
} versions[] = {
#ifdef __i386__
  { HW_NEXT_pthread_create, "GLIBC_2.0", "GLIBC_2.1" },
  { HW_NEXT_popen, "GLIBC_2.0", "GLIBC_2.1" },
  { HW_NEXT_getrlimit, "GLIBC_2.0", "GLIBC_2.2" },
  { HW_NEXT_getrlimit64, "GLIBC_2.1", "GLIBC_2.2" },
  { HW_NEXT_setrlimit, "GLIBC_2.0", "GLIBC_2.2" },
  { HW_NEXT_posix_spawn, "GLIBC_2.2", "GLIBC_2.15" },
  { HW_NEXT_posix_spawnp, "GLIBC_2.2", "GLIBC_2.15" },
#else
  { HW_NEXT_posix_spawn, "GLIBC_2.2.5", "GLIBC_2.15" },
  { HW_NEXT_posix_spawnp, "GLIBC_2.2.5", "GLIBC_2.15" },
#endif
};

static void *
find (HwNext function)
{
  void *address = dlsym (RTLD_NEXT, names[function]);

  for (size_t i = 0; i < sizeof versions / sizeof *versions; i++) {
    if (versions[i].function == function &&
        address == dlvsym (RTLD_NEXT, names[function], versions[i].oldest))
      return dlvsym (RTLD_NEXT, names[function], versions[i].current);
  }
  return address;
}

/* A sanitizer may call a wrapper before any constructor has run. */
void *
hw_next_find (HwNext function)
{
  return hw_next_addresses[function] = find (function);
}

/* dlsym() takes a lock, so it must not be left for a signal handler or a forked child to call. */
__attribute__ ((constructor)) static void
find_all (void)
{
  for (HwNext function = 0; function < HW_N_NEXT; function++)
    hw_next_get (function);
}
