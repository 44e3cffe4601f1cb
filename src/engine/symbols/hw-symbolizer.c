#include "config.h"

#include "engine/symbols/hw-symbolizer.h"

#include "engine/model/hw-index.h"
#include "engine/symbols/common/hw-symbol-warnings.h"
#include "engine/symbols/hw-module-rows.h"
#include "engine/symbols/managed/hw-managed-namer.h"
#include "engine/symbols/managed/hw-packages.h"
#include "engine/symbols/native/hw-native-namer.h"

#include <glib/gi18n.h>
#include <unistd.h>

/* Each stage has its own workers, so that lines never hold up names, nor a server either. */
static const int max_workers[HW_N_STAGES] = {
  [HW_STAGE_NAMES] = 4, [HW_STAGE_LINES] = 3, [HW_STAGE_DOWNLOAD] = 3
};

/* Reference-counted, since a worker may outlast the symbolizer. */
typedef struct {
  const HwNamerClass *class;
  gpointer state;
} Namer;

typedef struct {
  guint32 row;
  char *name;
  gboolean is_managed;
  Namer *namer;  /* NULL if the file cannot be used */
  char *warning; /* why not, until a frame lands here */
  HwModuleRows *rows;
  guint32 placeholder;
  GArray *waiting[HW_N_STAGES]; /* HwSymbolRequest, or NULL */
  gboolean busy[HW_N_STAGES];
} Module;

/* All that the workers share with the builder's thread. Reference-counted. */
typedef struct {
  GAsyncQueue *finished;
  gint abandoned;
} ResultQueue;

typedef struct {
  Module *module; /* not for the worker */
  Namer *namer;
  ResultQueue *results;
  HwStage stage;
  HwBatch batch;
  gboolean torn; /* the file was written over */
} Job;

struct _HwSymbolizer {
  HwBuilder *builder;
  GStrv debug_folders;
  HwDownloads *downloads;  /* or NULL */
  GHashTable *by_identity; /* what tells one file from another → Module */
  GHashTable *by_row;      /* owns each Module */
  HwPackages *packages;
  HwIndex frames;
  GArray *is_folded; /* a guint8 for each frame, up to the last that is */

  GThreadPool *workers[HW_N_STAGES];
  GPtrArray *ready[HW_N_STAGES]; /* modules with waiting frames and no job */
  guint n_jobs[HW_N_STAGES];
  guint n_processors;
  gboolean puts_off_libraries;
  ResultQueue *results;
};

typedef struct {
  HwBuilder *builder;
  guint64 offset;
  guint32 module;
} FrameKey;

static void
clear_namer (gpointer data)
{
  Namer *namer = data;

  namer->class->free (namer->state);
}

static void
release_namer (Namer *namer)
{
  g_atomic_rc_box_release_full (namer, clear_namer);
}

static void
clear_results (gpointer data)
{
  g_async_queue_unref (((ResultQueue *) data)->finished);
}

static void
free_job (gpointer data)
{
  Job *job = data;

  hw_batch_clear (&job->batch);
  release_namer (job->namer);
  g_free (job);
}

static void
free_module (gpointer data)
{
  Module *module = data;

  for (HwStage stage = 0; stage < HW_N_STAGES; stage++)
    g_clear_pointer (&module->waiting[stage], g_array_unref);
  g_clear_pointer (&module->namer, release_namer);
  hw_module_rows_free (module->rows);
  g_free (module->warning);
  g_free (module->name);
  g_free (module);
}

/* Runs on a worker. */
static void
run_job (gpointer data, gpointer unused)
{
  Job *job = data;
  ResultQueue *results = job->results;
  const Namer *namer = job->namer;

  if (!g_atomic_int_get (&results->abandoned)) {
    hw_image_guard_begin ();
    if (namer->class->is_intact (namer->state))
      namer->class->run[job->stage](namer->state, &job->batch);
    job->torn = !hw_image_guard_end () || !namer->class->is_intact (namer->state);
  }
  g_async_queue_push (results->finished, job);
  g_atomic_rc_box_release_full (results, clear_results);
}

