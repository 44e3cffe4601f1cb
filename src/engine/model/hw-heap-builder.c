#include "config.h"

#include "engine/model/hw-heap-builder.h"

#include "engine/model/hw-column.h"
#include "engine/model/hw-index.h"

#include <glib/gi18n.h>

typedef struct {
  guint64 address;
  HwHeapRoot row;
} Root;

/* Numbers 64-bit keys in the order in which they come. */
typedef struct {
  HwColumn keys;
  HwIndex index;
} Numbering;

struct _HwHeapBuilder {
  HwBuilder *builder;
  HwString partial;

  Numbering types;
  HwColumn type_names; /* HwString */
  Numbering addresses;
  HwColumn objects; /* HwHeapObject, whose type is its number in @types */
  HwColumn sources; /* guint32: each reference's object */
  HwColumn targets; /* guint64: the address that it leads to */
  HwColumn roots;   /* Root */
};

typedef struct {
  const guint64 *keys;
  guint64 key;
} Lookup;

static gboolean
match_key (gconstpointer data, guint32 row)
{
  const Lookup *lookup = data;

  return lookup->keys[row] == lookup->key;
}

static guint32
hash_key (guint64 key)
{
  return hw_hash_mix (key) >> 32;
}

static guint32
numbering_find (const Numbering *self, guint64 key)
{
  Lookup lookup = { hw_column_get (&self->keys, 0), key };

  return hw_index_find (&self->index, hash_key (key), match_key, &lookup);
}

static guint32
numbering_add (Numbering *self, guint64 key)
{
  hw_index_add (&self->index, hash_key (key), self->keys.length);
  *(guint64 *) hw_column_extend (&self->keys, 1) = key;
  return self->keys.length - 1;
}

static void
numbering_clear (Numbering *self)
{
  hw_column_clear (&self->keys);
  hw_index_clear (&self->index);
}

HwHeapBuilder *
hw_heap_builder_new (HwBuilder *builder)
{
  HwHeapBuilder *self = g_new0 (HwHeapBuilder, 1);

  self->builder = builder;
  hw_column_init (&self->types.keys, sizeof (guint64));
  hw_column_init (&self->type_names, sizeof (HwString));
  hw_column_init (&self->addresses.keys, sizeof (guint64));
  hw_column_init (&self->objects, sizeof (HwHeapObject));
  hw_column_init (&self->sources, sizeof (guint32));
  hw_column_init (&self->targets, sizeof (guint64));
  hw_column_init (&self->roots, sizeof (Root));
  return self;
}

void
hw_heap_builder_free (HwHeapBuilder *self)
{
  numbering_clear (&self->types);
  hw_column_clear (&self->type_names);
  numbering_clear (&self->addresses);
  hw_column_clear (&self->objects);
  hw_column_clear (&self->sources);
  hw_column_clear (&self->targets);
  hw_column_clear (&self->roots);
  g_free (self);
}

void
hw_heap_builder_set_partial (HwHeapBuilder *self, const char *cause)
{
  if (self->partial == 0)
    self->partial = hw_builder_intern_string (self->builder, cause, -1);
}

static gboolean
has_room (HwHeapBuilder *self, const HwColumn *column, guint32 limit)
{
  if (G_LIKELY (column->length < limit))
    return TRUE;
  if (self->partial == 0)
    hw_heap_builder_set_partial (self, _ ("The heap is larger than a snapshot can hold."));
  return FALSE;
}

static guint32
intern_type (HwHeapBuilder *self, guint64 type)
{
  guint32 number = numbering_find (&self->types, type);

  if (number != HW_NONE || !has_room (self, &self->type_names, HW_HEAP_MAX_OBJECTS))
    return number;
  *(HwString *) hw_column_extend (&self->type_names, 1) = 0;
  return numbering_add (&self->types, type);
}

void
hw_heap_builder_name_type (HwHeapBuilder *self, guint64 type, const char *name)
{
  guint32 number = intern_type (self, type);

  if (number != HW_NONE)
    *(HwString *) hw_column_edit (&self->type_names, number) =
        hw_builder_intern_string (self->builder, name, -1);
}

guint32
hw_heap_builder_find_object (HwHeapBuilder *self, guint64 address)
{
  return numbering_find (&self->addresses, address);
}

guint32
hw_heap_builder_add_object (HwHeapBuilder *self, guint64 address, guint64 type, guint64 size)
{
  guint32 number = hw_heap_builder_find_object (self, address);

  if (number != HW_NONE || !has_room (self, &self->objects, HW_HEAP_MAX_OBJECTS))
    return number;
  if (size > HW_HEAP_MAX_OBJECT_SIZE) {
    hw_heap_builder_set_partial (self, _ ("An object was reported with an impossible size."));
    size = 0;
  }
  *(HwHeapObject *) hw_column_extend (&self->objects, 1) =
      (HwHeapObject){ .size = (gint64) size, .type = intern_type (self, type) };
  return numbering_add (&self->addresses, address);
}

void
hw_heap_builder_add_reference (HwHeapBuilder *self, guint32 from, guint64 address)
{
  if (from >= self->objects.length || address == 0 ||
      !has_room (self, &self->sources, HW_HEAP_MAX_REFERENCES))
    return;
  *(guint32 *) hw_column_extend (&self->sources, 1) = from;
  *(guint64 *) hw_column_extend (&self->targets, 1) = address;
}

