#include "config.h"

#include "engine/formats/hw-import.h"

#include "engine/base/hw-error.h"
#include "engine/formats/hw-pairs.h"
#include "engine/model/hw-function-names.h"
#include "engine/model/hw-own-code.h"
#include "engine/symbols/native/hw-demangle.h"

#include <glib/gi18n.h>
#include <string.h>

#define MAX_DECIMALS 9
#define MAX_QUOTED 60
#define RUST_HASH_LENGTH 16
/* Times since 1970 fit, and so does the difference of any two. */
#define MAX_TIME (G_MAXINT64 / 2)
#define MAX_DURATION (G_GINT64_CONSTANT (1) << 60)

struct _HwImport {
  HwInput *input;
  HwBuilder *builder;
  GError *error;

  HwPairs processes, threads, untimed_samples;
  GArray *frame_by_name;             /* guint32, the frame plus one, for each string */
  gint64 magnitudes[HW_MAX_METRICS]; /* at least the sum of each metric's absolute weights */
  guint32 negative_metrics;          /* a bit for each that has a weight below zero */
  guint32 signed_metrics;            /* and for each in which that is no surprise */
  guint32 preferred_metric;
  gint64 first_time, last_time;
  guint64 name_excess;
  guint64 counts[HW_N_IMPORT_PARTS];

  guint64 n_skipped, first_skipped;
  char *skipped_text;
};

HwImport *
hw_import_new (HwInput *input, const char *origin)
{
  HwImport *self = g_new0 (HwImport, 1);
  HwInfo *info;

  self->input = input;
  self->builder = hw_builder_new ();
  self->frame_by_name = g_array_new (FALSE, TRUE, sizeof (guint32));
  self->first_time = MAX_TIME;
  self->last_time = -MAX_TIME;

  info = hw_builder_get_info (self->builder);
  info->origin = g_strdup (origin);
  info->complete = TRUE;
  return self;
}

void
hw_import_free (HwImport *self)
{
  hw_builder_free (self->builder);
  g_clear_error (&self->error);
  hw_pairs_clear (&self->processes);
  hw_pairs_clear (&self->threads);
  hw_pairs_clear (&self->untimed_samples);
  g_array_unref (self->frame_by_name);
  g_free (self->skipped_text);
  g_free (self);
}

HwBuilder *
hw_import_get_builder (HwImport *self)
{
  return self->builder;
}

void
hw_import_fail (HwImport *self, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  if (self->error == NULL)
    self->error = g_error_new_valist (HW_ERROR, HW_ERROR_DAMAGED, format, arguments);
  va_end (arguments);
}

void
hw_import_refuse (HwImport *self, HwLimit limit)
{
  if (self->error == NULL)
    hw_limits_refuse (limit, &self->error);
}

gboolean
hw_import_count (HwImport *self, HwImportPart part, gsize count)
{
  guint64 total = self->counts[part] += count;

  if (part < HW_IMPORT_LINES && total > HW_MAX_IMPORTED_RECORDS)
    hw_import_refuse (self, HW_LIMIT_IMPORTED_RECORDS);
  else if (part == HW_IMPORT_LINES && total > HW_MAX_IMPORTED_LINES)
    hw_import_refuse (self, HW_LIMIT_IMPORTED_LINES);
  else if (total > HW_MAX_IMPORTED_VALUES)
    hw_import_refuse (self, HW_LIMIT_IMPORTED_VALUES);
  return !hw_import_has_failed (self);
}

static void
check_tables (HwImport *self)
{
  static const struct {
    HwTable table;
    guint32 max_rows;
    HwLimit limit;
  } checks[] = {
    { HW_TABLE_THREADS, HW_MAX_IMPORTED_THREADS, HW_LIMIT_IMPORTED_THREADS },
    { HW_TABLE_FUNCTIONS, HW_MAX_IMPORTED_NAMES, HW_LIMIT_IMPORTED_NAMES },
    { HW_TABLE_LOCATIONS, HW_MAX_IMPORTED_PLACES, HW_LIMIT_IMPORTED_PLACES },
    { HW_TABLE_FRAMES, HW_MAX_IMPORTED_PLACES, HW_LIMIT_IMPORTED_PLACES },
    { HW_TABLE_STACKS, HW_MAX_IMPORTED_STACKS, HW_LIMIT_IMPORTED_STACKS },
  };

  if (hw_builder_count_strings (self->builder) > HW_MAX_IMPORTED_NAMES)
    hw_import_refuse (self, HW_LIMIT_IMPORTED_NAMES);
  for (gsize i = 0; i < G_N_ELEMENTS (checks); i++) {
    if (hw_builder_count (self->builder, checks[i].table) > checks[i].max_rows)
      hw_import_refuse (self, checks[i].limit);
  }
}

