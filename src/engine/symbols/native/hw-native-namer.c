#include "config.h"

#include "engine/symbols/native/hw-native-namer.h"

#include "engine/base/hw-compare.h"
#include "engine/base/hw-error.h"
#include "engine/model/hw-function-names.h"
#include "engine/symbols/common/hw-symbol-warnings.h"
#include "engine/symbols/managed/hw-bundle.h"
#include "engine/symbols/native/hw-cancellation.h"
#include "engine/symbols/native/hw-debug-files.h"
#include "engine/symbols/native/hw-demangle.h"
#include "engine/symbols/native/hw-dwarf.h"
#include "engine/symbols/native/hw-go-file.h"
#include "engine/symbols/native/hw-go-namer.h"
#include "engine/symbols/native/hw-plt.h"
#include "engine/symbols/native/hw-ranges.h"

#include <glib/gi18n.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>

#define VDSO_PATH "[vdso]"
#define MAX_APPHOST_DATA (4 << 20)

struct _HwNativeNamer {
  char *name;
  GStrv debug_folders;
  HwElf *module;
  gboolean is_program;
  gboolean is_apphost;
  GArray *folded;         /* ranges, or NULL */
  HwDownloads *downloads; /* or NULL */

  /* Set by the first batch of names, which then leaves libelf to the later stages. */
  HwElf *debug;
  HwSymbolTable *symbols;
  HwElf *with_dwarf; /* one of the two files, or NULL */
  HwGoNamer *go;     /* or NULL */

  /* Set by the first batch of HW_STAGE_DOWNLOAD. */
  gboolean asked;
  HwElf *fetched;
  HwSymbolTable *fetched_symbols;

  /* Set by that, or by the first batch of lines. */
  HwSourceFiles *sources;
  HwDwarf *dwarf;
  gboolean has_read_dwarf;

  GArray *slots; /* HwPltStub; NULL until one is named */
};

/* The kernel gives every process of one architecture the same. */
static HwImage *
copy_own_vdso (GError **error)
{
  const ElfW (Ehdr) *header = (const void *) getauxval (AT_SYSINFO_EHDR);
  gsize size;

  if (header == NULL) {
    g_set_error_literal (error, HW_ERROR, HW_ERROR_FAILED, _ ("The kernel does not provide it"));
    return NULL;
  }
  size = header->e_shoff + (gsize) header->e_shnum * header->e_shentsize;
  return hw_image_new_take (g_memdup2 (header, size), size);
}

static HwElf *
open_module (const HwModuleFile *file, int fd, GError **error)
{
  g_autoptr (HwElf) module = hw_elf_new (fd < 0 && strcmp (file->path, VDSO_PATH) == 0
                                             ? copy_own_vdso (error)
                                             : hw_image_open (file->path, fd, error),
                                         error);

  if (module == NULL || !hw_module_file_check (file, module->image, module->build_id, error))
    return NULL;
  return g_steal_pointer (&module);
}

/* The .NET SDK gives each program a copy of one launcher, under the program's name. */
static gboolean
is_apphost (HwElf *module)
{
  HwSection section = { 0 };
  const Elf_Data *data;

  return hw_elf_find_section (module, ".data", &section) &&
         section.header.sh_size <= MAX_APPHOST_DATA &&
         (data = hw_section_get_data (&section)) != NULL &&
         hw_bundle_has_mark ((HwByteReader){ data->d_buf, data->d_size });
}

HwNativeNamer *
hw_native_namer_new (const HwModuleFile *file, const char *const *debug_folders, GError **error)
{
  HwNativeNamer *self = NULL;
  HwElf *module;

  hw_image_guard_begin ();
  module = file->fd >= 0 ? open_module (file, file->fd, NULL) : NULL;
  if (module == NULL)
    module = open_module (file, -1, error);
  if (module != NULL) {
    self = g_new0 (HwNativeNamer, 1);
    self->name = g_path_get_basename (file->path);
    self->debug_folders = g_strdupv ((char **) debug_folders);
    self->module = module;
    self->is_program = hw_elf_is_program (module);
    self->is_apphost = self->is_program && is_apphost (module);
    self->folded = hw_find_cancellation_helpers (module, self->name);
  }
  hw_image_guard_end ();
  return self;
}

