/* The processes of a recording: gives each agent its shared memory, reports those that run without
 * one, and adds up what they all use. */
#pragma once

#include "launch/hw-memory.h"
#include "launch/hw-pid-scan.h"
#include "launch/hw-send-queue.h"
#include "wire/hw-unrecorded-log.h"

#include <sys/types.h>

typedef struct _HwMember HwMember;

typedef struct {
  HwSendQueue *queue;
  HwSettings settings;
  bool children;

  int listener; /* these two are -1 when not listening */
  int mark_listener;
  HwState state;
  pid_t target;
  HwMember *members;
  uint64_t past_cpu; /* of the processes that have ended */
  HwNextMemory next; /* made ahead, since an agent waits for it */

  HwUnrecordedLog *unrecorded_log; /* NULL unless agents are being preloaded */
  HwRing unrecorded_ring;
  int unrecorded_fd;
  HwPidScan pid_scan;
  uint64_t last_found; /* when a search last found a process that had not reported in */
} HwProcesses;

/* Sets errno on failure. */
bool hw_processes_listen (HwProcesses *self, const char *socket_name);
/* The target's usage counts even if it never connects. */
void hw_processes_set_target (HwProcesses *self, pid_t target);
/* Answers the agents that are waiting. */
void hw_processes_accept (HwProcesses *self);
/* Reports the processes that have ended or run unrecorded, and the usage. */
void hw_processes_poll (HwProcesses *self);
/* Tells every agent. Stopping is for good, and lets go of all shared memory. */
void hw_processes_set_state (HwProcesses *self, HwState state);
