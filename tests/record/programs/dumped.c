/* dumped prompt|held|damaged FOLDER: runs code of its own making, and tells of it in a jitdump, at
 * once or only as it exits. Four stretches take equal time: "first", "second" in its place,
 * "second" again after it has moved, and "third" where that was. */

#include "scenario.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define STRETCH 100000000

/* push %rbp; mov %rsp,%rbp; mov $1000000,%ecx; 1: dec %ecx; jnz 1b; pop %rbp; ret */
static const unsigned char code[] = { 0x55, 0x48, 0x89, 0xe5, 0xb9, 0x40, 0x42, 0x0f,
                                      0x00, 0xff, 0xc9, 0x75, 0xfc, 0x5d, 0xc3 };
#define LOOP 9

static FILE *dump;

static void
put (const void *bytes, size_t size)
{
  CHECK (fwrite (bytes, 1, size, dump) == size);
}

static void
put_head (uint32_t type, size_t size)
{
  put ((uint32_t[]){ type, 16 + size }, 8);
  put (&(int64_t){ read_cpu (CLOCK_MONOTONIC) }, 8);
}

static void
put_load (uintptr_t start, uint64_t index, const char *name)
{
  put_head (2, 16 + 2 * (16 + sizeof "/made.txt"));
  put ((uint64_t[]){ start, 2, start, 1 }, 32);
  put ("/made.txt", sizeof "/made.txt");
  put ((uint64_t[]){ start + LOOP, 10 * index }, 16);
  put ("/made.txt", sizeof "/made.txt");

  put_head (0, 40 + strlen (name) + 1 + sizeof code);
  put ((uint64_t[]){ 0, start, start, sizeof code, index }, 40);
  put (name, strlen (name) + 1);
  put (code, sizeof code);
}

static __attribute__ ((noinline)) void
run (unsigned char *start, const char *mode)
{
  int64_t end = read_cpu (CLOCK_THREAD_CPUTIME_ID) + STRETCH;

  CHECK (strcmp (mode, "held") == 0 || fflush (dump) == 0);
  while (read_cpu (CLOCK_THREAD_CPUTIME_ID) < end)
    ((void (*) (void)) start) ();
}

int
main (int argc, char **argv)
{
  unsigned char *page =
      mmap (NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  uintptr_t here = (uintptr_t) page, there = here + 64;
  char path[4096];

  CHECK (argc == 3 && page != MAP_FAILED);
  memcpy (page, code, sizeof code);
  memcpy (page + 64, code, sizeof code);
  CHECK (mprotect (page, 4096, PROT_READ | PROT_EXEC) == 0);

  snprintf (path, sizeof path, "%s/jit-%d.dump", argv[2], getpid ());
  CHECK ((dump = fopen (path, "w+")) != NULL);
  CHECK (mmap (NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno (dump), 0) != MAP_FAILED);
  put ((uint32_t[]){ 0x4a695444, 1, 40, 62, 0, getpid (), 0, 0, 0, 0 }, 40);

  put_load (here, 1, "first");
  run (page, argv[1]);
  if (strcmp (argv[1], "damaged") == 0) {
    put_head (0, 4);
    put ("junk", 4);
  }
  put_load (here, 2, "second");
  run (page, argv[1]);
  put_head (1, 48);
  put ((uint64_t[]){ 0, there, here, there, sizeof code, 2 }, 48);
  run (page + 64, argv[1]);
  put_load (here, 3, "third");
  run (page, argv[1]);
  return 0;
}
