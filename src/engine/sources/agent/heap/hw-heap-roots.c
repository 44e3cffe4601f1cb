#include "engine/sources/agent/heap/hw-heap-roots.h"

#include "engine/base/hw-compare.h"

typedef struct {
  guint64 address;
  guint64 value; /* as in HwHeapRootRecord */
  HwHolder holder;
  guint32 owner;
  HwString name;
} Entry;

struct _HwHeapRoots {
  HwBuilder *builder;
  HwManagedNames *names;
  GArray *roots; /* Entry */
  GArray *slots; /* Entry */
};

/* clang-format off */
static const struct {
  HwHeapRootKind kind;
  const char *name;
} holders[HW_N_HOLDERS] = {
  [HW_HOLDER_STATIC] =          { HW_HEAP_ROOT_STATIC },
  [HW_HOLDER_UNNAMED_STATIC] =  { HW_HEAP_ROOT_OTHER, "static fields of generic types, and constants" },
  [HW_HOLDER_THREAD_STATIC] =   { HW_HEAP_ROOT_OTHER, "thread-static fields" },
  [HW_HOLDER_STACK] =           { HW_HEAP_ROOT_STACK },
  [HW_HOLDER_HANDLE] =          { HW_HEAP_ROOT_HANDLE },
  [HW_HOLDER_PINNED_HANDLE] =   { HW_HEAP_ROOT_HANDLE, "pinned" },
  [HW_HOLDER_FINALIZER_QUEUE] = { HW_HEAP_ROOT_FINALIZER },
  [HW_HOLDER_WEAK_TABLE] =      { HW_HEAP_ROOT_OTHER, "ConditionalWeakTable" },
  [HW_HOLDER_RUNTIME] =         { HW_HEAP_ROOT_OTHER, "the runtime" },
};
/* clang-format on */

HwHeapRoots *
hw_heap_roots_new (HwBuilder *builder, HwManagedNames *names)
{
  HwHeapRoots *self = g_new (HwHeapRoots, 1);

  *self = (HwHeapRoots){
    .builder = builder,
    .names = names,
    .roots = g_array_new (FALSE, FALSE, sizeof (Entry)),
    .slots = g_array_new (FALSE, FALSE, sizeof (Entry)),
  };
  return self;
}

void
hw_heap_roots_free (HwHeapRoots *self)
{
  g_array_unref (self->roots);
  g_array_unref (self->slots);
  g_free (self);
}

gboolean
hw_heap_roots_read (HwHeapRoots *self, const HwHeapRootRecord *record)
{
  GArray *list = record->record.type == HW_RECORD_HEAP_ROOT ? self->roots : self->slots;
  Entry entry = { record->address, record->value, record->holder, record->owner };

  if (record->holder >= HW_N_HOLDERS)
    return FALSE;
  /* One more than the builder takes, so that it calls the snapshot partial. */
  if (list->len > HW_HEAP_MAX_ROOTS)
    return TRUE;

  entry.name = hw_builder_intern_string (self->builder, record->name, -1);
  if (list == self->slots || entry.value != 0)
    g_array_append_val (list, entry);
  return TRUE;
}

static int
compare_entries (gconstpointer a, gconstpointer b)
{
  return HW_COMPARE (((const Entry *) a)->address, ((const Entry *) b)->address);
}

/* Returns the last of the sorted @list that is not above @address, or NULL. */
static const Entry *
find_last (const GArray *list, guint64 address)
{
  guint low = 0, high = list->len;

  while (low < high) {
    guint middle = low + (high - low) / 2;

    if (g_array_index (list, Entry, middle).address <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return low > 0 ? &g_array_index (list, Entry, low - 1) : NULL;
}

/* The field of an automatic property is "<Name>k__BackingField". */
static char *
name_field (HwHeapRoots *self, const Entry *root)
{
  const char *field = hw_builder_get_string (self->builder, root->name);
  int length = (int) strlen (field);

  if (field[0] == '<' && g_str_has_suffix (field, ">k__BackingField")) {
    length -= (int) strlen ("<>k__BackingField");
    field++;
  }
  return g_strdup_printf ("%s.%.*s",
                          hw_builder_get_string (self->builder, hw_managed_names_intern_type (
                                                                    self->names, root->owner)),
                          length, field);
}

static void
add_root (HwHeapRoots *self, Entry root, HwHeapBuilder *heap)
{
  const Entry *slots = root.address != 0 ? find_last (self->slots, root.address) : NULL;
  g_autofree char *field = NULL;
  const char *name;

  if (slots != NULL && root.address - slots->address < slots->value) {
    root.holder = slots->holder;
    root.owner = slots->owner;
    root.name = slots->name;
  }

  if (root.holder == HW_HOLDER_STATIC)
    name = field = name_field (self, &root);
  else if (root.holder == HW_HOLDER_STACK && root.owner != 0)
    name = hw_builder_get_string (self->builder,
                                  hw_managed_names_intern_method (self->names, root.owner));
  else
    name = holders[root.holder].name;
  hw_heap_builder_add_root (heap, root.value, holders[root.holder].kind, name);
}

void
hw_heap_roots_add_to (HwHeapRoots *self, HwHeapBuilder *heap)
{
  g_array_sort (self->slots, compare_entries);
  for (guint i = 0; i < self->roots->len; i++)
    add_root (self, g_array_index (self->roots, Entry, i), heap);
}
