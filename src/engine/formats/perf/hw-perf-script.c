#include "engine/formats/perf/hw-perf.h"

#include "engine/formats/perf/hw-perf-line.h"
#include "engine/model/hw-index.h"

#include <string.h>

#define COMMAND_COMMENT "# cmdline : "
#define LOST_RECORD "PERF_RECORD_LOST lost "

typedef struct {
  guint32 frame;
  gboolean inlined; /* perf names no module for it */
} Entry;

/* The text after an address, kept beside its meaning so that it is parsed once. */
typedef struct {
  Entry entry;
  gsize length;
  char text[];
} Place;

typedef struct {
  const GPtrArray *places;
  HwSlice text;
} PlaceKey;

typedef struct {
  HwImport *import;
  HwBuilder *builder;
  HwInput *input;
  gboolean has_times;
  gint64 first_time, latest_time;

  GPtrArray *places;
  HwIndex place_index;

  /* The sample in hand. */
  gboolean open;
  HwPerfHeader header; /* points into header_text */
  GString *header_text;
  guint64 header_line;
  GArray *entries; /* the innermost first */

  GString *event;
  guint32 metric;
} Reader;

static gboolean
is_certain (const HwPerfHeader *header)
{
  return header->has_time || header->event.length > 0;
}

static gboolean
looks_like_frame (HwSlice line)
{
  HwSlice address, place;

  return hw_perf_split_address (line, &address, &place) &&
         (line.start[0] == '\t' || hw_perf_parse_place (place).module.length > 0);
}

gboolean
hw_perf_script_sniff (const char *head, gsize length)
{
  gboolean after_header = FALSE;
  int n_full_headers = 0;
  HwSlice line;

  for (const char *text = head; *text != '\0'; text += line.length) {
    HwSlice address, place;
    HwPerfHeader header;

    text += strspn (text, "\r\n");
    line = (HwSlice){ text, strcspn (text, "\r\n") };
    if (strspn (text, " \t") >= line.length)
      continue;
    if (hw_slice_has_prefix (line, "# perf version :") || (after_header && looks_like_frame (line)))
      return TRUE;

    after_header = memchr (text, ';', line.length) == NULL && hw_perf_parse_header (line, &header);
    if (!after_header || !header.has_time)
      continue;
    n_full_headers +=
        header.event.length > 0 || hw_perf_split_address (header.rest, &address, &place);
    if (looks_like_frame (header.rest) || n_full_headers > 2)
      return TRUE;
  }
  return FALSE;
}

static const HwFunction *
get_function (Reader *self, guint32 frame)
{
  const HwFrame *row = hw_builder_get (self->builder, HW_TABLE_FRAMES, frame);
  const HwLocation *location = hw_builder_get (self->builder, HW_TABLE_LOCATIONS, row->location);

  return hw_builder_get (self->builder, HW_TABLE_FUNCTIONS, location->function);
}

static Entry
parse_entry (Reader *self, HwSlice place)
{
  HwPerfFrame parts = hw_perf_parse_place (place);
  gboolean inlined = hw_slice_equal (parts.module, "inlined");
  guint32 module = HW_NONE;
  HwString name = 0;

  if (!inlined && !hw_slice_equal (parts.module, HW_NAME_UNKNOWN))
    module =
        hw_import_module (self->import, parts.module.start, (gssize) parts.module.length, NULL);

  if (parts.symbol.length > 0 && !hw_slice_equal (parts.symbol, HW_NAME_UNKNOWN)) {
    name =
        hw_builder_intern_string (self->builder, parts.symbol.start, (gssize) parts.symbol.length);
  } else if (module != HW_NONE) {
    const HwModule *row = hw_builder_get (self->builder, HW_TABLE_MODULES, module);
    const char *text = hw_builder_get_string (self->builder, row->name);
    g_autofree char *label = g_strdup_printf (text[0] == '[' ? "%s" : "[%s]", text);

    name = hw_builder_intern_string (self->builder, label, -1);
  }
  return (Entry){ hw_import_frame (self->import, name, module, HW_NONE, 0), inlined };
}

static gboolean
match_place (gconstpointer data, guint32 row)
{
  const PlaceKey *key = data;
  const Place *place = key->places->pdata[row];

  return place->length == key->text.length &&
         memcmp (place->text, key->text.start, place->length) == 0;
}

static const Place *
intern_place (Reader *self, HwSlice text)
{
  guint32 hash = hw_hash_bytes (text.start, text.length);
  guint32 row =
      hw_index_find (&self->place_index, hash, match_place, &(PlaceKey){ self->places, text });
  Place *place;

  if (row != HW_NONE)
    return self->places->pdata[row];

  place = g_malloc (sizeof *place + text.length);
  place->entry = parse_entry (self, text);
  place->length = text.length;
  memcpy (place->text, text.start, text.length);
  hw_index_add (&self->place_index, hash, self->places->len);
  g_ptr_array_add (self->places, place);
  if (self->places->len > HW_MAX_IMPORTED_PLACES)
    hw_import_refuse (self->import, HW_LIMIT_IMPORTED_PLACES);
  return place;
}

