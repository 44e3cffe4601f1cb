/* Each module is named in a profile of its own, as a recording would name it, and the merger takes
 * what is better. */
#include "config.h"

#include "engine/symbols/saved/hw-resymbolize.h"

#include "engine/base/hw-error.h"
#include "engine/base/hw-host.h"
#include "engine/symbols/common/hw-symbol-warnings.h"
#include "engine/symbols/hw-symbolizer.h"
#include "engine/symbols/native/hw-debug-files.h"
#include "engine/symbols/saved/hw-debug-folders.h"
#include "engine/symbols/saved/hw-name-merger.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <unistd.h>

#define WAIT_US (50 * G_TIME_SPAN_MILLISECOND)
#define MAX_BUILD_ID_LENGTH 128

typedef struct {
  const HwProfile *profile;
  const HwSymbolSearch *search;
  HwDebugFolders *folders;
  HwNameMerger *merger;
  HwResymbolized *result;
  gboolean has_download_failed;
} Run;

/* One module of the profile. */
typedef struct {
  const HwModule *row;
  const char *name, *path, *build_id;
  const GArray *frames; /* guint32: those that have an address in it */
  GArray *rows;         /* guint32: what each is in `named` */
  HwProfile *named;     /* or NULL */
  gboolean is_in_place;
  gboolean is_replaced; /* another build has its path */
} Module;

/* Takes @text. */
static void
add_problem (Run *self, char *text)
{
  if (g_ptr_array_find_with_equal_func (self->result->problems, text, g_str_equal, NULL))
    g_free (text);
  else
    g_ptr_array_add (self->result->problems, text);
}

/* It becomes part of paths and of a request. */
static gboolean
is_build_id (const char *text)
{
  gsize length = strspn (text, "0123456789abcdef");

  return text[length] == '\0' && length > 0 && length <= MAX_BUILD_ID_LENGTH && length % 2 == 0;
}

static void
look_in_place (Module *module)
{
  g_autoptr (HwElf) file = NULL;

  hw_image_guard_begin ();
  file = hw_elf_new (hw_image_open (module->path, -1, NULL), NULL);
  hw_image_guard_end ();
  module->is_in_place = file != NULL && g_strcmp0 (file->build_id, module->build_id) == 0;
  module->is_replaced = file != NULL && !module->is_in_place;
}

/* Returns new places for hw_symbolizer_set_debug_folders(), the most promising first. */
static GStrv
list_places (Run *self, const Module *module, const char *cache)
{
  const HwDebugFile *found = hw_debug_folders_find (self->folders, module->build_id, FALSE);
  const GPtrArray *shared = hw_debug_folders_list_shared (self->folders);
  g_autoptr (GStrvBuilder) places = g_strv_builder_new ();

  if (cache != NULL)
    g_strv_builder_add (places, cache);
  if (found != NULL && found->level == HW_SYMBOLS_LINES)
    g_strv_builder_add (places, found->path);
  g_strv_builder_add (places, HW_SYSTEM_DEBUG_FOLDER);
  if (found != NULL && found->level == HW_SYMBOLS_NAMES)
    g_strv_builder_add (places, found->path);
  for (guint i = 0; i < shared->len; i++)
    g_strv_builder_add (places, shared->pdata[i]);
  return g_strv_builder_end (places);
}

/* Returns a new descriptor of what can stand for a module that is not in place, or -1. Its debug
 * file will do. */