gboolean
hw_import_has_failed (HwImport *self)
{
  check_tables (self);
  return self->error != NULL;
}

void
hw_import_warn (HwImport *self, const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  hw_builder_add_message (self->builder, HW_MESSAGE_WARNING, 0, "%s", text);
}

void
hw_import_skip_line (HwImport *self, guint64 number, const char *line, gsize length)
{
  g_autofree char *start = NULL;

  if (self->n_skipped++ > 0 && number >= self->first_skipped)
    return;

  start = g_utf8_make_valid (line, (gssize) MIN (length, MAX_QUOTED));
  for (char *c = start; *c != '\0'; c++)
    *c = g_ascii_iscntrl (*c) ? ' ' : *c;
  self->first_skipped = number;
  g_free (self->skipped_text);
  self->skipped_text = g_strconcat (g_strchug (start), length > MAX_QUOTED ? "…" : "", NULL);
}

guint32
hw_import_process (HwImport *self, guint32 pid)
{
  guint32 row = hw_pairs_intern (&self->processes, pid, 0);

  if (row == hw_builder_count (self->builder, HW_TABLE_PROCESSES))
    hw_builder_add (self->builder, HW_TABLE_PROCESSES, &(HwProcessInfo){ .pid = pid });
  return row;
}

guint32
hw_import_thread (HwImport *self, guint32 pid, guint32 tid)
{
  guint32 row = hw_pairs_intern (&self->threads, pid, tid);

  if (row == hw_builder_count (self->builder, HW_TABLE_THREADS)) {
    HwThread thread = { MAX_TIME, -MAX_TIME, hw_import_process (self, pid), tid };

    hw_builder_add (self->builder, HW_TABLE_THREADS, &thread);
  }
  return row;
}

void
hw_import_name_process (HwImport *self, guint32 process, const char *name, gssize length)
{
  HwString string = hw_builder_intern_string (self->builder, name, length);

  ((HwProcessInfo *) hw_builder_edit (self->builder, HW_TABLE_PROCESSES, process))->name = string;
}

void
hw_import_name_thread (HwImport *self, guint32 thread, const char *name, gssize length)
{
  HwString string = hw_builder_intern_string (self->builder, name, length);

  ((HwThread *) hw_builder_edit (self->builder, HW_TABLE_THREADS, thread))->name = string;
}

const char *
hw_import_reuse_name (HwImport *self, HwString name)
{
  const char *text = hw_builder_get_string (self->builder, self->error == NULL ? name : 0);
  gsize length = strlen (text);

  self->name_excess += MAX (length, HW_LONG_NAME) - HW_LONG_NAME;
  if (self->name_excess > HW_MAX_NAME_EXCESS)
    hw_import_refuse (self, HW_LIMIT_NAME_EXCESS);
  return text;
}

/* An older perf takes a Rust symbol for C++, and leaves "a::b$LT$T$GT$::h0123456789abcdef". Returns
 * the symbol as a new string, or NULL for any other name. */
static char *
restore_rust_symbol (const char *name)
{
  const char *hash = g_strrstr (name, "::h");
  g_auto (GStrv) parts = NULL;
  GString *symbol;

  if (hash == NULL || strlen (hash) != RUST_HASH_LENGTH + 3 ||
      strspn (hash + 3, "0123456789abcdef") != RUST_HASH_LENGTH || strpbrk (name, "<( ") != NULL)
    return NULL;

  parts = g_strsplit (name, "::", -1);
  symbol = g_string_new ("_ZN");
  for (char **part = parts; *part != NULL; part++)
    g_string_append_printf (symbol, "%zu%s", strlen (*part), *part);
  return g_string_free (g_string_append_c (symbol, 'E'), FALSE);
}

HwString
hw_import_symbol (HwImport *self, const char *symbol, gssize length)
{
  g_autofree char *whole = length >= 0 ? g_strndup (symbol, length) : g_strdup (symbol);
  g_autofree char *stem = restore_rust_symbol (whole);
  g_autofree char *plain = NULL;
  g_autofree char *name = NULL;
  HwString string;

  if (stem == NULL && (g_str_has_prefix (whole, "_Z") || g_str_has_prefix (whole, "_R")))
    stem = hw_symbol_get_stem (whole);
  if (stem == NULL || g_str_equal (plain = hw_demangle (stem), stem))
    return hw_builder_intern_string (self->builder, whole, -1);

  name = g_strconcat (plain, g_str_has_suffix (whole, "@plt") ? "@plt" : NULL, NULL);
  string = hw_builder_intern_string (self->builder, name, -1);
  /* A short symbol can stand for a long name, so it counts towards the limit on those. */
  hw_import_reuse_name (self, string);
  return string;
}

