/* Reads a file of /proc line by line. Safe in a signal handler. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef bool (*HwLineMatch) (const char *line, const void *data);

/* Leaves the first line that matches in @line, cut to @size. */
bool hw_lines_find (const char *path, HwLineMatch match, const void *data, char *line, size_t size);
