/* Takes apart single lines of `perf script`. Results point into the line. Any thread. */
#pragma once

#include <glib.h>

typedef struct {
  const char *start;
  gsize length;
} HwSlice;

/* COMMAND [PID/]TID [[CPU]] [TIME:] [PERIOD] [EVENT:] [REST] */
typedef struct {
  HwSlice command;
  guint32 pid; /* the tid, if the line has only one id */
  guint32 tid;
  gboolean has_time;
  gint64 time;
  gint64 period; /* -1 if absent */
  HwSlice event;
  HwSlice rest;
} HwPerfHeader;

/* SYMBOL[+0xOFFSET] [(MODULE)] */
typedef struct {
  HwSlice symbol;
  HwSlice module;
} HwPerfFrame;

/* A header has a time or an event, or else ends with its ids. */
gboolean hw_perf_parse_header (HwSlice line, HwPerfHeader *header);

/* Splits "ADDRESS PLACE". Returns FALSE if @line does not start with an address. */
gboolean hw_perf_split_address (HwSlice line, HwSlice *address, HwSlice *place);
HwPerfFrame hw_perf_parse_place (HwSlice place);

gboolean hw_slice_equal (HwSlice slice, const char *text);
gboolean hw_slice_has_prefix (HwSlice slice, const char *prefix);