static int
open_stand_in (Run *self, const Module *module, const char *const *places)
{
  const HwDebugFile *copy = hw_debug_folders_find (self->folders, module->build_id, TRUE);
  g_autoptr (HwElf) debug = NULL;
  g_autofree char *reached = NULL;

  hw_image_guard_begin ();
  debug = copy == NULL ? hw_debug_files_find_by_id (module->build_id, places) : NULL;
  hw_image_guard_end ();
  if (copy == NULL && debug == NULL)
    return -1;
  reached = hw_host_locate (copy != NULL ? copy->path : debug->image->path);
  return open (reached, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

/* @cache is the folder of the downloads, or NULL. */
static void
find_names (Run *self, Module *module, const char *cache)
{
  g_auto (GStrv) places = list_places (self, module, cache);
  g_autoptr (HwBuilder) builder = hw_builder_new ();
  g_autoptr (HwSymbolizer) symbolizer = hw_symbolizer_new (builder);
  HwModuleFile file = { module->path, module->build_id, -1 };
  guint32 row;

  if (!module->is_in_place &&
      (file.fd = open_stand_in (self, module, (const char *const *) places)) < 0)
    return;
  hw_symbolizer_set_debug_folders (symbolizer, (const char *const *) places);
  row = hw_symbolizer_add_module (symbolizer, &file);
  if (file.fd >= 0)
    close (file.fd);
  ((HwModule *) hw_builder_edit (builder, HW_TABLE_MODULES, row))->kind = module->row->kind;

  g_array_set_size (module->rows, module->frames->len);
  for (guint i = 0; i < module->frames->len; i++)
    g_array_index (module->rows, guint32, i) = hw_symbolizer_get_frame (
        symbolizer, row, self->profile->frames[g_array_index (module->frames, guint32, i)].offset);
  while (!g_cancellable_is_cancelled (self->search->cancellable) &&
         !hw_symbolizer_wait (symbolizer, WAIT_US))
    continue;

  g_clear_pointer (&module->named, hw_profile_unref);
  module->named = hw_builder_snapshot (builder);
}

static void
download (Run *self, Module *module)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *cache = NULL;
  g_autoptr (HwElf) file = NULL;

  hw_image_guard_begin ();
  file = hw_debug_files_download (module->build_id, module->name, self->search->downloads, &cache,
                                  &error);
  hw_image_guard_end ();
  if (error != NULL)
    add_problem (self, hw_symbol_warning_new (HW_SYMBOL_WARNING_DOWNLOAD, NULL, error->message));
  self->has_download_failed |= error != NULL;
  if (file != NULL)
    find_names (self, module, cache);
}

static HwSymbolLevel
get_level (const Module *module)
{
  return MAX (module->row->symbols, module->named != NULL ? module->named->modules[0].symbols : 0);
}

/* Says why a module has gained nothing from a file that the user may have meant for it. */
static void
explain_refusal (Run *self, const Module *module)
{
  const HwDebugFile *file = hw_debug_folders_find_by_name (self->folders, module->name);
  gboolean has_id = is_build_id (module->build_id);
  g_autofree char *shown = NULL;

  if (has_id && hw_debug_folders_find (self->folders, module->build_id, FALSE) != NULL)
    return;
  if (file == NULL && (!module->is_replaced || module->row->symbols >= HW_SYMBOLS_NAMES))
    return;

  shown = g_filename_display_name (file != NULL ? file->path : module->path);
  add_problem (
      self,
      has_id
          ? g_strdup_printf (
                _ ("“%s” was refused: it is from another build of “%s”. The one that ran has the build id %s."),
                shown, module->name, module->build_id)
          : g_strdup_printf (
                _ ("“%s” was refused: “%s” ran without a build id, so nothing shows that they belong together. Link it with --build-id, and record again."),
                shown, module->name));
}

static void
name_module (Run *self, guint32 row, const GArray *frames)
{
  const HwProfile *profile = self->profile;
  const HwModule *facts = &profile->modules[row];
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (guint32));
  Module module = { facts,
                    profile->strings[facts->name],
                    profile->strings[facts->path],
                    profile->strings[facts->build_id],
                    frames,
                    rows };

  if (is_build_id (module.build_id)) {
    look_in_place (&module);
    find_names (self, &module, NULL);
    if (self->search->downloads != NULL && get_level (&module) < HW_SYMBOLS_LINES)
      download (self, &module);
  }

  if (module.named != NULL && hw_name_merger_add (self->merger, row, frames, module.named, rows))
    g_ptr_array_add (self->result->modules, g_strdup (module.name));
  else if (facts->symbols < HW_SYMBOLS_LINES)
    explain_refusal (self, &module);
  for (guint32 i = 0; module.named != NULL && i < module.named->n_messages; i++)
    add_problem (self, g_strdup (module.named->strings[module.named->messages[i].text]));
  g_clear_pointer (&module.named, hw_profile_unref);
}

