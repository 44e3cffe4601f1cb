/* Advice to the kernel on large blocks of memory. Any thread. */
#pragma once

#include <glib.h>
#include <sys/mman.h>
#include <unistd.h>

/* For a block that will be used whole. Faulting a large one in page by page takes longer than
 * filling it, and looking up its pages takes longer than reading it at random. */
static inline void
hw_prefer_huge_pages (gpointer block, gsize size)
{
  if (size >= 32 << 20) {
    gsize slack = (guintptr) block % sysconf (_SC_PAGESIZE);

    madvise ((char *) block - slack, size + slack, MADV_HUGEPAGE);
  }
}
