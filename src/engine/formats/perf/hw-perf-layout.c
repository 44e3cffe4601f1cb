#include "engine/formats/perf/hw-perf-layout.h"

#include <string.h>

/* A frame is this wide on a line of its own, and wider in a stack whose tabs became spaces. */
#define LONE_ADDRESS_WIDTH 17

typedef struct {
  gboolean has_proof; /* of being perf's */
  gsize n_certain, n_bare, n_frames, n_tabbed, n_indented, n_other, n_bare_periods;
  gsize n_ids[HW_PERF_ID_CERTAIN + 1];

  /* The line before, if it is a header only when a frame follows. */
  gboolean has_candidate;
  HwPerfHeader candidate;
} Survey;

static void
count_header (Survey *self, const HwPerfHeader *header)
{
  *(hw_perf_header_is_certain (header) ? &self->n_certain : &self->n_bare) += 1;
  self->n_ids[header->id]++;
  self->n_bare_periods += !hw_perf_header_is_certain (header) && header->period >= 0;
}

static void
count_frame (Survey *self, HwSlice line, gboolean is_exact)
{
  const HwPerfHeader *header = &self->candidate;
  gboolean is_plain = line.start[0] == '\t' || hw_perf_is_whole_frame (line);
  gboolean has_fields = hw_perf_header_is_certain (header) || header->id != HW_PERF_ID_NONE;

  if (self->has_candidate && (is_exact || hw_perf_is_whole_frame (line) || has_fields)) {
    self->n_other--;
    count_header (self, header);
    self->has_proof |= is_plain && has_fields;
  }
  self->has_candidate = FALSE;
  self->n_tabbed += line.start[0] == '\t';
  self->n_frames += is_exact || hw_perf_is_whole_frame (line);
}

static gboolean
is_whole_sample (const HwPerfHeader *header)
{
  if (header->has_time)
    return header->event.length > 0 || header->frame.length > 0;
  return header->is_exact || (header->event.length > 0 &&
                              (hw_perf_is_whole_frame (header->frame) ||
                               (header->rest.length == 0 &&
                                (header->period >= 0 || header->id == HW_PERF_ID_CERTAIN))));
}

static void
count_line (Survey *self, HwSlice line)
{
  HwPerfHeader header;
  gboolean is_header = hw_perf_parse_header (line, TRUE, &header) &&
                       memchr (header.command.start, ';', header.command.length) == NULL;
  HwSlice address, place;
  HwPerfSource source;

  if (!(is_header && hw_perf_header_is_certain (&header)) &&
      hw_perf_split_address (line, &address, &place)) {
    gsize width = address.start + address.length - line.start;

    if (line.start[0] == '\t' || width >= LONE_ADDRESS_WIDTH ||
        (hw_perf_is_whole_frame (line) && !(is_header && header.is_exact))) {
      self->n_indented += width > LONE_ADDRESS_WIDTH;
      count_frame (self, line, width >= LONE_ADDRESS_WIDTH && is_header && header.is_exact);
      return;
    }
  }

  self->has_candidate = FALSE;
  if (is_header && is_whole_sample (&header)) {
    count_header (self, &header);
    self->has_proof |= header.has_time && hw_perf_is_whole_frame (header.frame);
  } else if ((is_header && hw_perf_header_is_certain (&header)) ||
             self->n_frames + self->n_bare + self->n_certain == 0 ||
             !(hw_perf_is_trailer (line) || hw_perf_parse_source (line, &source))) {
    self->n_other++;
    self->has_candidate = is_header;
    self->candidate = header;
  }
}

static HwPerfHeaders
choose_headers (const Survey *self, gboolean has_gaps)
{
  /* A title above samples that have no headers passes for the first one's. */
  if (self->n_certain == 0 &&
      (self->n_bare == 0 || (self->n_bare == 1 && self->n_frames > 1 &&
                             (has_gaps || self->n_tabbed + self->n_indented == 0))))
    return HW_PERF_HEADERS_NONE;
  return self->n_certain > 0 && self->n_certain >= self->n_bare ? HW_PERF_HEADERS_CERTAIN
                                                                : HW_PERF_HEADERS_BARE;
}

HwPerfLayout
hw_perf_layout_find (const char *head)
{
  gboolean has_gaps = FALSE;
  Survey self = { 0 };
  gsize n_blank = 0;
  HwSlice line;

  for (const char *text = head; *text != '\0'; text += line.length + (text[line.length] != '\0')) {
    gsize n_frames = self.n_frames;

    text += text[0] == '\n' && text > head && text[-1] == '\r';
    line = (HwSlice){ text, strcspn (text, "\r\n") };
    if (strspn (text, " \t") >= line.length) {
      n_blank++;
      continue;
    }

    self.has_proof |= hw_slice_has_prefix (line, "# perf version :");
    if (!hw_perf_is_comment (line)) {
      gboolean follows_frame = n_frames > 0 && !self.has_candidate;

      count_line (&self, line);
      /* perf leaves two lines empty between stacks that have no header. */
      has_gaps |= follows_frame && self.n_frames > n_frames && n_blank > 1;
    }
    n_blank = 0;
  }

  return (HwPerfLayout){
    .is_perf = self.has_proof || self.n_certain > 2 ||
               self.n_certain + self.n_bare + self.n_frames >= MAX (self.n_other, 1),
    .headers = choose_headers (&self, has_gaps),
    .has_ids = self.n_ids[HW_PERF_ID_NONE] <= self.n_ids[HW_PERF_ID_CERTAIN],
    .has_bare_periods = self.n_bare_periods * 2 > self.n_bare,
    .has_tabs = self.n_tabbed > 0,
    .has_stacks = self.n_tabbed > 0 || (self.n_indented > 0 && has_gaps),
  };
}
