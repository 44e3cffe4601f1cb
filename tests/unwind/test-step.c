/* Single-steps real code with the trap flag and walks the stack at every instruction. The true
 * answer comes from a shadow stack, kept by watching each call and return go by. */
#include "hw-test-self.h"

#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>

#define TRAP_FLAG 0x100
#define MAX_SHADOW 128

typedef struct {
  uint64_t slot;
  uint64_t address;
} Return;

static HwTestStack stack;
static Return shadow[MAX_SHADOW];
static unsigned depth;
static uint64_t last_pc, last_sp;
static size_t n_outer_frames;
static unsigned n_steps, n_wrong;
static uint64_t first_wrong;
static HwUnwindCache *guess_cache;
static unsigned n_guessed;
static volatile bool stepping;
static volatile long sink;

static bool
keep_stepping (ucontext_t *context)
{
  if (!stepping)
    context->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
  return stepping;
}

static void
follow_calls (uint64_t pc, const uint64_t *sp)
{
  /* vfork keeps its return address in a register, so a pop alone is not yet a return. */
  while (depth > 0 && (uint64_t) sp > shadow[depth - 1].slot && pc == shadow[depth - 1].address)
    depth--;
  if ((uint64_t) sp == last_sp - 8 && *sp - last_pc - 2 < 7 && *sp != pc && depth < MAX_SHADOW)
    shadow[depth++] = (Return){ (uint64_t) sp, *sp };
  last_pc = pc;
  last_sp = (uint64_t) sp;
}

static bool
stack_is_right (uint64_t pc)
{
  if (!stack.complete || stack.n_frames != n_outer_frames + depth ||
      hw_test_stack_address (&stack, 0) != pc)
    return false;
  for (unsigned i = 0; i < depth; i++)
    if (hw_test_stack_address (&stack, depth - i) != shadow[i].address - 1)
      return false;
  return true;
}

static void
on_step (int number, siginfo_t *info, void *data)
{
  ucontext_t *context = data;
  greg_t *registers = context->uc_mcontext.gregs;

  if (!keep_stepping (context))
    return;
  hw_test_stack_walk_context (&stack, context);
  if (n_steps++ == 0)
    n_outer_frames = stack.n_frames;
  follow_calls (registers[REG_RIP], (const uint64_t *) registers[REG_RSP]);
  if (!stack_is_right (registers[REG_RIP]) && n_wrong++ == 0)
    first_wrong = registers[REG_RIP];
}

static void
assert_every_step (void (*function) (void), unsigned least_steps)
{
  depth = n_steps = n_wrong = 0;
  last_sp = 0;
  stepping = true;
  /* The first trap comes one instruction late. */
  __asm__ volatile("pushfq; orq %0, (%%rsp); popfq; nop" ::"i"(TRAP_FLAG) : "memory", "cc");
  function ();
  stepping = false;
  KEEP_FRAME ();

  if (n_wrong > 0) {
    const HwUnwindModule *module = hw_test_self_module (first_wrong);

    g_test_fail_printf ("%u of %u steps are wrong, first at %#lx in module %u", n_wrong, n_steps,
                        first_wrong - (module ? module->bias : 0), module ? module->id : 0);
  }
  g_assert_cmpuint (n_steps, >=, least_steps);
}

static int
compare (const void *a, const void *b)
{
  return strverscmp (a, b);
}

/* Each first call goes through a PLT stub and the loader's resolver. */
static void
call_libraries (void)
{
  char words[][4] = { "a10", "a9", "b", "a1" };
  char text[64];
  struct timespec now;

  qsort (words, G_N_ELEMENTS (words), sizeof words[0], compare);
  sink = snprintf (text, sizeof text, "%s %g", words[0], cbrt ((double) sink + 2));
  clock_gettime (CLOCK_MONOTONIC, &now);
}

static void
test_libraries (void)
{
  assert_every_step (call_libraries, 2000);
}

static const HwUnwindModule *
find_without_tables (void *data, uint64_t pc)
{
  static HwUnwindModule bare;
  const HwUnwindModule *module = hw_test_self_module (pc);

  if (module != hw_test_self_module ((uint64_t) data))
    return module;
  bare = *module;
  bare.eh_frame_hdr = 0;
  return &bare;
}

/* Compares the caller that the instructions give with the one that the tables do. */
static void
on_guessed_step (int number, siginfo_t *info, void *data)
{
  ucontext_t *context = data;
  HwUnwindTarget target = hw_test_self_target (context->uc_mcontext.gregs[REG_RSP]);
  HwRegisters registers;
  HwFrameWord frames[2];
  bool complete;

  if (!keep_stepping (context))
    return;
  target.find_module = find_without_tables;
  target.data = (void *) context->uc_mcontext.gregs[REG_RIP];
  hw_registers_from_context (&registers, context);
  hw_test_stack_walk_context (&stack, context);
  n_steps++;
  if (hw_unwind_walk (guess_cache, &target, &registers, frames, 2, &complete) == 2 &&
      frames[1] == stack.frames[1])
    n_guessed++;
}

/* Compiled code with no frame pointers is far harder than a JIT's: the scan stops at a switch. */
static void
test_guesses (void)
{
  guess_cache = g_malloc0 (hw_unwind_cache_size ());
  call_libraries ();
  hw_test_handle (SIGTRAP, on_guessed_step, 0);
  assert_every_step (call_libraries, 1000);
  hw_test_handle (SIGTRAP, on_step, 0);
  g_test_message ("%u of %u callers found", n_guessed, n_steps);
  g_assert_cmpuint (n_guessed, >, n_steps * 9 / 10);
  g_free (guess_cache);
}

