/* Stacks that are deep, wide, small or strange. */

#include "scenario.h"

#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

BURNER (leaf)

static OWN_FRAME void
recurse (int depth)
{
  if (depth > 1)
    recurse (depth - 1);
  else
    leaf (200);
  NO_TAIL_CALL ();
}

static void
deep (char **arguments)
{
  recurse (10000);
}

static OWN_FRAME void
wide_frame (int depth)
{
  char room[65536];

  __asm__ volatile("" : : "r"(room) : "memory");
  if (depth > 1)
    wide_frame (depth - 1);
  else
    leaf (200);
  __asm__ volatile("" : : "r"(room) : "memory");
}

static void
wide (char **arguments)
{
  wide_frame (30);
}

static OWN_FRAME void turn_right (int depth, unsigned path);

static OWN_FRAME void
turn_left (int depth, unsigned path)
{
  if (depth == 0)
    leaf (0.5);
  else
    ((path & 1) != 0 ? turn_left : turn_right) (depth - 1, path >> 1);
  NO_TAIL_CALL ();
}

static OWN_FRAME void
turn_right (int depth, unsigned path)
{
  turn_left (depth, path);
  NO_TAIL_CALL ();
}

/* Deep stacks with next to nothing in common, while nobody reads them. */
static void
flood (char **arguments)
{
  int recorder = (int) strtol (arguments[0], NULL, 10);

  CHECK (kill (recorder, SIGSTOP) == 0);
  for (unsigned i = 0; i < 600; i++)
    turn_left (8000, i * 2654435761u);
  CHECK (kill (recorder, SIGCONT) == 0);
}

static void *
use_most_of_stack (void *room)
{
  pthread_attr_t attributes;
  size_t size;
  void *bottom;

  CHECK (pthread_getattr_np (pthread_self (), &attributes) == 0);
  CHECK (pthread_attr_getstack (&attributes, &bottom, &size) == 0);
  __asm__ volatile(""
                   :
                   : "r"(alloca ((char *) &size - (char *) bottom - (size_t) room))
                   : "memory");
  leaf (200);
  return NULL;
}

static void
minimal_stack (char **arguments)
{
  pthread_attr_t attributes;
  /* Less is left than the kernel needs for a signal frame. */
  size_t room = arguments[0] != NULL ? strtoul (arguments[0], NULL, 10) : 768;
  pthread_t thread;

  pthread_attr_init (&attributes);
  CHECK (pthread_attr_setstacksize (&attributes, PTHREAD_STACK_MIN) == 0);
  CHECK (pthread_create (&thread, &attributes, use_most_of_stack, (void *) room) == 0);
  CHECK (pthread_join (thread, NULL) == 0);
}

static OWN_FRAME void
coroutine (void)
{
  leaf (200);
  NO_TAIL_CALL ();
}

static void
small_coroutine (char **arguments)
{
  char *pages = mmap (NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  static ucontext_t caller, callee;

  leaf (1);
  CHECK (mprotect (pages, 4096, PROT_NONE) == 0 && getcontext (&callee) == 0);
  callee.uc_stack = (stack_t){ .ss_sp = pages + 4096, .ss_size = 1024 };
  callee.uc_link = &caller;
  makecontext (&callee, coroutine, 0);
  CHECK (swapcontext (&caller, &callee) == 0);
}

static OWN_FRAME void
called_from_jit (void)
{
  leaf (200);
  NO_TAIL_CALL ();
}

static void
through_jit (char **arguments)
{
#ifdef __i386__
  /* push %ebp; mov %esp, %ebp; sub $8, %esp; call *8(%ebp); leave; ret */
  static const unsigned char code[] = {
    0x55, 0x89, 0xe5, 0x83, 0xec, 8, 0xff, 0x55, 8, 0xc9, 0xc3
  };
#else
  /* push %rbp; mov %rsp, %rbp; call *%rdi; pop %rbp; ret */
  static const unsigned char code[] = { 0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3 };
#endif
  void *page = mmap (NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

  memcpy (page, code, sizeof code);
  CHECK (mprotect (page, 4096, PROT_READ | PROT_EXEC) == 0);
  ((void (*) (void (*) (void))) page) (called_from_jit);
  NO_TAIL_CALL ();
}

static void
in_vdso (char **arguments)
{
  int64_t end = read_cpu (CLOCK_THREAD_CPUTIME_ID) + SCALED (200000000);

  ALLOCATE ();
  while (read_cpu (CLOCK_THREAD_CPUTIME_ID) < end) {
    for (int i = 0; i < 10000; i++)
      read_cpu (CLOCK_MONOTONIC);
  }
}

const Scenario stack_scenarios[] = {
  { "deep", deep },
  { "wide", wide },
  { "flood", flood },
  { "minimal-stack", minimal_stack },
  { "small-coroutine", small_coroutine },
  { "through-jit", through_jit },
  { "in-vdso", in_vdso },
  { 0 },
};
