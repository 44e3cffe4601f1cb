/* Sends marks and counters to Sysprof's collector, in the way that its first argument names. */

#include <assert.h>
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <sysprof-capture.h>
#include <unistd.h>

#define MS 1000000

static int64_t
now (clockid_t clock)
{
  struct timespec time;

  clock_gettime (clock, &time);
  return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static __attribute__ ((noinline)) void
spin (int milliseconds)
{
  int64_t end = now (CLOCK_THREAD_CPUTIME_ID) + (int64_t) milliseconds * MS;

  while (now (CLOCK_THREAD_CPUTIME_ID) < end)
    for (volatile int i = 0; i < 50000; i++)
      ;
}

static void
mark (const char *name, long count)
{
  for (long i = 0; i < count; i++)
    sysprof_collector_mark (now (CLOCK_MONOTONIC), 0, "test", name, NULL);
}

static void
in_thread (void *(*routine) (void *), const void *argument)
{
  pthread_t thread;

  pthread_create (&thread, NULL, routine, (void *) argument);
  pthread_join (thread, NULL);
}

static void *
mark_once (void *name)
{
  mark (name, 1);
  return NULL;
}

/* Those that a child would get, or that have numbers which the program might. */
static int
count_descriptors (void)
{
  DIR *folder = opendir ("/proc/self/fd");
  int count = 0;

  for (struct dirent *entry; (entry = readdir (folder)) != NULL;) {
    int fd = (int) strtol (entry->d_name, NULL, 10);

    count += fd < 100 || (fcntl (fd, F_GETFD) & FD_CLOEXEC) == 0;
  }
  closedir (folder);
  return count;
}

static unsigned
define_counters (void)
{
  unsigned first = sysprof_collector_request_counters (2);
  SysprofCaptureCounter counters[] = {
    { "test", "queue", "Jobs that wait", first, SYSPROF_CAPTURE_COUNTER_INT64 },
    { "test", "load", "", first + 1, SYSPROF_CAPTURE_COUNTER_DOUBLE },
  };

  sysprof_collector_define_counters (counters, 2);
  return first;
}

static void *
set_queue (void *id)
{
  sysprof_collector_set_counters (id, &(SysprofCaptureCounterValue){ .v64 = -3 }, 1);
  return NULL;
}

static void
plain (void)
{
  int n_descriptors = count_descriptors ();
  int64_t start = now (CLOCK_MONOTONIC);
  unsigned id;

  spin (2);
  sysprof_collector_mark (start, 1234567, "test", "load", "<b>\033[1m");
  in_thread (mark_once, "worker");
  id = define_counters ();
  sysprof_collector_set_counters ((unsigned[]){ id, id + 1 },
                                  (SysprofCaptureCounterValue[]){ { .v64 = 7 }, { .vdbl = 0.25 } },
                                  2);
  in_thread (set_queue, &id);

  assert (count_descriptors () == n_descriptors);
  for (char **variable = environ; *variable != NULL; variable++)
    assert (strstr (*variable, "SYSPROF") != *variable);
  printf ("active %d\n", sysprof_collector_is_active ());
}

/* These records are all of one size, so a later lap puts them just where the first did. */
static void *
go_round (void *first)
{
  unsigned ids[] = { *(unsigned *) first, *(unsigned *) first + 1 };

  for (int i = 0; i < 20000; i++)
    sysprof_collector_set_counters (ids, (SysprofCaptureCounterValue[]){ { 1 }, { .vdbl = 1 } }, 2);
  sysprof_collector_set_counters (ids + 1, &(SysprofCaptureCounterValue){ .vdbl = 42 }, 1);
  return set_queue (ids);
}

static void
laps (void)
{
  unsigned id = define_counters ();

  in_thread (go_round, &id);
}

static void
killed (void)
{
  mark ("last words", 3);
  raise (SIGKILL);
}

static void
flood (void)
{
  mark ("flood", 1500000);
  sysprof_collector_mark (now (CLOCK_MONOTONIC), 0, "test", "frame", NULL);
}

static void
threads (void)
{
  for (int i = 0; i < 100; i++)
    in_thread (mark_once, "short");
}

static void
forks (void)
{
  pid_t child;

  mark ("parent", 1);
  child = fork ();
  mark (child == 0 ? "child" : "parent", 1000);
  if (child == 0)
    execlp ("true", "true", NULL);
  waitpid (child, NULL, 0);
}

static void *
mark_many (void *name)
{
  mark (name, 100000);
  return NULL;
}

/* Its parent is the supervisor. */
static void
stopped (void)
{
  kill (getppid (), SIGSTOP);
  in_thread (mark_many, "unheard");
  kill (getppid (), SIGCONT);
}

static void
orphaned (void)
{
  pid_t parent = getppid ();

  signal (SIGHUP, SIG_IGN);
  mark ("before", 1);
  kill (parent, SIGKILL);
  while (getppid () == parent)
    usleep (1000);
  mark ("after", 100000);
  in_thread (mark_many, "after");
}

/* The ring's first record, and its tail, become nonsense. */
static void *
scribble (void *unused)
{
  FILE *maps;
  char line[512];

  mark ("doomed", 1);
  maps = fopen ("/proc/self/maps", "r");
  while (fgets (line, sizeof line, maps) != NULL && strstr (line, "hotwick-marks") == NULL)
    ;
  fclose (maps);
  ((uint32_t *) strtoul (line, NULL, 16))[1] += 4096;
  mark ("doomed", 10);
  return NULL;
}

static void
damage (void)
{
  in_thread (scribble, NULL);
  mark ("sound", 5);
  spin (100);
}

static void
forbid (unsigned call)
{
  struct sock_filter steps[] = {
    BPF_STMT (BPF_LD | BPF_W | BPF_ABS, offsetof (struct seccomp_data, nr)),
    BPF_JUMP (BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
    BPF_STMT (BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
    BPF_STMT (BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };

  prctl (PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  prctl (PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ 4, steps });
}

static void
no_memfd (void)
{
  forbid (SYS_memfd_create);
  mark ("refused", 1);
}

static void
no_lseek (void)
{
  setvbuf (stdout, NULL, _IONBF, 0);
  forbid (SYS_lseek);
  mark ("refused", 1);
}

static void
sandboxed_work (void)
{
  mark ("sandboxed", 1);
  spin (100);
}

/* By way of a shell, so that the news of the filter has to be passed on. */
static void
work_without (unsigned call)
{
  char self[PATH_MAX] = { 0 };

  assert (readlink ("/proc/self/exe", self, sizeof self - 1) > 0);
  forbid (call);
  if (fork () == 0)
    execlp ("sh", "sh", "-c", "\"$0\" sandboxed_work", self, NULL);
  wait (NULL);
}

static void
child_no_memfd (void)
{
  work_without (SYS_memfd_create);
}

static void
child_no_sendmsg (void)
{
  work_without (SYS_sendmsg);
}

static void
child_no_mount (void)
{
  work_without (SYS_mount);
}

/* As a collector that maps its ring and keeps no copy. The next file gets the ring's number. */
static void
no_copy (void)
{
  char rights[CMSG_SPACE (sizeof (int))];
  struct msghdr message = { .msg_control = rights, .msg_controllen = sizeof rights };
  int n_descriptors = count_descriptors ();
  int fd;

  assert (recvmsg ((int) strtol (getenv ("SYSPROF_CONTROL_FD"), NULL, 10), &message, 0) == 1);
  assert (CMSG_FIRSTHDR (&message) != NULL);
  memcpy (&fd, CMSG_DATA (CMSG_FIRSTHDR (&message)), sizeof fd);
  close (fd);
  assert (open ("/dev/null", O_RDONLY) == fd);
  assert (read (dup (fd), rights, 1) == 0);
  assert (count_descriptors () == n_descriptors + 2);
}

static void
small_files (void)
{
  setrlimit (RLIMIT_FSIZE, &(struct rlimit){ 4096, 4096 });
  mark ("refused", 1);
}

/* The first frame is long, as it is in most programs. */
static void
smooth (void)
{
  int64_t start = now (CLOCK_MONOTONIC);

  usleep (100000);
  sysprof_collector_mark (start, 60 * MS, "test", "frame", NULL);
  sysprof_collector_mark (start + 60 * MS, 30 * MS, "test", "frame", NULL);
  sysprof_collector_mark (start + 90 * MS, 5 * MS, "test", "frame", NULL);
}

static void
rough (void)
{
  int64_t start;

  smooth ();
  start = now (CLOCK_MONOTONIC);
  spin (150);
  sysprof_collector_mark (start, now (CLOCK_MONOTONIC) - start, "test", "frame", NULL);
}

int
main (int argc, char **argv)
{
#define SCENE(name)                                                                                \
  {                                                                                                \
#name, name                                                                                    \
  }
  static const struct {
    const char *name;
    void (*run) (void);
  } scenes[] = {
    SCENE (plain),          SCENE (laps),           SCENE (killed),
    SCENE (flood),          SCENE (threads),        SCENE (forks),
    SCENE (stopped),        SCENE (orphaned),       SCENE (damage),
    SCENE (no_memfd),       SCENE (no_lseek),       SCENE (small_files),
    SCENE (smooth),         SCENE (rough),          SCENE (no_copy),
    SCENE (sandboxed_work), SCENE (child_no_memfd), SCENE (child_no_sendmsg),
    SCENE (child_no_mount),
  };

  for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++) {
    if (argc == 2 && strcmp (argv[1], scenes[i].name) == 0) {
      scenes[i].run ();
      puts ("done");
      return 0;
    }
  }
  return 2;
}
