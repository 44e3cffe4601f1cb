/* The targets for what stands in for a part of an ELF file: a .dwp file, and a process's memory. */

#include "engine/process/hw-loaded-image.h"
#include "engine/symbols/native/hw-elf.h"
#include "fuzz/hw-fuzz.h"
#include "support/hw-test-run.h"

#include <glib/gstdio.h>
#include <unistd.h>

/* An input is a package, then its module, then the module's size in 16 bits. */
gboolean
hw_fuzz_run_dwp (const char *name, const guint8 *data, gsize size)
{
  const char *path = hw_test_scratch ("fuzzed.so.dwp");
  guint16 module_size = 0;
  gboolean is_named;

  if (size > sizeof module_size)
    memcpy (&module_size, data + size - sizeof module_size, sizeof module_size);
  if (module_size + sizeof module_size > size)
    return FALSE;

  size -= module_size + sizeof module_size;
  hw_fuzz_write (path, data, size);
  is_named = hw_fuzz_run_elf (name, data + size, module_size);
  g_unlink (path);
  return is_named;
}

static void
add_package (GPtrArray *seeds, const char *version)
{
  g_autoptr (HwTestRun) run = hw_test_run (
      "sh", "-ec",
      "cd \"$0\"; clang -O2 -fPIC -gsplit-dwarf $2 -c \"$1\" -o seed.o; llvm-dwp seed.dwo -o seed.dwp; rm seed.dwo; cc -shared -nostdlib -Wl,-z,noseparate-code seed.o -o seed.so",
      hw_test_scratch (""), g_test_get_filename (G_TEST_DIST, "symbols/programs/ranges.c", NULL),
      version);
  g_autoptr (GBytes) module = hw_fuzz_read (hw_test_scratch ("seed.so"));
  GByteArray *seed = g_bytes_unref_to_array (hw_fuzz_read (hw_test_scratch ("seed.dwp")));
  guint16 size = g_bytes_get_size (module);

  g_assert_cmpint (run->status, ==, 0);
  g_byte_array_append (seed, g_bytes_get_data (module, NULL), size);
  g_byte_array_append (seed, (guint8 *) &size, sizeof size);
  g_ptr_array_add (seeds, g_byte_array_free_to_bytes (seed));
}

void
hw_fuzz_seed_dwp (const char *name, GPtrArray *seeds)
{
  if (!hw_test_need_program ("clang") || !hw_test_need_program ("llvm-dwp"))
    return;
  add_package (seeds, "-gdwarf-4");
  add_package (seeds, "-gdwarf-5");
}

/* An input is a library as the loader lays it out. */
gboolean
hw_fuzz_run_loaded (const char *name, const guint8 *data, gsize size)
{
  int fd = hw_loaded_image_copy (getpid (), (guintptr) data);
  g_autoptr (HwImage) image = NULL;

  if (fd < 0)
    return FALSE;
  image = hw_image_open ("loaded", fd, NULL);
  close (fd);
  return hw_fuzz_run_elf (name, image->data, image->size);
}

void
hw_fuzz_seed_loaded (const char *name, GPtrArray *seeds)
{
  g_autoptr (GBytes) library = NULL;
  const Elf64_Ehdr *header;
  const guint8 *bytes;
  GArray *memory;

  if (!hw_test_need_program ("gcc"))
    return;
  library = hw_fuzz_compile ("gcc", "plain.c", "-O2", "-Wl,--build-id");
  bytes = g_bytes_get_data (library, NULL);
  header = (const Elf64_Ehdr *) bytes;
  memory = g_array_new (FALSE, TRUE, 1);
  for (guint i = 0; i < header->e_phnum; i++) {
    const Elf64_Phdr *segment = (const Elf64_Phdr *) (bytes + header->e_phoff) + i;

    if (segment->p_type != PT_LOAD)
      continue;
    g_array_set_size (memory, segment->p_vaddr);
    g_array_append_vals (memory, bytes + segment->p_offset, segment->p_filesz);
  }
  g_ptr_array_add (seeds, g_bytes_new (memory->data, memory->len));
  g_array_unref (memory);
}