static void
free_namer (gpointer data)
{
  HwNativeNamer *self = data;

  g_clear_pointer (&self->dwarf, hw_dwarf_free);
  g_clear_pointer (&self->go, hw_go_namer_free);
  g_clear_pointer (&self->sources, hw_source_files_free);
  g_clear_pointer (&self->symbols, hw_symbol_table_free);
  g_clear_pointer (&self->debug, hw_elf_free);
  g_clear_pointer (&self->fetched_symbols, hw_symbol_table_free);
  g_clear_pointer (&self->fetched, hw_elf_free);
  g_clear_pointer (&self->downloads, hw_downloads_unref);
  g_clear_pointer (&self->folded, g_array_unref);
  g_clear_pointer (&self->slots, g_array_unref);
  hw_elf_free (self->module);
  g_strfreev (self->debug_folders);
  g_free (self->name);
  g_free (self);
}

void
hw_native_namer_set_downloads (HwNativeNamer *self, HwDownloads *downloads)
{
  if (self->module->build_id != NULL)
    self->downloads = hw_downloads_ref (downloads);
}

const char *
hw_native_namer_get_build_id (HwNativeNamer *self)
{
  return self->module->build_id;
}

gboolean
hw_native_namer_is_folded (const HwNativeNamer *self, guint64 address)
{
  return self->folded != NULL && hw_ranges_find (self->folded, address) != NULL;
}

HwCodeKind
hw_native_namer_get_kind (HwNativeNamer *self, const char *path)
{
  gboolean is_program =
      self != NULL ? self->is_program : strstr (path, ".so") == NULL && *path != '[';

  if (hw_path_is_runtime_program (path) || (self != NULL && self->is_apphost))
    return HW_CODE_LIBRARY;
  return !is_program && hw_path_is_native_library (path) ? HW_CODE_LIBRARY : HW_CODE_OWN;
}

static void
read_symbols (HwNativeNamer *self, HwBatch *batch)
{
  if (hw_elf_has_dwarf (self->module)) {
    self->with_dwarf = self->module;
  } else {
    self->debug = hw_debug_files_find (self->module, (const char *const *) self->debug_folders);
    if (self->debug == NULL)
      self->debug = hw_debug_files_unpack_mini (self->module);
    if (self->debug != NULL && hw_elf_has_dwarf (self->debug))
      self->with_dwarf = self->debug;
  }
  self->symbols = hw_symbol_table_new (self->module, self->debug);

  self->go = hw_go_namer_new (self->module);
  if (self->go == NULL && self->with_dwarf == NULL && hw_elf_is_go (self->module))
    batch->warning = g_strdup_printf (
        _ ("The table of Go functions in “%s” is damaged, or from a Go older than 1.18, so names or lines are missing. Build it again with a current Go, or without -s and -w."),
        self->name);
}

static char *
name_by_address (HwNativeNamer *self, guint64 address)
{
  return hw_format_address_name (self->name, hw_symbol_table_find_start (self->symbols, address));
}

