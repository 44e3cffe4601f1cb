/* The record that names a place in JavaScript. */
#pragma once

#include "wire/hw-records.h"

/* In place of a module's number in an HwFrameWord, whose offset is then the number of a place.
 * One of more than 32 bits is the address of code whose place could not be read. */
#define HW_FRAME_JS_MODULE (HW_FRAME_MAX_MODULE - 16)

/* The numbers of places. These two need no record. */
enum {
  HW_JS_PLACE_UNKNOWN,
  HW_JS_PLACE_WASM,
  HW_JS_FIRST_PLACE,
};

/* In place of a function's start. */
#define HW_JS_BUILT_IN (-1)
#define HW_JS_NO_START (-2)

typedef struct {
  uint32_t caller; /* the earlier place that it is inlined into, or 0 */
  int32_t start;   /* of the function in its script's text */
  uint32_t first_line;
  uint32_t line; /* either may be 0 */
} HwJsPlace;

/* In the log. One place may be announced under several numbers. */
typedef struct {
  HwRecord record;
  uint32_t id;
  HwJsPlace place;
  char text[]; /* the function's name and the script's, each with a NUL, and either maybe empty */
} HwJsPlaceRecord;
