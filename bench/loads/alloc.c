/* Pairs of malloc() and free(), 15 frames deep, for bench/run. It prints nanoseconds a pair.
 *
 * Usage: load-alloc STACKS SIZES LIVE THREADS. The first three are powers of two. */

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define N_PAIRS (1 << 20)
#define N_BRANCHES 12
#define MAX_THREADS 16

static unsigned n_stacks, n_sizes, n_live, n_threads;

/* Each bit of @path chooses between two calls, which the empty statements keep apart. */
__attribute__ ((noinline)) static void
descend (unsigned path, int depth, size_t size, void **place)
{
  if (depth == 0) {
    free (*place);
    *place = malloc (size);
  } else if (path % 2 == 0) {
    descend (path / 2, depth - 1, size, place);
    __asm__ volatile("# even");
  } else {
    descend (path / 2, depth - 1, size, place);
    __asm__ volatile("# odd");
  }
}

static void *
work (void *unused)
{
  void **blocks = calloc (n_live, sizeof *blocks);

  for (unsigned i = 0; i < N_PAIRS / n_threads; i++)
    descend (i % n_stacks, N_BRANCHES, 16 + i / n_stacks % n_sizes, &blocks[i % n_live]);
  return blocks;
}

int
main (int argc, char **argv)
{
  unsigned *const settings[] = { &n_stacks, &n_sizes, &n_live, &n_threads };
  pthread_t threads[MAX_THREADS] = { 0 };
  struct timespec start, end;

  for (int i = 0; i < 4 && i + 1 < argc; i++)
    *settings[i] = strtoul (argv[i + 1], NULL, 10);
  if (n_stacks == 0 || n_sizes == 0 || n_live == 0 || n_threads == 0 || n_threads > MAX_THREADS)
    return 2;

  clock_gettime (CLOCK_MONOTONIC, &start);
  for (unsigned i = 1; i < n_threads; i++)
    pthread_create (&threads[i], NULL, work, NULL);
  work (NULL);
  for (unsigned i = 1; i < n_threads; i++)
    pthread_join (threads[i], NULL);
  clock_gettime (CLOCK_MONOTONIC, &end);

  printf ("pair %.1f\n",
          ((end.tv_sec - start.tv_sec) * 1e9 + (end.tv_nsec - start.tv_nsec)) / N_PAIRS);
  return 0;
}
