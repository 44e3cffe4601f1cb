/* Asks the kernel what is mapped where. Safe in a signal handler. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Fills @path, whose @size must exceed PATH_MAX by a line's other fields. The path of a file that
 * has been removed or replaced ends in " (deleted)". */
bool hw_maps_find_path (uintptr_t address, char *path, size_t size);

/* Returns where the first page of a file is mapped as code, or 0. Its path starts with @prefix. */
uintptr_t hw_maps_find_first_code (const char *prefix);

/* Returns where the start of such a file is mapped other than at @known, or 0. */
uintptr_t hw_maps_find_other (const char *prefix, uintptr_t known);

typedef void (*HwMappingVisitor) (uintptr_t start, uintptr_t end, void *data);

void hw_maps_for_each (HwMappingVisitor visit, void *data);
