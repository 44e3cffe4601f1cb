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
  HW_LANE_THREAD,
} HwLaneKind;

typedef struct {
  HwLaneKind kind;
  guint32 row; /* the counter, the timeline's event lane, the process or the thread */
  gboolean nested;
} HwLane;

/* Returns a new array of HwLane: the frames, the counters, the events, the threads of each process,
 * and then the program's own counters.
 * @order is "activity", "start" or "name". @hidden lists threads to leave out. */
GArray *hw_lanes_new (const HwTimeline *timeline, const char *order, const guint32 *hidden,
                      gsize n_hidden);

static inline const HwEventLane *
hw_lane_get_events (const HwLane *lane, const HwTimeline *timeline)
{
  return &g_array_index (timeline->events, HwEventLane, lane->row);
}

/* Whether @thread is @lane, or belongs to it. */
gboolean hw_lane_has_thread (const HwLane *lane, const HwProfile *profile, guint32 thread);

/* Returns a new query with @lane's threads as the only ones chosen, or all again if that was so
 * already. With @toggle, they are added to the chosen ones or taken from them. */
HwQuery *hw_lane_pick (const HwLane *lane, const HwProfile *profile, const HwQuery *query,
                       gboolean toggle);
