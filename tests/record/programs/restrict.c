/* restrict [--deny-perf] [--deny-trace] [--deny-memory-file] [--no-locked-memory] [--nobody]
 * PROGRAM…: runs a program with no more than most users have. */

#include <errno.h>
#include <grp.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define NOBODY 65534
#define LOWEST_ADDRESS 0x400000
#define UNUSED_USERS 1000000

static uid_t user = NOBODY;

static bool
add_filter (struct sock_filter *steps, unsigned short length)
{
  return prctl (PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         prctl (PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ length, steps }) == 0;
}

static bool
deny_call (unsigned number, unsigned error)
{
  struct sock_filter steps[] = {
    BPF_STMT (BPF_LD | BPF_W | BPF_ABS, offsetof (struct seccomp_data, nr)),
    BPF_JUMP (BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1),
    BPF_STMT (BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error),
    BPF_STMT (BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };

  return add_filter (steps, sizeof steps / sizeof *steps);
}

/* A filter cannot see which file is read, but only /proc/PID/mem is read at an address. */
static bool
deny_memory_file (void)
{
  struct sock_filter steps[] = {
    BPF_STMT (BPF_LD | BPF_W | BPF_ABS, offsetof (struct seccomp_data, nr)),
    BPF_JUMP (BPF_JMP | BPF_JEQ | BPF_K, SYS_pread64, 0, 5),
    BPF_STMT (BPF_LD | BPF_W | BPF_ABS, offsetof (struct seccomp_data, args[3]) + 4),
    BPF_JUMP (BPF_JMP | BPF_JEQ | BPF_K, 0, 0, 2),
    BPF_STMT (BPF_LD | BPF_W | BPF_ABS, offsetof (struct seccomp_data, args[3])),
    BPF_JUMP (BPF_JMP | BPF_JGE | BPF_K, LOWEST_ADDRESS, 0, 1),
    BPF_STMT (BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES),
    BPF_STMT (BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };

  return add_filter (steps, sizeof steps / sizeof *steps);
}

/* Each user may lock a little for perf_event_open() whatever the limit, so this takes a new one. */
static bool
deny_locked_memory (void)
{
  user = UNUSED_USERS + (uid_t) getpid ();
  return setrlimit (RLIMIT_MEMLOCK, &(struct rlimit){ 0, 0 }) == 0;
}

static bool
become_nobody (void)
{
  return chdir ("/") == 0 && setgroups (0, NULL) == 0 && setgid (NOBODY) == 0 && setuid (user) == 0;
}

int
main (int argc, char **argv)
{
  bool good = true;

  for (argv++; good && *argv != NULL && **argv == '-'; argv++)
    good = strcmp (*argv, "--deny-perf") == 0 ? deny_call (SYS_perf_event_open, EACCES)
           : strcmp (*argv, "--deny-trace") == 0
               ? deny_call (SYS_ptrace, EPERM) && deny_call (SYS_process_vm_readv, EPERM)
           : strcmp (*argv, "--deny-memory-file") == 0 ? deny_memory_file ()
           : strcmp (*argv, "--no-locked-memory") == 0 ? deny_locked_memory ()
                                                       : become_nobody ();
  if (good && *argv != NULL)
    execvp (*argv, argv);

  perror ("restrict");
  return 99;
}
