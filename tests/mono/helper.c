/* The native half of scenes.cs. It keeps no frame pointer. */

#include <pthread.h>

typedef int (*Callback) (int);

int native_outer (Callback callback, int rounds);
int native_spin (int rounds);
int native_on_new_thread (Callback callback, int rounds);

static volatile int sink;

__attribute__ ((noinline)) static int
native_inner (Callback callback, int rounds)
{
  return callback (rounds) + sink;
}

int
native_outer (Callback callback, int rounds)
{
  return native_inner (callback, rounds) + sink;
}

int
native_spin (int rounds)
{
  for (int i = 0; i < rounds; i++)
    sink += i;
  return 0;
}

typedef struct {
  Callback callback;
  int rounds;
} Job;

static void *
native_thread (void *data)
{
  Job *job = data;

  job->rounds = job->callback (job->rounds);
  return NULL;
}

int
native_on_new_thread (Callback callback, int rounds)
{
  Job job = { callback, rounds };
  pthread_t thread;

  if (pthread_create (&thread, NULL, native_thread, &job) != 0 || pthread_join (thread, NULL) != 0)
    return -1;
  return job.rounds;
}
