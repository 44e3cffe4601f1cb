/* Writes, sorts and searches captions, mostly inside the C library. */

#include "example.h"

#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define N_CAPTIONS 6000

static char captions[N_CAPTIONS][64];

static STEP void
write_captions (unsigned seed)
{
  static const char *const places[] = { "Harbour", "Meadow", "Glacier", "Market", "Lighthouse" };
  static const char *const hours[] = { "dawn", "noon", "dusk", "night" };

  for (int i = 0; i < N_CAPTIONS; i++) {
    int chance = rand_r (&seed);

    (void) snprintf (captions[i], sizeof captions[i], "%s at %s, f/%.1f", places[chance % 5],
                     hours[chance / 5 % 4], 1.4 + chance % 200 / 10.0);
  }
}

static int
compare_captions (const void *a, const void *b)
{
  return strverscmp (a, b);
}

static STEP void
sort_captions (void)
{
  qsort (captions, N_CAPTIONS, sizeof captions[0], compare_captions);
}

static STEP int
search_captions (const char *pattern)
{
  regex_t expression;
  int matches = 0;

  if (regcomp (&expression, pattern, REG_EXTENDED | REG_ICASE) != 0)
    return 0;
  for (int i = 0; i < N_CAPTIONS; i++)
    matches += regexec (&expression, captions[i], 0, NULL, 0) == 0;
  regfree (&expression);
  return matches;
}

STEP int
update_catalogue (unsigned seed)
{
  write_captions (seed);
  sort_captions ();
  return search_captions ("harbou?r.*(dusk|night)");
}