HwSymbolizer *
hw_symbolizer_new (HwBuilder *builder)
{
  HwSymbolizer *self = g_new0 (HwSymbolizer, 1);

  self->builder = builder;
  self->n_processors = G_MAXUINT;
  self->is_folded = g_array_new (FALSE, TRUE, sizeof (guint8));
  hw_symbolizer_set_debug_folders (self, (const char *const[]){ HW_SYSTEM_DEBUG_FOLDER, NULL });
  self->by_identity = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->by_row = g_hash_table_new_full (NULL, NULL, NULL, free_module);
  self->packages = hw_packages_new ();
  self->results = g_atomic_rc_box_new0 (ResultQueue);
  self->results->finished = g_async_queue_new_full (free_job);
  for (HwStage stage = 0; stage < HW_N_STAGES; stage++) {
    self->workers[stage] = g_thread_pool_new (run_job, NULL, max_workers[stage], FALSE, NULL);
    self->ready[stage] = g_ptr_array_new ();
  }
  return self;
}

void
hw_symbolizer_free (HwSymbolizer *self)
{
  g_atomic_int_set (&self->results->abandoned, TRUE);
  for (HwStage stage = 0; stage < HW_N_STAGES; stage++) {
    g_thread_pool_free (self->workers[stage], FALSE, FALSE);
    g_ptr_array_unref (self->ready[stage]);
  }
  g_atomic_rc_box_release_full (self->results, clear_results);
  g_hash_table_unref (self->by_identity);
  g_hash_table_unref (self->by_row);
  hw_packages_free (self->packages);
  hw_index_clear (&self->frames);
  g_array_unref (self->is_folded);
  g_strfreev (self->debug_folders);
  g_clear_pointer (&self->downloads, hw_downloads_unref);
  g_free (self);
}

void
hw_symbolizer_set_debug_folders (HwSymbolizer *self, const char *const *folders)
{
  g_strfreev (self->debug_folders);
  self->debug_folders = g_strdupv ((char **) folders);
}

void
hw_symbolizer_set_downloads (HwSymbolizer *self, HwDownloads *downloads)
{
  g_return_if_fail (self->downloads == NULL);

  self->downloads = hw_downloads_ref (downloads);
}

void
hw_symbolizer_set_processors (HwSymbolizer *self, guint n_processors)
{
  self->n_processors = MAX (n_processors, 1);
  self->puts_off_libraries = n_processors == 0;
  for (HwStage stage = 0; stage <= HW_STAGE_LINES; stage++)
    g_thread_pool_set_max_threads (
        self->workers[stage], (int) MIN ((guint) max_workers[stage], self->n_processors), NULL);
}

static Module *
ensure_module (HwSymbolizer *self, guint32 row)
{
  Module *module = g_hash_table_lookup (self->by_row, GUINT_TO_POINTER (row));

  if (module != NULL)
    return module;

  module = g_new0 (Module, 1);
  module->row = row;
  module->rows = hw_module_rows_new (self->builder, row);
  module->placeholder = HW_NONE;
  if (row != HW_NONE) {
    const HwModule *facts = hw_builder_get (self->builder, HW_TABLE_MODULES, row);

    module->name = g_strdup (hw_builder_get_string (self->builder, facts->name));
  } else {
    module->name = g_strdup ("[unknown]");
  }
  g_hash_table_insert (self->by_row, GUINT_TO_POINTER (row), module);
  return module;
}

/* Takes @identity, and @state. Without @state, @error says what is wrong with the file. */
static guint32
add_module (HwSymbolizer *self, char *identity, const char *path, const char *id, HwCodeKind kind,
            const HwNamerClass *class, gpointer state, const GError *error)
{
  g_autofree char *name = g_path_get_basename (path);
  HwModule row = { .kind = kind, .symbols = state ? HW_SYMBOLS_UNKNOWN : HW_SYMBOLS_MISSING };
  Module *module;

  row.name = hw_builder_intern_string (self->builder, name, -1);
  row.path = hw_builder_intern_string (self->builder, path, -1);
  row.build_id = hw_builder_intern_string (self->builder, id, -1);
  module = ensure_module (self, hw_builder_add (self->builder, HW_TABLE_MODULES, &row));
  module->is_managed = class == &hw_managed_namer_class;
  g_hash_table_insert (self->by_identity, identity, module);

  if (state != NULL) {
    module->namer = g_atomic_rc_box_new (Namer);
    *module->namer = (Namer){ class, state };
  } else {
    module->warning = hw_symbol_warning_new (HW_SYMBOL_WARNING_MISSING, path, error->message);
  }
  return module->row;
}

