#include "engine/process/hw-kernel-symbols.h"

#include "engine/base/hw-compare.h"

#include <string.h>

/* The list gives no sizes. Code further than this past a symbol, such as a BPF program's, is not
 * taken to belong to it. */
#define LARGEST_FUNCTION (256 * 1024)

typedef struct {
  guint64 address;
  const char *name;
  const char *module;
  guint32 frame;
} Symbol;

struct _HwKernelSymbols {
  HwBuilder *builder;
  char *text; /* holds the names */
  GArray *symbols;
};

static int
compare_addresses (gconstpointer first, gconstpointer second)
{
  return HW_COMPARE (((const Symbol *) first)->address, ((const Symbol *) second)->address);
}

/* A line is "ADDRESS TYPE NAME", and then a tab and "[MODULE]" if it is in one. */
static void
add_line (HwKernelSymbols *self, char *line)
{
  Symbol symbol = { .address = g_ascii_strtoull (line, &line, 16), .frame = HW_NONE };

  if (symbol.address == 0 || strlen (line) < 4 || strchr ("tTwW", line[1]) == NULL)
    return;

  line += 3;
  symbol.name = strsep (&line, "\t");
  symbol.module = line != NULL ? line : HW_NAME_KERNEL;
  g_array_append_val (self->symbols, symbol);
}

HwKernelSymbols *
hw_kernel_symbols_new (HwBuilder *builder, char *text)
{
  HwKernelSymbols *self = g_new0 (HwKernelSymbols, 1);

  self->builder = builder;
  self->symbols = g_array_new (FALSE, FALSE, sizeof (Symbol));
  self->text = text;
  if (text == NULL)
    g_file_get_contents ("/proc/kallsyms", &self->text, NULL, NULL);
  for (char *rest = self->text; rest != NULL;)
    add_line (self, strsep (&rest, "\n"));
  g_array_sort (self->symbols, compare_addresses);

  if (self->symbols->len == 0)
    g_clear_pointer (&self, hw_kernel_symbols_free);
  return self;
}

void
hw_kernel_symbols_free (HwKernelSymbols *self)
{
  g_array_unref (self->symbols);
  g_free (self->text);
  g_free (self);
}

guint32
hw_kernel_intern_frame (HwBuilder *builder, const char *name, const char *module_name)
{
  HwModule module = {
    .name = hw_builder_intern_string (builder, module_name, -1),
    .kind = HW_CODE_KERNEL,
    .symbols = HW_SYMBOLS_NAMES,
  };

  return hw_builder_intern_named_frame (
      builder, name, -1, hw_builder_intern_module (builder, &module), HW_CODE_KERNEL);
}

guint64
hw_kernel_symbols_find_address (HwKernelSymbols *self, const char *name)
{
  for (guint i = 0; i < self->symbols->len; i++) {
    const Symbol *symbol = &g_array_index (self->symbols, Symbol, i);

    if (g_str_equal (symbol->name, name))
      return symbol->address;
  }
  return 0;
}

guint32
hw_kernel_symbols_get_frame (HwKernelSymbols *self, guint64 address)
{
  Symbol *symbol = &g_array_index (self->symbols, Symbol, 0);

  for (guint n = self->symbols->len; n > 1; n -= n / 2) {
    if (symbol[n / 2].address <= address)
      symbol += n / 2;
  }
  if (address - symbol->address > LARGEST_FUNCTION)
    return hw_kernel_intern_frame (self->builder, HW_NAME_KERNEL, HW_NAME_KERNEL);

  if (symbol->frame == HW_NONE)
    symbol->frame = hw_kernel_intern_frame (self->builder, symbol->name, symbol->module);
  return symbol->frame;
}
