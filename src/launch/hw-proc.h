/* Reads facts about processes and the machine. Each returns 0 or false when it cannot. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Nanoseconds of CLOCK_MONOTONIC. */
uint64_t hw_proc_now (void);

/* Returns a new descriptor for /proc/PID/@name, or -1. */
int hw_proc_open (pid_t pid, const char *name);
/* Reads the start of /proc/PID/@name into @text, and ends it with a NUL. */
bool hw_proc_read (pid_t pid, const char *name, char *text, size_t size);
/* Returns a new descriptor for the program that @pid runs, or -1. */
int hw_proc_open_program (pid_t pid);
bool hw_proc_get_program_path (pid_t pid, char *path, size_t size);
/* Leaves @name as it is when it cannot. */
void hw_proc_get_name (pid_t pid, char *name, size_t size);
/* The same, and returns the parent. */
pid_t hw_proc_get_name_and_parent (pid_t pid, char *name, size_t size);
/* The inode of what /proc/PID/@name leads to. */
uint64_t hw_proc_get_inode (pid_t pid, const char *name);
/* A field of /proc/PID/stat, from the fourth on, numbered as in proc(5). */
uint64_t hw_proc_get_stat (pid_t pid, int field);
/* Reads the numbers of a line of /proc/PID/status, and returns how many there were. */
size_t hw_proc_get_status (pid_t pid, const char *key, uint64_t *numbers, size_t room);

/* Fails once the process has been waited for. */
bool hw_proc_get_cpu (pid_t pid, uint64_t *nanoseconds);
uint64_t hw_proc_get_resident (pid_t pid);
pid_t hw_proc_get_parent (pid_t pid);
/* Returns a new descriptor, or -1. It stays with this process even if another takes its id. */
int hw_proc_open_status (pid_t pid);
/* Takes that descriptor. False for one that has exited and has yet to be waited for. */
bool hw_proc_is_running (int status);

/* Returns a new descriptor, or -1. From Linux 6.15 on, it tells how the process ended even after
 * its parent has waited for it. */
int hw_proc_open_ending (pid_t pid);
/* Takes that descriptor, and sets @status as wait() does. */
bool hw_proc_get_ending (int ending, int *status);

/* The nanoseconds that all processors have been busy for. */
uint64_t hw_proc_get_system_cpu (void);

/* Calls @visit for each entry of @folder whose name is a number: a process, thread or descriptor.
 */
void hw_proc_for_each_number (const char *folder, void (*visit) (int number, void *data),
                              void *data);
