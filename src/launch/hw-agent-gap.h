/* A stretch of a process's life in which no agent records it: decides whether that is worth
 * reporting, and reports it. Every process has a short one between exec() and its agent's hello. */
#pragma once

#include "launch/hw-send-queue.h"
#include "wire/hw-obstacle.h"

#include <sys/types.h>

typedef struct {
  uint64_t since; /* 0 while the process is being recorded */
  uint64_t first_cpu;
  bool is_foreseen; /* an agent knew of it at the start, so @first_cpu is not just the last reading
                     */
  HwObstacle obstacle;
  bool is_certain;
  bool is_reported;
  uint64_t program; /* the inode of the one that @obstacle and @name were found for */
  char name[16];
} HwAgentGap;

/* Looks at the process, which has used @cpu so far. @inherited is its parent's obstacle, if any. */
void hw_agent_gap_update (HwAgentGap *self, HwSendQueue *queue, pid_t pid, uint64_t cpu,
                          HwObstacle inherited);
/* @has_arrived says that an agent has reported in, so that the time was spent on loading. */
void hw_agent_gap_end (HwAgentGap *self, HwSendQueue *queue, pid_t pid, uint64_t cpu,
                       bool has_arrived);
