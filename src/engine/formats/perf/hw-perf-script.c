#include "engine/formats/perf/hw-perf.h"

#include "engine/formats/hw-pairs.h"
#include "engine/formats/perf/hw-perf-frames.h"
#include "engine/formats/perf/hw-perf-layout.h"
#include "engine/formats/perf/hw-perf-metrics.h"

#include <string.h>

#define COMMAND_COMMENT "# cmdline : "
#define LOST_RECORD "PERF_RECORD_LOST lost "
#define MAX_KERNEL_COMMAND 15

typedef struct {
  HwImport *import;
  HwBuilder *builder;
  HwInput *input;
  HwPerfLayout layout;
  HwPerfFrames *frames;
  HwPairs commands; /* that have no id */
  gboolean has_times;
  gint64 first_time, latest_time;

  /* The sample in hand. */
  gboolean open;
  HwPerfHeader header; /* points into header_text */
  GString *header_text;
  guint64 header_line;

  GString *event;
  guint32 metric;
  HwPerfMetrics metrics;
} Reader;

gboolean
hw_perf_script_sniff (const char *head, gsize length)
{
  return hw_perf_layout_find (head).is_perf;
}

static guint32
find_metric (Reader *self)
{
  HwSlice event = self->header.event;
  gboolean has_period = self->header.period >= 0;

  if (event.length == 0)
    event = has_period ? (HwSlice){ "period", strlen ("period") }
                       : (HwSlice){ "samples", strlen ("samples") };
  if (hw_slice_equal (event, self->event->str))
    return self->metric;

  g_string_append_len (g_string_truncate (self->event, 0), event.start, (gssize) event.length);
  self->metric = hw_perf_metrics_intern (&self->metrics, self->event->str, has_period);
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

/* Without ids, each command stands for a thread. */
static guint32
find_thread (Reader *self)
{
  const HwPerfHeader *header = &self->header;
  guint32 id = 0;

  if (header->id != HW_PERF_ID_NONE)
    return hw_import_thread (self->import, header->pid, header->tid);
  if (header->command.length > 0)
    id = HW_FIRST_MADE_UP_ID +
         hw_pairs_intern (&self->commands,
                          hw_builder_intern_string (self->builder, header->command.start,
                                                    (gssize) header->command.length),
                          0);
  return hw_import_thread (self->import, id, id);
}

/* A recording without stacks has the one frame on the header's line. */
static gboolean
has_frames (Reader *self)
{
  HwSlice address, place;

  if (hw_perf_frames_count (self->frames) == 0 && self->header.frame.length > 0 &&
      hw_perf_split_address (self->header.frame, &address, &place))
    hw_perf_frames_add (self->frames, address, place);
  return hw_perf_frames_count (self->frames) > 0;
}

static void
add_sample (Reader *self)
{
  const HwPerfHeader *header = &self->header;
  guint32 thread = find_thread (self);
  guint32 metric = find_metric (self);
  guint32 sample = hw_import_sample (self->import, take_time (self), thread,
                                     hw_perf_frames_take_stack (self->frames));

  hw_import_count (self->import, HW_IMPORT_LINES, 1);
  hw_import_name_thread (self->import, thread, header->command.start,
                         (gssize) header->command.length);
  hw_perf_metrics_weigh (&self->metrics, sample, metric, header->period >= 0 ? header->period : 1);
}

/* A title passes for a header too, but no frame follows it, and it is not like the file's others.
 */
static gboolean
is_sample_without_frames (Reader *self)
{
  const HwPerfHeader *header = &self->header;
  gboolean has_id = header->id != HW_PERF_ID_NONE;

  if (header->has_time)
    return TRUE;
  if (has_id != self->layout.has_ids || header->command.length > MAX_KERNEL_COMMAND)
    return FALSE;
  if (header->event.length > 0)
    return has_id || header->period >= 0 || hw_builder_count_samples (self->builder) > 0;
  return self->layout.headers == HW_PERF_HEADERS_BARE && self->layout.has_stacks &&
         hw_builder_count_samples (self->builder) > 0;
}

static void
close_sample (Reader *self)
{
  if (!self->open)
    return;

  if (has_frames (self) || is_sample_without_frames (self))
    add_sample (self);
  else
    hw_import_skip_line (self->import, self->header_line, self->header_text->str,
                         self->header_text->len);
  self->open = FALSE;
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
  /* A tracepoint's text may end in a number as wide as a period. */
  if (!hw_perf_header_is_certain (header) && !self->layout.has_bare_periods)
    self->header.period = -1;
  self->header_line = hw_input_get_line_number (self->input);
  g_string_append_len (g_string_truncate (self->header_text, 0), line.start, (gssize) line.length);
  move_slice (&self->header.command, line.start, self->header_text->str);
  move_slice (&self->header.event, line.start, self->header_text->str);
  move_slice (&self->header.rest, line.start, self->header_text->str);
  move_slice (&self->header.frame, line.start, self->header_text->str);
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

static gboolean
read_stack_frame (Reader *self, HwSlice line)
{
  HwSlice address, place;

  if (!hw_perf_split_address (line, &address, &place))
    return FALSE;
  /* -F +brstackinsn lists instructions in the same way. */
  if (address.start[address.length] == '\t' && hw_perf_is_trailer (line))
    return TRUE;

  if (self->layout.headers == HW_PERF_HEADERS_NONE &&
      (!self->open || self->header_text->len > 0 || !self->layout.has_stacks))
    open_sample (self, (HwSlice){ "", 0 }, &(HwPerfHeader){ .period = -1 });
  if (self->open)
    hw_perf_frames_add (self->frames, address, place);
  return self->open;
}

/* In text that has lost its tabs, a command may pass for an address, as "dd" does. */
static gboolean
is_untabbed_frame (Reader *self, HwSlice line, const HwPerfHeader *header)
{
  if (self->layout.headers == HW_PERF_HEADERS_NONE)
    return self->layout.has_stacks && !self->layout.has_tabs;
  if (header != NULL && header->is_exact && header->command.length + header->id > 0)
    return FALSE;
  return hw_perf_is_whole_frame (line) ||
         (!self->layout.has_tabs && line.start[0] == ' ' &&
          (self->layout.headers == HW_PERF_HEADERS_CERTAIN ||
           (header != NULL && header->is_exact && header->period < 0)));
}

/* Reads a line that belongs to the sample in hand. @header is what it would be otherwise, or NULL.
 */
static gboolean
read_addition (Reader *self, HwSlice line, const HwPerfHeader *header)
{
  gboolean has_address = header != NULL && header->is_exact;
  HwPerfSource source;

  if (self->open && !(has_address && !self->layout.has_stacks) && hw_perf_is_trailer (line))
    return TRUE;
  if (is_untabbed_frame (self, line, header) && read_stack_frame (self, line))
    return TRUE;
  if (!self->open || has_address || !hw_perf_parse_source (line, &source) || !has_frames (self))
    return FALSE;

  hw_perf_frames_set_source (self->frames, &source);
  return TRUE;
}

static gboolean
fits_layout (Reader *self, const HwPerfHeader *header)
{
  return hw_perf_header_is_certain (header) || header->is_exact ||
         self->layout.headers == HW_PERF_HEADERS_BARE ||
         (self->layout.headers == HW_PERF_HEADERS_CERTAIN && header->id != HW_PERF_ID_NONE);
}

static void
read_line (Reader *self, HwSlice line)
{
  gboolean is_header;
  HwPerfHeader header;

  if (line.start[0] == '\t' && read_stack_frame (self, line))
    return;
  if (hw_perf_is_comment (line)) {
    read_comment (self, line.start);
    return;
  }

  is_header = line.start[0] != '\t' && line.start[0] != '|' &&
              hw_perf_parse_header (line, self->layout.has_ids, &header);
  if (!(is_header && hw_perf_header_is_certain (&header)) &&
      read_addition (self, line, is_header ? &header : NULL))
    return;
  if (is_header &&
      (fits_layout (self, &header) || hw_slice_has_prefix (header.rest, "PERF_RECORD_"))) {
    open_sample (self, line, &header);
    return;
  }

  /* This may be a damaged header, whose frames must not join the sample before. */
  if (line.start[0] != ' ' && line.start[0] != '\t')
    close_sample (self);
  hw_import_skip_line (self->import, hw_input_get_line_number (self->input), line.start,
                       line.length);
}

HwProfile *
hw_perf_script_import (HwInput *input, GError **error)
{
  g_autoptr (HwImport) import = hw_import_new (input, "perf-script");
  g_autoptr (HwPerfFrames) frames = hw_perf_frames_new (import);
  g_autoptr (GString) header_text = g_string_new (NULL);
  g_autoptr (GString) event = g_string_new (NULL);
  HwSlice line;
  Reader self = {
    .import = import,
    .builder = hw_import_get_builder (import),
    .input = input,
    .layout = hw_perf_layout_find (hw_input_peek (input, HW_SNIFF_SIZE, &line.length)),
    .frames = frames,
    .header_text = header_text,
    .event = event,
    .metrics = { import },
  };

  while (hw_import_count (import, HW_IMPORT_VALUES, 1) &&
         (line.start = hw_input_read_line (input, &line.length)) != NULL) {
    if (G_UNLIKELY (line.length > HW_MAX_NAME_LENGTH))
      hw_import_refuse (import, HW_LIMIT_NAME_LENGTH);
    else if (G_UNLIKELY (hw_perf_frames_count (frames) > HW_MAX_STACK_DEPTH))
      hw_import_refuse (import, HW_LIMIT_STACK_DEPTH);
    else if (line.length > 0)
      read_line (&self, line);
    else if (self.layout.headers == HW_PERF_HEADERS_NONE && self.layout.has_stacks)
      close_sample (&self);
  }
  close_sample (&self);
  hw_perf_metrics_finish (&self.metrics);
  hw_perf_frames_settle (frames);
  hw_pairs_clear (&self.commands);
  hw_builder_get_info (self.builder)->untimed = !self.has_times;
  return hw_import_finish (import, error);
}
