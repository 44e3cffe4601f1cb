#include "config.h"

#include "engine/store/hw-heap-check.h"

#include "engine/model/hw-heap-builder.h"

#include <glib/gi18n.h>

/* Snapshots share no rows, so that the work on a file stays in step with its size. */
static gboolean
claim_rows (HwBuilder *builder, HwTable table, guint32 first, guint32 n_rows, guint32 limit,
            guint32 *n_claimed)
{
  if (first < n_claimed[table] || n_rows > limit ||
      (guint64) first + n_rows > hw_builder_count (builder, table))
    return FALSE;
  n_claimed[table] = first + n_rows;
  return TRUE;
}

static gboolean
check_rows (HwBuilder *builder, const HwHeapSnapshot *snapshot)
{
  guint64 n_references = 0;

  for (guint32 i = 0; i < snapshot->n_objects; i++) {
    const HwHeapObject *object =
        hw_builder_get (builder, HW_TABLE_HEAP_OBJECTS, snapshot->first_object + i);

    if (object->size < 0 || object->size > HW_HEAP_MAX_OBJECT_SIZE)
      return FALSE;
    n_references += object->n_references;
  }
  for (guint32 i = 0; i < snapshot->n_references; i++) {
    const HwHeapReference *reference =
        hw_builder_get (builder, HW_TABLE_HEAP_REFERENCES, snapshot->first_reference + i);

    if (reference->object >= snapshot->n_objects)
      return FALSE;
  }
  for (guint32 i = 0; i < snapshot->n_roots; i++) {
    const HwHeapRoot *root =
        hw_builder_get (builder, HW_TABLE_HEAP_ROOTS, snapshot->first_root + i);

    if (root->object >= snapshot->n_objects)
      return FALSE;
  }
  return n_references == snapshot->n_references;
}

void
hw_check_heap_snapshots (HwBuilder *builder)
{
  guint32 n_claimed[HW_N_TABLES] = { 0 };

  for (guint32 i = 0; i < hw_builder_count (builder, HW_TABLE_HEAP_SNAPSHOTS); i++) {
    HwHeapSnapshot *snapshot = hw_builder_edit (builder, HW_TABLE_HEAP_SNAPSHOTS, i);

    snapshot->pause = MAX (snapshot->pause, 0);
    if (claim_rows (builder, HW_TABLE_HEAP_OBJECTS, snapshot->first_object, snapshot->n_objects,
                    HW_HEAP_MAX_OBJECTS, n_claimed) &&
        claim_rows (builder, HW_TABLE_HEAP_REFERENCES, snapshot->first_reference,
                    snapshot->n_references, HW_HEAP_MAX_REFERENCES, n_claimed) &&
        claim_rows (builder, HW_TABLE_HEAP_ROOTS, snapshot->first_root, snapshot->n_roots,
                    HW_HEAP_MAX_ROOTS, n_claimed) &&
        check_rows (builder, snapshot))
      continue;

    *snapshot = (HwHeapSnapshot){
      .time = snapshot->time,
      .process = snapshot->process,
      .partial = hw_builder_intern_string (
          builder, _ ("The snapshot is damaged, or larger than the limit, and was left out."), -1),
      .first_object = n_claimed[HW_TABLE_HEAP_OBJECTS],
      .first_reference = n_claimed[HW_TABLE_HEAP_REFERENCES],
      .first_root = n_claimed[HW_TABLE_HEAP_ROOTS],
    };
  }
}
