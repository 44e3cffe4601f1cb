/* The grammar of `perf script`, a line at a time. Results point into the line. Any thread.
 *
 * -F chooses fields, but their order and their widths are fixed. A sample starts with a header:
 *
 *   COMMAND  PID/TID  [CPU]  MISC  DATE CLOCK  TIME:  PERIOD  EVENT:  REST
 *
 * Any of these may be missing. Most are known by their form, and bare numbers by their width: 5 to
 * 7 for an id, 10 for a period, and 16 after a blank of its own for an address. REST has flags, a
 * tracepoint's text or facts about the data. Then comes either one frame on the same line, or a
 * line for each frame. Registers and instructions trail the last frame. */
#pragma once

#include "engine/formats/perf/hw-slice.h"

typedef enum {
  HW_PERF_ID_NONE,
  HW_PERF_ID_DOUBTFUL, /* it is not padded, so it may be the end of a command such as "pool 7" */
  HW_PERF_ID_CERTAIN,
} HwPerfId;

typedef struct {
  HwSlice command;
  HwPerfId id;
  guint32 pid; /* the tid, if the line has only one id */
  guint32 tid;
  gboolean has_time;
  gint64 time;
  gint64 period; /* -1 if absent */
  HwSlice event;
  HwSlice rest;
  HwSlice frame;     /* the part of REST that is an address and a place, if any */
  gboolean is_exact; /* that address has perf's width */
} HwPerfHeader;

/* SYMBOL[+0xOFFSET] [(MODULE)] */
typedef struct {
  HwSlice symbol;
  HwSlice offset; /* hexadecimal */
  HwSlice module;
} HwPerfPlace;

/* FILE:LINE [(inlined)], below a frame. */
typedef struct {
  HwSlice file; /* empty if perf does not know it */
  guint32 line;
  gboolean inlined;
} HwPerfSource;

/* Nearly any line passes for a command, so see what the header has. Without @has_ids, a bare number
 * is part of the command. Returns FALSE if the line is too long for a header, or is damaged. */
gboolean hw_perf_parse_header (HwSlice line, gboolean has_ids, HwPerfHeader *header);
/* Whether it has a field that no other kind of line has. */
gboolean hw_perf_header_is_certain (const HwPerfHeader *header);

/* Splits "ADDRESS PLACE". Returns FALSE if @line does not start with an address. */
gboolean hw_perf_split_address (HwSlice line, HwSlice *address, HwSlice *place);
HwPerfPlace hw_perf_parse_place (HwSlice text);
/* Whether @line is an address and a place whose module is a path, or is in brackets. */
gboolean hw_perf_is_whole_frame (HwSlice line);
gboolean hw_perf_parse_source (HwSlice line, HwPerfSource *source);
/* Whether @line only adds registers, instructions, branches or source text to a sample. */
gboolean hw_perf_is_trailer (HwSlice line);