static gboolean
add_frame (Reader *self, HwSlice line)
{
  HwSlice address, text;

  if (!hw_perf_split_address (line, &address, &text))
    return FALSE;

  g_array_append_vals (self->entries, &intern_place (self, text.length > 0 ? text : address)->entry,
                       1);
  return TRUE;
}

/* With -F +srcline, "file.c:12" or "module[address]" follows a frame. */
static gboolean
add_source_line (Reader *self, const char *line)
{
  const char *start = line + strspn (line, " \t"), *colon = strrchr (start, ':');
  g_autofree char *path = NULL;
  HwLocation location;
  HwFrame frame;
  Entry *entry;

  if (start == line || self->entries->len == 0)
    return FALSE;
  if (colon == NULL || !(g_ascii_isdigit (colon[1]) || colon[1] == '?'))
    return strchr (start, '[') != NULL;

  entry = &g_array_index (self->entries, Entry, self->entries->len - 1);
  frame = *(const HwFrame *) hw_builder_get (self->builder, HW_TABLE_FRAMES, entry->frame);
  location =
      *(const HwLocation *) hw_builder_get (self->builder, HW_TABLE_LOCATIONS, frame.location);
  path = g_strndup (start, colon - start);
  location.file = path[0] != '?' ? hw_builder_intern_file (self->builder, path) : HW_NONE;
  location.line = (guint32) g_ascii_strtoull (colon + 1, NULL, 10);
  frame.location = hw_builder_intern_location (self->builder, &location);
  entry->frame = hw_builder_intern_frame (self->builder, &frame);
  return TRUE;
}

static guint32
intern_entries (Reader *self)
{
  guint32 stack = HW_NONE, caller = HW_NONE;

  for (guint i = self->entries->len; i-- > 0;) {
    Entry entry = g_array_index (self->entries, Entry, i);

    if (entry.inlined && caller != HW_NONE)
      entry.frame = hw_import_frame (self->import, get_function (self, entry.frame)->name,
                                     get_function (self, caller)->module, HW_NONE, 0);
    stack = hw_builder_intern_stack (self->builder, stack, entry.frame);
    caller = entry.frame;
  }
  return stack;
}

static guint32
find_metric (Reader *self)
{
  HwSlice event = self->header.event;
  gboolean has_period = self->header.period >= 0;
  gboolean is_clock;

  if (event.length == 0)
    event = has_period ? (HwSlice){ "period", strlen ("period") }
                       : (HwSlice){ "samples", strlen ("samples") };
  if (hw_slice_equal (event, self->event->str))
    return self->metric;

  is_clock = hw_slice_has_prefix (event, "cpu-clock") || hw_slice_has_prefix (event, "task-clock");
  g_string_append_len (g_string_truncate (self->event, 0), event.start, (gssize) event.length);
  self->metric = hw_import_metric (self->import, self->event->str,
                                   is_clock && has_period ? HW_UNIT_NANOSECONDS : HW_UNIT_COUNT);
  return self->metric;
}

/* Counts from the first time in the file, so that samples before it, which have none, join it. */
static gint64
take_time (Reader *self)
{
  if (self->header.has_time) {
    if (!self->has_times)
      self->first_time = self->header.time;
    self->has_times = TRUE;
    self->latest_time = self->header.time;
  }
  return self->latest_time - self->first_time;
}

static void
add_sample (Reader *self)
{
  const HwPerfHeader *header = &self->header;
  guint32 thread = hw_import_thread (self->import, header->pid, header->tid);
  guint32 metric = find_metric (self);
  guint32 sample;

  /* A recording without stacks has the one frame on the header's line. */
  if (self->entries->len == 0 && header->rest.length > 0)
    add_frame (self, header->rest);

  hw_import_count (self->import, HW_TALLY_LINES, 1);
  hw_import_name_thread (self->import, thread, header->command.start,
                         (gssize) header->command.length);
  sample = hw_import_sample (self->import, take_time (self), thread, intern_entries (self));
  hw_import_weigh (self->import, sample, metric,
                   (HwDecimal){ header->period >= 0 ? header->period : 1 });
}

