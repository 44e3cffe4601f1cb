/* Built twice, so that the two differ only in one name of the same length. */

#include "scenario.h"

#ifndef NAME
#define NAME inside_a
#endif

void plugin (double milliseconds);

BURNER (NAME)

void
plugin (double milliseconds)
{
  NAME (milliseconds);
  NO_TAIL_CALL ();
}
