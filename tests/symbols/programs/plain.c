/* One of each kind of C function. */

#include "marks.h"

extern void (*other_twin) (void);

void exported (void);
void __inner_name (void);
void rarely (void) __attribute__ ((cold, noinline));
void split (int count);

INLINED void
innermost (void)
{
  MARK ("inlined");
}

INLINED void
middle (void)
{
  MARK ("before-call");
  innermost ();
}

NOT_INLINED void
exported (void)
{
  MARK ("exported");
}

static NOT_INLINED void
hidden (void)
{
  MARK ("hidden");
  middle ();
  MARK ("hidden-end");
}

static NOT_INLINED void
twin (void)
{
  MARK ("twin");
}

NOT_INLINED void
__inner_name (void)
{
  MARK ("aliased");
}
void known_name (void) __attribute__ ((weak, alias ("__inner_name")));

void
rarely (void)
{
  __asm__ volatile("");
}

NOT_INLINED void
split (int count)
{
  MARK ("hot");
  if (count == 1) {
    rarely ();
    MARK ("cold");
  }
}

static NOT_INLINED void
cloned (const char *label)
{
  MARK (label);
}

static void (*volatile out_of_line) (void) = middle;

int
main (int argc, char **argv)
{
  exported ();
  hidden ();
  twin ();
  other_twin ();
  __inner_name ();
  split (argc);
  cloned ("cloned");
  out_of_line ();
  return 0;
}
