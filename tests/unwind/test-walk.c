/* Walks real stacks from a signal handler. The functions are exported so that they can be named. */
#include "hw-test-self.h"

#include <alloca.h>
#include <pthread.h>
#include <sys/auxv.h>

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

/* Checks for @times frames of @name in a row, called by @callers, on a whole stack. */
static void
assert_stack (const char *name, unsigned times, const char *callers)
{
  g_autofree char *names = hw_test_stack_names (&stack);
  g_autoptr (GString) expected = g_string_new (NULL);
  const char *after_raise = strchr (names, ' ');

  for (unsigned i = 0; i < times; i++)
    g_string_append_printf (expected, " %s", name);
  g_string_append_printf (expected, " %s", callers);
  g_assert_nonnull (after_raise);
  if (!g_str_has_prefix (after_raise, expected->str))
    g_assert_cmpstr (after_raise, ==, expected->str);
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

static void
test_depth_limit (void)
{
  g_autofree HwUnwindCache *cache = g_malloc0 (hw_unwind_cache_size ());
  HwUnwindTarget target;
  HwRegisters registers;
  ucontext_t context;
  bool complete;

  g_assert_no_errno (getcontext (&context));
  hw_registers_from_context (&registers, &context);
  target = hw_test_self_target (context.uc_mcontext.gregs[REG_RSP]);
  hw_test_stack_walk (&stack, &target, &registers);
  g_assert_true (stack.complete);

  for (size_t limit = 0; limit <= stack.n_frames; limit++) {
    g_autofree HwFrameWord *frames = g_new (HwFrameWord, limit);
    size_t n_frames = hw_unwind_walk (cache, &target, &registers, frames, limit, &complete);

    g_assert_cmpmem (frames, n_frames * sizeof *frames, stack.frames, limit * sizeof *frames);
    g_assert_cmpint (complete, ==, limit == stack.n_frames);
  }
}

EXPORTED (large, (unsigned depth))
{
  char room[64 * 1024];

  if (depth > 1)
    large (depth - 1);
  else
    sample ();
  KEEP (room);
}

static void
test_large_frames (void)
{
  large (30);
  assert_stack ("large", 30, "g_test_run");
}

/* Over-alignment with alloca and arguments on the stack makes GCC describe the frame by
 * expressions. */
EXPORTED (realigned, (unsigned depth, long b, long c, long d, long e, long f, long on_stack))
{
  char aligned[64] __attribute__ ((aligned (128)));
  char *room = alloca (depth * 24 + on_stack);

  if (depth > 1)
    realigned (depth - 1, b, c, d, e, f, on_stack + 1);
  else
    sample ();
  KEEP (aligned);
  KEEP (room);
}

static void
test_realigned (void)
{
  realigned (5, 0, 0, 0, 0, 0, sink);
  assert_stack ("realigned", 5, "g_test_run");
}

EXPORTED (handler, (int number, siginfo_t *info, void *context))
{
  if (number == SIGUSR1)
    g_assert_cmpint (raise (SIGUSR2), ==, 0);
  else
    sample ();
  KEEP_FRAME ();
}

EXPORTED (signalled, (void) )
{
  g_assert_cmpint (raise (SIGUSR1), ==, 0);
  KEEP_FRAME ();
}

static void
test_signal_handlers (gconstpointer flags)
{
  /* On this stack, so that it lies above the frames that it interrupts. */
  char room[128 * 1024];
  stack_t alternate = { .ss_sp = room, .ss_size = sizeof room };
  g_autofree char *names = NULL;

  g_assert_no_errno (sigaltstack (&alternate, NULL));
  hw_test_handle (SIGUSR1, handler, 0);
  hw_test_handle (SIGUSR2, handler, GPOINTER_TO_INT (flags));
  signalled ();
  alternate.ss_flags = SS_DISABLE;
  g_assert_no_errno (sigaltstack (&alternate, NULL));

  names = hw_test_stack_names (&stack);
  g_assert_true (
      g_regex_match_simple ("^(\\w+) handler \\1 handler \\1 signalled g_test_run", names, 0, 0));
  g_assert_true (stack.complete);
}

static void *
run_thread (void *data)
{
  recurse (3);
  return NULL;
}

static void
test_thread (void)
{
  pthread_t thread;

  g_assert_cmpint (pthread_create (&thread, NULL, run_thread, NULL), ==, 0);
  pthread_join (thread, NULL);
  assert_stack ("recurse", 3, "");
}

static void
test_coroutine (void)
{
  const size_t size = (size_t) 256 * 1024;
  g_autofree char *room = g_malloc0 (size);
  ucontext_t coroutine, back;

  g_assert_no_errno (getcontext (&coroutine));
  coroutine.uc_stack = (stack_t){ .ss_sp = room, .ss_size = size };
  coroutine.uc_link = &back;
  makecontext (&coroutine, (void (*) (void)) recurse, 1, 4);
  g_assert_no_errno (swapcontext (&back, &coroutine));
  assert_stack ("recurse", 4, "");
}

static HwTestStack copied;
static size_t copy_size;

/* As a sampler outside the process would: a copy of the stack, and no other memory. */
static void
on_copied_sample (int number, siginfo_t *info, void *data)
{
  static uint8_t copy[64 * 1024];
  const ucontext_t *context = data;
  HwUnwindTarget target = hw_test_self_target (context->uc_mcontext.gregs[REG_RSP]);
  HwRegisters registers;

  hw_test_stack_walk_context (&stack, context);
  target.read = NULL;
  target.stack.end = MIN (target.stack.end, target.stack.start + MIN (copy_size, sizeof copy));
  target.stack.bytes = memcpy (copy, target.stack.bytes, target.stack.end - target.stack.start);
  hw_registers_from_context (&registers, context);
  hw_test_stack_walk (&copied, &target, &registers);
}

static void
test_copied_stack (void)
{
  hw_test_handle (SIGPROF, on_copied_sample, 0);
  for (copy_size = 0; !copied.complete; copy_size += 8) {
    g_assert_cmpuint (copy_size, <, 65536);
    realigned (5, 0, 0, 0, 0, 0, sink);
    g_assert_cmpuint (copied.n_frames, >, 0);
    g_assert_cmpmem (copied.frames, copied.n_frames * sizeof (HwFrameWord), stack.frames,
                     copied.n_frames * sizeof (HwFrameWord));
    g_assert_cmpint (copied.complete, ==, copied.n_frames == stack.n_frames);
  }
  hw_test_handle (SIGPROF, on_sample, 0);
}

/* Runs from the dynamic loader's entry point, before the program's own. */
static HwTestStack loading;

static void
before_main (void)
{
  hw_test_self_scan ();
  hw_test_handle (SIGPROF, on_sample, 0);
  sample ();
  loading = stack;
}

static void (*preinit) (void) __attribute__ ((section (".preinit_array"), used)) = before_main;

static void
test_loader (void)
{
  uint64_t root = hw_test_stack_address (&loading, loading.n_frames - 1);

  g_assert_true (loading.complete);
  g_assert_cmphex (hw_test_self_module (root)->bias, ==, getauxval (AT_BASE));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/unwind/walk/recursion", test_recursion);
  g_test_add_func ("/unwind/walk/depth-limit", test_depth_limit);
  g_test_add_func ("/unwind/walk/large-frames", test_large_frames);
  g_test_add_func ("/unwind/walk/realigned", test_realigned);
  g_test_add_data_func ("/unwind/walk/signal-handlers", NULL, test_signal_handlers);
  g_test_add_data_func ("/unwind/walk/alternate-stack", GINT_TO_POINTER (SA_ONSTACK),
                        test_signal_handlers);
  g_test_add_func ("/unwind/walk/thread", test_thread);
  g_test_add_func ("/unwind/walk/coroutine", test_coroutine);
  g_test_add_func ("/unwind/walk/copied-stack", test_copied_stack);
  g_test_add_func ("/unwind/walk/loader", test_loader);
  return g_test_run ();
}
