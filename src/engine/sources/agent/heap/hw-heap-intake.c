#include "config.h"

#include "engine/sources/agent/heap/hw-heap-intake.h"

#include "engine/base/hw-varint.h"
#include "engine/sources/agent/heap/hw-heap-roots.h"

#include <glib/gi18n.h>

/* An object that has references still to come. */
typedef struct {
  guint32 object;
  guint32 n_left;
} Debt;

typedef struct {
  guint64 key;
  guint64 value;
} Dependent;

struct _HwHeapIntake {
  HwBuilder *builder;
  HwManagedNames *names;
  HwHeapBuilder *heap;
  HwHeapRoots *roots;

  /* Either list may be ahead of the other. */
  GArray *debts;   /* Debt */
  GArray *targets; /* guint64 */
  GArray *dependents;
  GHashTable *types; /* an object's type → its announced number, or 0 */
  guint64 last_type;
  gboolean has_objects;
  gboolean is_full; /* nothing more is kept */
};

HwHeapIntake *
hw_heap_intake_new (HwBuilder *builder, HwManagedNames *names)
{
  HwHeapIntake *self = g_new (HwHeapIntake, 1);

  *self = (HwHeapIntake){
    .builder = builder,
    .names = names,
    .heap = hw_heap_builder_new (builder),
    .roots = hw_heap_roots_new (builder, names),
    .debts = g_array_new (FALSE, FALSE, sizeof (Debt)),
    .targets = g_array_new (FALSE, FALSE, sizeof (guint64)),
    .dependents = g_array_new (FALSE, FALSE, sizeof (Dependent)),
    .types = g_hash_table_new (NULL, NULL),
  };
  return self;
}

void
hw_heap_intake_free (HwHeapIntake *self)
{
  hw_heap_builder_free (self->heap);
  hw_heap_roots_free (self->roots);
  g_array_unref (self->debts);
  g_array_unref (self->targets);
  g_array_unref (self->dependents);
  g_hash_table_unref (self->types);
  g_free (self);
}

static guint64
take_address (HwVarints *list, guint64 last)
{
  guint64 number = hw_varints_take (list);

  return number % 2 == 0 ? last + number / 2 : last - number / 2;
}

static void
take_object (HwHeapIntake *self, HwVarints *list, guint64 address)
{
  guint64 size = hw_varints_take (list);
  guint64 type = (guint32) hw_varints_take (list);
  guint64 n_references = hw_varints_take (list);
  Debt debt = { hw_heap_builder_add_object (self->heap, address, type, size),
                MIN (n_references, G_MAXUINT32) };

  self->has_objects = TRUE;
  self->is_full = debt.object == HW_NONE || self->debts->len > HW_HEAP_MAX_OBJECTS;
  if (type != self->last_type && !g_hash_table_contains (self->types, GUINT_TO_POINTER (type)))
    g_hash_table_insert (self->types, GUINT_TO_POINTER (type),
                         GUINT_TO_POINTER ((type & HW_HEAP_TYPE_IS_LATE) != 0 ? 0 : type / 2));
  self->last_type = type;
  if (n_references > 0)
    g_array_append_val (self->debts, debt);
}

static void
pay_debts (HwHeapIntake *self)
{
  guint n_paid = 0, n_used = 0;

  for (; n_paid < self->debts->len && n_used < self->targets->len; n_used++) {
    Debt *debt = &g_array_index (self->debts, Debt, n_paid);

    hw_heap_builder_add_reference (self->heap, debt->object,
                                   g_array_index (self->targets, guint64, n_used));
    n_paid += --debt->n_left == 0;
  }
  g_array_remove_range (self->debts, 0, n_paid);
  g_array_remove_range (self->targets, 0, n_used);
}

static gboolean
read_list (HwHeapIntake *self, const HwHeapListRecord *record)
{
  HwVarints list = { record->bytes, record->bytes };
  guint64 address = 0;

  if (record->length > record->record.size - offsetof (HwHeapListRecord, bytes))
    return FALSE;

  list.end += record->length;
  while (list.next < list.end && !list.failed && !self->is_full) {
    address = take_address (&list, address);
    if (record->record.type == HW_RECORD_HEAP_OBJECTS) {
      take_object (self, &list, address);
    } else {
      g_array_append_val (self->targets, address);
      self->is_full = self->targets->len > HW_HEAP_MAX_REFERENCES;
    }
  }
  pay_debts (self);
  return !list.failed;
}

static void
read_pair (HwHeapIntake *self, const HwHeapPairRecord *record)
{
  gpointer type = GUINT_TO_POINTER (record->key);

  if (record->record.type == HW_RECORD_HEAP_TYPE) {
    if (g_hash_table_size (self->types) < HW_HEAP_MAX_OBJECTS)
      g_hash_table_insert (self->types, type, GUINT_TO_POINTER (record->value));
  } else if (self->dependents->len < HW_HEAP_MAX_OBJECTS) {
    g_array_append_vals (self->dependents, &(Dependent){ record->key, record->value }, 1);
  }
}

gboolean
hw_heap_intake_read (HwHeapIntake *self, const HwRecord *record)
{
  gconstpointer whole = record;

  switch (record->type) {
  case HW_RECORD_HEAP_OBJECTS:
  case HW_RECORD_HEAP_REFERENCES:
    return record->size >= sizeof (HwHeapListRecord) && read_list (self, whole);
  case HW_RECORD_HEAP_ROOT:
  case HW_RECORD_HEAP_SLOTS:
    return record->size > sizeof (HwHeapRootRecord) && hw_heap_roots_read (self->roots, whole);
  default:
    if (record->size == sizeof (HwHeapPairRecord))
      read_pair (self, whole);
    return record->size == sizeof (HwHeapPairRecord);
  }
}

/* A name can come after the objects, if the log was full. */
static void
name_types (HwHeapIntake *self)
{
  GHashTableIter iter;
  gpointer type, number;

  g_hash_table_iter_init (&iter, self->types);
  while (g_hash_table_iter_next (&iter, &type, &number)) {
    HwString name = hw_managed_names_intern_type (self->names, GPOINTER_TO_UINT (number));

    hw_heap_builder_name_type (self->heap, GPOINTER_TO_UINT (type),
                               hw_builder_get_string (self->builder, name));
  }
}

gboolean
hw_heap_intake_finish (HwHeapIntake *self, const HwHeapSnapshot *facts, const char *partial)
{
  if (!self->has_objects)
    return FALSE;

  if (partial != NULL)
    hw_heap_builder_set_partial (self->heap, partial);
  if (self->is_full || self->debts->len > 0 || self->targets->len > 0)
    hw_heap_builder_set_partial (self->heap, _ ("Some references between objects are missing."));
  for (guint i = 0; i < self->dependents->len; i++) {
    const Dependent *pair = &g_array_index (self->dependents, Dependent, i);

    hw_heap_builder_add_reference (self->heap, hw_heap_builder_find_object (self->heap, pair->key),
                                   pair->value);
  }
  name_types (self);
  hw_heap_roots_add_to (self->roots, self->heap);
  hw_heap_builder_finish (self->heap, facts);
  return TRUE;
}
