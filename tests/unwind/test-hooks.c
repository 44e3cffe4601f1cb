/* Walks the stacks of a real interpreter, and of a runtime that switches stacks, through hooks. */
#include "hw-test-self.h"
#include "hw-test-toy.h"

#include <dlfcn.h>

#define OTHER_STACK_SIZE ((size_t) 256 * 1024)

static HwToy toy, other_toy;
static HwTestStack stack;
static const HwUnwindHook *hooks[HW_UNWIND_MAX_HOOKS + 1];
static void (*at_leaf) (void);

/* The interpreted frames and this file's exported functions, up to toy_main. */
static char *
describe (void)
{
  GString *text = g_string_new (NULL);

  for (size_t i = 0; i < stack.n_frames; i++) {
    g_autofree char *name = hw_toy_describe (stack.frames[i]);
    Dl_info info;

    if (name)
      g_string_append_printf (text, "%s ", name);
    else if (dladdr ((void *) hw_test_stack_address (&stack, i), &info) && info.dli_sname &&
             g_str_has_prefix (info.dli_sname, "toy_"))
      g_string_append_printf (text, "%s ", info.dli_sname);
  }
  return g_strchomp (g_string_free (text, FALSE));
}

static void
assert_stack (const char *expected, bool complete)
{
  g_autofree char *found = describe ();

  g_assert_cmpstr (found, ==, expected);
  g_assert_cmpint (stack.complete, ==, complete);
}

static HwUnwindTarget
get_target (const ucontext_t *context, HwRegisters *registers)
{
  HwUnwindTarget target = hw_test_self_target (context->uc_mcontext.gregs[REG_RSP]);

  target.hooks = hooks;
  hw_registers_from_context (registers, context);
  return target;
}

static void
on_sample (int number, siginfo_t *info, void *context)
{
  HwRegisters registers;
  HwUnwindTarget target = get_target (context, &registers);

  hw_test_stack_walk (&stack, &target, &registers);
}

static void
sample (void)
{
  g_assert_cmpint (raise (SIGPROF), ==, 0);
}

EXPORTED (toy_leaf, (void) )
{
  at_leaf ();
  KEEP_FRAME ();
}

static const HwToyFunction nothing = { "nothing" };
static const HwToyFunction key = { "key", { { &nothing }, { &nothing }, { NULL, toy_leaf } } };
static const HwToyFunction compare = { "compare", { { &key } } };

/* Native code between two runs, which each test chooses. */
static void (*call_back) (void);

EXPORTED (toy_sort, (void) )
{
  call_back ();
  KEEP_FRAME ();
}

static const HwToyFunction work = { "work", { { &nothing }, { NULL, toy_sort } } };
static const HwToyFunction script = { "script", { { &work } } };

#define INNER "toy_leaf key:2 compare:0 toy_eval "
#define OUTER "toy_sort work:1 script:0 toy_eval toy_main"

static void
run_compare (void)
{
  toy_eval (&toy, &compare);
}

EXPORTED (toy_main, (void) )
{
  toy_eval (&toy, &script);
  KEEP_FRAME ();
}

static void
set_up (void)
{
  hw_toy_init (&toy);
  hw_toy_init (&other_toy);
  memset ((void *) hooks, 0, sizeof hooks);
  hooks[0] = &toy.hook;
  call_back = run_compare;
  at_leaf = sample;
}

static void
test_runs (void)
{
  set_up ();
  toy_main ();
  assert_stack (INNER OUTER, true);

  /* With no run, the hook changes nothing. */
  toy_leaf ();
  assert_stack ("toy_leaf", true);
}

static void
run_compare_in_other (void)
{
  toy_eval (&other_toy, &compare);
}

static void
test_two_interpreters (void)
{
  set_up ();
  call_back = run_compare_in_other;
  toy_main ();
  assert_stack ("toy_leaf toy_eval " OUTER, true);

  hooks[1] = &other_toy.hook;
  toy_main ();
  assert_stack (INNER OUTER, true);
}

static void
walk_with_each_limit (void)
{
  g_autofree HwUnwindCache *cache = g_malloc0 (hw_unwind_cache_size ());
  HwRegisters registers;
  HwUnwindTarget target;
  ucontext_t context;

  getcontext (&context);
  target = get_target (&context, &registers);
  hw_test_stack_walk (&stack, &target, &registers);
  for (size_t limit = 1; limit <= stack.n_frames; limit++) {
    g_autofree HwFrameWord *frames = g_new0 (HwFrameWord, limit + 1);
    bool complete;
    size_t n_frames = hw_unwind_walk (cache, &target, &registers, frames, limit, &complete);

    g_assert_cmpmem (frames, n_frames * sizeof *frames, stack.frames, limit * sizeof *frames);
    g_assert_cmpuint (frames[limit], ==, 0);
    g_assert_cmpint (complete, ==, limit == stack.n_frames);
  }
}

static void
test_limit (void)
{
  set_up ();
  at_leaf = walk_with_each_limit;
  toy_main ();
  assert_stack (INNER OUTER, true);
}

static void
on_signal (int number, siginfo_t *info, void *context)
{
  run_compare ();
}

static void
raise_signal (void)
{
  g_assert_cmpint (raise (SIGUSR1), ==, 0);
}

/* Tries a second stack that lies below the frames of toy_main(), and one that lies above them. */
static void
on_each_side (void (*run) (char *other_stack))
{
  g_autofree char *below = g_malloc (OTHER_STACK_SIZE);
  char above[OTHER_STACK_SIZE];

  run (below);
  run (above);
}

