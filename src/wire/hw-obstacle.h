/* What keeps a process from being recorded, and how to tell that from its program. Safe in a signal
 * handler. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* This much of a file is looked at. Linkers put the loader's name right after the headers. */
#define HW_PROGRAM_HEAD_SIZE 2048

/* The recorder words these, in the user's language. */
typedef enum {
  HW_OBSTACLE_NONE,
  HW_OBSTACLE_UNKNOWN,
  HW_OBSTACLE_STATIC,
  HW_OBSTACLE_MUSL,
  HW_OBSTACLE_OLD_GLIBC,
  HW_OBSTACLE_32_BIT, /* and there is no 32-bit agent */
  HW_OBSTACLE_EMULATOR,
  HW_OBSTACLE_VALGRIND,
  HW_OBSTACLE_SET_UID,
  HW_OBSTACLE_USER,
  HW_OBSTACLE_SNAP,
  HW_OBSTACLE_FILES,   /* it has another view of the files, without the agent */
  HW_OBSTACLE_NETWORK, /* abstract sockets belong to a network namespace */
  HW_OBSTACLE_SECCOMP,
  HW_OBSTACLE_ENVIRONMENT, /* it was started without the agent's variables, behind its back */
  HW_OBSTACLE_CLONED,      /* it was not made by fork(), and has not called exec() */
  HW_OBSTACLE_DESCRIPTORS,
  HW_OBSTACLE_MEMORY,
  HW_N_OBSTACLES
} HwObstacle;

/* Knows the emulators, whose guests would load the agent, and snaps. */
HwObstacle hw_obstacle_find_in_path (const char *path);

/* @head is the start of the file at @path, and may be anything. Sets @is_32_bit for ELF files. */
HwObstacle hw_obstacle_find_in_program (const char *path, const char *head, size_t size,
                                        bool *is_32_bit);

/* As pread(). */
typedef ssize_t (*HwReadAt) (int fd, void *bytes, size_t size, int64_t offset);

/* Returns the path of the loader that starts the program, or NULL. @fd is the program's file. The
 * result is @path or lies in @head, which may be overwritten. */
const char *hw_obstacle_get_loader (const char *path, char *head, size_t size, HwReadAt read_at,
                                    int fd);
/* Whether @fd is the loader of a glibc that would refuse to start a program with the agent. */
bool hw_obstacle_is_old_loader (HwReadAt read_at, int fd);
