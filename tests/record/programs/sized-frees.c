/* C23's frees as an allocator has them, which never go through free(). heap.c's blocks are 640
 * bytes long. */

#include <stdlib.h>

void free_sized (void *block, size_t size);
void free_aligned_sized (void *block, size_t alignment, size_t size);

void
free_sized (void *block, size_t size)
{
  if (block == NULL || size != 640)
    abort ();
}

void
free_aligned_sized (void *block, size_t alignment, size_t size)
{
  if (block == NULL || alignment != 64 || size != 640)
    abort ();
}
