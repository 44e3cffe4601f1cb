/* Exports what a CPython of VERSION does, and has none of its structures. */

#include <time.h>

const unsigned long Py_Version = VERSION;
const char *PyCode_Type[64] = { [3] = "code" };
char _PyRuntime[64];
#ifdef FREE_THREADED
char _Py_DecRefShared;
#endif

void PyEval_EvalCode (void);

__attribute__ ((noinline)) void
PyEval_EvalCode (void)
{
  while (clock () < CLOCKS_PER_SEC / 10) {
    for (volatile int i = 0; i < 500000; i++)
      ;
  }
}

int
main (void)
{
  PyEval_EvalCode ();
  return 0;
}