static void
find_names (gpointer data, HwBatch *batch)
{
  HwNativeNamer *self = data;

  if (self->symbols == NULL)
    read_symbols (self, batch);
  batch->level = hw_symbol_table_get_level (self->symbols);
  batch->has_lines = self->with_dwarf != NULL || self->go != NULL;
  batch->may_download = self->downloads != NULL;

  for (guint i = 0; i < batch->requests->len; i++) {
    HwSymbolRequest *request = &g_array_index (batch->requests, HwSymbolRequest, i);
    g_autofree char *name = hw_symbol_table_find_name (self->symbols, request->offset);
    HwPlace place = { 0 };

    if (hw_go_namer_answer (self->go, NULL, batch, request))
      continue;
    if (name == NULL)
      name = name_by_address (self, request->offset);
    else if (!batch->has_lines && !batch->may_download)
      place.declared_in.path = hw_symbol_table_find_file (self->symbols, request->offset);
    /* As hw-function-names.h would, but a namesake that is not static has no file. */
    if (place.declared_in.path != NULL) {
      g_autofree char *plain = g_steal_pointer (&name);

      name = g_strdup_printf ("%s (%s)", plain, place.declared_in.path);
    }
    place.name = name;
    hw_batch_add_place (batch, request, &place);
  }
}

static void
answer_with_lines (HwNativeNamer *self, const HwSymbolTable *symbols, HwBatch *batch,
                   HwSymbolRequest *request, GArray *places)
{
  HwPlace *outermost = &g_array_index (places, HwPlace, 0);
  g_autofree char *name = hw_symbol_table_find_name (symbols, request->offset);

  /* The symbol table has the last word, so that a name is the same with DWARF as without, unless
   * it cannot be read or does not tell functions apart. */
  if (name == NULL && outermost->name == NULL)
    name = name_by_address (self, request->offset);
  if (name != NULL && (outermost->name == NULL ||
                       (!hw_name_is_mangled (name) && !g_str_has_suffix (name, HW_RUST_CLOSURE))))
    outermost->name = name;

  for (guint i = 0; i < places->len; i++) {
    if (g_array_index (places, HwPlace, i).name != NULL)
      hw_batch_add_place (batch, request, &g_array_index (places, HwPlace, i));
  }
}

/* A Go program's DWARF is large, and is needed only for its C code. */
static HwDwarf *
get_dwarf (HwNativeNamer *self)
{
  if (!self->has_read_dwarf && self->with_dwarf != NULL)
    self->dwarf =
        hw_dwarf_new (self->module, self->with_dwarf, (const char *const *) self->debug_folders,
                      self->symbols, self->sources);
  self->has_read_dwarf = TRUE;
  return self->dwarf;
}

static void
find_lines (gpointer data, HwBatch *batch)
{
  g_autoptr (GArray) places = g_array_new (FALSE, FALSE, sizeof (HwPlace));
  HwNativeNamer *self = data;

  if (self->sources == NULL)
    self->sources = hw_source_files_new (self->module->image->mtime_ns);
  if (self->go == NULL && get_dwarf (self) == NULL)
    return;

  batch->level = HW_SYMBOLS_LINES;
  for (guint i = 0; i < batch->requests->len; i++) {
    HwSymbolRequest *request = &g_array_index (batch->requests, HwSymbolRequest, i);

    if (hw_go_namer_answer (self->go, self->sources, batch, request) || get_dwarf (self) == NULL)
      continue;
    hw_dwarf_find_places (self->dwarf, request->offset, places);
    if (places->len > 0)
      answer_with_lines (self, self->symbols, batch, request, places);
  }
  if (self->dwarf != NULL && hw_dwarf_lacks_split_units (self->dwarf) && batch->warning == NULL)
    batch->warning = hw_symbol_warning_new (HW_SYMBOL_WARNING_SPLIT, self->name, self->name);
}

static void
download (HwNativeNamer *self, HwBatch *batch)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *cache = NULL;

  self->asked = TRUE;
  self->fetched =
      hw_debug_files_download (self->module->build_id, self->name, self->downloads, &cache, &error);
  if (error != NULL)
    batch->warning = hw_symbol_warning_new (HW_SYMBOL_WARNING_DOWNLOAD, NULL, error->message);
  if (self->fetched == NULL)
    return;

  self->fetched_symbols = hw_symbol_table_new (self->module, self->fetched);
  if (hw_elf_has_dwarf (self->fetched)) {
    self->sources = hw_source_files_new (self->module->image->mtime_ns);
    self->dwarf = hw_dwarf_new (self->module, self->fetched, (const char *const[]){ cache, NULL },
                                self->fetched_symbols, self->sources);
  }
}

