/* Compares the unwinder's reading of real libraries with libdw's, row by row. */
#include "hw-test-self.h"
#include "support/hw-test-run.h"
#include "unwind/hw-cfa.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <gelf.h>
#include <link.h>

static void
compare_cfa (Dwarf_Frame *frame, const HwCfaRow *row)
{
  Dwarf_Op *ops;
  size_t n_ops;

  g_assert_cmpint (dwarf_frame_cfa (frame, &ops, &n_ops), ==, 0);
  if (n_ops == 1 && ops[0].atom == DW_OP_bregx) {
    g_assert_cmpint (row->cfa.kind, ==, HW_COLUMN_IN_REGISTER);
    g_assert_cmpint (row->cfa.operand, ==, ops[0].number);
    g_assert_cmpint (row->cfa_offset, ==, (int64_t) ops[0].number2);
  } else {
    g_assert_cmpint (row->cfa.kind, ==, HW_COLUMN_IS_EXPRESSION);
  }
}

/* libdw puts every rule as an expression. It does not tell an unspecified register from one that
 * is undefined or the same. */
static void
compare_column (Dwarf_Frame *frame, int number, HwCfaColumn column)
{
  Dwarf_Op room[3];
  Dwarf_Op *ops;
  size_t n_ops;
  bool is_value;

  g_assert_cmpint (dwarf_frame_register (frame, number, room, &ops, &n_ops), ==, 0);
  is_value = n_ops > 0 && ops[n_ops - 1].atom == DW_OP_stack_value;

  if (n_ops == 0) {
    if (column.kind != HW_COLUMN_UNSPECIFIED)
      g_assert_cmpint (column.kind, ==, ops ? HW_COLUMN_UNDEFINED : HW_COLUMN_SAME);
  } else if (ops != room) {
    g_assert_cmpint (column.kind, ==, is_value ? HW_COLUMN_IS_EXPRESSION : HW_COLUMN_AT_EXPRESSION);
  } else if (ops[0].atom == DW_OP_regx) {
    g_assert_cmpint (column.kind, ==, HW_COLUMN_IN_REGISTER);
    g_assert_cmpint (column.operand, ==, ops[0].number);
  } else if (number != hw_arch_native.sp || column.kind != HW_COLUMN_UNSPECIFIED) {
    g_assert_cmpint (column.kind, ==, is_value ? HW_COLUMN_IS_OFFSET : HW_COLUMN_AT_OFFSET);
    g_assert_cmpint (column.operand, ==, n_ops - is_value > 1 ? (int64_t) ops[1].number : 0);
  }
}

/* Returns the end of the row at @pc, or 0 if both agree that there is none. */
static uint64_t
compare_row (Dwarf_CFI *cfi, const HwUnwindModule *module, uint64_t pc)
{
  g_autofree Dwarf_Frame *frame = NULL;
  bool expected = dwarf_cfi_addrframe (cfi, pc, &frame) == 0;
  Dwarf_Addr end;
  bool is_signal_frame;
  HwCfaRow row;
  HwFde fde;

  g_assert_cmpint (hw_fde_find (&fde, module, 8, pc + module->bias), ==, expected);
  if (!expected)
    return 0;

  g_assert_true (hw_cfa_row_find (&row, &fde, pc + module->bias));
  g_assert_cmpint (dwarf_frame_info (frame, NULL, &end, &is_signal_frame), ==, fde.return_column);
  g_assert_cmpint (fde.is_signal_frame, ==, is_signal_frame);
  compare_cfa (frame, &row);
  for (int i = 0; i < HW_UNWIND_MAX_REGISTERS; i++)
    compare_column (frame, i, row.columns[i]);
  return end;
}

static GElf_Shdr
find_section (Elf *elf, const char *name)
{
  GElf_Shdr header = { 0 };
  size_t names;

  g_assert_cmpint (elf_getshdrstrndx (elf, &names), ==, 0);
  for (Elf_Scn *section = elf_nextscn (elf, NULL); section; section = elf_nextscn (elf, section))
    if (g_str_equal (elf_strptr (elf, names, gelf_getshdr (section, &header)->sh_name), name))
      return header;
  g_assert_not_reached ();
}

static GElf_Phdr
find_code (Elf *elf)
{
  GElf_Phdr header;

  for (int i = 0; gelf_getphdr (elf, i, &header); i++)
    if (header.p_type == PT_LOAD && (header.p_flags & PF_X))
      return header;
  g_assert_not_reached ();
}

/* Without a search table every lookup reads the whole section, so only some rows are tried. */
static void
compare_library (const char *name, bool use_table)
{
  void *handle = dlopen (name, RTLD_NOW);
  struct link_map *map;
  HwUnwindModule module;
  GElf_Phdr code;
  unsigned n_rows = 0;
  Dwarf_CFI *cfi;
  Elf *elf;
  int fd;

  if (!handle) {
    hw_test_missing (name);
    return;
  }
  hw_test_self_scan ();
  g_assert_no_errno (dlinfo (handle, RTLD_DI_LINKMAP, &map));
  module = *hw_test_self_module ((uint64_t) map->l_ld);
  fd = open (name ? map->l_name : "/proc/self/exe", O_RDONLY | O_CLOEXEC);
  elf = elf_begin (fd, ELF_C_READ_MMAP, NULL);
  cfi = dwarf_getcfi_elf (elf);
  g_assert_nonnull (cfi);
  if (!use_table) {
    module.eh_frame_hdr = 0;
    module.eh_frame = module.bias + find_section (elf, ".eh_frame").sh_addr;
  }

  code = find_code (elf);
  for (uint64_t pc = code.p_vaddr; pc < code.p_vaddr + code.p_memsz;) {
    uint64_t end = compare_row (cfi, &module, pc);

    if (end > pc) {
      compare_row (cfi, &module, end - 1);
      n_rows++;
    }
    pc = MAX (end, pc + 1) + (use_table ? 0 : 2048);
  }
  g_test_message ("%u rows agree", n_rows);
  g_assert_cmpuint (n_rows, >, 100);

  dwarf_cfi_end (cfi);
  elf_end (elf);
  close (fd);
}

static void
test_library (gconstpointer name)
{
  compare_library (name, true);
}

static void
test_without_search_table (void)
{
  compare_library ("libc.so.6", false);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  elf_version (EV_CURRENT);
  g_test_add_data_func ("/unwind/tables/self", NULL, test_library);
  g_test_add_data_func ("/unwind/tables/libc", "libc.so.6", test_library);
  g_test_add_data_func ("/unwind/tables/libstdc++", "libstdc++.so.6", test_library);
  g_test_add_data_func ("/unwind/tables/loader", "ld-linux-x86-64.so.2", test_library);
  g_test_add_data_func ("/unwind/tables/openssl", "libcrypto.so.3", test_library);
  g_test_add_func ("/unwind/tables/no-search-table", test_without_search_table);
  return g_test_run ();
}
