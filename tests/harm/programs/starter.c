#include "starter.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdbool.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define N_BLOCKS 1000

static double
get_milliseconds (void)
{
  struct timespec now;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &now);
  return (double) now.tv_sec * 1e3 + (double) now.tv_nsec / 1e6;
}

__attribute__ ((noinline)) void
work (long milliseconds)
{
  for (int i = 0; i < N_BLOCKS; i++) {
    void *volatile block = malloc (100);

    free (block);
  }
  for (double end = get_milliseconds () + (double) milliseconds; get_milliseconds () < end;) {
    for (volatile int i = 0; i < 1000000; i++)
      ;
  }
}

/* work MILLISECONDS */
static char **
take_work (char **arguments)
{
  work (strtol (arguments[0], NULL, 10));
  puts ("worked");
  return arguments + 1;
}

static char **
print_environment (char **arguments)
{
  for (char **variable = environ; *variable != NULL; variable++)
    puts (*variable);
  return arguments;
}

static char **
clear_environment (char **arguments)
{
  clearenv ();
  return arguments;
}

/* set NAME=VALUE */
static char **
set_variable (char **arguments)
{
  putenv (arguments[0]);
  return arguments + 1;
}

static void
wait_for (pid_t pid)
{
  int status = -1;

  CHECK (waitpid (pid, &status, 0) == pid && status == 0);
}

static char **
go_on_in_child (char **arguments)
{
  pid_t pid = fork ();

  if (pid != 0) {
    wait_for (pid);
    exit (0);
  }
  return arguments;
}

static void
run_in_shell (bool by_pipe, char **command)
{
  char text[4096];
  FILE *stream;

  snprintf (text, sizeof text, "'%s' %s %s \"%s\"", command[0], command[1], command[2], command[3]);
  /* NOLINTBEGIN(cert-env33-c): these are under test */
  if (!by_pipe) {
    CHECK (system (text) == 0);
    return;
  }
  CHECK ((stream = popen (text, "r")) != NULL);
  /* NOLINTEND(cert-env33-c) */
  while (fgets (text, sizeof text, stream) != NULL)
    fputs (text, stdout);
  CHECK (pclose (stream) == 0);
}

/* start WAY PROGRAM A B C */
static char **
start (char **arguments)
{
  char *command[] = { arguments[1], arguments[2], arguments[3], arguments[4], NULL };
  const char *file = command[0];
  pid_t pid = 0;

#define IS(way) (strcmp (arguments[0], way) == 0)
  if (IS ("system") || IS ("popen")) {
    run_in_shell (IS ("popen"), command);
    return arguments + 5;
  }
  if (IS ("posix_spawn"))
    CHECK (posix_spawn (&pid, file, NULL, NULL, command, environ) == 0);
  else if (IS ("posix_spawnp"))
    CHECK (posix_spawnp (&pid, file, NULL, NULL, command, environ) == 0);
  /* NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork): it is under test */
  else if (IS ("vfork") && (pid = vfork ()) == 0)
    _exit (execve (file, command, environ));
  else if (IS ("execve"))
    execve (file, command, environ);
  else if (IS ("execv"))
    execv (file, command);
  else if (IS ("execvp"))
    execvp (file, command);
  else if (IS ("execvpe"))
    execvpe (file, command, environ);
  else if (IS ("execl"))
    execl (file, file, command[1], command[2], command[3], NULL);
  else if (IS ("execlp"))
    execlp (file, file, command[1], command[2], command[3], NULL);
  else if (IS ("execle"))
    execle (file, file, command[1], command[2], command[3], NULL, environ);
  else if (IS ("fexecve"))
    fexecve (open (file, O_RDONLY | O_CLOEXEC), command, environ ?: &command[4]);
  else if (IS ("execveat"))
    execveat (AT_FDCWD, file, command, environ, 0);
  else if (IS ("syscall"))
    syscall (SYS_execve, file, command, environ);
  CHECK (pid > 0);
  wait_for (pid);
  return arguments + 5;
}

/* A launcher may be left with nothing to start. */
static char **
fail_to_start (char **arguments)
{
  size_t size = 1 << 20;
  char *command[] = { memset (calloc (size, 1), 'x', size - 1), NULL };

  CHECK (execv (arguments[0], command) == -1);
  free (command[0]);
  return arguments + 1;
}

int
main (int argc, char **argv)
{
  static const struct {
    const char *name;
    char **(*take) (char **arguments);
  } steps[] = {
    { "work", take_work },     { "print", print_environment }, { "clear", clear_environment },
    { "set", set_variable },   { "fork", go_on_in_child },     { "start", start },
    { "fail", fail_to_start }, { "filter", add_filter },       { "lock", lock_memory },
    { "limit", limit_memory }, { "hold", hold_samples },
  };

  setvbuf (stdout, NULL, _IOLBF, 0);
  for (char **next = argv + 1; *next != NULL;) {
    size_t i = 0;

    while (strcmp (*next, steps[i].name) != 0)
      CHECK (++i < sizeof steps / sizeof *steps);
    next = steps[i].take (next + 1);
  }
  return 0;
}
