#include "launch/hw-agent-gap.h"

#include "launch/hw-diagnosis.h"
#include "launch/hw-proc.h"

#include <string.h>

#define MILLISECOND UINT64_C (1000000)
/* With no certain cause, a process is taken to be loading until it has used this much. */
#define CPU_TO_LOAD (500 * MILLISECOND)
/* If it ends with less than this, it failed to load or was killed as it started. With a cause, it
 * may be a shell that is about to put the variables back. */
#define CPU_TO_FAIL (30 * MILLISECOND)

static void
report (HwAgentGap *self, HwSendQueue *queue, pid_t pid, uint64_t cpu)
{
  HwControl control = {
    .type = HW_CONTROL_UNRECORDED,
    .pid = pid,
    .unrecorded = { .since = self->since,
                    .first_cpu = self->is_foreseen ? self->first_cpu : 0,
                    .cpu = cpu,
                    .obstacle = self->obstacle },
  };

  memcpy (control.unrecorded.name, self->name, sizeof self->name - 1);
  hw_send_queue_push (queue, control, NULL, 0, NULL);
  self->is_reported = true;
}

static void
diagnose (HwAgentGap *self, pid_t pid, HwObstacle inherited)
{
  bool is_certain;
  HwObstacle obstacle = hw_diagnosis_find (pid, &is_certain);

  /* A static program passes the variables on, but the others have lost them. */
  if (inherited != HW_OBSTACLE_NONE &&
      (obstacle == HW_OBSTACLE_CLONED ||
       (obstacle == HW_OBSTACLE_ENVIRONMENT && inherited > HW_OBSTACLE_STATIC)))
    obstacle = inherited;
  /* A snap's launchers are set-uid and static by turns, and the last one runs the snap. */
  if (obstacle == HW_OBSTACLE_SNAP || (!self->is_certain && (obstacle != HW_OBSTACLE_UNKNOWN ||
                                                             self->obstacle == HW_OBSTACLE_NONE)))
    self->obstacle = obstacle;
  self->is_certain |= is_certain;
}

void
hw_agent_gap_update (HwAgentGap *self, HwSendQueue *queue, pid_t pid, uint64_t cpu,
                     HwObstacle inherited)
{
  uint64_t program = hw_proc_get_inode (pid, "exe");
  bool has_changed = self->program != 0 && program != 0 && program != self->program;

  if (!self->is_certain || has_changed) {
    diagnose (self, pid, inherited);
    hw_proc_get_name (pid, self->name, sizeof self->name);
  }
  if (program != 0)
    self->program = program;

  if (self->is_reported
          ? !hw_send_queue_is_full (queue)
          : self->is_foreseen ||
                cpu > self->first_cpu + (self->is_certain ? CPU_TO_FAIL : CPU_TO_LOAD))
    report (self, queue, pid, cpu);
}

void
hw_agent_gap_end (HwAgentGap *self, HwSendQueue *queue, pid_t pid, uint64_t cpu, bool has_arrived)
{
  if (self->since != 0 &&
      (self->is_reported || self->is_foreseen ||
       (!has_arrived && (self->is_certain || cpu > self->first_cpu + CPU_TO_FAIL))))
    report (self, queue, pid, cpu);
  *self = (HwAgentGap){ 0 };
}
