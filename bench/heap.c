/* Writes a session with one heap snapshot: bench-heap FILE OBJECTS
 *
 * An array holds orders. Each has a list of lines that is linked both ways, and each line a string
 * and a reference to a line anywhere in the heap, so there are two references to an object. */
#include "engine/model/hw-heap-builder.h"
#include "engine/store/hw-store.h"

#define ORDER_OBJECTS 20 /* an order, its string, and nine lines with theirs */
#define N_ORDER_TYPES 200
#define SIZE 32

enum {
  ARRAY,
  STRING,
  LINE,
  FIRST_ORDER,
};

static guint64
locate (guint32 object)
{
  return (object + G_GUINT64_CONSTANT (2)) * SIZE;
}

static void
add_objects (HwHeapBuilder *heap, guint32 n_objects)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  guint32 array = hw_heap_builder_add_object (heap, SIZE, ARRAY, SIZE);

  hw_heap_builder_add_root (heap, SIZE, HW_HEAP_ROOT_STATIC, "Shop.orders");
  for (guint32 i = 0; i < n_objects; i += 2) {
    gboolean is_order = i % ORDER_OBJECTS == 0;
    guint32 type = is_order ? FIRST_ORDER + i / ORDER_OBJECTS % N_ORDER_TYPES : LINE;
    guint32 object = hw_heap_builder_add_object (heap, locate (i), type, SIZE);

    hw_heap_builder_add_object (heap, locate (i + 1), STRING, SIZE);
    hw_heap_builder_add_reference (heap, object, locate (i + 1));
    hw_heap_builder_add_reference (heap, is_order ? array : object, locate (is_order ? i : i - 2));
    if ((i + 2) % ORDER_OBJECTS != 0)
      hw_heap_builder_add_reference (heap, object, locate (i + 2));
    hw_heap_builder_add_reference (heap, object, locate (g_rand_int (rand) % (n_objects / 2) * 2));
  }
}

int
main (int argc, char **argv)
{
  g_autoptr (HwBuilder) builder = hw_builder_new ();
  g_autoptr (HwHeapBuilder) heap = hw_heap_builder_new (builder);
  g_autoptr (HwProfile) profile = NULL;
  g_autoptr (GError) error = NULL;
  guint64 n_objects;

  if (argc != 3 ||
      !g_ascii_string_to_unsigned (argv[2], 10, 2, HW_HEAP_MAX_OBJECTS, &n_objects, NULL)) {
    g_printerr ("Usage: bench-heap FILE OBJECTS\n");
    return 1;
  }
  for (guint type = 0; type < FIRST_ORDER + N_ORDER_TYPES; type++) {
    g_autofree char *name = g_strdup_printf ("Shop.Type%u", type);

    hw_heap_builder_name_type (heap, type, name);
  }
  add_objects (heap, n_objects);
  hw_heap_builder_finish (heap, &(HwHeapSnapshot){ .process = HW_NONE });
  hw_builder_get_info (builder)->complete = TRUE;
  profile = hw_builder_snapshot (builder);
  if (hw_store_save (profile, argv[1], NULL, NULL, NULL, NULL, &error))
    return 0;
  g_printerr ("%s\n", error->message);
  return 1;
}
