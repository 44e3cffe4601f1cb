/* Makes an ELF file of what a process has loaded from one: its code, unwind tables, build id and
 * exported symbols. The process's data is left alone. Any thread. */
#pragma once

#include <glib.h>

/* @start is the address of the file's header. Returns a new descriptor, or -1 if the memory cannot
 * be read, or does not hold a 64-bit module of at most 512 MB. */
int hw_loaded_image_copy (guint32 pid, guint64 start);
