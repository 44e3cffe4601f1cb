/* Built twice, into libraries that differ only in a name and a size. */

#include <stdlib.h>

void NAME (void);

void
NAME (void)
{
  free (malloc (SIZE));
}