static void
find_in_download (gpointer data, HwBatch *batch)
{
  g_autoptr (GArray) places = g_array_new (FALSE, TRUE, sizeof (HwPlace));
  HwNativeNamer *self = data;

  if (!self->asked)
    download (self, batch);
  if (self->fetched == NULL)
    return;

  batch->level =
      self->dwarf != NULL ? HW_SYMBOLS_LINES : hw_symbol_table_get_level (self->fetched_symbols);
  for (guint i = 0; i < batch->requests->len; i++) {
    HwSymbolRequest *request = &g_array_index (batch->requests, HwSymbolRequest, i);

    g_array_set_size (places, 0);
    if (self->dwarf != NULL)
      hw_dwarf_find_places (self->dwarf, request->offset, places);
    /* Without a line, there may still be a better name. */
    g_array_set_size (places, MAX (places->len, 1));
    answer_with_lines (self, self->fetched_symbols, batch, request, places);
  }
}

static gboolean
find_bounds (HwNativeNamer *self, guint64 address, guint64 *start, guint64 *end)
{
  return hw_symbol_table_find_bounds (self->symbols, address, start, end) ||
         hw_go_namer_find_bounds (self->go, address, start, end);
}

gboolean
hw_native_namer_find_code (HwNativeNamer *self, guint64 address, HwMachineCode *code)
{
  HwBatch batch = { 0 };
  guint64 end;

  if (self->symbols == NULL)
    read_symbols (self, &batch);
  g_free (batch.warning);
  if (!find_bounds (self, address, &code->start, &end) || address < code->start || address >= end)
    return FALSE;
  code->size = end - code->start;
  code->bytes = hw_elf_find_bytes (self->module, code->start, code->size);
  code->machine = self->module->header.e_machine;
  return code->bytes != NULL;
}

char *
hw_native_namer_name_address (HwNativeNamer *self, guint64 address)
{
  GArray *requests = g_array_new (FALSE, FALSE, sizeof (HwSymbolRequest));
  guint64 start, end;
  HwBatch batch;
  char *name;

  hw_batch_init (&batch, g_array_append_vals (requests, &(HwSymbolRequest){ address }, 1));
  find_names (self, &batch);
  name = (char *) g_array_index (batch.places, HwPlace, 0).name;
  name = find_bounds (self, address, &start, &end) && start != address
             ? hw_format_address_name (name, address - start)
             : g_strdup (name);
  hw_batch_clear (&batch);
  return name;
}

static int
compare_slots (gconstpointer first, gconstpointer second)
{
  return HW_COMPARE (((const HwPltStub *) first)->start, ((const HwPltStub *) second)->start);
}

char *
hw_native_namer_name_slot (HwNativeNamer *self, guint64 slot)
{
  const HwPltStub *found;
  guint index;

  if (self->slots == NULL)
    self->slots = hw_plt_read_slots (self->module);
  if (!g_array_binary_search (self->slots, &(HwPltStub){ slot }, compare_slots, &index))
    return NULL;
  found = &g_array_index (self->slots, HwPltStub, index);
  if (found->symbol != NULL)
    return hw_symbol_table_translate (self->symbols, found->symbol);
  return found->resolver != 0 ? hw_native_namer_name_address (self, found->resolver) : NULL;
}

static gboolean
is_intact (gpointer data)
{
  HwNativeNamer *self = data;

  return hw_image_is_intact (self->module->image) &&
         (self->debug == NULL || hw_image_is_intact (self->debug->image));
}

const HwNamerClass hw_native_namer_class = {
  .run = { [HW_STAGE_NAMES] = find_names,
           [HW_STAGE_LINES] = find_lines,
           [HW_STAGE_DOWNLOAD] = find_in_download },
  .is_intact = is_intact,
  .free = free_namer,
};