/* The linker's and the C library's start-up code has no unwind entries. */
extern void (*init_array[]) (void) __asm__("__init_array_start");
extern void init_section (void) __asm__("_init");
extern void fini_section (void) __asm__("_fini");

static void
test_start_up_code (void)
{
  assert_every_step (init_section, 5);
  assert_every_step (init_array[0], 5);
  assert_every_step (fini_section, 3);
}

/* Machine code in the shapes that JITs emit. It is copied away from its module before it runs. */
__asm__(".pushsection .text\n"
        "jit_start:\n"
        "  push %rbp; mov %rsp, %rbp; sub $32, %rsp\n"
        "  call 1f; call 2f; call 3f; call 4f; call 5f; call 6f\n"
        "  leave; ret\n"
        /* Saves come before the frame pointer is set. A stale return address is on top. */
        "1: push %rbp; push %r15; push %rbx; sub $16, %rsp; lea 32(%rsp), %rbp\n"
        "  mov 8(%rbp), %rax; mov %rax, (%rsp); xor %ebx, %ebx\n"
        "  call 2f; call *jit_callback(%rip)\n"
        "  add $16, %rsp; pop %rbx; pop %r15; pop %rbp; ret\n"
        /* A leaf with no frame, and a loop that is left from the middle. */
        "2: mov $3, %ecx\n"
        "21: dec %ecx; jz 22f; movabs $0xc3c3c3c3c3c3c3c3, %rax; pshufd $0xc3, %xmm0, %xmm1\n"
        "  testw $0x5dc3, %ax; jmp 21b\n"
        "22: ret\n"
        /* A leaf that has locals and uses rbp for data. */
        "3: push %rbp; sub $200, %rsp; mov $1, %ebp; add $200, %rsp; pop %rbp; ret\n"
        /* A realigned frame, which ends in a tail call. */
        "4: push %rbp; mov %rsp, %rbp; push %rbx; and $-64, %rsp; call 2b\n"
        "  lea -8(%rbp), %rsp; pop %rbx; pop %rbp; jmp 1b\n"
        /* A stub, and a tail call through a register. */
        "5: mov %rdi, %r10; jmp *jit_callback(%rip)\n"
        "6: push %rbp; mov %rsp, %rbp; lea 2b(%rip), %rax; pop %rbp; jmp *%rax\n"
        "jit_callback: .quad 0\n"
        "jit_end:\n"
        ".popsection");
extern const char jit_start[], jit_end[];

/* Leaves the frame pointer where only its unwind entry can find it. */
static void
called_from_jit (void)
{
  __asm__ volatile("mov $1, %%ebp; mov $2, %%ebx" ::: "rbp", "rbx");
}

static void
test_jit (void)
{
  void (*callback) (void) = called_from_jit;
  size_t size = (uintptr_t) jit_end - (uintptr_t) jit_start;
  size_t page = 4096;
  char *pages = mmap (NULL, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

  g_assert_true (pages != MAP_FAILED);
  /* Against each end of its mapping in turn. */
  for (size_t end = 0; end < 2; end++) {
    size_t at = page + end * (page - size);

    g_assert_no_errno (mprotect (pages + page, page, PROT_READ | PROT_WRITE));
    memcpy (pages + at, jit_start, size);
    memcpy (pages + at + size - sizeof callback, &callback, sizeof callback);
    g_assert_no_errno (mprotect (pages + page, page, PROT_READ | PROT_EXEC));
    assert_every_step ((void (*) (void)) (pages + at), 100);
  }
  munmap (pages, 3 * page);
}

/* The child shares memory and inherits the trap flag, so it is checked too. */
static void
call_vfork (void)
{
  pid_t child = vfork (); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */

  if (child == 0)
    _exit (0);
  waitpid (child, NULL, 0);
}

static int
do_nothing (void *data)
{
  return 0;
}

static void
call_clone (void)
{
  static char room[256 * 1024] __attribute__ ((aligned (16)));

  waitpid (clone (do_nothing, room + sizeof room, CLONE_VM | CLONE_VFORK | SIGCHLD, NULL), NULL, 0);
}

/* Two threads of control share the shadow stack here, so only the roots are checked. */
static void
on_forked_step (int number, siginfo_t *info, void *data)
{
  static pid_t parent;
  ucontext_t *context = data;

  if (!keep_stepping (context))
    return;
  hw_test_stack_walk_context (&stack, context);
  if (n_steps++ == 0) {
    n_outer_frames = stack.n_frames;
    parent = getpid ();
  }
  if (getpid () != parent && stack.n_frames < n_outer_frames)
    sink++;
  if ((!stack.complete || (getpid () == parent && stack.n_frames < n_outer_frames)) &&
      n_wrong++ == 0)
    first_wrong = context->uc_mcontext.gregs[REG_RIP];
}

static void
test_new_processes (void)
{
  hw_test_handle (SIGTRAP, on_forked_step, 0);
  sink = 0;
  assert_every_step (call_vfork, 20);
  g_assert_cmpint (sink, ==, 0);
  assert_every_step (call_clone, 20);
  g_assert_cmpint (sink, >, 5);
  hw_test_handle (SIGTRAP, on_step, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  hw_test_self_scan ();
  hw_test_handle (SIGTRAP, on_step, 0);
  g_test_add_func ("/unwind/step/libraries", test_libraries);
  g_test_add_func ("/unwind/step/guesses", test_guesses);
  g_test_add_func ("/unwind/step/start-up-code", test_start_up_code);
  g_test_add_func ("/unwind/step/jit", test_jit);
  g_test_add_func ("/unwind/step/new-processes", test_new_processes);
  return g_test_run ();
}
