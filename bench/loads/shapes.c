/* Work whose size can be set along each axis that a recorder must scale on.
 *
 *   load-shapes MILLISECONDS STACK-BITS THREADS DEPTH [LIBRARY…]
 *
 * The threads share the CPU time evenly. Each library is a copy of zlib, and all get work. */

#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

#define KEEP(value) __asm__ volatile("" : "+r"(value))

typedef unsigned long (*Checksum) (unsigned long sum, const void *bytes, unsigned size);

static long nanoseconds, stack_bits, depth, n_libraries;
static Checksum *checksums;

static unsigned long turn_left (long levels, uint64_t path);
static unsigned long turn_right (long levels, uint64_t path);

/* The innermost levels turn as the bits of @path say, so each path is another stack. */
__attribute__ ((always_inline)) static inline unsigned long
turn (long levels, uint64_t path)
{
  static const char bytes[1 << 16];

  if (levels == 0)
    return checksums[(path >> 32) % n_libraries](1, bytes, sizeof bytes);
  if (levels <= stack_bits && (path >> levels & 1) != 0)
    return turn_right (levels - 1, path);
  return turn_left (levels - 1, path);
}

__attribute__ ((noinline)) static unsigned long
turn_left (long levels, uint64_t path)
{
  unsigned long sum = turn (levels, path);

  KEEP (sum);
  return sum + 1;
}

__attribute__ ((noinline)) static unsigned long
turn_right (long levels, uint64_t path)
{
  unsigned long sum = turn (levels, path);

  KEEP (sum);
  return sum + 2;
}

static void *
work (void *seed)
{
  uint64_t path = (uintptr_t) seed;
  struct timespec used;

  do {
    path = (path ^ path >> 29) * 0x9e3779b97f4a7c15 + 1;
    turn_left (depth, path);
    clock_gettime (CLOCK_THREAD_CPUTIME_ID, &used);
  } while (used.tv_sec * 1000000000 + used.tv_nsec < nanoseconds);
  return NULL;
}

int
main (int argc, char **argv)
{
  long n_threads = argc > 5 ? strtol (argv[3], NULL, 10) : 0;
  pthread_t *threads;

  if (n_threads < 1)
    return 2;
  nanoseconds = strtol (argv[1], NULL, 10) * 1000000 / n_threads;
  stack_bits = strtol (argv[2], NULL, 10);
  depth = strtol (argv[4], NULL, 10);
  n_libraries = argc - 5;
  checksums = calloc (n_libraries, sizeof *checksums);
  threads = calloc (n_threads, sizeof *threads);

  for (long i = 0; i < n_libraries; i++) {
    void *library = dlopen (argv[5 + i], RTLD_NOW);

    if (library == NULL || (checksums[i] = (Checksum) dlsym (library, "crc32")) == NULL)
      exit (1);
  }
  for (long i = 0; i < n_threads; i++) {
    if (pthread_create (&threads[i], NULL, work, (void *) (uintptr_t) i) != 0)
      exit (1);
  }
  for (long i = 0; i < n_threads; i++)
    pthread_join (threads[i], NULL);
  return 0;
}
