#include "launch/hw-diagnosis.h"

#include "launch/hw-proc.h"
#include "wire/hw-prefix.h"
#include "wire/hw-shared.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Fields of /proc/PID/stat. The kernel sets the start of the code as exec() ends. */
#define FIELD_FLAGS 9
#define FIELD_START_OF_CODE 26
#define FLAG_FORKED_WITHOUT_EXEC 0x40

static HwObstacle
judge_program (pid_t pid)
{
  char path[PATH_MAX], head[HW_PROGRAM_HEAD_SIZE];
  int fd = hw_proc_open_program (pid);
  ssize_t size = fd >= 0 ? read (fd, head, sizeof head) : 0;
  HwObstacle obstacle;
  bool is_32_bit;

  if (fd >= 0)
    close (fd);
  if (!hw_proc_get_program_path (pid, path, sizeof path))
    return HW_OBSTACLE_NONE;

  obstacle = hw_obstacle_find_in_path (path);
  if (obstacle == HW_OBSTACLE_NONE && size > 0)
    obstacle = hw_obstacle_find_in_program (path, head, size, &is_32_bit);
  return obstacle;
}

static HwObstacle
judge_user (pid_t pid)
{
  uint64_t users[2], groups[2];

  if (hw_proc_get_status (pid, "Uid", users, 2) < 2 ||
      hw_proc_get_status (pid, "Gid", groups, 2) < 2)
    return HW_OBSTACLE_NONE;
  if (users[0] != users[1] || groups[0] != groups[1])
    return HW_OBSTACLE_SET_UID;
  return users[1] != geteuid () ? HW_OBSTACLE_USER : HW_OBSTACLE_NONE;
}

static bool
has_left (pid_t pid, const char *namespace)
{
  uint64_t theirs = hw_proc_get_inode (pid, namespace);

  return theirs != 0 && theirs != hw_proc_get_inode (getpid (), namespace);
}

bool
hw_diagnosis_has_more_filters (pid_t pid)
{
  static uint64_t ours;
  uint64_t theirs = 0;

  if (ours == 0)
    hw_proc_get_status (getpid (), "Seccomp_filters", &ours, 1);
  hw_proc_get_status (pid, "Seccomp_filters", &theirs, 1);
  return theirs > ours;
}

static bool
lacks_variables (pid_t pid)
{
  FILE *file = fdopen (hw_proc_open (pid, "environ"), "r");
  bool has_socket = false, has_agent = false;
  char *variable = NULL;
  size_t size = 0;

  if (file == NULL)
    return false;

  while (getdelim (&variable, &size, '\0', file) > 0) {
    has_socket |= hw_prefix_skip (variable, HW_SOCKET_VARIABLE "=") != NULL;
    if (hw_prefix_skip (variable, "LD_PRELOAD=") != NULL)
      has_agent = strstr (variable, HW_AGENT_STEM) != NULL;
  }
  free (variable);
  fclose (file);
  return !has_socket || !has_agent;
}

HwObstacle
hw_diagnosis_find_emulator (pid_t pid)
{
  char path[PATH_MAX];
  HwObstacle obstacle = hw_proc_get_program_path (pid, path, sizeof path)
                            ? hw_obstacle_find_in_path (path)
                            : HW_OBSTACLE_NONE;

  return obstacle != HW_OBSTACLE_SNAP ? obstacle : HW_OBSTACLE_NONE;
}

HwObstacle
hw_diagnosis_find (pid_t pid, bool *is_certain)
{
  HwObstacle obstacle = judge_program (pid);

  if (obstacle == HW_OBSTACLE_NONE)
    obstacle = judge_user (pid);
  if (obstacle == HW_OBSTACLE_NONE && has_left (pid, "ns/net"))
    obstacle = HW_OBSTACLE_NETWORK;
  /* A snap with classic confinement may well load the agent. */
  *is_certain = obstacle != HW_OBSTACLE_NONE && obstacle != HW_OBSTACLE_SNAP;
  if (*is_certain)
    return obstacle;

  if ((hw_proc_get_stat (pid, FIELD_FLAGS) & FLAG_FORKED_WITHOUT_EXEC) != 0)
    return obstacle != HW_OBSTACLE_NONE ? obstacle : HW_OBSTACLE_CLONED;

  /* The last test tells an empty environment from that of a process that is exiting. */
  *is_certain = hw_proc_get_stat (pid, FIELD_START_OF_CODE) != 0 && lacks_variables (pid) &&
                hw_proc_get_stat (pid, FIELD_START_OF_CODE) != 0;
  if (obstacle != HW_OBSTACLE_NONE)
    return obstacle;
  if (has_left (pid, "ns/mnt"))
    return HW_OBSTACLE_FILES;
  if (hw_diagnosis_has_more_filters (pid))
    return HW_OBSTACLE_SECCOMP;
  return *is_certain ? HW_OBSTACLE_ENVIRONMENT : HW_OBSTACLE_UNKNOWN;
}
