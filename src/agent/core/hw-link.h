/* This process's link to the recorder. Safe in a signal handler, except where it says otherwise. */
#pragma once

#include "wire/hw-records.h"
#include "wire/hw-shared.h"
#include "wire/hw-unrecorded-log.h"

typedef struct {
  HwShared *shared;
  HwSettings settings;
  HwRing log;
  HwRing data;
  uint32_t serial;     /* differs from that of the link in any process this one was forked from */
  uint32_t supervisor; /* its pid */
  bool released;
} HwLink;

/* The first asks the supervisor at @socket_name for memory, and returns a descriptor or -1. The
 * second takes that, waits for the answer and says hello. They fail silently. Not for a signal
 * handler, and only while this is the only thread in the agent. */
int hw_link_request (const char *socket_name);
bool hw_link_open (int request);
/* Why they last failed, if it is known. */
HwObstacle hw_link_get_obstacle (void);
/* Returns a new connection to another of the supervisor's sockets, whose name has @ending added, or
 * -1 rather than wait. The name that hw_link_request() got must still be there. */
int hw_link_connect_at_once (const char *ending);

/* These three work in any process that descends by fork() from one with a link. */
const HwSupervisorInodes *hw_link_get_supervisor_inodes (void);
bool hw_link_can_log_unrecorded (void);
void hw_link_log_unrecorded (const HwUnrecordedEntry *entry);

/* Ends the recording from this side. */
void hw_link_stop (void);
/* Undoes hw_link_open(), on the same terms. */
void hw_link_close (void);

/* Returns NULL when there is no link or the recording is over. */
const HwLink *hw_link_get (void);

bool hw_link_is_paused (const HwLink *self);
void hw_link_count_lost_sample (const HwLink *self);

/* These return false if the ring is full. */
bool hw_link_send_text (const HwLink *self, HwRecordType type, uint32_t number, uint32_t detail,
                        const char *text);
bool hw_link_send_thread (const HwLink *self, HwRecordType type, uint32_t tid, uint64_t cpu,
                          uint32_t flags);

/* Sends each kind of notice once. */
void hw_link_notice (const HwLink *self, HwNotice notice, uint32_t detail);

/* As strlen(), which the target may have replaced. */
size_t hw_text_length (const char *text);
