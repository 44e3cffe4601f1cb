/* Allocates 30 times through an inlined function, and 10 times from a static one that has a
 * namesake. Build it twice, the second time with -DOTHER, which allocates 5 times. */

#include <stdlib.h>

#define NOT_INLINED __attribute__ ((noinline))

void other_work (void);
void work (void);

static void *volatile kept;

static NOT_INLINED void
tidy (void)
{
  kept = malloc (16);
  free (kept);
  kept = NULL;
}

#ifdef OTHER
void
other_work (void)
{
  for (int i = 0; i < 5; i++)
    tidy ();
}
#else
static inline __attribute__ ((always_inline)) void
grab (void)
{
  kept = malloc (32);
}

static NOT_INLINED void
fill (void)
{
  for (int i = 0; i < 30; i++)
    grab ();
}

NOT_INLINED void
work (void)
{
  fill ();
  for (int i = 0; i < 10; i++)
    tidy ();
  other_work ();
  kept = NULL;
}

int
main (void)
{
  work ();
  return 0;
}
#endif
