#include "config.h"

#include "engine/process/hw-lineage.h"

#include "engine/base/hw-host.h"
#include "engine/linux/hw-procfs.h"

#include <glib/gi18n.h>
#include <sys/wait.h>

gboolean
hw_lineage_has_room (const HwLineage *self)
{
  return hw_builder_count (self->builder, HW_TABLE_PROCESSES) <= HW_MAX_DESCRIBED_PROCESSES;
}

void
hw_lineage_begin (HwProcess *process, guint32 parent, gint64 time)
{
  HwProcessInfo facts = *hw_thread_table_get_process (process->threads);

  facts.parent = facts.parent ?: parent;
  facts.start = MIN (facts.start, time);
  hw_thread_table_set_process (process->threads, &facts);
}

void
hw_lineage_set_command (HwLineage *self, HwProcess *process, const char *words)
{
  HwProcessInfo facts = *hw_thread_table_get_process (process->threads);
  guint32 n_strings = hw_builder_count_strings (self->builder);
  gsize length = strlen (words);
  g_autofree char *cut = NULL;

  if (!self->keeps_commands || words[0] != HW_WORD_MARK)
    return;
  if (self->size >= HW_MAX_COMMANDS_SIZE || !hw_lineage_has_room (self)) {
    self->n_left_out++;
    return;
  }

  if (length > HW_MAX_COMMAND_SIZE)
    cut = g_strdup_printf ("%.*s…", HW_MAX_COMMAND_SIZE, words);
  facts.command = hw_builder_intern_string (self->builder, cut ?: words, -1);
  if (facts.command >= n_strings)
    self->size += strlen (hw_builder_get_string (self->builder, facts.command));
  hw_thread_table_set_process (process->threads, &facts);
}

static char *
dup_words (guint32 pid)
{
  g_auto (GStrv) command = hw_procfs_get_command (pid);
  GString *words = g_string_new (NULL);

  for (gsize i = 0; command != NULL && command[i] != NULL; i++)
    g_string_append_printf (words, "%c%s", HW_WORD_MARK,
                            g_strdelimit (command[i], (char[]){ HW_WORD_MARK, '\0' }, '?'));
  return g_string_free (words, FALSE);
}

void
hw_lineage_look_up (HwLineage *self, HwProcess *process)
{
  const HwProcessInfo *facts = hw_thread_table_get_process (process->threads);
  g_autofree char *words = NULL;
  g_autofree char *name = NULL;
  guint32 parent;

  if (hw_host_is_outside () || !self->keeps_commands)
    return;

  parent = facts->parent ?: hw_procfs_get_parent (process->pid);
  words = dup_words (process->pid);
  /* Last, in case it has gone on to another program meanwhile. */
  name = hw_procfs_get_thread_name (process->pid, process->pid);
  if (g_strcmp0 (name, hw_builder_get_string (self->builder, facts->name)) != 0)
    return;
  hw_lineage_begin (process, parent, facts->start);
  hw_lineage_set_command (self, process, words);
}

static void
set_ending (HwProcessInfo *facts, int status, gint64 time)
{
  if (facts->fate == HW_FATE_RUNNING) {
    facts->fate = HW_FATE_ENDED;
    facts->end = MAX (time, facts->start);
  }
  if (status >= 0) {
    facts->fate = WIFSIGNALED (status) ? HW_FATE_KILLED : HW_FATE_EXITED;
    facts->status = WIFSIGNALED (status) ? WTERMSIG (status) : WEXITSTATUS (status);
  }
}

void
hw_lineage_end (HwProcess *process, int status, gint64 time)
{
  HwProcessInfo facts = *hw_thread_table_get_process (process->threads);

  set_ending (&facts, status, time);
  hw_thread_table_set_process (process->threads, &facts);
}

void
hw_lineage_finish (HwLineage *self, guint32 program, int status, gint64 time)
{
  for (guint32 row = 0; program != 0 && row < hw_builder_count (self->builder, HW_TABLE_PROCESSES);
       row++) {
    HwProcessInfo *facts = hw_builder_edit (self->builder, HW_TABLE_PROCESSES, row);

    if (facts->pid != program)
      continue;
    facts->parent = 0;
    if (facts->fate == HW_FATE_REPLACED)
      continue;
    if (status >= 0)
      set_ending (facts, status, time);
    break;
  }

  if (self->n_left_out > 0)
    hw_builder_add_message (
        self->builder, HW_MESSAGE_WARNING, time,
        ngettext ("So many processes ran that %u command line was not kept. Its samples were.",
                  "So many processes ran that %u command lines were not kept. Their samples were.",
                  self->n_left_out),
        self->n_left_out);
}
