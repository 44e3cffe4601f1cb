#include "ui/state/hw-running.h"

#include "engine/linux/hw-procfs.h"
#include "engine/query/hw-text.h"
#include "engine/runtimes/hw-runtimes.h"

/* /proc gives the time of a start only roughly. */
#define SLACK_US G_USEC_PER_SEC

char *
hw_running_dup_name (const HwProfile *profile)
{
  for (guint32 i = 0; i < profile->n_threads; i++) {
    const HwThread *thread = &profile->threads[i];

    if (thread->end < 0)
      return hw_text_printable (profile->strings[profile->processes[thread->process].name]);
  }
  return NULL;
}

gboolean
hw_running_find_busiest (const HwProfile *profile, HwListedProcess *found)
{
  g_autoptr (HwProcessList) list = hw_process_list_read (NULL, hw_runtimes_find_in_maps);
  g_autofree gint64 *counts = g_new0 (gint64, profile->n_processes);
  gint64 ended_at = profile->info.started_at + profile->info.duration / 1000;
  gint64 most = -1;

  for (guint32 i = 0; i < profile->n_samples; i++)
    counts[profile->threads[profile->samples.thread[i]].process]++;

  for (guint32 i = 0; i < profile->n_processes; i++) {
    const HwListedProcess *process = hw_process_list_find (list, profile->processes[i].pid);

    /* A later process may have been given the same id. */
    if (process != NULL && counts[i] >= most &&
        hw_procfs_get_start (process->pid) <= ended_at + SLACK_US) {
      most = counts[i];
      *found = (HwListedProcess){ process->pid, process->birth, .runtime = process->runtime };
    }
  }
  return most >= 0;
}
