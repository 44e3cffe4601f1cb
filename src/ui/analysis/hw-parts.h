/* Names what can change in an analysis. */
#pragma once

#include <glib.h>

/* The parts that a view can watch. The results come first. */
typedef enum {
  HW_PART_TREE = 1 << 0, /* with the matches and the diff */
  HW_PART_FUNCTIONS = 1 << 1,
  HW_PART_HOTTEST = 1 << 2,
  HW_PART_CALLERS = 1 << 3,
  HW_PART_TIMELINE = 1 << 4,
  HW_PART_CHART = 1 << 5,
  HW_PART_LINES = 1 << 6,
  HW_PART_SUMMARY = 1 << 7,
  HW_PART_EVENTS = 1 << 8,
  HW_PART_TYPES = 1 << 9,
  HW_PART_COVERAGE = 1 << 10,
  HW_PART_PROCESSES = 1 << 11,
  HW_PART_DISASSEMBLY = 1 << 12,
  HW_PART_FRAMES = 1 << 13,
  HW_PART_HEAP = 1 << 14,
  HW_PART_WAITS = 1 << 15,
  HW_PART_LOCKS = 1 << 16,
  HW_PART_MEMORY = 1 << 17,

  HW_PART_PROFILE = 1 << 24,
  HW_PART_QUERY = 1 << 25,
  HW_PART_SELECTION = 1 << 26,
  HW_PART_ZOOM = 1 << 27,
  HW_PART_SEARCH = 1 << 28,
  HW_PART_OPTIONS = 1 << 29,
  HW_PART_STYLE = 1 << 30, /* light or dark, and contrast */
} HwParts;

typedef void (*HwPartsChanged) (HwParts parts, gpointer user_data);
