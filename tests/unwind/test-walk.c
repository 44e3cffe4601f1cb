/* Walks real stacks from a signal handler. The functions are exported so that they can be named. */
#include "hw-test-self.h"
#include "support/hw-test-run.h"

#include <alloca.h>

#define EXPORTED(name, parameters)                                                                 \
  void name parameters;                                                                            \
  NOINLINE void name parameters

static HwTestStack stack;
static volatile int sink;

static void
on_sample (int number, siginfo_t *info, void *context)
{
  hw_test_stack_walk_context (&stack, context);
}

static inline __attribute__ ((always_inline)) void
sample (void)
{
  g_assert_cmpint (raise (SIGPROF), ==, 0);
}

/* Checks for @times frames of @name in a row, directly above @callers, on a whole stack. */
static void
assert_stack (const char *name, unsigned times, const char *callers)
{
  g_autofree char *names = hw_test_stack_names (&stack);
  g_autoptr (GString) expected = g_string_new ("raise ");

  for (unsigned i = 0; i < times; i++)
    g_string_append_printf (expected, "%s ", name);
  g_string_append (expected, callers);
  /* raise and gsignal are one function. */
  if (g_str_has_prefix (names, "gsignal "))
    hw_assert_contains (names, expected->str + strlen ("raise"));
  else
    hw_assert_contains (names, expected->str);
  g_assert_true (stack.complete);
}

EXPORTED (recurse, (unsigned depth))
{
  if (depth > 1)
    recurse (depth - 1);
  else
    sample ();
  KEEP_FRAME ();
}

static void
test_recursion (void)
{
  recurse (10000);
  assert_stack ("recurse", 10000, "g_test_run");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  hw_test_self_scan ();
  hw_test_handle (SIGPROF, on_sample, 0);
  g_test_add_func ("/unwind/walk/recursion", test_recursion);
  return g_test_run ();
}
