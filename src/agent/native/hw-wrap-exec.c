/* Stands in front of the calls that start a program, so that the agent follows it where it can and
 * stays out where it cannot. The C library's own calls among them bypass us, so each is here. But
 * for system() and popen(), this is safe in a signal handler and in a vfork() child. */

#include "agent/core/hw-child.h"
#include "agent/core/hw-footprint.h"
#include "agent/core/hw-link.h"
#include "agent/core/hw-signal.h"
#include "agent/native/hw-next.h"

#include <alloca.h>
#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <sched.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* A larger environment is copied to a mapping, which a vfork() child leaves behind in its parent.
 */
#define MAX_ON_STACK 4096
/* The kernel's MAX_ARG_STRLEN. */
#define MAX_COMMAND_SIZE (32 * HW_PAGE_SIZE)

typedef struct _Launch Launch;

typedef int (*Spawn) (pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions,
                      const posix_spawnattr_t *attributes, char *const *arguments,
                      char *const *environment);

struct _Launch {
  int (*start) (Launch *self, char *const *environment);
  int folder;
  const char *file;
  bool searches;
  char *const *arguments;
  HwChild child;

  HwNext function;
  int flags; /* of execveat() */

  Spawn spawn;
  bool gives_descriptor; /* in place of an id */
  pid_t *pid;
  const posix_spawn_file_actions_t *actions;
  const posix_spawnattr_t *attributes;

  const char *command;
  const char *mode; /* of popen(), or NULL for system() */
  FILE *stream;
};

