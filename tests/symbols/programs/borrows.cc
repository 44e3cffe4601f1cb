/* Allocates through the standard library, and through a library of its own that is only a header.
 * Each count is in main(). */

#include <cstdlib>
#include <cstring>
#include <functional>
#include <string>
#include <vector>

#define NOT_INLINED __attribute__ ((noinline))

void *volatile kept;

#include "vendor/pool.h"

struct Key {};

template <> struct std::hash<Key> {
  NOT_INLINED size_t
  operator() (Key) const
  {
    return (kept = malloc (1)) != nullptr;
  }
};

/* As Clang 19 mangles a constrained template. */
template <class T> void constrained (T count);
template <> void constrained<int> (int count) __asm__("_Z11constrainedITkSt8integraliEvT_");

template <>
NOT_INLINED void
constrained<int> (int count)
{
  while (count-- > 0)
    kept = malloc (1);
}

namespace core {
NOT_INLINED void
grow ()
{
  std::vector<int> numbers (100);

  kept = numbers.data ();
}
}

NOT_INLINED static void
format_row ()
{
  std::string text (100, 'x');

  kept = &text[0];
}

NOT_INLINED static void
use_pool ()
{
  kept = pool::take ();
}

int
main (int, char **argv)
{
  auto first = [] () __attribute__ ((always_inline)) { kept = malloc (1); };
  auto second = [] () __attribute__ ((always_inline)) { kept = malloc (2); };

  for (int i = 0; i < 40; i++)
    format_row ();
  for (int i = 0; i < 30; i++)
    core::grow ();
  for (int i = 0; i < 20; i++)
    use_pool ();
  for (int i = 0; i < 10; i++)
    std::hash<Key> () (Key ());
  for (int i = 0; i < 7; i++)
    first ();
  for (int i = 0; i < 3; i++)
    second ();
  constrained (5);
  kept = strdup (argv[0]);
}
