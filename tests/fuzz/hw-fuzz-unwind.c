/* The target for the unwinder: .eh_frame, its expressions, and the code that it guesses from. */

#include "engine/symbols/native/hw-elf.h"
#include "fuzz/hw-fuzz.h"
#include "support/hw-test-run.h"
#include "unwind/hw-code-analysis.h"
#include "unwind/hw-expression.h"
#include "unwind/runtimes/hw-mono-frame.h"

#define BASE 0x100000
#define STACK 0x200000
#define MAX_FRAMES 64
#define N_PLACES 24

/* Comes before the bytes of a module, which lie at BASE. Its places are offsets into those. */
typedef struct {
  guint16 is_32_bit;
  guint16 eh_frame_hdr;
  guint16 eh_frame;
  guint16 pc;
  guint64 stack[16];
} Scene;

typedef struct {
  HwUnwindModule module;
  gboolean is_mapped; /* or else it is a JIT's code */
} Memory;

static bool
read_memory (void *data, uint64_t address, void *bytes, size_t size)
{
  const HwUnwindView *view = &((Memory *) data)->module.tables;

  if (!hw_view_holds (view, address, size))
    return false;
  memcpy (bytes, hw_view_at (view, address), size);
  return true;
}

static const HwUnwindModule *
find_module (void *data, uint64_t pc)
{
  const Memory *memory = data;

  return memory->is_mapped && pc >= BASE && pc < memory->module.end ? &memory->module : NULL;
}

static void
measure_frame (const HwUnwindTarget *target, guint64 address, guint64 end)
{
  HwCodeRange function = { address, MIN (end, address + 256) };
  const HwCodeAnalysis *analysis = hw_code_analysis_for_arch (target->arch);
  HwFrameSize size;

  hw_code_range_find_previous (&function, target, address);
  hw_code_range_find (&function, target, address);
  analysis->can_reach (target, analysis->get_callee (target, address), function);
  if (analysis->measure_frame (&size, target, function, address))
    g_assert_true (size.least >= 0 && size.least <= size.most);
}

gboolean
hw_fuzz_run_unwind (const char *name, const guint8 *data, gsize size)
{
  g_autofree HwUnwindCache *cache = g_malloc0 (hw_unwind_cache_size ());
  HwFrameWord frames[MAX_FRAMES];
  HwUnwindTarget target = { .read = read_memory, .find_module = find_module };
  gsize most = 0;
  Memory memory;
  Scene scene;

  if (size <= sizeof scene)
    return FALSE;

  memcpy (&scene, data, sizeof scene);
  data += sizeof scene;
  size -= sizeof scene;
  memory.module = (HwUnwindModule){
    .start = BASE,
    .end = BASE + size,
    .bias = BASE,
    .eh_frame_hdr = scene.eh_frame_hdr != 0 ? BASE + scene.eh_frame_hdr : 0,
    .tables = { BASE, BASE + size, data },
    .id = 1,
    .eh_frame = scene.eh_frame != 0 ? BASE + scene.eh_frame : 0,
  };
  target.stack = (HwUnwindView){ STACK, STACK + sizeof scene.stack, (guint8 *) scene.stack };
  target.data = &memory;
  target.arch = scene.is_32_bit % 2 == 1 ? &hw_arch_i386 : &hw_arch_x86_64;

  for (gsize i = 0; i < N_PLACES; i++) {
    gsize offset = (scene.pc + i * 5) % size;
    HwRegisters registers = { 0 };
    gsize n_frames;
    bool complete;

    for (unsigned number = 0; number < target.arch->pc; number++)
      hw_registers_set (&registers, number, STACK + 16);
    hw_registers_set (&registers, target.arch->sp, STACK);
    hw_registers_set (&registers, target.arch->pc, BASE + offset);
    memory.is_mapped = i % 4 != 3;
    n_frames = hw_unwind_walk (cache, &target, &registers, frames, MAX_FRAMES, &complete);
    g_assert_cmpuint (n_frames, <=, MAX_FRAMES);
    most = MAX (most, n_frames);
    hw_mono_frame_read (data + offset, size - offset);
    if (target.arch == &hw_arch_x86_64 && i % 3 == 0)
      measure_frame (&target, BASE + offset, BASE + size);
    /* Few entries have an expression, so these bytes are taken for one too. */
    hw_expression_evaluate (hw_view_cursor (&memory.module.tables, BASE + offset),
                            &(HwUnwindFrame){ target.arch, &target, &memory.module, registers },
                            &(uint64_t){ STACK }, &frames[0]);
  }
  return most > 1;
}

static GElf_Shdr
find_section (HwElf *file, const char *name)
{
  HwSection section = { 0 };

  return hw_elf_find_section (file, name, &section) ? section.header : (GElf_Shdr){ 0 };
}

void
hw_fuzz_seed_unwind (const char *name, GPtrArray *seeds)
{
  static const char *const options[][2] = { { "-O2", "-m64" },
                                            { "-O0", "-m64" },
                                            { "-O1", "-m32" } };

  for (gsize i = 0; i < G_N_ELEMENTS (options) && hw_test_need_program ("gcc"); i++) {
    gsize length;
    gpointer bytes = g_bytes_unref_to_data (
        hw_fuzz_compile ("gcc", "plain.c", options[i][0], options[i][1]), &length);
    g_autoptr (HwElf) file = hw_elf_new (hw_image_new_take (bytes, length), NULL);
    GElf_Shdr tables = find_section (file, ".eh_frame");
    guint64 start = hw_elf_get_code_start (file);
    Scene scene = { file->header.e_machine == EM_386,
                    find_section (file, ".eh_frame_hdr").sh_addr - start, tables.sh_addr - start };
    const guint8 *code = file->image->data + start;
    gsize size = tables.sh_addr + tables.sh_size - start;
    const guint8 *call = memchr (code + find_section (file, ".text").sh_addr - start, 0xe8, size);
    guint64 after_call = BASE + (call - code) + 5;

    for (gsize word = 0; word < G_N_ELEMENTS (scene.stack); word++)
      scene.stack[word] = scene.is_32_bit ? after_call << 32 | after_call : after_call;
    /* With the search table, and then without. */
    for (int turn = 0; turn < 2; turn++, scene.eh_frame_hdr = 0) {
      GByteArray *seed = g_byte_array_append (g_byte_array_new (), (guint8 *) &scene, sizeof scene);

      g_ptr_array_add (seeds, g_byte_array_free_to_bytes (g_byte_array_append (seed, code, size)));
    }
  }
}