static gboolean
has_native_address (const HwProfile *profile, const HwFrame *frame)
{
  HwCodeKind kind =
      frame->module != HW_NONE ? profile->modules[frame->module].kind : HW_CODE_KERNEL;

  return frame->offset != 0 && kind != HW_CODE_KERNEL && kind != HW_CODE_MANAGED &&
         kind != HW_CODE_MANAGED_LIBRARY;
}

gboolean
hw_resymbolize_suits (const HwProfile *profile)
{
  return profile->info.origin == NULL || g_str_equal (profile->info.origin, "perf-data");
}

static void
name_modules (Run *self)
{
  const HwProfile *profile = self->profile;
  const HwSymbolSearch *search = self->search;
  g_autofree GArray **frames = g_new0 (GArray *, (gsize) profile->n_modules + 1);

  for (guint32 i = 0; i < profile->n_frames; i++) {
    guint32 module = profile->frames[i].module;

    if (!has_native_address (profile, &profile->frames[i]))
      continue;
    if (frames[module] == NULL)
      frames[module] = g_array_new (FALSE, FALSE, sizeof (guint32));
    g_array_append_val (frames[module], i);
  }
  for (guint32 i = 0; i < profile->n_modules; i++) {
    if (frames[i] != NULL && !g_cancellable_is_cancelled (search->cancellable))
      name_module (self, i, frames[i]);
    g_clear_pointer (&frames[i], g_array_unref);
    if (search->progress != NULL)
      search->progress ((i + 1.0) / profile->n_modules, search->progress_data);
  }
}

static void
cancel_downloads (GCancellable *cancellable, gpointer downloads)
{
  hw_downloads_cancel (downloads);
}

HwResymbolized *
hw_resymbolize (HwProfile *profile, const HwSymbolSearch *search, GError **error)
{
  g_autoptr (HwResymbolized) result = NULL;
  g_autoptr (HwDebugFolders) folders = NULL;
  g_autoptr (HwNameMerger) merger = NULL;
  gulong handler = 0;
  Run run;

  if (!hw_resymbolize_suits (profile)) {
    g_set_error_literal (
        error, HW_ERROR, HW_ERROR_UNSUPPORTED,
        _ ("This profile is another tool’s, and does not say where in which build its frames are. Name it with that tool."));
    return NULL;
  }
  if ((search->downloads != NULL && !hw_downloads_check (error)) ||
      (folders = hw_debug_folders_scan (search->folders, search->cancellable, error)) == NULL)
    return NULL;

  result = g_new0 (HwResymbolized, 1);
  result->modules = g_ptr_array_new_with_free_func (g_free);
  result->problems = g_ptr_array_new_with_free_func (g_free);
  merger = hw_name_merger_new (profile);
  run = (Run){ profile, search, folders, merger, result };

  if (search->cancellable != NULL && search->downloads != NULL)
    handler = g_cancellable_connect (search->cancellable, G_CALLBACK (cancel_downloads),
                                     search->downloads, NULL);
  name_modules (&run);
  g_cancellable_disconnect (search->cancellable, handler);
  if (g_cancellable_set_error_if_cancelled (search->cancellable, error))
    return NULL;

  if (result->modules->len == 0 && result->problems->len > 0) {
    g_autofree char *text = NULL;

    g_ptr_array_add (result->problems, NULL);
    text = g_strjoinv (" ", (char **) result->problems->pdata);
    g_set_error_literal (error, HW_ERROR, HW_ERROR_FAILED, text);
    return NULL;
  }
  result->profile =
      result->modules->len > 0
          ? hw_name_merger_finish (merger, search->downloads != NULL && !run.has_download_failed)
          : hw_profile_ref (profile);
  return g_steal_pointer (&result);
}

void
hw_resymbolized_free (HwResymbolized *self)
{
  g_clear_pointer (&self->profile, hw_profile_unref);
  g_ptr_array_unref (self->modules);
  g_ptr_array_unref (self->problems);
  g_free (self);
}
