/* The target for Go's table of functions: it names addresses, and walks a stack from each. */

#include "engine/symbols/native/hw-go-file.h"
#include "engine/symbols/native/hw-go-namer.h"
#include "fuzz/hw-fuzz.h"
#include "support/hw-test-run.h"
#include "unwind/hw-frame.h"

#define N_PLACES 8
#define MAX_FRAMES 16
#define BIAS 0x400000
#define STACK 0x7000000

static const HwUnwindModule *
find_module (void *module, uint64_t pc)
{
  return module;
}

static void
walk (HwUnwindCache *cache, const HwGoTable *table, guint64 address)
{
  HwUnwindModule module = { 0, G_MAXUINT64, BIAS, .id = 1, .go = table };
  HwFrameWord frames[MAX_FRAMES];
  HwRegisters registers = { 0 };
  guint64 stack[32];
  HwUnwindTarget target = {
    .stack = { STACK, STACK + sizeof stack, (const guint8 *) stack },
    .find_module = find_module,
    .data = &module,
  };
  bool complete;

  for (gsize i = 0; i < G_N_ELEMENTS (stack); i++)
    stack[i] = i % 2 == 0 ? STACK + 16 * i : BIAS + table->text + 5 * i;
  hw_registers_set (&registers, hw_arch_native.pc, BIAS + address);
  hw_registers_set (&registers, hw_arch_native.sp, STACK);
  hw_registers_set (&registers, hw_arch_native.fp, STACK + 64);
  g_assert_cmpuint (hw_unwind_walk (cache, &target, &registers, frames, MAX_FRAMES, &complete), <=,
                    MAX_FRAMES);
}

/* Returns whether it found an inlined call. */
gboolean
hw_fuzz_run_go (const char *name, const guint8 *data, gsize size)
{
  g_autoptr (HwElf) elf =
      size > 0 ? hw_elf_new (hw_image_new_take (g_memdup2 (data, size), size), NULL) : NULL;
  g_autofree HwGoFile *file = elf != NULL ? hw_go_file_new (elf) : NULL;
  g_autofree HwUnwindCache *cache = NULL;
  gboolean has_inlined = FALSE;
  HwSourceFiles *sources;
  HwGoNamer *namer;
  HwBatch batch;

  if (file == NULL)
    return FALSE;

  cache = g_malloc0 (hw_unwind_cache_size ());
  namer = hw_go_namer_new (elf);
  sources = hw_source_files_new (0);
  hw_batch_init (&batch, g_array_new (FALSE, FALSE, sizeof (HwSymbolRequest)));
  for (guint64 i = 0; i < N_PLACES; i++) {
    HwSymbolRequest request = { file->table.text + i * 9 };

    g_assert_cmpint (hw_go_namer_answer (namer, sources, &batch, &request), ==,
                     request.n_places > 0);
    has_inlined |= request.n_places > 1;
    walk (cache, &file->table, request.offset);
  }
  hw_batch_clear (&batch);
  hw_source_files_free (sources);
  hw_go_namer_free (namer);
  return has_inlined;
}

void
hw_fuzz_seed_go (const char *name, GPtrArray *seeds)
{
  if (!hw_test_need_program ("gcc"))
    return;

  g_ptr_array_add (seeds, hw_fuzz_compile ("gcc", "go-table.c", "-s", "-O2"));
  g_ptr_array_add (seeds, hw_fuzz_compile ("gcc", "go-table.c", "-s", "-DGO_1_18"));
}