void
hw_heap_builder_add_root (HwHeapBuilder *self, guint64 address, HwHeapRootKind kind,
                          const char *name)
{
  HwHeapRoot row = { HW_NONE, kind < HW_N_HEAP_ROOT_KINDS ? kind : HW_HEAP_ROOT_OTHER };

  if (address == 0 || !has_room (self, &self->roots, HW_HEAP_MAX_ROOTS))
    return;
  row.name = hw_builder_intern_string (self->builder, name, -1);
  *(Root *) hw_column_extend (&self->roots, 1) = (Root){ address, row };
}

static int
compare_roots (gconstpointer a, gconstpointer b, gpointer data)
{
  const Root *first = a, *second = b;

  return (first->address > second->address) - (first->address < second->address);
}

/* Returns the first of the sorted roots that is not below @address. */
static guint32
find_first_root (const Root *roots, guint32 n_roots, guint64 address)
{
  guint32 low = 0;

  while (low < n_roots) {
    guint32 middle = low + (n_roots - low) / 2;

    if (roots[middle].address < address)
      low = middle + 1;
    else
      n_roots = middle;
  }
  return low;
}

static guint32
put_roots (HwHeapBuilder *self)
{
  Root *roots = (Root *) self->roots.rows;
  const guint64 *addresses = hw_column_get (&self->addresses.keys, 0);
  const HwHeapObject *objects = hw_column_get (&self->objects, 0);
  guint32 n_roots = self->roots.length, n_put = 0;

  g_qsort_with_data (roots, (int) n_roots, sizeof *roots, compare_roots, NULL);
  for (guint32 object = 0; object < self->objects.length; object++) {
    for (guint32 i = find_first_root (roots, n_roots, addresses[object]);
         i < n_roots && roots[i].row.object == HW_NONE &&
         roots[i].address - addresses[object] < (guint64) objects[object].size;
         i++)
      roots[i].row.object = object;
  }

  for (guint32 i = 0; i < n_roots; i++) {
    guint32 exact = hw_heap_builder_find_object (self, roots[i].address);

    if (exact != HW_NONE)
      roots[i].row.object = exact;
    if (roots[i].row.object != HW_NONE) {
      hw_builder_add (self->builder, HW_TABLE_HEAP_ROOTS, &roots[i].row);
      n_put++;
    }
  }
  return n_put;
}

/* Sorts the references by their objects, and counts each object's. */
static guint32
put_references (HwHeapBuilder *self)
{
  HwHeapObject *objects = (HwHeapObject *) self->objects.rows;
  const guint32 *sources = hw_column_get (&self->sources, 0);
  guint64 *targets = (guint64 *) self->targets.rows;
  g_autofree guint32 *next = NULL;
  HwHeapReference *rows;
  guint32 n_put = 0;

  for (guint32 i = 0; i < self->sources.length; i++)
    targets[i] = hw_heap_builder_find_object (self, targets[i]);
  numbering_clear (&self->addresses);
  for (guint32 i = 0; i < self->sources.length; i++)
    objects[sources[i]].n_references += targets[i] != HW_NONE;

  next = g_new (guint32, self->objects.length + 1);
  for (guint32 object = 0; object < self->objects.length; object++) {
    next[object] = n_put;
    n_put += objects[object].n_references;
  }
  rows = hw_builder_extend (self->builder, HW_TABLE_HEAP_REFERENCES, n_put);
  for (guint32 i = 0; i < self->sources.length; i++) {
    if (targets[i] != HW_NONE)
      rows[next[sources[i]]++].object = (guint32) targets[i];
  }
  hw_column_clear (&self->sources);
  hw_column_clear (&self->targets);
  return n_put;
}

static guint32
put_objects (HwHeapBuilder *self)
{
  const HwHeapObject *objects = hw_column_get (&self->objects, 0);
  const HwString *names = hw_column_get (&self->type_names, 0);
  HwString unknown = hw_builder_intern_string (self->builder, HW_NAME_UNKNOWN_TYPE, -1);
  HwHeapObject *rows =
      hw_builder_extend (self->builder, HW_TABLE_HEAP_OBJECTS, self->objects.length);

  for (guint32 i = 0; i < self->objects.length; i++) {
    guint32 type = objects[i].type;

    rows[i] = objects[i];
    rows[i].type = type != HW_NONE && names[type] != 0 ? names[type] : unknown;
  }
  return self->objects.length;
}

guint32
hw_heap_builder_finish (HwHeapBuilder *self, const HwHeapSnapshot *facts)
{
  HwHeapSnapshot row = *facts;

  row.partial = self->partial;
  row.first_root = hw_builder_count (self->builder, HW_TABLE_HEAP_ROOTS);
  row.first_reference = hw_builder_count (self->builder, HW_TABLE_HEAP_REFERENCES);
  row.first_object = hw_builder_count (self->builder, HW_TABLE_HEAP_OBJECTS);
  row.n_roots = put_roots (self);
  row.n_references = put_references (self);
  row.n_objects = put_objects (self);
  return hw_builder_add (self->builder, HW_TABLE_HEAP_SNAPSHOTS, &row);
}
