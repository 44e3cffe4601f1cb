// A program for heaptrack to record, whose allocations are known.

#include <cstdlib>

static void *volatile sink;

extern "C" {

__attribute__ ((always_inline)) static inline void
keep (std::size_t size)
{
  sink = std::malloc (size);
}

void
leak ()
{
  for (int i = 0; i < 3; i++)
    keep (1000);
}

void
churn ()
{
  for (int i = 0; i < 500; i++) {
    sink = std::malloc (16);
    std::free (sink);
  }
}

void
swell ()
{
  char *blocks[4];

  for (auto &block : blocks)
    sink = block = new char[250000];
  for (auto &block : blocks)
    delete[] block;
}
}

int
main ()
{
  churn ();
  swell ();
  leak ();
  return 0;
}
