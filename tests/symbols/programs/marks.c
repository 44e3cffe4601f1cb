#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "marks.h"

#include <link.h>
#include <stdio.h>

static int
get_first_bias (struct dl_phdr_info *info, size_t size, void *bias)
{
  *(unsigned long *) bias = info->dlpi_addr;
  return 1;
}

NOT_INLINED void
mark (const char *label, int line)
{
  unsigned long bias = 0;

  dl_iterate_phdr (get_first_bias, &bias);
  printf ("%s %lx %d\n", label, (unsigned long) __builtin_return_address (0) - 1 - bias, line);
}

/* plain.c has another function of this name. */
static NOT_INLINED void
twin (void)
{
  MARK ("other-twin");
}

void (*other_twin) (void) = twin;