HwString
hw_import_name_unknown (HwImport *self, guint32 module)
{
  const char *text = HW_NAME_UNKNOWN;
  g_autofree char *label = NULL;

  if (module != HW_NONE)
    text = hw_import_reuse_name (
        self, ((const HwModule *) hw_builder_get (self->builder, HW_TABLE_MODULES, module))->name);
  label = g_strdup_printf (text[0] == '[' ? "%s" : "[%s]", text);
  return hw_builder_intern_string (self->builder, label, -1);
}

static HwCodeKind
guess_module_kind (const char *path)
{
  if (g_str_has_prefix (path, "[kernel") || g_str_has_prefix (path, "[guest.kernel") ||
      strstr (path, "/vmlinux") != NULL || strstr (path, "/lib/modules/") != NULL)
    return HW_CODE_KERNEL;
  if (g_str_has_prefix (path, "/lib") || g_str_has_prefix (path, "/usr/lib") ||
      g_str_equal (path, "[vdso]") || g_str_has_prefix (path, "node:") ||
      strstr (path, "/node_modules/") != NULL)
    return HW_CODE_LIBRARY;
  return path[0] == '/' ? HW_CODE_OWN : HW_CODE_UNKNOWN;
}

guint32
hw_import_module (HwImport *self, const char *path, gssize length, const char *build_id)
{
  HwModule module = {
    .path = hw_builder_intern_string (self->builder, path, length),
    .build_id = hw_builder_intern_string (self->builder, build_id, -1),
  };
  const char *whole = hw_builder_get_string (self->builder, module.path);
  const char *slash = strrchr (whole, '/');

  if (module.path == 0)
    return HW_NONE;

  module.name = slash != NULL && slash[1] != '\0'
                    ? hw_builder_intern_string (self->builder, slash + 1, -1)
                    : module.path;
  module.kind = guess_module_kind (whole);
  return hw_builder_intern_module (self->builder, &module);
}

HwCodeKind
hw_import_guess_kind (HwImport *self, HwString name, guint32 module)
{
  const char *text = hw_import_reuse_name (self, name);

  if (module != HW_NONE)
    return ((const HwModule *) hw_builder_get (self->builder, HW_TABLE_MODULES, module))->kind;
  if (g_str_equal (text, HW_NAME_TRUNCATED) || g_str_equal (text, HW_NAME_UNSAMPLED) ||
      g_str_equal (text, HW_NAME_NOT_RECORDED) || g_str_equal (text, HW_NAME_KERNEL_NOT_SAMPLED))
    return HW_CODE_MARKER;
  return g_str_has_suffix (text, "_[k]") ? HW_CODE_KERNEL : HW_CODE_UNKNOWN;
}

guint32
hw_import_frame (HwImport *self, HwString name, guint32 module, guint32 file, guint32 line)
{
  HwFunction function = {
    .name = name != 0 ? name : hw_builder_intern_string (self->builder, HW_NAME_UNKNOWN, -1),
    .module = module,
    .file = file,
    .line = line,
    .kind = hw_import_guess_kind (self, name, module),
  };
  HwLocation location = { hw_builder_intern_function (self->builder, &function), file, line,
                          HW_NONE };
  HwFrame frame = { 0, module, hw_builder_intern_location (self->builder, &location) };

  return hw_builder_intern_frame (self->builder, &frame);
}

guint32
hw_import_named_frame (HwImport *self, const char *name, gssize length)
{
  HwString string = hw_builder_intern_string (self->builder, name, length);
  guint32 *known;

  if (string >= self->frame_by_name->len)
    g_array_set_size (self->frame_by_name, string + 1);
  known = &g_array_index (self->frame_by_name, guint32, string);
  if (*known == 0)
    *known = hw_import_frame (self, string, HW_NONE, HW_NONE, 0) + 1;
  return *known - 1;
}

guint32
hw_import_metric (HwImport *self, const char *name, HwUnit unit)
{
  guint32 metric = hw_builder_intern_metric (self->builder, name, unit);

  if (metric == HW_NONE)
    hw_import_warn (self,
                    _ ("The file has more than %d kinds of event. The later ones were left out."),
                    HW_MAX_METRICS);
  return metric;
}

