/* An ELF file that a running process has mapped and that no path leads to: it was deleted or
 * replaced, or is a memfd. Any thread. */
#pragma once

#include <glib.h>

typedef struct {
  guint32 pid;
  guint64 start, end; /* the mapping of its first bytes */
  guint64 inode;
  guint32 head_hash; /* tells it from a later file with that inode */
} HwLostFile;

/* Fails unless an ELF file is mapped at @address, and we may read the process's memory. */
gboolean hw_lost_file_find (HwLostFile *self, guint32 pid, guint64 address);

/* Returns a new descriptor of the file itself, if the process has it open or we are root. Otherwise
 * it is of a file made from what was loaded, which has only the exported names. Or -1. */
int hw_lost_file_open (const HwLostFile *self);
