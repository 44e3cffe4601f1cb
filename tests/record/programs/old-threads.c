/* Starts threads through the versions of pthread_create() that older 32-bit programs ask for. */

#include "scenario.h"

#include <pthread.h>

typedef int Create (pthread_t *id, const void *attributes, void *(*routine) (void *), void *data);

Create create_2_0, create_2_1;
__asm__(".symver create_2_0, pthread_create@GLIBC_2.0\n"
        ".symver create_2_1, pthread_create@GLIBC_2.1");

BURNER (work)

static void *
worker (void *data)
{
  work (100);
  return data;
}

static void *
idler (void *data)
{
  return data;
}

int
main (void)
{
  /* The oldest attributes are five words. What follows would be a stack's place and size today. */
  static const unsigned oldest[9] = { 0, 0, 0, 0, 0, 4096, 0x100000, 0x20000 };
  pthread_t thread;

  CHECK (create_2_0 (&thread, oldest, idler, NULL) == 0 && pthread_join (thread, NULL) == 0);
  CHECK (create_2_1 (&thread, NULL, worker, NULL) == 0 && pthread_join (thread, NULL) == 0);
  return 0;
}
