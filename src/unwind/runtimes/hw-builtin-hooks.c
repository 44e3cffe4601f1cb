#include "unwind/runtimes/hw-builtin-hooks.h"

const HwUnwindHook *const hw_builtin_hooks[] = {
  &hw_dotnet_hook,
  &hw_go_hook,
  &hw_java_hook,
  NULL,
};
