/* Waits in frames of each shape that a compiler makes, above the stale links of an earlier call of
 * the same function. Only the second call waits, so all the time is under serve(). */

#include <alloca.h>
#include <poll.h>
#include <pthread.h>
#include <unistd.h>

#ifdef __clang__
#define OWN_FRAME __attribute__ ((noinline))
#else
#define OWN_FRAME __attribute__ ((noipa))
#endif
#define KEEP(value) __asm__ volatile("" : : "r"(value) : "memory")
#define WAIT(time) KEEP (poll (nullptr, 0, (time)))

static volatile int one = 1, zero = 0, long_time = 250;

extern "C" {

static OWN_FRAME void
plain (int time)
{
  char locals[2000];

  KEEP (locals);
  WAIT (time);
}

/* Enough values are live for the compiler to mix their moves with the pushes. */
static OWN_FRAME void
scheduled (int time)
{
  char locals[8192];

  for (int i = one, a = zero, b = one, c = zero; i > 0; i--) {
    WAIT (time);
    KEEP (locals + a + b + c + time);
  }
}

static OWN_FRAME void
probed_in_loop (int time)
{
  char locals[100000];

  KEEP (locals);
  WAIT (time);
}

static OWN_FRAME void
shrink_wrapped (int time)
{
  if (__builtin_expect (time < 0, 1))
    return;

  char locals[3000];

  KEEP (locals);
  WAIT (time);
}

static OWN_FRAME void
realigned (int time)
{
  alignas (256) char locals[3000];

  KEEP (locals);
  WAIT (time);
}

static OWN_FRAME void
with_array (int time)
{
  char locals[3000 * one];

  KEEP (&locals[0]);
  WAIT (time);
}

static OWN_FRAME void
realigned_with_alloca (int time)
{
  alignas (64) char locals[200];

  KEEP (locals);
  for (int i = -1; i < one; i++)
    KEEP (alloca (5000 * one));
  WAIT (time);
}

static OWN_FRAME void
in_switch (int time)
{
  char locals[3000];

  KEEP (locals);
  switch (one) {
  case 0:
    KEEP (getpid ());
    break;
  case 1:
    WAIT (time);
    break;
  case 2:
    KEEP (getuid ());
    break;
  case 3:
    KEEP (getgid ());
    break;
  case 4:
    KEEP (getppid ());
    break;
  case 5:
    KEEP (geteuid ());
    break;
  default:
    break;
  }
  KEEP (locals);
}

static OWN_FRAME __attribute__ ((cold)) void
complain ()
{
  KEEP (zero);
}

static OWN_FRAME void
in_cold_part (int time)
{
  char locals[3000];

  KEEP (locals);
  if (one) {
    complain ();
    WAIT (time);
  }
  KEEP (locals);
}

static OWN_FRAME void
fail ()
{
  if (one)
    throw 1;
}

static OWN_FRAME void
in_catch (int time)
{
  char locals[3000];

  KEEP (locals);
  try {
    if (time > 0)
      fail ();
    WAIT (0);
  } catch (int) {
    WAIT (time);
  }
}

/* It has no frame pointer of its own to save, whatever it is built with. */
void wait_for_seventh (int, int, int, int, int, int, long time, long unused);
__asm__(".pushsection .text\n"
        ".type wait_for_seventh, @function\n"
        "wait_for_seventh: .cfi_startproc\n"
        "mov 8(%rsp), %rdx; xor %edi, %edi; xor %esi, %esi; jmp poll@PLT\n"
        ".cfi_endproc; .popsection");

static OWN_FRAME void
with_arguments (int time)
{
  char locals[3000];

  KEEP (locals);
  wait_for_seventh (1, 2, 3, 4, 5, 6, time, 8);
  KEEP (locals);
}

static OWN_FRAME void
by_pointer (int time)
{
  char locals[3000];

  KEEP (locals);
  WAIT (time);
}

static OWN_FRAME void
array_by_pointer (int time)
{
  char locals[3000 * one];

  KEEP (&locals[0]);
  WAIT (time);
}

static OWN_FRAME void *
array_in_thread (void *)
{
  char locals[3000 * one];

  KEEP (&locals[0]);
  WAIT (long_time);
  return nullptr;
}

#define CALLER(name, call)                                                                         \
  static OWN_FRAME void name ()                                                                    \
  {                                                                                                \
    char locals[200];                                                                              \
                                                                                                   \
    KEEP (locals);                                                                                 \
    call;                                                                                          \
    KEEP (locals);                                                                                 \
  }

#define SCENE(shape, serve)                                                                        \
  CALLER (stale_inner_##shape, shape (0))                                                          \
  CALLER (stale_middle_##shape, stale_inner_##shape ())                                            \
  CALLER (stale_outer_##shape, stale_middle_##shape ())                                            \
  static OWN_FRAME void serve_##shape ()                                                           \
  {                                                                                                \
    serve;                                                                                         \
    KEEP (zero);                                                                                   \
  }                                                                                                \
  static void *run_##shape (void *)                                                                \
  {                                                                                                \
    stale_outer_##shape ();                                                                        \
    serve_##shape ();                                                                              \
    KEEP (zero);                                                                                   \
    return nullptr;                                                                                \
  }

#define DIRECT_SHAPES(X)                                                                           \
  X (plain)                                                                                        \
  X (scheduled)                                                                                    \
  X (probed_in_loop)                                                                               \
  X (shrink_wrapped)                                                                               \
  X (realigned)                                                                                    \
  X (with_array)                                                                                   \
  X (realigned_with_alloca)                                                                        \
  X (in_switch)                                                                                    \
  X (in_cold_part)                                                                                 \
  X (in_catch)                                                                                     \
  X (with_arguments)

#define DIRECT_SCENE(shape) SCENE (shape, shape (long_time))
DIRECT_SHAPES (DIRECT_SCENE)

static void (*volatile pointers[]) (int) = { by_pointer, array_by_pointer };
SCENE (by_pointer, pointers[0](long_time))

/* Nothing in the stack tells the stale chain from the live call, which takes the same slot. */
CALLER (stale_inner_array, array_by_pointer (0))
CALLER (stale_outer_array, stale_inner_array ())

static void *
run_array_by_pointer (void *)
{
  stale_outer_array ();
  pointers[1](long_time);
  KEEP (zero);
  return nullptr;
}
}

int
main ()
{
#define ROUTINE(shape) run_##shape,
  void *(*const routines[]) (void *) = { DIRECT_SHAPES (ROUTINE) run_by_pointer,
                                         run_array_by_pointer, array_in_thread };
  pthread_t threads[sizeof routines / sizeof *routines];
  int n_threads = 0;

  for (auto routine : routines) {
    if (pthread_create (&threads[n_threads++], nullptr, routine, nullptr) != 0)
      return 1;
  }
  for (auto thread : threads)
    pthread_join (thread, nullptr);
  return 0;
}
