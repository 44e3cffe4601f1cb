/* How long a module takes to open, to give its first name and line, and to give many.
 *
 * Usage: bench-symbols [ELF-FILE]. The default is the C library, with its debug file if installed.
 */

#include "engine/symbols/hw-symbolizer.h"
#include "engine/symbols/native/hw-elf.h"

#include <dlfcn.h>
#include <stdio.h>

#define N_FRAMES 20000

static void
report (const char *step, gint64 *since)
{
  gint64 now = g_get_monotonic_time ();

  printf ("%-28s %9.2f ms\n", step, (double) (now - *since) / 1000);
  *since = g_get_monotonic_time ();
}

static void
measure (const char *path, const GElf_Shdr *text)
{
  g_autoptr (HwBuilder) builder = hw_builder_new ();
  g_autoptr (HwSymbolizer) symbolizer = hw_symbolizer_new (builder);
  gint64 since = g_get_monotonic_time ();
  guint32 module = hw_symbolizer_add_module (symbolizer, &(HwModuleFile){ path, .fd = -1 });

  report ("Open", &since);
  hw_symbolizer_get_frame (symbolizer, module, text->sh_addr + text->sh_size / 2);
  hw_symbolizer_wait_for_names (symbolizer, -1);
  report ("First name", &since);
  hw_symbolizer_wait (symbolizer, -1);
  report ("First line", &since);

  for (guint i = 0; i < N_FRAMES; i++)
    hw_symbolizer_get_frame (symbolizer, module, text->sh_addr + text->sh_size * i / N_FRAMES);
  hw_symbolizer_wait_for_names (symbolizer, -1);
  report (G_STRINGIFY (N_FRAMES) " names", &since);
  hw_symbolizer_wait (symbolizer, -1);
  report (G_STRINGIFY (N_FRAMES) " lines", &since);
}

int
main (int argc, char **argv)
{
  g_autoptr (HwElf) file = NULL;
  const char *path = argv[1];
  Dl_info library;
  HwSection text;

  if (path == NULL && dladdr (dlsym (RTLD_NEXT, "puts"), &library) != 0)
    path = library.dli_fname;
  if (path == NULL || (file = hw_elf_new (hw_image_open (path, -1, NULL), NULL)) == NULL ||
      !hw_elf_find_section (file, ".text", &text)) {
    g_printerr ("Name an ELF file that has code.\n");
    return 1;
  }
  printf ("%s\n", path);
  measure (path, &text.header);
  return 0;
}