/* A file that was missing when it was last met is not looked for at its path again. */
static HwNativeNamer *
open_native (HwSymbolizer *self, const HwModuleFile *file, gboolean was_missing, GError **error)
{
  const char *const *folders = (const char *const *) self->debug_folders;
  HwNativeNamer *namer = was_missing ? NULL : hw_native_namer_new (file, folders, error);
  HwModuleFile rescued = { file->path, file->build_id };

  if (namer == NULL && file->rescue != NULL &&
      (rescued.fd = file->rescue (file->rescue_data)) >= 0) {
    namer = hw_native_namer_new (&rescued, folders, NULL);
    close (rescued.fd);
  }
  return namer;
}

guint32
hw_symbolizer_add_module (HwSymbolizer *self, const HwModuleFile *file)
{
  g_autofree char *identity = hw_module_file_identify (file);
  const Module *known = g_hash_table_lookup (self->by_identity, identity);
  g_autoptr (GError) error = NULL;
  HwNativeNamer *namer;

  if (known != NULL && known->namer != NULL)
    return known->row;

  namer = open_native (self, file, known != NULL, &error);
  if (namer == NULL && known != NULL)
    return known->row;
  if (namer != NULL && self->downloads != NULL)
    hw_native_namer_set_downloads (namer, self->downloads);
  return add_module (self, g_steal_pointer (&identity), file->path,
                     namer != NULL ? hw_native_namer_get_build_id (namer) : file->build_id,
                     hw_native_namer_get_kind (namer, file->path), &hw_native_namer_class, namer,
                     error);
}

static HwCodeKind
classify_assembly (HwSymbolizer *self, const char *path)
{
  return hw_path_is_managed_library (path) || hw_packages_contain (self->packages, path)
             ? HW_CODE_MANAGED_LIBRARY
             : HW_CODE_MANAGED;
}

guint32
hw_symbolizer_add_assembly (HwSymbolizer *self, const HwModuleFile *file)
{
  g_autoptr (GString) mvid = g_string_ascii_down (g_string_new (file->build_id));
  g_autofree char *file_identity = NULL;
  g_autofree char *identity = NULL;
  g_autoptr (GError) error = NULL;
  HwModuleFile tidied = *file;
  HwManagedNamer *namer;
  const Module *known;

  g_string_replace (mvid, "-", "", 0);
  tidied.build_id = mvid->str;
  file_identity = hw_module_file_identify (&tidied);
  /* A ReadyToRun file is also mapped as code, and so may be added as a native module too. */
  identity = g_strconcat ("managed ", file_identity, NULL);
  if ((known = g_hash_table_lookup (self->by_identity, identity)) != NULL)
    return known->row;

  namer = hw_managed_namer_new (&tidied, &error);
  return add_module (self, g_steal_pointer (&identity), file->path,
                     namer != NULL ? hw_managed_namer_get_assembly (namer)->mvid : mvid->str,
                     classify_assembly (self, file->path), &hw_managed_namer_class, namer, error);
}

const HwAssembly *
hw_symbolizer_get_assembly (HwSymbolizer *self, guint32 module)
{
  const Module *found = g_hash_table_lookup (self->by_row, GUINT_TO_POINTER (module));

  if (found == NULL || !found->is_managed || found->namer == NULL)
    return NULL;
  return hw_managed_namer_get_assembly (found->namer->state);
}

static void
queue_requests (HwSymbolizer *self, Module *module, HwStage stage, const HwSymbolRequest *requests,
                guint n_requests)
{
  if (module->waiting[stage] == NULL) {
    module->waiting[stage] = g_array_new (FALSE, FALSE, sizeof (HwSymbolRequest));
    if (!module->busy[stage])
      g_ptr_array_add (self->ready[stage], module);
  }
  g_array_append_vals (module->waiting[stage], requests, n_requests);
}

/* A method's token tells it from others, so it gets one name whatever the IL offset. */
static char *
name_by_address (const Module *module, guint64 offset)
{
  return hw_format_address_name (module->name, module->is_managed ? offset & G_MAXUINT32 : offset);
}

static guint32
intern_bare_location (Module *module, char *name)
{
  guint32 location = hw_module_rows_intern_location (module->rows, &(HwPlace){ .name = name }, 1);

  g_free (name);
  return location;
}

static void
warn (HwSymbolizer *self, const char *text)
{
  if (text != NULL)
    hw_builder_add_message (self->builder, HW_MESSAGE_WARNING, 0, "%s", text);
}

