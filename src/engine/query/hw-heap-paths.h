/* The paths from the roots to the objects of a type. Any thread; it is all quick enough for the
 * main one. */
#pragma once

#include "engine/query/hw-heap.h"

/* Returns the row of the type called @text. If there is none, it may be the one type whose name is
 * @text but for case, namespaces or type arguments. Fails with HW_ERROR_USAGE. */
const HwHeapRow *hw_heap_find_type (const HwHeap *self, const char *text, GError **error);

/* Returns a new array of the rows of @self's holders at which the paths to @type end, or to every
 * type for NULL. Those with the most bytes come first, or in a comparison those that grew most. */
GPtrArray *hw_heap_list_paths (const HwHeap *self, const HwHeapRow *type);
/* Returns a new array of the rows from the root to @end. */
GPtrArray *hw_heap_list_steps (const HwHeap *self, const HwHeapRow *end);
