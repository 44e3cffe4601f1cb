#include "engine/query/hw-heap-stacks.h"

#include "engine/model/hw-builder.h"

#include <string.h>

HwCodeKind
hw_heap_row_get_code_kind (const HwHeapRow *self)
{
  static const char *const namespaces[] = { "System.", "Microsoft.", "Mono.", "Internal." };
  const char *name = self->heading.name;

  if (self->kind == HW_HEAP_ROW_MARKER || g_str_equal (name, HW_NAME_UNKNOWN_TYPE))
    return HW_CODE_MARKER;
  for (gsize i = 0; i < G_N_ELEMENTS (namespaces); i++) {
    if (g_str_has_prefix (name, namespaces[i]))
      return HW_CODE_MANAGED_LIBRARY;
  }
  return HW_CODE_MANAGED;
}

static HwBuilder *
start_profile (const HwProfile *profile)
{
  HwBuilder *builder = hw_builder_new ();
  HwInfo *info = hw_builder_get_info (builder);

  hw_info_clear (info);
  hw_info_copy (&profile->info, info);
  g_clear_pointer (&info->view_state, g_free);
  info->untimed = TRUE;
  hw_builder_intern_metric (builder, "live", HW_UNIT_BYTES);
  hw_builder_intern_metric (builder, "objects", HW_UNIT_COUNT);
  hw_builder_add (builder, HW_TABLE_PROCESSES, &(HwProcessInfo){ 0 });
  hw_builder_add (builder, HW_TABLE_THREADS, &(HwThread){ 0 });
  return builder;
}

HwProfile *
hw_heap_dup_stacks (const HwHeap *self, const HwProfile *profile, gboolean of_baseline)
{
  g_autoptr (HwBuilder) builder = start_profile (profile);
  g_autofree guint32 *stacks = g_new (guint32, self->dominators.n_rows + 1);
  guint32 top = self->partial ? hw_builder_intern_marker (builder, HW_NAME_PARTIAL) : HW_NONE;

  hw_builder_get_info (builder)->lacks_data = self->partial;
  for (guint32 i = 0; i < self->dominators.n_rows; i++) {
    const HwHeapRow *row = &self->dominators.rows[i];
    HwHeapAmounts amounts = of_baseline ? row->before : row->now;
    guint32 frame = hw_builder_intern_named_frame (builder, row->heading.name, -1, HW_NONE,
                                                   hw_heap_row_get_code_kind (row));

    stacks[i] = hw_builder_intern_stack (builder,
                                         row->parent != HW_NONE ? stacks[row->parent] : top, frame);
    if (amounts.objects > 0)
      hw_builder_add_sample (builder, 0, 0, stacks[i], 0,
                             (const gint64[]){ amounts.bytes, amounts.objects });
  }
  return hw_builder_snapshot (builder);
}

HwProfile *
hw_profile_dup_stacks (HwProfile *profile, GCancellable *cancellable, GError **error)
{
  g_autoptr (HwHeap) heap = NULL;

  if (profile->n_samples > 0 || profile->n_heap_snapshots == 0)
    return hw_profile_ref (profile);
  heap = hw_heap_new (profile, hw_heap_choose_snapshot (profile), HW_NONE, cancellable, error);
  return heap != NULL ? hw_heap_dup_stacks (heap, profile, FALSE) : NULL;
}
