/* Collects one snapshot of a managed heap as a runtime reports it, and adds it to a profile. It
 * takes types, sizes and references, and has no place for what an object contains. Everything may
 * come in any order, and no value needs checking first. One thread at a time. */
#pragma once

#include "engine/model/hw-builder.h"

/* Of one snapshot. What comes past a limit is left out, and the snapshot is partial. */
#define HW_HEAP_MAX_OBJECTS 20000000
#define HW_HEAP_MAX_REFERENCES 100000000
#define HW_HEAP_MAX_ROOTS 5000000
#define HW_HEAP_MAX_OBJECT_SIZE (G_GINT64_CONSTANT (1) << 36)

typedef struct _HwHeapBuilder HwHeapBuilder;

/* @builder gets the names at once and the rest at the end, so it must outlive the result. */
HwHeapBuilder *hw_heap_builder_new (HwBuilder *builder);
void hw_heap_builder_free (HwHeapBuilder *self);

/* @type is any number by which the runtime knows it. Types of one name count as one. */
void hw_heap_builder_name_type (HwHeapBuilder *self, guint64 type, const char *name);

/* Returns the object's number, or HW_NONE past the limit. For an address that is already there, it
 * changes nothing and returns that object's number. */
guint32 hw_heap_builder_add_object (HwHeapBuilder *self, guint64 address, guint64 type,
                                    guint64 size);
/* Returns the number of the object at @address, or HW_NONE. */
guint32 hw_heap_builder_find_object (HwHeapBuilder *self, guint64 address);

/* Only for references and roots that keep an object alive: leave out weak ones. One that leads to
 * no object of the snapshot is dropped. @from is an object's number, and may be HW_NONE. */
void hw_heap_builder_add_reference (HwHeapBuilder *self, guint32 from, guint64 address);
/* @address may be inside the object. @name is such as "Shop.Cache", or NULL. */
void hw_heap_builder_add_root (HwHeapBuilder *self, guint64 address, HwHeapRootKind kind,
                               const char *name);

/* Says that part of the heap is missing. @cause is a whole sentence; the first one given is kept.
 */
void hw_heap_builder_set_partial (HwHeapBuilder *self, const char *cause);

/* Adds the snapshot to the profile, and returns its row. @self can then only be freed. @facts gives
 * the time, process and pause. */
guint32 hw_heap_builder_finish (HwHeapBuilder *self, const HwHeapSnapshot *facts);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwHeapBuilder, hw_heap_builder_free)
