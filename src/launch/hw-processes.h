/* The processes being recorded: gives each its shared memory, and adds up what they use. */
#pragma once

#include "launch/hw-outbox.h"

#include <sys/types.h>

typedef struct _HwMember HwMember;

typedef struct {
  HwOutbox *outbox;
  HwSettings settings;
  bool children;

  int listener; /* -1 when not listening */
  HwState state;
  pid_t target;
  HwMember *members;
  uint64_t past_cpu; /* of the processes that have ended */
} HwProcesses;

/* Sets errno on failure. */
bool hw_processes_listen (HwProcesses *self, const char *socket_name);
/* The target's usage counts even if it never connects. */
void hw_processes_set_target (HwProcesses *self, pid_t target);
/* Answers the agents that are waiting. */
void hw_processes_accept (HwProcesses *self);
/* Reports the processes that have ended, and the usage. */
void hw_processes_poll (HwProcesses *self);
/* Tells every agent. Stopping is for good, and lets go of all shared memory. */
void hw_processes_set_state (HwProcesses *self, HwState state);
