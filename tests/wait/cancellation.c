/* With -DLIBRARY, a C library whose blocking calls go through three hidden helpers, as they do from
 * glibc 2.41 on. Without, a program that waits and runs in those calls, and waits in the real ones.
 */

#include <poll.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

long model_poll (int milliseconds);
long model_sleep (const struct timespec *time);
long model_random (void *bytes, long size);

#ifdef LIBRARY

__attribute__ ((visibility ("hidden"))) long innermost (long *state, long number, long a, long b,
                                                        long c, long d, long e, long f);
__asm__(".text\n"
        "innermost: .cfi_startproc\n"
        "mov %rsi, %rax; mov %rdx, %rdi; mov %rcx, %rsi; mov %r8, %rdx; mov %r9, %r10\n"
        "mov 8(%rsp), %r8; mov 16(%rsp), %r9; syscall; ret\n"
        ".cfi_endproc");

static __attribute__ ((noipa)) long
middle (long a, long b, long c, long number)
{
  long state = 0;

  return innermost (&state, number, a, b, c, 0, 0, 0) + state;
}

static __attribute__ ((noipa)) long
outermost (long a, long b, long c, long number)
{
  long result = middle (a, b, c, number);

  return result < 0 ? -1 : result;
}

long
model_poll (int milliseconds)
{
  return outermost (0, 0, milliseconds, SYS_poll) + 1;
}

long
model_random (void *bytes, long size)
{
  return outermost ((long) bytes, size, 0, SYS_getrandom) + 1;
}

/* It calls the middle helper itself, and is no helper for that. */
long
model_sleep (const struct timespec *time)
{
  return -middle ((long) time, 0, 0, SYS_nanosleep);
}

#else

int
main (int argc, char **argv)
{
  static char bytes[1 << 16];
  const struct timespec time = { 0, 200000000 };

  if (argc > 1) {
    printf ("%d\n", getpid ());
    fflush (stdout);
  } else {
    model_poll (200);
    model_sleep (&time);
    poll (NULL, 0, 200);
    clock_nanosleep (CLOCK_MONOTONIC, 0, &time, NULL);
  }
  /* When it is to be attached to, it runs until its input ends. */
  while (argc > 1 ? poll (&(struct pollfd){ 0, POLLIN }, 1, 0) == 0 : clock () < CLOCKS_PER_SEC / 4)
    model_random (bytes, sizeof bytes);
  return 0;
}

#endif
