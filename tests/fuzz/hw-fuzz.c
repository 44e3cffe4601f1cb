#include "fuzz/hw-fuzz.h"

#define TARGET(name, kind)                                                                         \
  {                                                                                                \
    name, hw_fuzz_run_##kind, hw_fuzz_seed_##kind                                                  \
  }

const HwFuzzTarget hw_fuzz_targets[] = {
  TARGET ("session", session),
  TARGET ("view", view),
  TARGET ("input", input),
  TARGET ("folded", importer),
  TARGET ("difffolded", importer),
  TARGET ("heaptrack", importer),
  TARGET ("perf-script", importer),
  { "perf-data", hw_fuzz_run_importer, hw_fuzz_seed_perf_data },
  TARGET ("callgrind", importer),
  TARGET ("pprof", importer),
  TARGET ("speedscope", importer),
  TARGET ("trace-events", importer),
  TARGET ("cpuprofile", importer),
  { "nettrace", hw_fuzz_run_importer, hw_fuzz_seed_nettrace },
  TARGET ("suppressions", suppressions),
  TARGET ("agent", agent),
  TARGET ("marks", marks),
  TARGET ("perf-map", perf_map),
  TARGET ("jitdump", jitdump),
  TARGET ("v8", v8),
  TARGET ("program", program),
  TARGET ("seccomp", seccomp),
  TARGET ("shell-line", shell_line),
  TARGET ("unwind", unwind),
  TARGET ("python", python),
  TARGET ("elf", elf),
  TARGET ("go", go),
  TARGET ("dwp", dwp),
  TARGET ("loaded", loaded),
  TARGET ("assembly", assembly),
  TARGET ("pdb", pdb),
  TARGET ("il", il),
  TARGET ("bundle", bundle),
  TARGET ("deps", deps),
  { NULL },
};

GBytes *
hw_fuzz_read (const char *path)
{
  char *contents = NULL;
  gsize size = 0;

  if (!g_file_get_contents (path, &contents, &size, NULL))
    g_error ("Cannot read %s", path);
  return g_bytes_new_take (contents, size);
}

void
hw_fuzz_write (const char *path, const guint8 *data, gsize size)
{
  if (!g_file_set_contents_full (path, (const char *) data, (gssize) size, G_FILE_SET_CONTENTS_NONE,
                                 0600, NULL))
    g_error ("Cannot write %s", path);
}

/* libFuzzer's entry. HW_FUZZ_TARGET names the target. */
int LLVMFuzzerTestOneInput (const guint8 *data, gsize size);

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  static const HwFuzzTarget *target = hw_fuzz_targets;

  while (g_strcmp0 (target->name, g_getenv ("HW_FUZZ_TARGET")) != 0 && target->name != NULL)
    target++;
  if (target->name == NULL)
    g_error ("HW_FUZZ_TARGET names no target");
  target->run (target->name, data, size);
  return 0;
}