/* Returns what @row is to hold until its name is applied. */
static HwFrame
request_frame (HwSymbolizer *self, Module *module, guint64 offset, guint32 row,
               HwFrameDetail detail)
{
  HwFrame frame = { .offset = offset, .module = module->row };

  if (module->namer == NULL) {
    warn (self, module->warning);
    g_clear_pointer (&module->warning, g_free);
    frame.location = intern_bare_location (module, name_by_address (module, offset));
    return frame;
  }

  if (module->placeholder == HW_NONE)
    module->placeholder = intern_bare_location (module, g_strconcat (module->name, "+…", NULL));
  frame.location = module->placeholder;
  queue_requests (self, module, HW_STAGE_NAMES,
                  &(HwSymbolRequest){ .offset = offset, .frame = row, .detail = detail }, 1);
  return frame;
}

static guint32
add_frame (HwSymbolizer *self, Module *module, guint64 offset)
{
  guint32 row = hw_builder_count (self->builder, HW_TABLE_FRAMES);
  HwFrame frame = request_frame (self, module, offset, row, (HwFrameDetail){ 0 });

  if (module->namer != NULL && !module->is_managed &&
      hw_native_namer_is_folded (module->namer->state, offset)) {
    g_array_set_size (self->is_folded, row + 1);
    g_array_index (self->is_folded, guint8, row) = TRUE;
  }
  return hw_builder_add (self->builder, HW_TABLE_FRAMES, &frame);
}

guint32
hw_symbolizer_extend_stack (HwSymbolizer *self, guint32 stack, guint32 frame)
{
  if (frame < self->is_folded->len && g_array_index (self->is_folded, guint8, frame) &&
      stack != HW_NONE)
    return stack;
  return hw_builder_intern_stack (self->builder, stack, frame);
}

void
hw_symbolizer_move_frame (HwSymbolizer *self, guint32 frame, guint32 module, guint64 offset,
                          HwFrameDetail detail)
{
  HwFrame moved = request_frame (self, ensure_module (self, module), offset, frame, detail);

  *(HwFrame *) hw_builder_edit (self->builder, HW_TABLE_FRAMES, frame) = moved;
}

static gboolean
match_frame (gconstpointer data, guint32 row)
{
  const FrameKey *key = data;
  const HwFrame *frame = hw_builder_get (key->builder, HW_TABLE_FRAMES, row);

  return frame->offset == key->offset && frame->module == key->module;
}

guint32
hw_symbolizer_get_frame (HwSymbolizer *self, guint32 module, guint64 offset)
{
  FrameKey key = { self->builder, offset, module };
  guint32 hash = hw_hash_mix (hw_hash_mix (offset) + module) >> 32;
  guint32 row = hw_index_find (&self->frames, hash, match_frame, &key);

  if (G_UNLIKELY (row == HW_NONE)) {
    row = add_frame (self, ensure_module (self, module), offset);
    hw_index_add (&self->frames, hash, row);
  }
  return row;
}

guint32
hw_symbolizer_get_managed_frame (HwSymbolizer *self, guint32 module, guint32 token,
                                 gint32 il_offset)
{
  return hw_symbolizer_get_frame (self, module, hw_managed_offset (token, il_offset));
}

/* The system's debug files are slow to unpack, and unlike a program's own they stay as they are. */
static gboolean
is_put_off (HwSymbolizer *self, const Module *module, HwStage stage)
{
  const HwModule *row = hw_builder_get (self->builder, HW_TABLE_MODULES, module->row);

  return self->puts_off_libraries && stage == HW_STAGE_LINES && row->kind == HW_CODE_LIBRARY;
}

static void
start_jobs (HwSymbolizer *self, HwStage stage)
{
  guint n_left = 0;

  if (stage == HW_STAGE_LINES && self->n_jobs[HW_STAGE_NAMES] >= self->n_processors)
    return;

  for (guint i = 0; i < self->ready[stage]->len; i++) {
    Module *module = self->ready[stage]->pdata[i];
    Job *job;

    if (is_put_off (self, module, stage)) {
      self->ready[stage]->pdata[n_left++] = module;
      continue;
    }
    job = g_new0 (Job, 1);
    job->module = module;
    job->namer = g_atomic_rc_box_acquire (module->namer);
    job->results = g_atomic_rc_box_acquire (self->results);
    job->stage = stage;
    hw_batch_init (&job->batch, g_steal_pointer (&module->waiting[stage]));
    module->busy[stage] = TRUE;
    self->n_jobs[stage]++;
    g_thread_pool_push (self->workers[stage], job, NULL);
  }
  g_ptr_array_set_size (self->ready[stage], (int) n_left);
}

