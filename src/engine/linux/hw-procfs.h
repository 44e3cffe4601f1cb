/* What /proc says about a process that Hotwick did not start. Any thread. */
#pragma once

#include <glib.h>

/* Fails unless @pid is a living process that we may look into, naming the cause and the remedy. */
gboolean hw_procfs_check (guint32 pid, GError **error);

/* Each returns something new, which is empty or NULL if the process has gone. */
GStrv hw_procfs_get_command (guint32 pid);
GArray *hw_procfs_list_threads (guint32 pid); /* of guint32 */
char *hw_procfs_get_thread_name (guint32 pid, guint32 tid);
/* The contents of /proc/PID/@name. */
char *hw_procfs_read (guint32 pid, const char *name, gsize *length);
char *hw_procfs_read_maps (guint32 pid);

/* The CPU time of a thread in nanoseconds, and the part of it in the kernel; -1 if it has gone. */
gint64 hw_procfs_get_thread_cpu (guint32 pid, guint32 tid);
gint64 hw_procfs_get_thread_system_cpu (guint32 pid, guint32 tid);

/* 0 if it has gone. */
guint32 hw_procfs_get_parent (guint32 pid);

/* When it started, as g_get_real_time() counts, or -1 if it has gone. */
gint64 hw_procfs_get_start (guint32 pid);

/* Returns new text that changes when the first thread starts a child or any thread reaps one, or
 * NULL if the process has gone. */
char *hw_procfs_describe_children (guint32 pid);

/* Takes off the mark that /proc puts on the path of a deleted file, and says if there was one. */
gboolean hw_procfs_strip_deleted (char *path);

/* The first thread may exit before the others, and /proc/PID then says little. Returns one that has
 * not, or 0. */
guint32 hw_procfs_find_living_thread (guint32 pid);

/* The process's id as it knows it, which differs in a container. */
guint32 hw_procfs_get_own_pid (guint32 pid);

/* Reads the setting kernel.@name, with "/" between its parts. */
int hw_kernel_get_setting (const char *name, int fallback);