void
hw_import_prefer_metric (HwImport *self, guint32 metric)
{
  self->preferred_metric = metric;
}

void
hw_import_expect_negative (HwImport *self, guint32 metric)
{
  self->signed_metrics |= 1U << metric;
}

gint64
hw_import_note_time (HwImport *self, guint32 thread, gint64 time)
{
  time = CLAMP (time, -MAX_TIME, MAX_TIME);
  self->first_time = MIN (self->first_time, time);
  self->last_time = MAX (self->last_time, time);

  if (thread != HW_NONE) {
    HwThread *row = hw_builder_edit (self->builder, HW_TABLE_THREADS, thread);

    row->start = MIN (row->start, time);
    row->end = MAX (row->end, time);
  }
  return time;
}

static guint32
add_sample (HwImport *self, gint64 time, guint32 thread, guint32 stack)
{
  static const gint64 nothing[HW_MAX_METRICS];

  if (stack == HW_NONE)
    stack = hw_builder_intern_stack (self->builder, HW_NONE, hw_import_named_frame (self, "", 0));
  hw_builder_add_sample (self->builder, time, thread, stack, 0, nothing);
  return hw_builder_count_samples (self->builder) - 1;
}

guint32
hw_import_sample (HwImport *self, gint64 time, guint32 thread, guint32 stack)
{
  g_assert (!hw_builder_get_info (self->builder)->untimed);

  return add_sample (self, hw_import_note_time (self, thread, time), thread, stack);
}

guint32
hw_import_untimed_sample (HwImport *self, guint32 thread, guint32 stack)
{
  guint32 sample = hw_pairs_intern (&self->untimed_samples, thread, stack);

  hw_builder_get_info (self->builder)->untimed = TRUE;
  if (sample == hw_builder_count_samples (self->builder))
    add_sample (self, 0, thread, stack);
  return sample;
}

/* Gives a metric @shift more decimals. Returns FALSE if its total has no room for them. */
static gboolean
rescale (HwImport *self, guint32 metric, int shift)
{
  gint64 *weights = hw_builder_edit_weights (self->builder, metric);
  gint64 magnitude;

  if (!hw_decimal_scale ((HwDecimal){ self->magnitudes[metric] }, shift + 1, &magnitude) &&
      shift > 0)
    return FALSE;

  self->magnitudes[metric] = 0;
  for (guint32 i = 0; i < hw_builder_count_samples (self->builder); i++) {
    hw_decimal_scale ((HwDecimal){ weights[i] }, shift, &weights[i]);
    self->magnitudes[metric] += ABS (weights[i]);
  }
  ((HwMetric *) hw_builder_edit (self->builder, HW_TABLE_METRICS, metric))->decimals += shift;
  return TRUE;
}

void
hw_import_weigh (HwImport *self, guint32 sample, guint32 metric, HwDecimal weight)
{
  const HwMetric *row;
  gint64 scaled, magnitude;

  if (metric == HW_NONE || self->error != NULL)
    return;

  /* No snapshot has been taken, so edits leave the row where it is. */
  row = hw_builder_get (self->builder, HW_TABLE_METRICS, metric);
  while ((int) row->decimals < MIN (-weight.exponent, MAX_DECIMALS) &&
         hw_decimal_scale (weight, (int) row->decimals + 2, &scaled) && rescale (self, metric, 1))
    continue;

  while (!hw_decimal_scale (weight, (int) row->decimals, &scaled) || scaled == G_MININT64 ||
         __builtin_add_overflow (self->magnitudes[metric], ABS (scaled), &magnitude)) {
    if (row->decimals == 0) {
      hw_import_fail (self, _ ("Its “%s” weights add up to more than 64 bits can hold."),
                      hw_builder_get_string (self->builder, row->name));
      return;
    }
    rescale (self, metric, -1);
  }

  self->magnitudes[metric] = magnitude;
  self->negative_metrics |= (guint32) (scaled < 0) << metric;
  hw_builder_edit_weights (self->builder, metric)[sample] += scaled;
}