static void
run_with_handler (char *other_stack)
{
  g_assert_no_errno (sigaltstack (&(stack_t){ other_stack, 0, OTHER_STACK_SIZE }, NULL));
  toy_main ();
  g_assert_no_errno (sigaltstack (&(stack_t){ .ss_flags = SS_DISABLE }, NULL));
  assert_stack (INNER OUTER, true);
}

static void
test_signal_stack (void)
{
  set_up ();
  hw_test_handle (SIGUSR1, on_signal, SA_ONSTACK);
  call_back = raise_signal;
  on_each_side (run_with_handler);
}

/* As in Go's runtime, it has no unwind entry. The old stack pointer is kept at the new one. */
void toy_switch (void (*function) (void), char *top);
extern const char switch_return[];
__asm__(".pushsection .text\n"
        ".globl toy_switch\n"
        ".type toy_switch, @function\n"
        "toy_switch:\n"
        "  push %rbp\n"
        "  xor %ebp, %ebp\n"
        "  inc %ebp\n"
        "  and $-16, %rsi\n"
        "  mov %rsp, -16(%rsi)\n"
        "  lea -16(%rsi), %rsp\n"
        "  call *%rdi\n"
        "switch_return:\n"
        "  mov (%rsp), %rsp\n"
        "  pop %rbp\n"
        "  ret\n"
        ".size toy_switch, . - toy_switch\n"
        ".popsection");

static HwLeaveResult switch_result;
static char *switch_top;

static HwLeaveResult
leave_switch (const HwUnwindHook *self, HwUnwindFrame *frame, uint64_t pc, HwFrameWord *word,
              HwRegisters *caller)
{
  const HwArch *arch = frame->arch;
  uint64_t old_sp, saved[2];

  if (pc + 1 != (uintptr_t) switch_return)
    return HW_LEAVE_NOT_MINE;
  g_assert_true (hw_unwind_read_word (frame, frame->registers.values[arch->sp], &old_sp));
  g_assert_true (hw_unwind_read (frame, old_sp, saved, sizeof saved));
  hw_registers_set (caller, arch->fp, saved[0]);
  hw_registers_set (caller, arch->pc, saved[1]);
  hw_registers_set (caller, arch->sp, old_sp + sizeof saved);
  return switch_result;
}

static const HwUnwindHook switch_hook = { .leave = leave_switch };

static void
switch_stacks (void)
{
  toy_switch (run_compare, switch_top);
}

static void
run_with_switch (char *other_stack)
{
  switch_top = other_stack + OTHER_STACK_SIZE;
  switch_result = HW_LEAVE_TO_OTHER_STACK;
  toy_main ();
  assert_stack (INNER "toy_switch " OUTER, true);

  /* The native frames are lost from there on, but not the interpreter's. */
  switch_result = HW_LEAVE_LOST;
  toy_main ();
  assert_stack (INNER "toy_switch work:1 script:0", false);

  switch_result = HW_LEAVE_OUTERMOST;
  switch_stacks ();
  assert_stack (INNER "toy_switch", true);

  /* A run that belongs nowhere shows that the stack is not all there is. */
  toy_main ();
  assert_stack (INNER "toy_switch", false);
}

static void
test_other_stack (void)
{
  set_up ();
  hooks[1] = &switch_hook;
  call_back = switch_stacks;
  on_each_side (run_with_switch);
}

static void (*on_high_stack) (void);

static void
switch_to_high_stack (void)
{
  toy_switch (on_high_stack, switch_top + 2 * OTHER_STACK_SIZE);
}

/* The outer run is on the middle one of three stacks, and the walk passes over it on its way from
 * the lowest to the highest. None of them is the thread's own. */
static void
test_stack_between (void)
{
  g_autofree char *stacks = g_malloc (3 * OTHER_STACK_SIZE);

  set_up ();
  hooks[1] = &switch_hook;
  switch_result = HW_LEAVE_TO_OTHER_STACK;
  switch_top = stacks + OTHER_STACK_SIZE;
  call_back = switch_to_high_stack;

  on_high_stack = switch_stacks;
  toy_switch (toy_main, switch_top + OTHER_STACK_SIZE);
  assert_stack (INNER "toy_switch toy_switch " OUTER " toy_switch", true);

  on_high_stack = raise_signal;
  hw_test_handle (SIGUSR1, on_signal, SA_ONSTACK);
  g_assert_no_errno (sigaltstack (&(stack_t){ stacks, 0, OTHER_STACK_SIZE }, NULL));
  toy_switch (toy_main, switch_top + OTHER_STACK_SIZE);
  g_assert_no_errno (sigaltstack (&(stack_t){ .ss_flags = SS_DISABLE }, NULL));
  assert_stack (INNER "toy_switch " OUTER " toy_switch", true);
}

static void
sample_with_ring (void)
{
  HwToyEntry *outer = toy.entry->outer;

  toy.entry->outer = toy.entry;
  sample ();
  toy.entry->outer = outer;
}

static void
test_ring (void)
{
  set_up ();
  at_leaf = sample_with_ring;
  toy_main ();
  assert_stack (INNER "toy_sort toy_eval toy_main", false);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  hw_test_self_scan ();
  hw_test_handle (SIGPROF, on_sample, 0);

  g_test_add_func ("/hooks/runs", test_runs);
  g_test_add_func ("/hooks/two-interpreters", test_two_interpreters);
  g_test_add_func ("/hooks/limit", test_limit);
  g_test_add_func ("/hooks/signal-stack", test_signal_stack);
  g_test_add_func ("/hooks/other-stack", test_other_stack);
  g_test_add_func ("/hooks/stack-between", test_stack_between);
  g_test_add_func ("/hooks/ring", test_ring);
  return g_test_run ();
}
