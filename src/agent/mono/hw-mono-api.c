#include "agent/mono/hw-mono-api.h"

#include <dlfcn.h>

HwMonoApi hw_mono;

void *
hw_mono_find (const char *name)
{
  return dlsym (RTLD_DEFAULT, name);
}

bool
hw_mono_api_load (void)
{
  bool whole = true;

#define LOAD(Result, name, parameters)                                                             \
  hw_mono.name = hw_mono_find ("mono_" #name);                                                     \
  whole &= hw_mono.name != NULL;
  HW_MONO_FUNCTIONS (LOAD)
#undef LOAD
  return whole;
}

bool
hw_mono_set_callback (MonoProfilerHandle handle, const char *setter, void (*callback) (void))
{
  void (*set) (MonoProfilerHandle, void (*) (void)) = hw_mono_find (setter);

  if (set != NULL)
    set (handle, callback);
  return set != NULL;
}
