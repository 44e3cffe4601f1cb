#include "engine/query/hw-thread-groups.h"

#include "engine/query/hw-process-names.h"
#include "engine/query/private/hw-result.h"

#define SMALLEST_GROUP 3

/* Returns new text that only threads of the same group have, or NULL. */
static char *
dup_key (const HwThreadGroups *self, const HwProfile *profile, guint32 row)
{
  const HwThread *thread = &profile->threads[row];
  g_autofree char *label = NULL;

  if (self->is_alone[row]) {
    label = hw_process_dup_label (profile, thread->process);
    return *label != '\0' ? g_strconcat (" ", label, NULL) : NULL;
  }
  if (thread->tid == profile->processes[thread->process].pid ||
      *profile->strings[thread->name] == '\0')
    return NULL;
  return g_strdup_printf ("%u %s", thread->process, profile->strings[thread->name]);
}

void
hw_thread_groups_init (HwThreadGroups *self, const HwProfile *profile)
{
  g_autoptr (GHashTable) lasts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree guint32 *counts = g_new0 (guint32, (gsize) profile->n_processes + 1);
  g_autofree guint32 *sizes = g_new0 (guint32, (gsize) profile->n_threads + 1);

  *self = (HwThreadGroups){ hw_rows_new (profile->n_threads), hw_rows_new (profile->n_threads),
                            g_malloc0 ((gsize) profile->n_threads + 1) };
  for (guint32 i = 0; i < profile->n_threads; i++)
    counts[profile->threads[i].process]++;

  for (guint32 i = 0; i < profile->n_threads; i++) {
    gpointer last;
    char *key;

    self->is_alone[i] = counts[profile->threads[i].process] == 1;
    self->first[i] = i;
    key = dup_key (self, profile, i);
    if (key == NULL)
      continue;
    if (g_hash_table_lookup_extended (lasts, key, NULL, &last)) {
      self->first[i] = self->first[GPOINTER_TO_UINT (last)];
      self->next[GPOINTER_TO_UINT (last)] = i;
    }
    sizes[self->first[i]]++;
    g_hash_table_insert (lasts, key, GUINT_TO_POINTER (i));
  }

  for (guint32 i = 0; i < profile->n_threads; i++) {
    if (sizes[self->first[i]] < SMALLEST_GROUP)
      self->first[i] = self->next[i] = HW_NONE;
  }
}

void
hw_thread_groups_clear (HwThreadGroups *self)
{
  g_free (self->first);
  g_free (self->next);
  g_free (self->is_alone);
}
