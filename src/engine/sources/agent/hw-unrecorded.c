#include "config.h"

#include "engine/sources/agent/hw-unrecorded.h"

#include "wire/hw-obstacle.h"

#include <glib/gi18n.h>

#define MAX_WARNINGS 10
/* A process takes about this long to exit after its agent's last word, which nobody sees. */
#define CPU_TO_EXIT (HW_MILLISECOND / 4)
/* Time that nothing explains is taken for unknown processes from this much on. */
#define NOTABLE_CPU (200 * HW_MILLISECOND)

/* The processes with one name and obstacle. */
typedef struct {
  HwString name;
  HwObstacle obstacle; /* none for the processes that nobody saw */
  guint n_processes;
  gint64 cpu;
} Group;

typedef struct {
  Group *group;
  HwThreadTable *threads; /* only while it runs */
  guint32 pid;
  guint32 thread;
  gboolean is_counted; /* it has run while the recording was not paused */
  gint64 cpu;          /* accounted for up to here */
  gint64 time;         /* and here */
  gint64 unseen;       /* how long it may have run after it was last seen */
  gint64 own_cpu;      /* its part of its group's */
} Process;

struct _HwUnrecorded {
  HwRecording *recording;
  GHashTable *groups;  /* a set */
  GHashTable *running; /* Process, by pid */
  GArray *exited;      /* Process */
  gint64 n_recorded;   /* that have exited */
};

static const char *const causes[HW_N_OBSTACLES] = {
  [HW_OBSTACLE_UNKNOWN] = N_ ("It did not load Hotwick’s agent. Use the kernel sampler."),
  [HW_OBSTACLE_STATIC] = N_ (
      "It is statically linked, so it cannot load Hotwick’s agent. Link it dynamically, or record with --sampler=kernel or --sampler=ptrace."),
  [HW_OBSTACLE_MUSL] =
      N_ ("It uses the musl C library, and Hotwick’s agent needs glibc. Use the kernel sampler."),
  [HW_OBSTACLE_OLD_GLIBC] = N_ (
      "It uses a glibc older than 2.35, which cannot load Hotwick’s agent. Use the kernel sampler."),
  [HW_OBSTACLE_32_BIT] = N_ (
      "It is a 32-bit program, and this Hotwick was built without its 32-bit agent. Use the kernel sampler."),
  [HW_OBSTACLE_EMULATOR] = N_ (
      "It is an emulator or runs in one, where Hotwick’s agent cannot work. Record a native build directly."),
  [HW_OBSTACLE_VALGRIND] =
      N_ ("It runs under Valgrind, where Hotwick’s agent cannot work. Record it without Valgrind."),
  [HW_OBSTACLE_SET_UID] = N_ (
      "It is set-uid or gains other rights, so the system keeps Hotwick’s agent out. Record a copy without them."),
  [HW_OBSTACLE_USER] =
      N_ ("It runs as another user. Record it as that user, or use the kernel sampler."),
  [HW_OBSTACLE_SNAP] =
      N_ ("It is a snap, whose launcher keeps Hotwick’s agent out. Attach to it while it runs."),
  [HW_OBSTACLE_FILES] = N_ (
      "It cannot read Hotwick’s agent, as in a sandbox with a mount namespace of its own. Let it see Hotwick’s folder, or use the kernel sampler."),
  [HW_OBSTACLE_NETWORK] = N_ (
      "It is in another network namespace, from which it cannot reach Hotwick. Let it share the network, or use the kernel sampler."),
  [HW_OBSTACLE_SECCOMP] = N_ (
      "A seccomp filter forbids system calls that Hotwick’s agent needs. Use the kernel sampler."),
  [HW_OBSTACLE_ENVIRONMENT] = N_ (
      "Its environment was cleared by a program that has no agent or bypasses the C library. Let that keep LD_PRELOAD and HOTWICK_SOCKET, or use the kernel sampler."),
  [HW_OBSTACLE_CLONED] =
      N_ ("It was started without the C library’s fork(). Use the kernel sampler."),
  [HW_OBSTACLE_DESCRIPTORS] = N_ ("It had no file descriptors to spare. Raise “ulimit -Hn”."),
  [HW_OBSTACLE_MEMORY] = N_ ("It had no address space to spare. Raise “ulimit -v”."),
};

static guint
hash_group (gconstpointer data)
{
  const Group *group = data;

  return group->name * HW_N_OBSTACLES + group->obstacle;
}

