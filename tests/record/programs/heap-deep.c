/* A library for heap.c to open with RTLD_DEEPBIND. */

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

void keep_blocks (void);
void free_copies (void);

__attribute__ ((constructor)) static void
set_up (void)
{
  /* This is the C library's, and makes nonsense of another allocator's block. */
  if (malloc_usable_size (malloc (500)) - 500 > 32)
    abort ();
}

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): the leaks are what is counted */
void
keep_blocks (void)
{
  void *block = NULL;

  if (realloc (malloc (1), 10) == NULL || calloc (10, 10) == NULL ||
      aligned_alloc (8, 1000) == NULL || memalign (64, 10000) == NULL ||
      posix_memalign (&block, 64, 100000) != 0)
    abort ();
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */

void
free_copies (void)
{
  char *copies[100];

  for (int i = 0; i < 100; i++)
    copies[i] = strdup ("123456789");
  for (int i = 0; i < 100; i++)
    free (copies[i]);
}
