/* Stands in front of the calls that start or name a thread, or end the process at once. */

#include "agent/core/hw-agent.h"
#include "agent/core/hw-sampler.h"
#include "agent/native/hw-next.h"

#include <pthread.h>
#include <stdlib.h>
#include <threads.h>
#include <unistd.h>

/* A C11 thread's routine returns an int, which passes through the same register. */
static void *
run_thread (void *data)
{
  HwThreadState *thread = data;
  void *(*routine) (void *) = thread->routine;
  void *argument = thread->argument;

  hw_agent_begin_thread (thread);
  return routine (argument);
}

static HwThreadState *
prepare (const pthread_attr_t *attributes, void *routine, void *argument)
{
  /* A blank set of attributes reports the default size. */
  static const pthread_attr_t blank;
  size_t stack_size = 0;
  HwThreadState *thread;

  if (attributes == NULL)
    attributes = &blank;
  pthread_attr_getstacksize (attributes, &stack_size);
  thread = hw_agent_prepare_thread (stack_size);
  if (thread != NULL) {
    thread->routine = routine;
    thread->argument = argument;
  }
  return thread;
}

HW_EXPORT int
pthread_create (pthread_t *id, const pthread_attr_t *attributes, void *(*routine) (void *),
                void *argument)
{
  HwThreadState *thread = prepare (attributes, routine, argument);
  int error;

  if (thread == NULL)
    return HW_NEXT (pthread_create) (id, attributes, routine, argument);

  error = HW_NEXT (pthread_create) (id, attributes, run_thread, thread);
  if (error != 0)
    hw_thread_release (thread);
  return error;
}

#ifdef __i386__
/* Programs from before glibc 2.1 have other attributes, and are left to libc's oldest version. */
HW_EXPORT extern __typeof__ (pthread_create) hw_pthread_create_2_1
    __attribute__ ((alias ("pthread_create"), nothrow, nonnull (1, 3)));
__asm__(".symver hw_pthread_create_2_1, pthread_create@GLIBC_2.1, remove\n"
        ".symver pthread_create, pthread_create@@@GLIBC_2.34");
#endif

HW_EXPORT int
thrd_create (thrd_t *id, thrd_start_t routine, void *argument)
{
  HwThreadState *thread = prepare (NULL, routine, argument);
  int result;

  if (thread == NULL)
    return HW_NEXT (thrd_create) (id, routine, argument);

  result = HW_NEXT (thrd_create) (id, (thrd_start_t) (void *) run_thread, thread);
  if (result != thrd_success)
    hw_thread_release (thread);
  return result;
}

/* The number of a thread's clock holds its id. */
HW_EXPORT int
pthread_setname_np (pthread_t id, const char *name)
{
  int error = HW_NEXT (pthread_setname_np) (id, name);
  clockid_t clock;

  if (error == 0 && pthread_getcpuclockid (id, &clock) == 0)
    hw_sampler_note_name ((uint32_t) ~clock >> 3, name);
  return error;
}

HW_EXPORT void
_exit (int status)
{
  hw_agent_note_exit (status);
  HW_NEXT (_exit) (status);
  __builtin_unreachable ();
}

HW_EXPORT void
_Exit (int status)
{
  _exit (status);
}
