/* Opens the files in which a process lists its code. Anybody can put a file in /tmp, so one has to
 * belong to the process's own user; and an earlier process with the same id may have left one, so
 * it may not be older. One thread at a time. */
#pragma once

#include "engine/process/hw-archive.h"

#include <stdio.h>

typedef struct _HwJitFiles HwJitFiles;

/* @archive is NULL for a process that is running now; otherwise the files may also be ours or
 * root's. @started_at, in microseconds since 1970, and @folder, which may be NULL, stand in for the
 * start and the working folder of a process that has already gone. */
HwJitFiles *hw_jit_files_new (guint32 pid, const HwArchive *archive, gint64 started_at,
                              const char *folder);
void hw_jit_files_free (HwJitFiles *self);

/* Each returns NULL if there is no such file. */
FILE *hw_jit_files_open_perf_map (HwJitFiles *self);
/* A jitdump is known by the process's mapping of it, which is at @path unless that is NULL. */
FILE *hw_jit_files_open_jitdump (HwJitFiles *self, const char *path);

gboolean hw_path_is_jitdump (const char *path);
