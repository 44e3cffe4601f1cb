/* listed first|last|stale MILLISECONDS: runs code of its own making, and lists it in its perf map
 * before it does, or only at its end, or leaves there the list of a process long gone. It prints
 * its id once it has started. */

#include "scenario.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* push %rbp; mov %rsp,%rbp; mov $1000000,%ecx; 1: dec %ecx; jnz 1b; pop %rbp; ret */
static const unsigned char code[] = { 0x55, 0x48, 0x89, 0xe5, 0xb9, 0x40, 0x42, 0x0f,
                                      0x00, 0xff, 0xc9, 0x75, 0xfc, 0x5d, 0xc3 };

static void
list (const void *start, time_t age)
{
  struct timespec written = { time (NULL) - age };
  char path[64];
  int fd;

  snprintf (path, sizeof path, "/tmp/perf-%d.map", getpid ());
  unlink (path);
  fd = open (path, O_WRONLY | O_CREAT | O_EXCL, 0600);
  CHECK (dprintf (fd, "%lx %zx made_here\n", (unsigned long) start, sizeof code) > 0);
  CHECK (futimens (fd, (struct timespec[]){ written, written }) == 0 && close (fd) == 0);
}

int
main (int argc, char **argv)
{
  void *page = mmap (NULL, sizeof code, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

  CHECK (argc == 3 && page != MAP_FAILED);
  memcpy (page, code, sizeof code);
  CHECK (mprotect (page, sizeof code, PROT_READ | PROT_EXEC) == 0);

  if (strcmp (argv[1], "last") != 0)
    list (page, strcmp (argv[1], "stale") == 0 ? 3600 : 0);
  CHECK (printf ("%d\n", getpid ()) > 0 && fflush (stdout) == 0);
  while (read_cpu (CLOCK_THREAD_CPUTIME_ID) < strtoll (argv[2], NULL, 10) * 1000000)
    ((void (*) (void)) page) ();
  if (strcmp (argv[1], "last") == 0)
    list (page, 0);
  return 0;
}
