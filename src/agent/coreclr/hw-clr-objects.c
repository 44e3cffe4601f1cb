#include "agent/coreclr/hw-clr-objects.h"

#include "agent/coreclr/hw-clr-generations.h"
#include "agent/coreclr/hw-clr-names.h"
#include "agent/coreclr/hw-clr-statics.h"
#include "agent/managed/hw-heap-writer.h"

/* The runtime keeps static fields in arrays there. */
#define PINNED_GENERATION 4

/* The runtime's events, and their items as ClrEtwAll.man has them. */
enum {
  BULK_ROOT = 16,
  BULK_DEPENDENT = 17,
  BULK_NODE = 18,
  BULK_EDGE = 19,
};

#define BULK_HEADER_SIZE 10

typedef struct __attribute__ ((packed)) {
  uint64_t object;
  uint8_t kind;
  uint32_t flags;
  uint64_t id; /* a stack frame's function, or a handle */
} Root;

enum {
  KIND_STACK,
  KIND_FINALIZER,
  KIND_HANDLE,
};

enum {
  FLAG_PINNING = 0x1,
  FLAG_WEAK = 0x2,
};

typedef struct __attribute__ ((packed)) {
  uint64_t key;
  uint64_t value;
  uint64_t handle;
} Dependent;

typedef struct __attribute__ ((packed)) {
  uint64_t address;
  uint64_t size;
  uint64_t type;
  uint64_t n_edges;
} Node;

typedef struct __attribute__ ((packed)) {
  uint64_t target;
  uint32_t unused;
} Edge;

typedef struct {
  bool with_objects;
  bool has_failed;
  bool is_pinned;
  Node node;
} Walk;

static void
write_root (const Root *root)
{
  HwHolder holder = HW_HOLDER_RUNTIME;
  uint32_t method = 0;

  if (root->object == 0 || (root->flags & FLAG_WEAK) != 0)
    return;
  if (root->kind == KIND_STACK) {
    holder = HW_HOLDER_STACK;
    method = hw_clr_announce_function (root->id);
  } else if (root->kind == KIND_FINALIZER) {
    holder = HW_HOLDER_FINALIZER_QUEUE;
  } else if (root->kind == KIND_HANDLE) {
    holder = (root->flags & FLAG_PINNING) != 0 ? HW_HOLDER_PINNED_HANDLE : HW_HOLDER_HANDLE;
  }
  hw_heap_write_root (0, root->object, holder, method);
}

/* The runtime leaves out the padding of strings and arrays. */
static uint64_t
pad (uint64_t size)
{
  return (size + 7) & ~UINT64_C (7);
}

static void
write_node (const Node *node)
{
  hw_heap_write_object (node->address, pad (node->size),
                        (uint64_t) hw_clr_announce_class (node->type) * 2, node->n_edges);
}

#define FOR_EACH(Item, item, event)                                                                \
  for (const Item *item = (const void *) ((event)->data + BULK_HEADER_SIZE);                       \
       (const uint8_t *) ((item) + 1) <= (event)->data + (event)->size; (item)++)

bool
hw_clr_objects_are_in (const HwClrPipeEvent *event)
{
  return event->id >= BULK_ROOT && event->id <= BULK_EDGE;
}

void
hw_clr_objects_read (const HwClrPipeEvent *event)
{
  if (event->id == BULK_ROOT) {
    FOR_EACH (Root, root, event)
    write_root (root);
  } else if (event->id == BULK_DEPENDENT) {
    FOR_EACH (Dependent, pair, event)
    {
      if (pair->key != 0 && pair->value != 0)
        hw_heap_write_dependent (pair->key, pair->value);
    }
  } else if (event->id == BULK_NODE) {
    FOR_EACH (Node, node, event)
    write_node (node);
  } else {
    FOR_EACH (Edge, edge, event)
    hw_heap_write_reference (edge->target);
  }
}

static int32_t
on_reference (HwClrId object, const HwClrId *slot, void *data)
{
  Walk *walk = data;

  if (walk->is_pinned)
    hw_clr_statics_add ((uintptr_t) slot, *slot);
  if (walk->with_objects)
    hw_heap_write_reference (*slot);
  walk->node.n_edges++;
  return true;
}

/* A gap is an object that has no class. */
static void
walk_range (const HwClrGenerationRange *range, void *data)
{
  Walk *walk = data;
  size_t size = 0;

  walk->is_pinned = range->generation == PINNED_GENERATION;
  if (!walk->is_pinned && !walk->with_objects)
    return;

  for (HwClrId object = range->start; object < range->start + range->length; object += pad (size)) {
    HwClrId class = 0;

    if (HW_CLR (GetObjectSize2, object, &size) < 0 || size == 0) {
      walk->has_failed = true;
      return;
    }
    if (HW_CLR (GetClassFromObject, object, &class) < 0 || class == 0)
      continue;
    walk->node = (Node){ object, size, class };
    HW_CLR (EnumerateObjectReferences, object, on_reference, walk);
    if (walk->with_objects)
      write_node (&walk->node);
  }
}

bool
hw_clr_objects_walk (bool with_objects)
{
  Walk walk = { with_objects };

  return hw_clr_list_generations (walk_range, &walk) && !walk.has_failed;
}
