/* Stands in front of the calls that change which functions are open, or what an address means. */

#include "agent/calls/hw-tracer.h"
#include "agent/native/hw-next.h"

#include <dlfcn.h>
#include <setjmp.h>

/* NOLINTNEXTLINE(bugprone-reserved-identifier): what _FORTIFY_SOURCE turns longjmp() into. */
void __longjmp_chk (jmp_buf target, int value) __attribute__ ((noreturn));

#define WRAP_JUMP(name)                                                                            \
  HW_EXPORT void name (jmp_buf target, int value)                                                  \
  {                                                                                                \
    if (hw_current_tracer != NULL)                                                                 \
      hw_current_tracer->jumped = true;                                                            \
    HW_NEXT (name) (target, value);                                                                \
    __builtin_unreachable ();                                                                      \
  }

WRAP_JUMP (longjmp)
WRAP_JUMP (_longjmp)
WRAP_JUMP (siglongjmp)
WRAP_JUMP (__longjmp_chk)

/* The context may go on in another thread, so its tracer must be looked up anew. */
static __attribute__ ((noinline)) HwShadowStack *
exchange_calls (HwShadowStack *waiting)
{
  HwTracer *tracer = hw_tracer_begin ((uintptr_t) __builtin_dwarf_cfa ());
  HwShadowStack *shadow = NULL;

  if (tracer == NULL)
    return NULL;

  if (waiting != NULL)
    hw_tracer_put_back (tracer, waiting);
  else
    shadow = hw_tracer_set_aside (tracer);
  hw_tracer_end (tracer);
  return shadow;
}

/* With no calls to put back it is a tail call, which leaves nothing on the stack. */
HW_EXPORT int
swapcontext (ucontext_t *restrict from, const ucontext_t *restrict to)
{
  int (*next) (ucontext_t *, const ucontext_t *) = HW_NEXT (swapcontext);
  HwShadowStack *shadow =
      hw_current_tracer != NULL && !hw_tracing.flat ? exchange_calls (NULL) : NULL;
  int result;

  if (shadow == NULL)
    return next (from, to);

  result = next (from, to);
  exchange_calls (shadow);
  return result;
}

HW_EXPORT int
dlclose (void *handle)
{
  int result = HW_NEXT (dlclose) (handle);

  hw_tracing_forget_code ();
  return result;
}