/* Whatever was read from a file that changed meanwhile may be wrong. */
static void
disown_answers (HwSymbolizer *self, Job *job)
{
  const HwModule *row = hw_builder_get (self->builder, HW_TABLE_MODULES, job->module->row);
  HwBatch *batch = &job->batch;

  hw_batch_drop_answers (batch);
  batch->has_lines = batch->may_download = FALSE;
  batch->level = HW_SYMBOLS_UNKNOWN;
  g_clear_pointer (&batch->warning, g_free);
  if (job->stage != HW_STAGE_NAMES)
    return;

  batch->level = HW_SYMBOLS_MISSING;
  batch->warning = hw_symbol_warning_new (HW_SYMBOL_WARNING_MISSING,
                                          hw_builder_get_string (self->builder, row->path),
                                          _ ("It was written over during the recording"));
  for (guint i = 0; i < batch->requests->len; i++) {
    HwSymbolRequest *request = &g_array_index (batch->requests, HwSymbolRequest, i);
    g_autofree char *name = name_by_address (job->module, request->offset);

    hw_batch_add_place (batch, request, &(HwPlace){ .name = name });
  }
}

static void
finish_job (HwSymbolizer *self, Job *job)
{
  Module *module = job->module;
  const HwBatch *batch = &job->batch;
  const HwModule *row;

  if (job->torn)
    disown_answers (self, job);
  hw_module_rows_write (module->rows, batch);
  warn (self, batch->warning);

  row = hw_builder_get (self->builder, HW_TABLE_MODULES, module->row);
  if (batch->level > row->symbols)
    ((HwModule *) hw_builder_edit (self->builder, HW_TABLE_MODULES, module->row))->symbols =
        batch->level;

  if (job->stage == HW_STAGE_NAMES && (batch->has_lines || batch->may_download))
    queue_requests (self, module, batch->has_lines ? HW_STAGE_LINES : HW_STAGE_DOWNLOAD,
                    (const HwSymbolRequest *) batch->requests->data, batch->requests->len);
  module->busy[job->stage] = FALSE;
  if (module->waiting[job->stage] != NULL)
    g_ptr_array_add (self->ready[job->stage], module);
  self->n_jobs[job->stage]--;
  free_job (job);
}

gboolean
hw_symbolizer_apply (HwSymbolizer *self)
{
  gboolean changed = FALSE;
  Job *job;

  while ((job = g_async_queue_try_pop (self->results->finished)) != NULL) {
    finish_job (self, job);
    changed = TRUE;
  }
  for (HwStage stage = 0; stage < HW_N_STAGES; stage++)
    start_jobs (self, stage);
  return changed;
}

static gboolean
is_done_up_to (HwSymbolizer *self, HwStage last)
{
  for (HwStage stage = 0; stage <= last; stage++) {
    if (self->n_jobs[stage] > 0)
      return FALSE;
  }
  return TRUE;
}

static gboolean
wait_for_stage (HwSymbolizer *self, HwStage last, gint64 timeout_us)
{
  gint64 start = g_get_monotonic_time ();

  self->puts_off_libraries &= last == HW_STAGE_NAMES;
  for (;;) {
    gint64 left = timeout_us < 0 ? G_USEC_PER_SEC : timeout_us - (g_get_monotonic_time () - start);
    Job *job;

    hw_symbolizer_apply (self);
    if (is_done_up_to (self, last))
      return TRUE;
    if (left <= 0)
      return FALSE;
    job = g_async_queue_timeout_pop (self->results->finished, MIN (left, G_USEC_PER_SEC));
    if (job != NULL)
      finish_job (self, job);
  }
}

gboolean
hw_symbolizer_wait (HwSymbolizer *self, gint64 timeout_us)
{
  return wait_for_stage (self, HW_N_STAGES - 1, timeout_us);
}

gboolean
hw_symbolizer_wait_for_names (HwSymbolizer *self, gint64 timeout_us)
{
  return wait_for_stage (self, HW_STAGE_NAMES, timeout_us);
}
