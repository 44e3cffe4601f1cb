/* A library that uses the names which the agent wraps for marks in ways of its own, and a program
 * that calls it. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC visibility push(default)
char *dup (const char *text);
void send (const char *a, const char *b, const char *c, const char *d, const char *e, double f);
const char *get_way (void);
#pragma GCC visibility pop

#ifdef LIBRARY

typedef const char *Way (void);

char *
dup (const char *text)
{
  return strdup (text);
}

void
send (const char *a, const char *b, const char *c, const char *d, const char *e, double f)
{
  printf ("sent %s %s %s %s %s %g\n", a, b, c, d, e, f);
}

static const char *
usual (void)
{
  return "usual";
}

static const char *
other (void)
{
  return "other";
}

/* The loader calls this as it relocates the library. */
static __attribute__ ((used)) Way *
choose (void)
{
  return getenv ("OTHER_WAY") != NULL ? other : usual;
}

__attribute__ ((visibility ("hidden"), ifunc ("choose"))) Way chosen;

const char *
get_way (void)
{
  return chosen ();
}

#else

int
main (void)
{
  char *way = dup (get_way ());

  puts (way);
  free (way);
  send ("a", "b", "c", "d", "e", 0.5);
  return 0;
}

#endif
