/* The targets for a program's own files: ELF, assemblies and their debug files. */

#include "engine/disassembly/hw-listing.h"
#include "engine/symbols/managed/hw-generated.h"
#include "engine/symbols/managed/hw-pdb.h"
#include "engine/symbols/native/hw-elf.h"
#include "engine/symbols/native/hw-instrumented.h"
#include "engine/symbols/native/hw-native-namer.h"
#include "fuzz/hw-fuzz.h"
#include "support/hw-test-managed.h"
#include "support/hw-test-run.h"

#define N_PLACES 24
#define MAX_ROWS 200

GBytes *
hw_fuzz_compile (const char *compiler, const char *source, const char *first, const char *second)
{
  const char *output = hw_test_scratch ("seed.so");
  g_autoptr (HwTestRun) run =
      hw_test_run (compiler, "-shared", "-fPIC", "-nostdlib", "-Wl,-z,noseparate-code,-z,norelro",
                   g_test_get_filename (G_TEST_DIST, "symbols/programs", source, NULL), "-o",
                   output, first, second);

  g_assert_cmpint (run->status, ==, 0);
  return hw_fuzz_read (output);
}

static HwElf *
open_elf (gconstpointer data, gsize size)
{
  return hw_elf_new (hw_image_new_take (g_memdup2 (data, size), size), NULL);
}

gboolean
hw_fuzz_run_elf (const char *name, const guint8 *data, gsize size)
{
  HwModuleFile module = { .path = hw_test_scratch ("fuzzed.so"), .fd = -1 };
  g_autoptr (HwElf) file = size > 0 ? open_elf (data, size) : NULL;
  gboolean goes_on = TRUE, is_named = FALSE;
  HwNativeNamer *namer;

  if (file == NULL)
    return FALSE;

  hw_fuzz_write (module.path, data, size);
  g_array_unref (hw_find_instrumented (module.path, ""));
  namer = hw_native_namer_new (&module, (const char *const[]){ NULL }, NULL);
  for (HwStage stage = 0; namer != NULL && goes_on && stage <= HW_STAGE_LINES; stage++) {
    GArray *requests = g_array_new (FALSE, FALSE, sizeof (HwSymbolRequest));
    HwBatch batch;

    for (guint64 i = 0; i < N_PLACES; i++)
      g_array_append_vals (requests, &(HwSymbolRequest){ hw_elf_get_code_start (file) + i * 23 },
                           1);
    hw_batch_init (&batch, requests);
    hw_native_namer_class.run[stage](namer, &batch);
    goes_on = batch.has_lines;
    is_named = batch.places->len > 0;
    hw_batch_clear (&batch);
  }
  for (guint64 i = 0; namer != NULL && i < N_PLACES; i += 8) {
    HwListing *listing = hw_listing_new (namer, hw_elf_get_code_start (file) + i * 23);

    g_clear_pointer (&listing, hw_listing_unref);
  }
  if (namer != NULL)
    hw_native_namer_class.free (namer);
  return is_named;
}

void
hw_fuzz_seed_elf (const char *name, GPtrArray *seeds)
{
  if (!hw_test_need_program ("gcc") || !hw_test_need_program ("g++"))
    return;

  g_ptr_array_add (seeds, hw_fuzz_compile ("gcc", "plain.c", "-O2", "-g"));
  g_ptr_array_add (seeds, hw_fuzz_compile ("gcc", "plain.c", "-g", "-gz"));
  g_ptr_array_add (seeds, hw_fuzz_compile ("gcc", "plain.c", "-finstrument-functions", "-s"));
  g_ptr_array_add (seeds, hw_fuzz_compile ("g++", "classes.cc", "-O1", "-g"));
}

/* Returns whether it found a line. */
static gboolean
read_lines (const HwAssembly *assembly)
{
  g_autoptr (HwPdb) pdb = hw_pdb_open (assembly, NULL);
  gboolean has_line = FALSE;

  for (guint32 row = 1; pdb != NULL && row < MAX_ROWS; row++) {
    g_autoptr (GArray) points = hw_pdb_read_points (pdb, HW_TOKEN (HW_MD_METHOD_DEF, row), NULL);
    const HwSequencePoint *first = points != NULL ? hw_sequence_points_find_first (points) : NULL;
    g_autofree char *digest = NULL;

    if (first == NULL)
      continue;
    g_free (
        hw_pdb_get_document (pdb, hw_sequence_points_find (points, 9)->document, &digest, NULL));
    has_line = TRUE;
  }
  return has_line;
}

