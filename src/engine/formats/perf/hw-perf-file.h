/* What a perf.data says about itself, and where its records are. One thread at a time.
 *
 * A file has that in a header and in sections after the records, so one that comes through a pipe
 * or is compressed as a whole is copied first. In perf's pipe mode, it comes in records of its own.
 */
#pragma once

#include "engine/formats/perf/hw-perf-attrs.h"
#include "engine/formats/perf/hw-perf-part.h"
#include "engine/process/hw-archive.h"

/* It owns all but the first two. */
typedef struct {
  HwImport *import;
  HwInput *input;
  HwArchive *archive;
  HwPerfAttrs attrs;
  char *machine;    /* as uname() gave it, or NULL */
  GPtrArray *parts; /* HwPerfPart; several for the folder of `perf record --threads` */
  guint64 size;     /* of them all, or 0 if @input reports the progress */
} HwPerfFile;

/* A failure goes to @import. */
void hw_perf_file_open (HwPerfFile *self, HwImport *import, HwInput *input);
void hw_perf_file_clear (HwPerfFile *self);

/* Takes in one of perf's own records. Returns FALSE if it is damaged. */
gboolean hw_perf_file_read_record (HwPerfFile *self, const struct perf_event_header *record);
