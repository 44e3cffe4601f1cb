/* loses HOW LIBRARY: loads a library that no path leads to, and calls it until its input ends. With
 * -DLIBRARY, it is that library. */

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

void outer (void);
void inner (void);

#ifdef LIBRARY
static volatile long sink;

__attribute__ ((noinline)) void
inner (void)
{
  for (int i = 0; i < 1000000; i++)
    sink += i;
}

static __attribute__ ((noinline)) void
hidden (void)
{
  inner ();
  sink++;
}

void
outer (void)
{
  hidden ();
  sink++;
}
#else
static void *
load_from_memory (const char *path, int keeps_it_open)
{
  int memory = memfd_create ("plugin", 0);
  char name[32];
  void *library;

  sendfile (memory, open (path, O_RDONLY), NULL, 1 << 24);
  snprintf (name, sizeof name, "/proc/self/fd/%d", memory);
  library = dlopen (name, RTLD_NOW);
  if (!keeps_it_open)
    close (memory);
  return library;
}

int
main (int argc, char **argv)
{
  void *library = strncmp (argv[1], "memfd", 5) == 0
                      ? load_from_memory (argv[2], strcmp (argv[1], "memfd") == 0)
                      : dlopen (argv[2], RTLD_NOW);
  void (*call) (void) = (void (*) (void)) dlsym (library, "outer");

  if (strcmp (argv[1], "replaced") == 0 ? rename ("other.so", argv[2]) : unlink (argv[2]))
    return 1;
  /* It rests, since it may have to wait a long time. */
  do
    call ();
  while (poll (&(struct pollfd){ STDIN_FILENO, POLLIN }, 1, 5) <= 0);
  return 0;
}
#endif