static void *
map_room (size_t size)
{
  return hw_map (NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
}

static int
launch (Launch *self, char *const *environment)
{
  size_t size;
  void *room;
  int result;

  self->child = hw_child_foresee (self->folder, self->file, self->searches, environment);
  size = hw_environment_measure (environment, self->child.edit);
  room = size == 0 ? NULL : size <= MAX_ON_STACK ? alloca (size) : map_room (size);
  result = self->start (
      self, room != NULL ? hw_environment_edit (environment, self->child.edit, room) : environment);
  if (room != NULL && size > MAX_ON_STACK)
    hw_syscall (SYS_munmap, room, size);
  return result;
}

static int
call_exec (const Launch *self, char *const *environment)
{
  switch (self->function) {
  case HW_NEXT_execvpe:
    return HW_NEXT (execvpe) (self->file, self->arguments, environment);
  case HW_NEXT_fexecve:
    return HW_NEXT (fexecve) (self->folder, self->arguments, environment);
  case HW_NEXT_execveat:
    return HW_NEXT (execveat) (self->folder, self->file, self->arguments, environment, self->flags);
  default:
    return HW_NEXT (execve) (self->file, self->arguments, environment);
  }
}

static int
start_here (Launch *self, char *const *environment)
{
  HwUnrecordedEntry *entry = &self->child.entry;
  HwSignalMask mask = 0;
  int result;

  if (entry->obstacle != HW_OBSTACLE_NONE) {
    entry->pid = hw_syscall (SYS_getpid);
    entry->cpu = hw_read_clock (CLOCK_PROCESS_CPUTIME_ID);
    hw_link_log_unrecorded (entry);
  }
  if (self->child.is_found)
    hw_footprint_restore_limit ();
  /* A sample that is being held back would outlive its handler. */
  if (hw_signal_is_borrowed () && hw_signal_in_own_process ())
    mask = hw_change_mask (SIG_UNBLOCK, HW_SAMPLE_BIT);

  result = call_exec (self, environment);

  if ((mask & HW_SAMPLE_BIT) != 0)
    hw_change_mask (SIG_BLOCK, HW_SAMPLE_BIT);
  if (entry->obstacle != HW_OBSTACLE_NONE) {
    entry->obstacle = HW_OBSTACLE_NONE;
    hw_link_log_unrecorded (entry);
  }
  return result;
}

static int
exec_at (HwNext function, int folder, const char *file, char *const *arguments,
         char *const *environment, int flags)
{
  return launch (&(Launch){ start_here, folder, file, function == HW_NEXT_execvpe, arguments,
                            .function = function, .flags = flags },
                 environment);
}

HW_EXPORT int
execve (const char *file, char *const *arguments, char *const *environment)
{
  return exec_at (HW_NEXT_execve, AT_FDCWD, file, arguments, environment, 0);
}

HW_EXPORT int
execv (const char *file, char *const *arguments)
{
  return exec_at (HW_NEXT_execve, AT_FDCWD, file, arguments, environ, 0);
}

HW_EXPORT int
execvpe (const char *file, char *const *arguments, char *const *environment)
{
  return exec_at (HW_NEXT_execvpe, AT_FDCWD, file, arguments, environment, 0);
}

HW_EXPORT int
execvp (const char *file, char *const *arguments)
{
  return exec_at (HW_NEXT_execvpe, AT_FDCWD, file, arguments, environ, 0);
}

HW_EXPORT int
fexecve (int fd, char *const *arguments, char *const *environment)
{
  return exec_at (HW_NEXT_fexecve, fd, "", arguments, environment, 0);
}

HW_EXPORT int
execveat (int folder, const char *file, char *const *arguments, char *const *environment, int flags)
{
  return exec_at (HW_NEXT_execveat, folder, file, arguments, environment, flags);
}

static int
exec_list (HwNext function, const char *file, const char *first, va_list rest, bool has_environment)
{
  size_t length = 1;
  char **arguments;
  va_list copy;

  va_copy (copy, rest);
  for (const char *next = first; next != NULL; next = va_arg (copy, char *))
    length++;
  va_end (copy);

  arguments = alloca (length * sizeof *arguments);
  arguments[0] = (char *) first;
  for (size_t i = 1; i < length; i++)
    arguments[i] = va_arg (rest, char *);
  return exec_at (function, AT_FDCWD, file, arguments,
                  has_environment ? va_arg (rest, char **) : environ, 0);
}

#define DEFINE_EXEC_LIST(name, function, has_environment)                                          \
  HW_EXPORT int name (const char *file, const char *first, ...)                                    \
  {                                                                                                \
    va_list rest;                                                                                  \
    int result;                                                                                    \
                                                                                                   \
    va_start (rest, first);                                                                        \
    result = exec_list (function, file, first, rest, has_environment);                             \
    va_end (rest);                                                                                 \
    return result;                                                                                 \
  }

DEFINE_EXEC_LIST (execl, HW_NEXT_execve, false)
DEFINE_EXEC_LIST (execle, HW_NEXT_execve, true)
DEFINE_EXEC_LIST (execlp, HW_NEXT_execvpe, false)

static void
log_unrecorded_child (Launch *self, pid_t pid)
{
  self->child.entry.pid = pid;
  if (self->child.entry.obstacle != HW_OBSTACLE_NONE)
    hw_link_log_unrecorded (&self->child.entry);
}

static int
start_spawned (Launch *self, char *const *environment)
{
  pid_t own = 0, *pid = self->pid ?: &own;
  int error =
      self->spawn (pid, self->file, self->actions, self->attributes, self->arguments, environment);

  if (error == 0)
    log_unrecorded_child (self, self->gives_descriptor ? 0 : *pid);
  return error;
}

#define DEFINE_SPAWN(name, next, searches, is_by_descriptor)                                       \
  HW_EXPORT int name (pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions,     \
                      const posix_spawnattr_t *attributes, char *const *arguments,                 \
                      char *const *environment)                                                    \
  {                                                                                                \
    Launch self = { start_spawned,                                                                 \
                    AT_FDCWD,                                                                      \
                    file,                                                                          \
                    searches,                                                                      \
                    arguments,                                                                     \
                    .spawn = (next),                                                               \
                    .gives_descriptor = (is_by_descriptor),                                        \
                    .pid = pid,                                                                    \
                    .actions = actions,                                                            \
                    .attributes = attributes };                                                    \
                                                                                                   \
    return self.spawn != NULL ? launch (&self, environment) : ENOSYS;                              \
  }

DEFINE_SPAWN (posix_spawn, HW_NEXT (posix_spawn), false, false)
DEFINE_SPAWN (posix_spawnp, HW_NEXT (posix_spawnp), true, false)

/* These came with glibc 2.39. Looking for what is missing allocates, so that waits for a call. */
#if !__GLIBC_PREREQ(2, 39)
__typeof__ (posix_spawn) pidfd_spawn, pidfd_spawnp;
#endif
DEFINE_SPAWN (pidfd_spawn, HW_PAST_PROGRAM (pidfd_spawn), false, true)
DEFINE_SPAWN (pidfd_spawnp, HW_PAST_PROGRAM (pidfd_spawnp), true, true)

/* Returns the new end, or NULL if @next was NULL or the text does not fit before @limit. */
static char *
add_text (char *next, const char *limit, const char *text)
{
  for (; next != NULL && (*next = *text++) != '\0'; next = next + 1 < limit ? next + 1 : NULL)
    ;
  return next;
}

static char *
add_word (char *next, const char *limit, const char *word)
{
  next = add_text (next, limit, " '");
  for (; *word != '\0'; word++)
    next = add_text (next, limit, *word == '\'' ? "'\\''" : (char[]){ *word, '\0' });
  return add_text (next, limit, "'");
}

/* Has the shell set the variables and then start itself anew. */
static bool
wrap_command (char *room, const char *command, char *const *environment)
{
  const char *limit = room + MAX_COMMAND_SIZE;
  char *next = add_text (room, limit, "export");

  for (; *environment != NULL; environment++) {
    if (hw_environment_is_managed (*environment))
      next = add_word (next, limit, *environment);
  }
  next = add_word (add_text (next, limit, "; exec " _PATH_BSHELL " -c --"), limit, command);
  return add_text (next, limit, " sh") != NULL;
}

/* The C library gives the shell this process's own environment, which other threads are reading. */
static int
start_shell (Launch *self, char *const *environment)
{
  char *room = self->child.edit == HW_EDIT_ADD ? map_room (MAX_COMMAND_SIZE) : NULL;
  const char *command =
      room != NULL && environment != environ && wrap_command (room, self->command, environment)
          ? room
          : self->command;
  int status = 0;

  if (self->child.edit == HW_EDIT_REMOVE)
    hw_environment_withdraw (environ);
  if (self->mode != NULL)
    self->stream = HW_NEXT (popen) (command, self->mode);
  else
    status = HW_NEXT (system) (command);
  if (self->mode != NULL ? self->stream != NULL : status != -1)
    log_unrecorded_child (self, 0);

  if (room != NULL)
    hw_syscall (SYS_munmap, room, MAX_COMMAND_SIZE);
  return status;
}

HW_EXPORT int
system (const char *command)
{
  if (command == NULL)
    return HW_NEXT (system) (NULL);
  return launch (&(Launch){ start_shell, AT_FDCWD, _PATH_BSHELL, .command = command }, environ);
}

HW_EXPORT FILE *
popen (const char *command, const char *mode)
{
  Launch self = { start_shell, AT_FDCWD, _PATH_BSHELL, .command = command, .mode = mode };

  launch (&self, environ);
  return self.stream;
}

/* These two decide where the next program starts. */
HW_EXPORT int
unshare (int flags)
{
  hw_child_note_new_namespace ();
  return HW_NEXT (unshare) (flags);
}

HW_EXPORT int
setns (int fd, int type)
{
  hw_child_note_new_namespace ();
  return HW_NEXT (setns) (fd, type);
}