static void
close_sample (Reader *self)
{
  if (!self->open)
    return;

  /* A title that ends in a number parses as a header, but no frame follows it. */
  if (self->entries->len > 0 || self->header.has_time ||
      (is_certain (&self->header) && looks_like_frame (self->header.rest)))
    add_sample (self);
  else
    hw_import_skip_line (self->import, self->header_line, self->header_text->str,
                         self->header_text->len);

  self->open = FALSE;
  g_array_set_size (self->entries, 0);
}

static void
move_slice (HwSlice *slice, const char *from, const char *to)
{
  slice->start = slice->length > 0 ? to + (slice->start - from) : "";
}

static void
open_sample (Reader *self, HwSlice line, const HwPerfHeader *header)
{
  close_sample (self);

  /* Such lines, from the --show options, are not samples. */
  if (hw_slice_has_prefix (header->rest, "PERF_RECORD_")) {
    if (hw_slice_has_prefix (header->rest, LOST_RECORD))
      hw_builder_get_info (self->builder)->lost_samples +=
          (guint32) g_ascii_strtoull (header->rest.start + strlen (LOST_RECORD), NULL, 10);
    return;
  }

  self->open = TRUE;
  self->header = *header;
  self->header_line = hw_input_get_line_number (self->input);
  g_string_append_len (g_string_truncate (self->header_text, 0), line.start, (gssize) line.length);
  move_slice (&self->header.command, line.start, self->header_text->str);
  move_slice (&self->header.event, line.start, self->header_text->str);
  move_slice (&self->header.rest, line.start, self->header_text->str);
}

static void
read_comment (Reader *self, const char *line)
{
  HwInfo *info = hw_builder_get_info (self->builder);

  if (info->command == NULL && g_str_has_prefix (line, COMMAND_COMMENT)) {
    g_autofree char *command = g_utf8_make_valid (line + strlen (COMMAND_COMMENT), -1);

    info->command = g_strsplit (command, " ", -1);
  }
}

static void
read_line (Reader *self, HwSlice line)
{
  gboolean indented = line.start[0] == ' ' || line.start[0] == '\t';
  gboolean is_header;
  HwPerfHeader header;

  if (line.start[0] == '\t' && self->open && add_frame (self, line))
    return;
  if (line.start[0] == '#' && (line.length == 1 || line.start[1] == ' ')) {
    read_comment (self, line.start);
    return;
  }

  /* A header may be indented, and its command may pass for an address, as "dd" does. */
  is_header = hw_perf_parse_header (line, &header);
  if (!(is_header && is_certain (&header)) && self->open && (indented || looks_like_frame (line)) &&
      (add_frame (self, line) || add_source_line (self, line.start)))
    return;

  if (is_header) {
    open_sample (self, line, &header);
    return;
  }
  /* This may be a damaged header, whose frames must not join the sample before. */
  if (!indented)
    close_sample (self);
  hw_import_skip_line (self->import, hw_input_get_line_number (self->input), line.start,
                       line.length);
}

/* It is added last, so that the first event is what the profile shows. */
static void
count_samples (Reader *self)
{
  guint32 n_metrics = hw_builder_count (self->builder, HW_TABLE_METRICS);

  if (n_metrics == HW_MAX_METRICS ||
      hw_import_metric (self->import, "samples", HW_UNIT_COUNT) != n_metrics)
    return;
  for (guint32 i = 0; i < hw_builder_count_samples (self->builder); i++)
    hw_import_weigh (self->import, i, n_metrics, (HwDecimal){ 1 });
}

void
hw_perf_script_read (HwImport *import, HwInput *input)
{
  g_autoptr (GPtrArray) places = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  g_autoptr (GString) header_text = g_string_new (NULL);
  g_autoptr (GString) event = g_string_new (NULL);
  Reader self = {
    .import = import,
    .builder = hw_import_get_builder (import),
    .input = input,
    .places = places,
    .header_text = header_text,
    .entries = entries,
    .event = event,
  };
  HwSlice line;

  while (hw_import_count (import, HW_TALLY_VALUES, 1) &&
         (line.start = hw_input_read_line (input, &line.length)) != NULL) {
    if (G_UNLIKELY (line.length > HW_MAX_NAME_LENGTH || entries->len > HW_MAX_STACK_DEPTH))
      hw_import_refuse (import, line.length > HW_MAX_NAME_LENGTH ? HW_LIMIT_NAME_LENGTH
                                                                 : HW_LIMIT_STACK_DEPTH);
    else if (line.length > 0)
      read_line (&self, line);
  }
  close_sample (&self);
  count_samples (&self);
  hw_index_clear (&self.place_index);
  hw_builder_get_info (self.builder)->untimed = !self.has_times;
}

HwProfile *
hw_perf_script_import (HwInput *input, GError **error)
{
  g_autoptr (HwImport) import = hw_import_new (input, "perf-script");

  hw_perf_script_read (import, input);
  return hw_import_finish (import, error);
}
