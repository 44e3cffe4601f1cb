#include "config.h"

#include "engine/query/hw-heap-text.h"

#include <glib/gi18n.h>

char *
hw_heap_dup_short_name (const char *name)
{
  GString *text = g_string_new (NULL);

  while (*name != '\0') {
    gsize length = strcspn (name, "<>[], +");
    /* A compiler's class, such as "Outer.<>c", keeps the one that it is in. */
    const char *dot = length > 0 ? g_strrstr_len (name, (gssize) length - 1, ".") : NULL;
    gboolean is_framework =
        g_str_has_prefix (name, "System.") || g_str_has_prefix (name, "Microsoft.");
    const char *start = dot != NULL && is_framework ? dot + 1 : name;

    name += length + (name[length] != '\0');
    g_string_append_len (text, start, name - start);
  }
  return g_string_free (text, FALSE);
}

char *
hw_heap_dup_retained (const HwHeap *heap, gint64 bytes, HwTextFlags flags)
{
  g_autofree char *text = hw_text_bytes (bytes, flags);

  return g_strconcat (heap->partial ? "~" : "", text, NULL);
}

char *
hw_heap_dup_amounts (HwHeapAmounts amounts, HwTextFlags flags)
{
  g_autofree char *bytes = hw_text_bytes (amounts.bytes, flags);
  g_autofree char *objects = hw_text_count (amounts.objects, flags);

  if (amounts.objects == 0 && (flags & HW_TEXT_SIGNED))
    return g_steal_pointer (&bytes);
  return g_strdup_printf (ngettext ("%s in %s object", "%s in %s objects", ABS (amounts.objects)),
                          bytes, objects);
}

char *
hw_heap_dup_title (const HwProfile *profile, guint32 snapshot, HwTextFlags flags)
{
  const HwHeapSnapshot *row = &profile->heap_snapshots[snapshot];
  g_autofree char *time = hw_text_duration (row->time, flags);
  g_autofree char *process = NULL;

  if (profile->n_processes < 2 || row->process == HW_NONE)
    return g_strdup_printf (_ ("Snapshot %u at %s"), snapshot + 1, time);
  process = hw_item_dup_label (profile, (HwItem){ HW_ITEM_PROCESS, row->process });
  /* Translators: a number, a time, and a process's name. */
  return g_strdup_printf (_ ("Snapshot %u at %s, of %s"), snapshot + 1, time, process);
}

char *
hw_heap_dup_warning (const HwProfile *profile, guint32 snapshot)
{
  /* Translators: %s is a sentence that gives the cause. */
  return g_strdup_printf (
      _ ("Snapshot %u is partial. %s Objects and paths may be missing, and retained sizes are only estimates."),
      snapshot + 1, profile->strings[profile->heap_snapshots[snapshot].partial]);
}

char *
hw_heap_dup_own_warning (const HwHeap *heap, const HwProfile *profile)
{
  if (!heap->partial)
    return NULL;
  return hw_heap_dup_warning (profile, profile->heap_snapshots[heap->snapshot].partial != 0
                                           ? heap->snapshot
                                           : heap->baseline);
}
