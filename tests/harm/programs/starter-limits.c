/* The steps by which a program restricts itself. */

#include "starter.h"

#include <errno.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MEBIBYTE ((size_t) 1 << 20)

static unsigned
find_call (const char *name)
{
  static const struct {
    const char *name;
    unsigned number;
  } calls[] = {
    { "socket", SYS_socket },
    { "prctl", SYS_prctl },
    { "timer_create", SYS_timer_create },
    { "perf_event_open", SYS_perf_event_open },
    { "rt_sigreturn", SYS_rt_sigreturn },
    { "getgid", SYS_getgid },
    { "getegid", SYS_getegid },
    { "reboot", SYS_reboot },
  };
  size_t i = 0;

  while (strcmp (name, calls[i].name) != 0)
    CHECK (++i < sizeof calls / sizeof *calls);
  return calls[i].number;
}

static void *
work_in_thread (void *data)
{
  work (10);
  return NULL;
}

static void
run_thread (void)
{
  pthread_attr_t attributes;
  pthread_t thread;

  pthread_attr_init (&attributes);
  pthread_attr_setstacksize (&attributes, MEBIBYTE / 16);
  CHECK (pthread_create (&thread, &attributes, work_in_thread, NULL) == 0);
  pthread_join (thread, NULL);
}

/* filter prctl|seccomp CALL: that call kills from now on. Then it runs a thread. */
char **
add_filter (char **arguments)
{
  struct sock_filter steps[] = {
    BPF_STMT (BPF_LD | BPF_W | BPF_ABS, offsetof (struct seccomp_data, nr)),
    BPF_JUMP (BPF_JMP | BPF_JEQ | BPF_K, find_call (arguments[1]), 0, 1),
    BPF_STMT (BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
    BPF_STMT (BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  struct sock_fprog filter = { sizeof steps / sizeof *steps, steps };

  CHECK (prctl (PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  if (strcmp (arguments[0], "prctl") == 0)
    CHECK (prctl (PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
  else
    CHECK (syscall (SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &filter) == 0);
  run_thread ();
  return arguments + 2;
}

static void *
map (size_t size)
{
  return mmap (NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void
expect_locked (void *page)
{
  CHECK (msync (page, 1, MS_INVALIDATE) == -1 && errno == EBUSY);
}

/* Locks everything, with an ordinary user's rights and 8 MiB, and uses nearly all of them. */
char **
lock_memory (char **arguments)
{
  struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
  struct __user_cap_data_struct nothing[2] = { 0 };
  void *large = map (8 * MEBIBYTE), *early = map (MEBIBYTE), *late;

  CHECK (syscall (SYS_capset, &header, nothing) == 0);
  CHECK (setrlimit (RLIMIT_MEMLOCK, &(struct rlimit){ 8 * MEBIBYTE, 8 * MEBIBYTE }) == 0);
  CHECK (mlockall (MCL_CURRENT) == -1 && errno == ENOMEM);
  munmap (large, 8 * MEBIBYTE);

  CHECK (mlockall (MCL_CURRENT | MCL_FUTURE) == 0);
  CHECK ((late = map (3 * MEBIBYTE)) != MAP_FAILED);
  run_thread ();
  expect_locked (early);
  expect_locked (late);
  expect_locked ((char *) &header - (size_t) &header % (size_t) getpagesize ());
  return arguments;
}

/* limit MEBIBYTES: sets that limit on address space, unless it is 0. Nine tenths must be usable. */
char **
limit_memory (char **arguments)
{
  size_t size = strtoul (arguments[0], NULL, 10) * MEBIBYTE;
  struct rlimit limit = { size, size };
  void *most;

  CHECK (size == 0 || setrlimit (RLIMIT_AS, &limit) == 0);
  CHECK (getrlimit (RLIMIT_AS, &limit) == 0);
  printf ("%zu %zu\n", (size_t) limit.rlim_cur / MEBIBYTE, (size_t) limit.rlim_max / MEBIBYTE);
  CHECK (map (limit.rlim_cur) == MAP_FAILED);
  CHECK ((most = map (limit.rlim_cur / 10 * 9)) != MAP_FAILED);
  munmap (most, limit.rlim_cur / 10 * 9);
  return arguments + 1;
}

static char **command;

static void
report_crash (int number)
{
  work (30);
  execv (command[0], command);
  _exit (1);
}

/* hold [PROGRAM…]: starts the program from a handler for faults, as a crash reporter does, in which
 * samples are held back. With no program, it unblocks every signal. */
char **
hold_samples (char **arguments)
{
  static char stack[MEBIBYTE / 16];
  sigset_t nothing = { 0 };

  command = arguments;
  if (command[0] == NULL) {
    sigprocmask (SIG_SETMASK, &nothing, NULL);
    return arguments;
  }
  sigaltstack (&(stack_t){ .ss_sp = stack, .ss_size = sizeof stack }, NULL);
  sigaction (SIGSEGV, &(struct sigaction){ .sa_handler = report_crash, .sa_flags = SA_ONSTACK },
             NULL);
  raise (SIGSEGV);
  abort ();
}
