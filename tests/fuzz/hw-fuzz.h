/* The fuzz targets. Each gives any bytes to one parser, and asserts that what comes out is sound.
 * libFuzzer drives them under tools/fuzz, and test-replay.c does in an ordinary build. */
#pragma once

#include <glib.h>

typedef struct {
  const char *name;
  /* Returns whether the parser accepted @data, as it must every seed. */
  gboolean (*run) (const char *name, const guint8 *data, gsize size);
  /* Adds GBytes to @seeds. Only within a test, which is skipped if a compiler is missing. */
  void (*seed) (const char *name, GPtrArray *seeds);
} HwFuzzTarget;

/* A row whose name is NULL ends it. */
extern const HwFuzzTarget hw_fuzz_targets[];

#define HW_FUZZ_DECLARE(kind)                                                                      \
  gboolean hw_fuzz_run_##kind (const char *name, const guint8 *data, gsize size);                  \
  void hw_fuzz_seed_##kind (const char *name, GPtrArray *seeds)

HW_FUZZ_DECLARE (session);
HW_FUZZ_DECLARE (view);
HW_FUZZ_DECLARE (importer);
HW_FUZZ_DECLARE (input);
HW_FUZZ_DECLARE (suppressions);
HW_FUZZ_DECLARE (agent);
HW_FUZZ_DECLARE (marks);
HW_FUZZ_DECLARE (perf_map);
HW_FUZZ_DECLARE (jitdump);
HW_FUZZ_DECLARE (v8);
HW_FUZZ_DECLARE (program);
HW_FUZZ_DECLARE (seccomp);
HW_FUZZ_DECLARE (shell_line);
HW_FUZZ_DECLARE (unwind);
HW_FUZZ_DECLARE (python);
HW_FUZZ_DECLARE (elf);
HW_FUZZ_DECLARE (go);
HW_FUZZ_DECLARE (dwp);
HW_FUZZ_DECLARE (loaded);
HW_FUZZ_DECLARE (assembly);
HW_FUZZ_DECLARE (pdb);
HW_FUZZ_DECLARE (il);
HW_FUZZ_DECLARE (bundle);
HW_FUZZ_DECLARE (deps);
void hw_fuzz_seed_perf_data (const char *name, GPtrArray *seeds);
void hw_fuzz_seed_nettrace (const char *name, GPtrArray *seeds);

/* Returns the contents of the file at @path, or fails. */
GBytes *hw_fuzz_read (const char *path);
void hw_fuzz_write (const char *path, const guint8 *data, gsize size);
/* Returns a small library built from a source in tests/symbols/programs, with two options. An
 * address in it is also an offset. */
GBytes *hw_fuzz_compile (const char *compiler, const char *source, const char *first,
                         const char *second);
