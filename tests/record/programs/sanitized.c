/* A thread and a look at the signal state, for building with a sanitizer. */

#include "scenario.h"

#include <pthread.h>
#include <signal.h>

static void *
worker (void *data)
{
  struct sigaction action;
  stack_t stack;

  CHECK (sigaction (SIGURG, NULL, &action) == 0 && action.sa_handler == SIG_DFL);
  CHECK (sigaltstack (NULL, &stack) == 0 && (stack.ss_flags & SS_ONSTACK) == 0);
  burn (100);
  return NULL;
}

int
main (void)
{
  pthread_t thread;

  CHECK (pthread_create (&thread, NULL, worker, NULL) == 0);
  return pthread_join (thread, NULL);
}
