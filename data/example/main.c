/* Runs the studio's threads for a few seconds, or for as many as the first argument says. */

#include "example.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define N_ARTISTS 2

static double closing_time;
static atomic_int n_pictures;

static double
now (void)
{
  struct timespec time;

  clock_gettime (CLOCK_MONOTONIC, &time);
  return (double) time.tv_sec + (double) time.tv_nsec / 1e9;
}

static STEP void
make_postcard (Picture *picture)
{
  int number = atomic_fetch_add (&n_pictures, 1) + 1;
  size_t size;

  render_picture (picture, number);
  size = develop_picture (picture);
  if (number % 5 == 1)
    printf ("Postcard %d: %zu bytes\n", number, size);
}

static void *
run_artist (void *picture)
{
  pthread_setname_np (pthread_self (), "artist");
  do {
    make_postcard (picture);
    usleep (20000);
  } while (now () < closing_time);
  return NULL;
}

static STEP void
run_librarian (void)
{
  unsigned edition = 0;

  do {
    int matches = 0;

    for (int shelf = 0; shelf < 8; shelf++)
      matches += update_catalogue (++edition);
    printf ("Catalogue: %d captions mention a harbour at night\n", matches);
    usleep (200000);
  } while (now () < closing_time);
}

int
main (int argc, char **argv)
{
  static Picture pictures[N_ARTISTS];
  pthread_t artists[N_ARTISTS];

  setvbuf (stdout, NULL, _IOLBF, 0);
  closing_time = now () + (argc > 1 ? strtod (argv[1], NULL) : 4);

  for (int i = 0; i < N_ARTISTS; i++) {
    if (pthread_create (&artists[i], NULL, run_artist, &pictures[i]) != 0) {
      (void) fputs ("Cannot start a thread\n", stderr);
      return 1;
    }
  }
  run_librarian ();
  for (int i = 0; i < N_ARTISTS; i++)
    pthread_join (artists[i], NULL);

  printf ("Made %d postcards\n", atomic_load (&n_pictures));
  return 0;
}