static void
start_at_zero (HwImport *self)
{
  gint64 origin = self->first_time;

  for (guint32 i = 0; i < hw_builder_count (self->builder, HW_TABLE_THREADS); i++) {
    HwThread *thread = hw_builder_edit (self->builder, HW_TABLE_THREADS, i);
    gboolean seen = thread->start <= thread->end;

    thread->start = seen ? thread->start - origin : 0;
    thread->end = seen ? thread->end - origin : -1;
  }
  if (origin > self->last_time)
    return;

  for (guint32 i = 0; i < hw_builder_count (self->builder, HW_TABLE_SPANS); i++) {
    HwSpan *span = hw_builder_edit (self->builder, HW_TABLE_SPANS, i);

    span->start -= origin;
    span->end -= origin;
  }
  if (!hw_builder_get_info (self->builder)->untimed)
    hw_builder_shift_samples (self->builder, -origin);
  hw_builder_get_info (self->builder)->duration = self->last_time - origin;
}

/* A process without a name takes its main thread's, or else its first thread's. */
static void
name_processes (HwImport *self, gboolean from_main_thread)
{
  for (guint32 i = 0; i < hw_builder_count (self->builder, HW_TABLE_THREADS); i++) {
    const HwThread *thread = hw_builder_get (self->builder, HW_TABLE_THREADS, i);
    HwProcessInfo *process = hw_builder_edit (self->builder, HW_TABLE_PROCESSES, thread->process);

    if (process->name == 0 && (!from_main_thread || thread->tid == process->pid))
      process->name = thread->name;
  }
}

static char *
describe_skipped (HwImport *self)
{
  return g_strdup_printf (
      ngettext ("Skipped %llu line that was not understood: line %llu, “%s”.",
                "Skipped %llu lines that were not understood. The first is line %llu, “%s”.",
                self->n_skipped),
      (unsigned long long) self->n_skipped, (unsigned long long) self->first_skipped,
      self->skipped_text);
}

static void
warn_of_negative (HwImport *self)
{
  for (guint32 i = 0; i < hw_builder_count (self->builder, HW_TABLE_METRICS); i++) {
    const HwMetric *metric = hw_builder_get (self->builder, HW_TABLE_METRICS, i);

    if ((self->negative_metrics & ~self->signed_metrics & 1U << i) != 0)
      hw_import_warn (self, _ ("Some “%s” weights are negative, and are taken off the totals."),
                      hw_builder_get_string (self->builder, metric->name));
  }
}

static void
move_metric_first (HwImport *self, guint32 metric)
{
  gint64 *first = hw_builder_edit_weights (self->builder, 0);
  gint64 *other = hw_builder_edit_weights (self->builder, metric);
  HwMetric row = *(const HwMetric *) hw_builder_get (self->builder, HW_TABLE_METRICS, 0);

  for (guint32 i = 0; i < hw_builder_count_samples (self->builder); i++) {
    gint64 weight = first[i];

    first[i] = other[i];
    other[i] = weight;
  }
  *(HwMetric *) hw_builder_edit (self->builder, HW_TABLE_METRICS, 0) =
      *(const HwMetric *) hw_builder_get (self->builder, HW_TABLE_METRICS, metric);
  *(HwMetric *) hw_builder_edit (self->builder, HW_TABLE_METRICS, metric) = row;
}

HwProfile *
hw_import_finish (HwImport *self, GError **error)
{
  g_autofree char *skipped = self->n_skipped > 0 ? describe_skipped (self) : NULL;
  HwInfo *info = hw_builder_get_info (self->builder);

  if (!hw_input_check (self->input, error) ||
      g_cancellable_set_error_if_cancelled (hw_input_get_cancellable (self->input), error))
    return NULL;

  check_tables (self);
  start_at_zero (self);
  name_processes (self, TRUE);
  name_processes (self, FALSE);

  if (hw_builder_count_samples (self->builder) == 0 &&
      hw_builder_count (self->builder, HW_TABLE_SPANS) == 0)
    hw_import_fail (self, "%s %s", _ ("It holds no samples."),
                    skipped != NULL ? skipped : _ ("Check that the program ran long enough."));
  if (info->duration > MAX_DURATION)
    hw_import_fail (self, _ ("Its times lie decades apart, so some of them must be damaged."));
  if (self->error != NULL) {
    g_propagate_error (error, g_error_copy (self->error));
    return NULL;
  }

  hw_own_code_classify (self->builder);
  hw_function_names_qualify (self->builder);
  if (skipped != NULL)
    hw_import_warn (self, "%s", skipped);
  warn_of_negative (self);
  if (self->preferred_metric != 0)
    move_metric_first (self, self->preferred_metric);
  if (hw_input_is_cut_short (self->input)) {
    hw_import_warn (self, _ ("The compressed file is cut short, so the end is missing."));
    info->complete = FALSE;
  }
  return hw_builder_snapshot (self->builder);
}
