/* Programs that start others. */

#include "scenario.h"

#include <pthread.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define SELF "/proc/self/exe"
#define BIG SCALED ((size_t) 2 << 30)

BURNER (in_child)
BURNER (in_parent)

static int done;

static void
fork_and_work (void)
{
  int pid = fork ();

  if (pid == 0) {
    in_child (100);
    _exit (0);
  }
  expect_clean_exit (pid);
}

static void
big_fork (char **arguments)
{
  char *memory = mmap (NULL, BIG, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

  CHECK (memory != MAP_FAILED);
  /* Copying the page tables is what takes fork() longer than a sampling interval. Reading fills
   * them without using the memory, as long as one page is really there. */
  madvise (memory, BIG, MADV_NOHUGEPAGE);
  memory[0] = 1;
  for (size_t i = 0; i < BIG; i += 4096)
    __asm__ volatile("" : : "r"(memory[i]));
  fork_and_work ();
}

static void *
keep_busy (void *data)
{
  while (!__atomic_load_n (&done, __ATOMIC_RELAXED)) {
    void *volatile block = malloc (4096);

    free (block);
    in_parent (0.1);
    usleep (300);
  }
  return NULL;
}

static void
start_every_way (char **arguments)
{
  char *command[] = { (char[]){ "scenario" }, (char[]){ "work" }, (char[]){ "100" }, NULL };
  pthread_t thread;
  pid_t pid;

  CHECK (pthread_create (&thread, NULL, keep_busy, NULL) == 0);
  fork_and_work ();

  pid = vfork (); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
  if (pid == 0) {
    execv (SELF, command);
    _exit (1);
  }
  expect_clean_exit (pid);

  CHECK (posix_spawn (&pid, SELF, NULL, NULL, command, environ) == 0);
  expect_clean_exit (pid);

  __atomic_store_n (&done, 1, __ATOMIC_RELAXED);
  pthread_join (thread, NULL);
}

static void
exec_with_nothing (char **arguments)
{
  for (int i = 0; i < SCALED (1000); i++) {
    int pid = fork ();

    if (pid == 0) {
      /* So that the call falls at every point of an interval. */
      in_child (0.1 * (i % 11));
      execle ("/bin/true", "true", NULL, (char *[]){ NULL });
      _exit (1);
    }
    expect_clean_exit (pid);
  }
}

static void
work_then_exec (char **arguments)
{
  in_parent (200);
  execl (SELF, "scenario", "work", "200", NULL);
  exit (1);
}

static void
run (char **arguments)
{
  pid_t pid;

  in_parent (100);
  CHECK (posix_spawn (&pid, arguments[0], NULL, NULL, arguments, environ) == 0);
  expect_clean_exit (pid);
}

/* Fills the profiler's shared memory with noise, as a wild pointer might. */
static void
scribble (char **arguments)
{
  FILE *maps = fopen ("/proc/self/maps", "re");
  size_t skipped = strtoul (arguments[0], NULL, 10);
  char line[512];

  in_parent (100);
  while (fgets (line, sizeof line, maps) != NULL) {
    char *next;
    uint8_t *start = (uint8_t *) strtoul (line, &next, 16);
    uint8_t *end = (uint8_t *) strtoul (next + 1, NULL, 16);

    for (start += skipped; strstr (line, "memfd:hotwick") != NULL && start < end; start++)
      *start = (uint8_t) (((uintptr_t) start * 2654435761u) >> 13);
  }
  fclose (maps);
  in_child (100);
}

const Scenario process_scenarios[] = {
  { "big-fork", big_fork },
  { "start-every-way", start_every_way },
  { "exec-with-nothing", exec_with_nothing },
  { "work-then-exec", work_then_exec },
  { "run", run },
  { "scribble", scribble },
  { 0 },
};
