#include "support/hw-test-heap.h"

#include "engine/model/hw-heap-builder.h"

enum {
  BYTES,
  SESSION,
  WIDGET = SESSION + 2,
};

HwBuilder *
hw_test_heap_new (void)
{
  HwBuilder *builder = hw_builder_new ();
  HwInfo *info = hw_builder_get_info (builder);

  info->mode = g_strdup ("heap");
  info->end = HW_END_EXITED;
  info->exit_status = 0;
  info->complete = TRUE;
  hw_builder_add (builder, HW_TABLE_PROCESSES,
                  &(HwProcessInfo){ 7, hw_builder_intern_string (builder, "shop", -1) });
  return builder;
}

/* The array is of the type after @type. */
static void
add_leak (HwHeapBuilder *heap, const char *field, guint64 type, guint32 n_items, guint64 size,
          guint64 data_size)
{
  guint64 address = type << 40;
  guint32 array = hw_heap_builder_add_object (heap, address, type + 1, 1000);

  hw_heap_builder_add_root (heap, address, HW_HEAP_ROOT_STATIC, field);
  for (guint32 i = 0; i < n_items; i++) {
    guint32 item = hw_heap_builder_add_object (heap, address += 4096, type, size);

    hw_heap_builder_add_reference (heap, array, address);
    hw_heap_builder_add_object (heap, address += 4096, BYTES, data_size);
    hw_heap_builder_add_reference (heap, item, address);
  }
}

void
hw_test_heap_add (HwBuilder *builder, guint32 n_sessions, guint32 n_widgets, const char *partial)
{
  static const char *const names[] = { "System.Byte[]", "Shop.Session", "Shop.Session[]",
                                       "Shop.Widget",
                                       "System.Collections.Generic.List<Shop.Widget>" };
  g_autoptr (HwHeapBuilder) heap = hw_heap_builder_new (builder);
  HwInfo *info = hw_builder_get_info (builder);

  for (gsize type = 0; type < G_N_ELEMENTS (names); type++)
    hw_heap_builder_name_type (heap, type, names[type]);
  add_leak (heap, "Shop.Cache", SESSION, n_sessions, 24, 2000);
  add_leak (heap, "Shop.Tick", WIDGET, n_widgets, 32, 3000);
  if (partial != NULL)
    hw_heap_builder_set_partial (heap, partial);
  info->duration += 1000000000;
  hw_heap_builder_finish (heap, &(HwHeapSnapshot){ .time = info->duration });
}