gboolean
hw_fuzz_run_assembly (const char *name, const guint8 *data, gsize size)
{
  static const char *const arguments[] = { "int", "string", NULL };
  g_autoptr (HwAssembly) assembly =
      hw_assembly_new (hw_image_new_take (g_memdup2 (data, size), size), NULL);
  gboolean is_named = FALSE;
  guint32 token = 0;

  for (guint32 row = 1; assembly != NULL && row < MAX_ROWS; row++) {
    g_auto (HwMethodName) method = { 0 };

    if ((token = hw_assembly_next_method (assembly, token)) == 0)
      break;
    hw_method_is_generated (assembly, token);
    is_named |= hw_assembly_name_method (assembly, token, &method, NULL);
    g_free (hw_assembly_name_type (assembly, HW_TOKEN (HW_MD_TYPE_DEF, row), arguments, NULL));
    g_free (hw_assembly_name_type (assembly, HW_TOKEN (HW_MD_TYPE_REF, row), NULL, NULL));
  }
  /* Only an embedded PDB: any other is looked for wherever the assembly says. */
  if (assembly != NULL &&
      !hw_pe_find_debug_entry (&assembly->pe, HW_PE_DEBUG_EMBEDDED_PDB, NULL).failed)
    read_lines (assembly);
  return is_named;
}

static const char *
compile_csharp (HwTestRuntime runtime, const char *option)
{
  return hw_test_compile_csharp (
      runtime, g_test_get_filename (G_TEST_DIST, "symbols/programs/names.cs", NULL),
      (const char *[]){ option, NULL });
}

void
hw_fuzz_seed_assembly (const char *name, GPtrArray *seeds)
{
  const char *paths[] = { compile_csharp (HW_TEST_RUNTIME_DOTNET10, NULL),
                          compile_csharp (HW_TEST_RUNTIME_DOTNET10, "-debug:embedded"),
                          compile_csharp (HW_TEST_RUNTIME_MONO, NULL) };

  for (gsize i = 0; i < G_N_ELEMENTS (paths); i++) {
    if (paths[i] != NULL)
      g_ptr_array_add (seeds, hw_fuzz_read (paths[i]));
  }
}

/* An input is a PDB or an .mdb file, then its assembly, then the assembly's size in 16 bits. */
gboolean
hw_fuzz_run_pdb (const char *name, const guint8 *data, gsize size)
{
  g_autoptr (HwAssembly) assembly = NULL;
  guint16 assembly_size = 0;

  if (size > sizeof assembly_size)
    memcpy (&assembly_size, data + size - sizeof assembly_size, sizeof assembly_size);
  if (assembly_size + sizeof assembly_size > size)
    return FALSE;

  size -= assembly_size + sizeof assembly_size;
  hw_fuzz_write (hw_test_scratch ("fuzzed.pdb"), data, size);
  hw_fuzz_write (hw_test_scratch ("fuzzed.dll"), data + size, assembly_size);
  assembly = hw_assembly_open (hw_test_scratch ("fuzzed.dll"), -1, NULL);
  return assembly != NULL && read_lines (assembly);
}

static void
add_pair (GPtrArray *seeds, const char *path, gsize stem, const char *ending)
{
  g_autofree char *debug_path = g_strdup_printf ("%.*s%s", (int) stem, path, ending);
  GByteArray *seed = g_bytes_unref_to_array (hw_fuzz_read (debug_path));
  g_autoptr (GBytes) assembly = hw_fuzz_read (path);
  guint16 size = g_bytes_get_size (assembly);

  g_byte_array_append (seed, g_bytes_get_data (assembly, NULL), size);
  g_byte_array_append (seed, (guint8 *) &size, sizeof size);
  g_ptr_array_add (seeds, g_byte_array_free_to_bytes (seed));
}

void
hw_fuzz_seed_pdb (const char *name, GPtrArray *seeds)
{
  const char *path;

  if ((path = compile_csharp (HW_TEST_RUNTIME_DOTNET10, NULL)) != NULL)
    add_pair (seeds, path, strrchr (path, '.') - path, ".pdb");
  if ((path = compile_csharp (HW_TEST_RUNTIME_MONO, NULL)) != NULL)
    add_pair (seeds, path, strlen (path), ".mdb");
}
