/* Finds Go's table of functions in an ELF file. One thread at a time, between
 * hw_image_guard_begin() and its end. */
#pragma once

#include "engine/symbols/native/hw-elf.h"
#include "unwind/runtimes/hw-go-table.h"

#define HW_GO_N_DATA_PLACES 12

/* It borrows from the file. */
typedef struct {
  HwGoTable table;
  /* One of these starts at the functions' data. Which one depends on the version of Go. */
  HwUnwindView data_places[HW_GO_N_DATA_PLACES];
} HwGoFile;

/* Whether Go's linker has left its mark on @elf. */
gboolean hw_elf_is_go (HwElf *elf);
gboolean hw_elf_is_go_with_c (HwElf *elf);

/* Returns NULL unless there is a table of a known layout. Free the result with g_free(). */
HwGoFile *hw_go_file_new (HwElf *elf);
