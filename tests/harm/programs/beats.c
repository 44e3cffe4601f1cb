/* beats LOG: works for a moment ten times a second, until its input ends. Beat number N has N
 * frames of descend(), so a session shows how far it got. LOG gets the time at which each ended.
 *
 * It answers each line of input with its pid and its beats so far, after doing what the line says.
 */

#include "record/programs/scenario.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define BEAT_MILLISECONDS 5

static void
spin (void)
{
  int64_t end = read_cpu (CLOCK_THREAD_CPUTIME_ID) + BEAT_MILLISECONDS * INT64_C (1000000);

  while (read_cpu (CLOCK_THREAD_CPUTIME_ID) < end)
    continue;
}

static OWN_FRAME void
descend (int depth)
{
  void *volatile block = malloc (100);

  if (depth > 1)
    descend (depth - 1);
  else
    spin ();
  free (block);
}

static OWN_FRAME void *
aside (void *data)
{
  void *volatile block = malloc (100);

  burn (30);
  free (block);
  return NULL;
}

static void
start_children (unsigned n_children, void *(*routine) (void *) )
{
  for (unsigned i = 0; i < n_children; i++) {
    int pid = fork (), status;

    if (pid == 0)
      _exit (routine != NULL && routine (NULL) != NULL);
    CHECK (pid > 0 && waitpid (pid, &status, 0) == pid && status == 0);
  }
}

static void
go_without_descriptors (void)
{
  struct rlimit limit;
  pthread_t thread;

  CHECK (getrlimit (RLIMIT_NOFILE, &limit) == 0);
  CHECK (setrlimit (RLIMIT_NOFILE, &(struct rlimit){ 0, limit.rlim_max }) == 0);
  CHECK (pthread_create (&thread, NULL, aside, NULL) == 0 && pthread_join (thread, NULL) == 0);
  start_children (10, aside);
  CHECK (setrlimit (RLIMIT_NOFILE, &limit) == 0);
}

/* Overwrites about one in @spacing of the words that are in use in the profiler's memory. */
static void
scribble (unsigned seed, unsigned spacing)
{
  FILE *maps = fopen ("/proc/self/maps", "re");
  unsigned n_words = 0;
  char line[512];

  while (fgets (line, sizeof line, maps) != NULL) {
    char *next;
    uint32_t *start = (uint32_t *) strtoul (line, &next, 16);
    uint32_t *end = (uint32_t *) strtoul (next + 1, NULL, 16);

    if (strstr (line, "memfd:hotwick") == NULL)
      continue;
    /* An exact mode's tables begin early in an area that is too large to fill. */
    for (uint32_t *word = start; word < end && word < start + (3 << 20); word++, n_words++) {
      if ((*word != 0 || spacing == 1) && rand_r (&seed) % spacing == 0)
        *word = (2u * rand_r (&seed) + 1) >> (rand_r (&seed) % 4 * 8);
    }
  }
  CHECK (n_words > 0 && fclose (maps) == 0);
}

static void
obey (char *line)
{
  char *rest = line + strcspn (line, " ");
  unsigned first = strtoul (rest, &rest, 10);

  if (line[0] == 'c')
    start_children (first, NULL);
  else if (line[0] == 'd')
    go_without_descriptors ();
  else if (line[0] == 's')
    scribble (first, strtoul (rest, NULL, 10));
}

int
main (int argc, char **argv)
{
  int log = open (argv[1], O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  int n_beats = 0;
  char line[64];

  for (;;) {
    int n_ready = poll (&(struct pollfd){ STDIN_FILENO, POLLIN }, 1, 100 - BEAT_MILLISECONDS);

    CHECK (n_ready >= 0);
    if (n_ready == 0) {
      descend (++n_beats);
      CHECK (dprintf (log, "%lld\n", (long long) read_cpu (CLOCK_MONOTONIC)) > 0);
    } else if (fgets (line, sizeof line, stdin) != NULL) {
      obey (line);
      CHECK (dprintf (STDOUT_FILENO, "%d %d\n", getpid (), n_beats) > 0);
    } else {
      return puts ("done") < 0;
    }
  }
}