static gboolean
equal_groups (gconstpointer a, gconstpointer b)
{
  const Group *first = a, *second = b;

  return first->name == second->name && first->obstacle == second->obstacle;
}

HwUnrecorded *
hw_unrecorded_new (HwRecording *recording)
{
  HwUnrecorded *self = g_new0 (HwUnrecorded, 1);

  self->recording = recording;
  self->groups = g_hash_table_new_full (hash_group, equal_groups, g_free, NULL);
  self->running = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  self->exited = g_array_new (FALSE, FALSE, sizeof (Process));
  return self;
}

void
hw_unrecorded_free (HwUnrecorded *self)
{
  g_hash_table_unref (self->groups);
  g_hash_table_unref (self->running);
  g_array_unref (self->exited);
  g_free (self);
}

static void
add_rows (HwUnrecorded *self, Process *process, const char *name, gboolean keep_rows)
{
  HwProcess *started = hw_process_table_exec (self->recording->processes, process->pid, name,
                                              process->time, keep_rows);

  hw_lineage_look_up (self->recording->lineage, started);
  process->threads = started->threads;
  hw_thread_table_note_alive (process->threads, process->pid, process->time);
  process->thread = hw_thread_table_get_row (process->threads, process->pid);
}

/* A launcher that goes on to another program leaves its time to that one. */
static void
set_group (HwUnrecorded *self, Process *process, HwString name, HwObstacle obstacle)
{
  Group key = { name, obstacle };
  Group *group = g_hash_table_lookup (self->groups, &key);

  if (group == NULL)
    g_hash_table_add (self->groups, group = g_memdup2 (&key, sizeof key));
  if (process->group != NULL && process->group == group)
    return;

  if (process->group != NULL) {
    process->group->n_processes -= process->is_counted;
    process->group->cpu -= process->own_cpu;
  }
  process->group = group;
  group->n_processes += process->is_counted;
  group->cpu += process->own_cpu;

  hw_thread_table_rename_process (process->threads, name);
  hw_thread_table_rename (process->threads, process->pid,
                          hw_builder_get_string (self->recording->builder, name), FALSE);
}

static void
add_time (HwUnrecorded *self, Process *process, gint64 time, gint64 cpu, gint64 wall)
{
  HwRecording *recording = self->recording;
  HwInfo *info = hw_builder_get_info (recording->builder);

  if (hw_recording_was_paused (recording, time))
    return;

  if (!process->is_counted) {
    process->is_counted = TRUE;
    process->group->n_processes++;
    info->n_unrecorded++;
  }
  process->own_cpu += cpu;
  process->group->cpu += cpu;
  info->unrecorded_cpu += cpu;

  if (recording->cpu_metric != HW_NONE &&
      (cpu > 0 || (wall > 0 && recording->wall_metric != HW_NONE)))
    hw_recording_add_times (recording, time, process->thread,
                            hw_builder_intern_marker (recording->builder, HW_NAME_NOT_RECORDED),
                            &(HwTimes){ .wall = wall, .cpu = cpu });
}

void
hw_unrecorded_update (HwUnrecorded *self, const HwControl *control, gint64 time,
                      const HwHandover *handover)
{
  HwRecording *recording = self->recording;
  Process *process = g_hash_table_lookup (self->running, GUINT_TO_POINTER (control->pid));
  guint32 obstacle = control->unrecorded.obstacle;
  gint64 most = (time + HW_SECOND) * hw_builder_get_info (recording->builder)->n_processors;
  gint64 step;

  if (process == NULL) {
    process = g_new (Process, 1);
    *process = (Process){
      .pid = control->pid,
      .cpu = handover->cpu,
      .time = MIN (hw_recording_convert_time (recording, control->unrecorded.since), time),
    };
    add_rows (self, process, control->unrecorded.name, handover->keep_rows);
    g_hash_table_insert (self->running, GUINT_TO_POINTER (control->pid), process);
  }
  set_group (
      self, process, hw_builder_intern_string (recording->builder, control->unrecorded.name, -1),
      obstacle < HW_N_OBSTACLES && causes[obstacle] != NULL ? obstacle : HW_OBSTACLE_UNKNOWN);

  /* The readings of a process that has gone come from memory that the target could write to. */
  step = MAX ((gint64) MIN (control->unrecorded.cpu, (guint64) most) - process->cpu, 0);
  process->cpu += step;
  /* Nothing new means that it slept, or was gone before this reading. The next packet tells. */
  add_time (self, process, time, step,
            step > 0 ? MAX (time - process->time, step) : process->unseen);
  process->unseen = step > 0 ? 0 : MAX (time - process->time, 0);
  process->time = time;
}

