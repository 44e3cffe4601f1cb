#include "config.h"

#include "engine/linux/hw-rights.h"

#include "engine/linux/hw-procfs.h"
#include "wire/hw-perf-clock.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <unistd.h>

#define TRACER_KEY "\nTracerPid:"

enum {
  SCOPE_DESCENDANTS = 1,
  SCOPE_ADMINISTRATOR,
  SCOPE_NOBODY,
};

HwRights
hw_rights_read (void)
{
  return (HwRights){
    .paranoid = hw_kernel_get_setting ("perf_event_paranoid", -1),
    .ptrace_scope = hw_kernel_get_setting ("yama/ptrace_scope", 0),
    .kptr_restrict = hw_kernel_get_setting ("kptr_restrict", 0),
    .is_root = geteuid () == 0,
  };
}

char *
hw_rights_explain_perf (const HwRights *self, int needed)
{
  if (self->paranoid <= needed)
    return g_strdup (_ (
        "The kernel sampler is not allowed, because a container or a security policy denies perf_event_open. Allow that call, or run outside the container."));
  if (self->is_root)
    return g_strdup (_ (
        "The kernel sampler is not allowed even to root, as is usual in a container. Give the container the PERFMON capability and allow it perf_event_open, or run outside it."));
  return g_strdup_printf (
      _ ("The kernel sampler is not allowed, because kernel.perf_event_paranoid is %d. Run hotwick-cli with sudo, or run “sudo sysctl kernel.perf_event_paranoid=%d”."),
      self->paranoid, needed);
}

const char *
hw_rights_explain_ptrace (const HwRights *self)
{
  if (self->ptrace_scope >= SCOPE_NOBODY)
    return _ (
        "kernel.yama.ptrace_scope is 3, which forbids it until the next boot. Have Hotwick start the program instead.");
  if (self->is_root)
    return _ (
        "even root is denied it, as is usual in a container. Give the container the SYS_PTRACE capability, or have Hotwick start the program.");
  if (self->ptrace_scope == SCOPE_DESCENDANTS)
    return _ (
        "kernel.yama.ptrace_scope forbids it, except for a program that Hotwick starts. Have Hotwick start it, run hotwick-cli with sudo, or run “sudo sysctl kernel.yama.ptrace_scope=0”.");
  if (self->ptrace_scope == SCOPE_ADMINISTRATOR)
    return _ (
        "kernel.yama.ptrace_scope forbids it. Run hotwick-cli with sudo, or run “sudo sysctl kernel.yama.ptrace_scope=0”.");
  return _ ("permission is denied. Run hotwick-cli with sudo.");
}

/* The program is our descendant. */
const char *
hw_rights_explain_waits (const HwRights *self)
{
  if (self->ptrace_scope >= SCOPE_NOBODY)
    return _ (
        "kernel.yama.ptrace_scope is 3, which forbids it until the next boot. Boot with it set to 1.");
  if (self->is_root)
    return _ (
        "even root is denied it, as is usual in a container. Give the container the SYS_PTRACE capability.");
  if (self->ptrace_scope == SCOPE_ADMINISTRATOR)
    return _ (
        "kernel.yama.ptrace_scope is 2. Run hotwick-cli with sudo, or run “sudo sysctl kernel.yama.ptrace_scope=1”.");
  return _ ("the program has made itself undumpable. Run hotwick-cli with sudo.");
}

/* At 2 it hides them from root as well. */
const char *
hw_rights_explain_kernel_names (const HwRights *self)
{
  if (self->kptr_restrict >= 2)
    return _ (
        "kernel.kptr_restrict is 2, which hides their names from everyone. Run “sudo sysctl kernel.kptr_restrict=1”, and then hotwick-cli with sudo.");
  if (self->is_root)
    return _ (
        "their names are hidden even from root, as is usual in a container. Give the container the SYSLOG capability, or run outside it.");
  if (self->kptr_restrict == 1)
    return _ (
        "kernel.kptr_restrict hides their names. Run hotwick-cli with sudo, or run “sudo sysctl kernel.kptr_restrict=0”.");
  if (self->paranoid > 1)
    return _ (
        "kernel.perf_event_paranoid hides their names. Run hotwick-cli with sudo, or run “sudo sysctl kernel.perf_event_paranoid=1”.");
  return _ ("/proc/kallsyms does not list their names. Use a kernel built with CONFIG_KALLSYMS.");
}

gboolean
hw_rights_allow_perf (void)
{
  struct perf_event_attr attributes = hw_perf_clock_attributes (G_MAXINT32);
  long fd;

  attributes.disabled = 1;
  fd = syscall (SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
  if (fd >= 0)
    close ((int) fd);
  return fd >= 0;
}

/* Where the call is allowed at all, it says that the process is not being traced. */
static gboolean
is_ptrace_filtered (void)
{
  return ptrace (PTRACE_PEEKUSER, getpid (), NULL, NULL) < 0 && errno != ESRCH;
}

const char *
hw_rights_explain_no_tracing (void)
{
  HwRights rights = hw_rights_read ();

  if (rights.ptrace_scope >= (rights.is_root ? SCOPE_NOBODY : SCOPE_ADMINISTRATOR))
    return hw_rights_explain_waits (&rights);
  if (is_ptrace_filtered ())
    return _ ("a sandbox filters out the call. Give the container the SYS_PTRACE capability.");
  return NULL;
}

const char *
hw_rights_explain_no_attaching (guint32 pid)
{
  guint32 tid = hw_procfs_find_living_thread (pid);
  g_autofree char *path = g_strdup_printf ("/proc/%u/mem", tid);
  g_autofree char *status = hw_procfs_read (tid, "status", NULL);
  const char *tracer = status != NULL ? strstr (status, TRACER_KEY) : NULL;
  HwRights rights = hw_rights_read ();
  /* It takes the same right as tracing does. */
  int fd = open (path, O_RDONLY | O_CLOEXEC);
  gboolean denied = fd < 0 && (errno == EACCES || errno == EPERM);

  if (fd >= 0)
    close (fd);

  if (pid == (guint32) getpid ())
    return _ ("it is Hotwick itself. Use another hotwick-cli.");
  if (tracer != NULL && g_ascii_strtoull (tracer + strlen (TRACER_KEY), NULL, 10) != 0)
    return _ ("a debugger or tracer is attached to it. Detach that first.");
  if (denied)
    return hw_rights_explain_ptrace (&rights);
  if (fd < 0)
    return _ ("it exited in the meantime.");
  if (is_ptrace_filtered ())
    return _ (
        "a sandbox filters out the call. Give the container the SYS_PTRACE capability, or have Hotwick start the program.");
  return NULL;
}
