/* Which lanes a timeline has, and in what order. It needs no display. */
#pragma once

#include "engine/query/hw-timeline.h"

typedef enum {
  HW_LANE_CPU,
  HW_LANE_LEVEL,
  HW_LANE_EVENTS,
  HW_LANE_FRAMES,
  HW_LANE_MARK_COUNTER,
  HW_LANE_PROCESS, /* heads its threads, if there are several of both */
  HW_LANE_GROUP,   /* sums the threads of one name, and heads them if it is open */
  HW_LANE_THREAD,
} HwLaneKind;

typedef struct {
  HwLaneKind kind;
  guint32 row; /* the counter, the timeline's event lane, the process, or the (first) thread */
  guint depth;
  gboolean is_open; /* a group shows its threads, and a counter is large */
  guint top;        /* these two count in ordinary lanes */
  guint height;
} HwLane;

/* What the user has chosen. */
typedef struct {
  const char *order;     /* "activity", "start" or "name" */
  const guint32 *hidden; /* threads */
  gsize n_hidden;
  const guint32 *open; /* as from hw_lane_get_id() */
  gsize n_open;
} HwLaneChoices;

/* Returns a new array of HwLane: the frames, the counters, the events, the threads of each process,
 * and then the program's own counters. */
GArray *hw_lanes_new (const HwTimeline *timeline, const HwLaneChoices *choices);
/* Adds the lanes of @later that @lanes lacks at its end, and moves none. */
void hw_lanes_extend (GArray *lanes, const GArray *later);

/* The height of them all, in ordinary lanes. */
guint hw_lanes_get_height (const GArray *lanes);
/* Returns the index of the lane that is at @place in that height, or else their number. */
guint hw_lanes_find (const GArray *lanes, double place);

/* It stays the same as a recording grows. */
static inline guint32
hw_lane_get_id (const HwLane *lane)
{
  return lane->row << 4 | lane->kind;
}

static inline gboolean
hw_lane_is_counter (const HwLane *lane)
{
  return lane->kind == HW_LANE_CPU || lane->kind == HW_LANE_LEVEL ||
         lane->kind == HW_LANE_MARK_COUNTER;
}

static inline gboolean
hw_lane_can_open (const HwLane *lane)
{
  return hw_lane_is_counter (lane) || lane->kind == HW_LANE_GROUP;
}

/* Of a thread's or a group's lane, whose first is its row. Returns HW_NONE after the last. */
static inline guint32
hw_lane_get_next_thread (const HwLane *lane, const HwTimeline *timeline, guint32 thread)
{
  return lane->kind == HW_LANE_GROUP ? timeline->groups.next[thread] : HW_NONE;
}

static inline const HwEventLane *
hw_lane_get_events (const HwLane *lane, const HwTimeline *timeline)
{
  return &g_array_index (timeline->events, HwEventLane, lane->row);
}

/* Whether @thread is @lane, or belongs to it. */
gboolean hw_lane_has_thread (const HwLane *lane, const HwTimeline *timeline, guint32 thread);

/* Returns a new query with @lane's threads as the only ones chosen, or all again if that was so
 * already. With @toggle, they are added to the chosen ones or taken from them. */
HwQuery *hw_lane_pick (const HwLane *lane, const HwTimeline *timeline, const HwQuery *query,
                       gboolean toggle);
