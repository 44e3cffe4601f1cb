/* CPython's row in the table of runtimes. */

#include "engine/runtimes/hw-python-program.h"
#include "engine/runtimes/hw-runtime.h"

const HwRuntime hw_python_runtime = {
  .title = "Python",
  .files = (const char *const[]){ "python3", "python3.[0-9]*", "libpython3*.so*", NULL },
  .suffixes = (const char *const[]){ ".py", ".pyw", ".pyz", NULL },
  .start = hw_python_program_start,
};
