/* Prints the unwinder's cost for each frame, with its rules cached. */
#include "unwind/hw-test-self.h"

#include <stdio.h>

#define ROUNDS 200

static const char *title;

static void
measure (void)
{
  static HwFrameWord frames[HW_TEST_MAX_FRAMES];
  g_autofree HwUnwindCache *cache = g_malloc0 (hw_unwind_cache_size ());
  double best = G_MAXDOUBLE;
  HwUnwindTarget target;
  HwRegisters registers;
  ucontext_t context;
  size_t n_frames = 0;
  bool complete;

  getcontext (&context);
  hw_registers_from_context (&registers, &context);
  target = hw_test_self_target (context.uc_mcontext.gregs[REG_RSP]);
  for (int round = 0; round < ROUNDS; round++) {
    gint64 start = g_get_monotonic_time ();
    size_t total = 0;

    while (total < 100000) {
      n_frames =
          hw_unwind_walk (cache, &target, &registers, frames, G_N_ELEMENTS (frames), &complete);
      g_assert_true (complete);
      total += n_frames;
    }
    best = MIN (best, (g_get_monotonic_time () - start) * 1000.0 / total);
  }
  printf ("%-28s %5zu frames  %5.1f ns a frame\n", title, n_frames, best);
}

/* Each saves three registers, as an ordinary function might. */
#define LINK(name, next)                                                                           \
  EXPORTED (name, (unsigned depth))                                                                \
  {                                                                                                \
    if (depth > 0)                                                                                 \
      next (depth - 1);                                                                            \
    else                                                                                           \
      measure ();                                                                                  \
    __asm__ volatile("" ::: "rbx", "rbp", "r12");                                                  \
  }

void first (unsigned depth);

LINK (recurse, recurse)
LINK (third, first)
LINK (second, third)
LINK (first, second)

int
main (void)
{
  hw_test_self_scan ();
  title = "a shallow stack";
  first (10);
  title = "three functions in turn";
  first (1000);
  title = "recursion";
  recurse (10000);
  return 0;
}
