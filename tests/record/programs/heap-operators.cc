// Uses every form of new and delete. It is both a program and a library.

#include <cstdint>
#include <cstdlib>
#include <new>

namespace
{

struct Plain {
  char bytes[40];
};

struct alignas (128) Wide {
  char bytes[256];
};

volatile std::size_t too_much = SIZE_MAX / 4;
void *volatile kept;

template <typename Type>
void
use_forms ()
{
  delete new Type;
  delete[] new Type[2];
  delete new (std::nothrow) Type;
  delete[] new (std::nothrow) Type[2];
  kept = new Type;
}

void
fail ()
{
  try {
    kept = new char[too_much];
    std::abort ();
  } catch (const std::bad_alloc &) {
  }
}

} // namespace

extern "C" void run_operators ();

void
run_operators ()
{
  use_forms<Plain> ();
  fail ();
  use_forms<Wide> ();
}

int
main ()
{
  run_operators ();
}
