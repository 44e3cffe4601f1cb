#include "engine/symbols/native/hw-instrumented.h"

#include "engine/symbols/native/hw-plt.h"
#include "engine/symbols/native/hw-symbol-table.h"

#include <string.h>

#define HOOK "__cyg_profile_func_enter"
#define CALL_OPCODE 0xe8
#define RELATIVE_MASK 0xc7 /* of the byte that says where an operand is */
#define RELATIVE_OPERAND 0x05

/* Code reaches the hook by a call to its stub or, with -fno-plt, through its slot. */
typedef struct {
  guint64 stub_start;
  guint64 stub_end;
  guint64 slot;
} Hook;

static Hook
find_hook (HwElf *file)
{
  g_autoptr (GArray) stubs = hw_plt_read (file);
  Hook hook = { .slot = hw_plt_find_slot (file, HOOK) };

  for (guint i = 0; i < stubs->len; i++) {
    const HwPltStub *stub = &g_array_index (stubs, HwPltStub, i);

    if (g_strcmp0 (stub->symbol, HOOK) == 0) {
      hook.stub_start = stub->start;
      hook.stub_end = stub->end;
    }
  }
  return hook;
}

/* Nothing is disassembled: four bytes that lead to the very place are no accident. */
static void
scan (const HwSection *section, const Hook *hook, const HwSymbolTable *symbols, GArray *functions)
{
  const Elf_Data *data = hw_section_get_data (section);
  const guint8 *code = data != NULL ? data->d_buf : NULL;

  for (gsize i = 0; code != NULL && i + 5 <= data->d_size; i++) {
    guint64 address = section->header.sh_addr + i;
    guint64 target, start;
    gint32 operand;

    memcpy (&operand, code + i + 1, sizeof operand);
    target = address + 5 + GINT32_FROM_LE (operand);
    if (code[i] == CALL_OPCODE
            ? target < hook->stub_start || target >= hook->stub_end
            : target != hook->slot || (code[i] & RELATIVE_MASK) != RELATIVE_OPERAND)
      continue;

    start = hw_symbol_table_find_start (symbols, address);
    if (start != address &&
        (functions->len == 0 || g_array_index (functions, guint64, functions->len - 1) != start))
      g_array_append_val (functions, start);
  }
}

static void
read_file (const char *path, const char *build_id, GArray *functions)
{
  g_autoptr (HwElf) file = hw_elf_new (hw_image_open (path, -1, NULL), NULL);
  HwSymbolTable *symbols;
  Hook hook;

  if (file == NULL || file->header.e_machine != EM_X86_64 ||
      (build_id[0] != '\0' && g_strcmp0 (file->build_id, build_id) != 0))
    return;

  hook = find_hook (file);
  if (hook.slot == 0)
    return;

  symbols = hw_symbol_table_new (file, NULL);
  for (HwSection section = { 0 }; hw_elf_next_section (file, &section);) {
    if ((section.header.sh_flags & SHF_EXECINSTR) != 0 && !g_str_has_prefix (section.name, ".plt"))
      scan (&section, &hook, symbols, functions);
  }
  hw_symbol_table_free (symbols);
}

GArray *
hw_find_instrumented (const char *path, const char *build_id)
{
  GArray *functions = g_array_new (FALSE, FALSE, sizeof (guint64));

  hw_image_guard_begin ();
  read_file (path, build_id, functions);
  if (!hw_image_guard_end ())
    g_array_set_size (functions, 0);
  return functions;
}
