/* An allocator that aborts if it is entered twice on one thread, where a real one would hang. */

#include <stdbool.h>
#include <stdlib.h>

void *__libc_malloc (size_t size);
void *__libc_calloc (size_t n_items, size_t size);

static __thread volatile bool inside __attribute__ ((tls_model ("initial-exec")));

static void
enter (void)
{
  if (inside)
    abort ();
  inside = true;
  for (unsigned i = 0; i < 20000; i++)
    __asm__ volatile("");
  inside = false;
}

void *
malloc (size_t size)
{
  enter ();
  return __libc_malloc (size);
}

void *
calloc (size_t n_items, size_t size)
{
  enter ();
  return __libc_calloc (n_items, size);
}
