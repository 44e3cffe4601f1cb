/* A thousand exceptions, each thrown twice. GCC calls the leave hook on the way, and clang does
 * not.
 */

#define APART __attribute__ ((noinline))

static volatile int sink;

extern "C" {

static APART void
dive (int depth)
{
  if (depth == 0 && sink >= 0)
    throw 1;
  if (depth > 0)
    dive (depth - 1);
  sink = 0;
}

static APART void
after ()
{
  volatile char room[4096];

  room[sink] = 0;
  sink = room[sink];
}

static APART void
rethrow ()
{
  try {
    dive (2);
  } catch (int) {
    after ();
    throw;
  }
}
}

int
main ()
{
  for (int i = 0; i < 1000; i++) {
    try {
      rethrow ();
    } catch (int) {
      sink = 0;
    }
    after ();
  }
  return 0;
}