gint64
hw_unrecorded_end (HwUnrecorded *self, guint32 pid, gint64 time, gboolean has_exited)
{
  g_autofree Process *process = NULL;

  if (!g_hash_table_steal_extended (self->running, GUINT_TO_POINTER (pid), NULL,
                                    (gpointer *) &process)) {
    self->n_recorded += has_exited;
    return 0;
  }

  hw_thread_table_end (g_steal_pointer (&process->threads), pid, time);
  if (has_exited)
    g_array_append_val (self->exited, *process);
  return process->cpu;
}

static void
add_unknown_processes (HwUnrecorded *self, gint64 cpu)
{
  Process process = { 0 };
  gint64 now = hw_recording_now (self->recording);

  add_rows (self, &process, HW_NAME_NOT_RECORDED, FALSE);
  set_group (self, &process,
             hw_builder_intern_string (self->recording->builder, HW_NAME_NOT_RECORDED, -1),
             HW_OBSTACLE_NONE);
  hw_thread_table_end (process.threads, 0, now);
  add_time (self, &process, now, cpu, cpu);
}

/* A process's clock cannot be read once its parent has waited for it, so its last moments are known
 * only in sum. Each gets a part by how long it may have run unseen. */
void
hw_unrecorded_settle (HwUnrecorded *self, gint64 total, gint64 seen)
{
  HwRecording *recording = self->recording;
  gint64 missing = total - seen - self->n_recorded * CPU_TO_EXIT;
  double unseen = 0, share;

  if (missing <= 0 || !recording->options->children)
    return;

  for (guint i = 0; i < self->exited->len; i++)
    unseen += (double) g_array_index (self->exited, Process, i).unseen;
  share = MIN ((double) missing / MAX (unseen, 1),
               hw_builder_get_info (recording->builder)->n_processors);
  for (guint i = 0; i < self->exited->len; i++) {
    Process *process = &g_array_index (self->exited, Process, i);
    gint64 cpu = (gint64) (share * (double) process->unseen);

    add_time (self, process, process->time, cpu, cpu);
    missing -= cpu;
  }

  if (recording->has_data && recording->pauses->len == 0 && missing > NOTABLE_CPU &&
      missing > total / 10)
    add_unknown_processes (self, missing);
}

static int
compare_groups (gconstpointer a, gconstpointer b)
{
  const Group *first = a, *second = b;

  if (first->cpu != second->cpu)
    return first->cpu > second->cpu ? -1 : 1;
  return (int) hash_group (first) - (int) hash_group (second);
}

static void
warn (HwUnrecorded *self, const Group *group)
{
  const char *name = hw_builder_get_string (self->recording->builder, group->name);
  double seconds = (double) group->cpu / HW_SECOND;

  if (group->obstacle == HW_OBSTACLE_NONE)
    hw_recording_say (
        self->recording, HW_MESSAGE_WARNING,
        _ ("%.3f s of CPU time was not recorded. It went to processes without Hotwick’s agent that ended too soon to be named. Use the kernel sampler."),
        seconds);
  else if (group->n_processes == 1)
    hw_recording_say (self->recording, HW_MESSAGE_WARNING,
                      _ ("“%s” was not recorded, and used %.3f s of CPU time. %s"), name, seconds,
                      _ (causes[group->obstacle]));
  else
    hw_recording_say (
        self->recording, HW_MESSAGE_WARNING,
        ngettext ("“%s” was not recorded, and used %.3f s of CPU time in %u process. %s",
                  "“%s” was not recorded, and used %.3f s of CPU time in %u processes. %s",
                  group->n_processes),
        name, seconds, group->n_processes, _ (causes[group->obstacle]));
}

void
hw_unrecorded_report (HwUnrecorded *self)
{
  g_autoptr (GList) groups = g_list_sort (g_hash_table_get_keys (self->groups), compare_groups);
  guint n_warnings = 0, n_others = 0;

  for (const GList *link = groups; link != NULL; link = link->next) {
    const Group *group = link->data;

    if (group->n_processes > 0 && n_warnings++ < MAX_WARNINGS)
      warn (self, group);
    else
      n_others += group->n_processes;
  }
  if (n_others > 0)
    hw_recording_say (self->recording, HW_MESSAGE_WARNING,
                      ngettext ("%u more process was not recorded.",
                                "%u more processes were not recorded.", n_others),
                      n_others);
}
