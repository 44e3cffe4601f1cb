/* The ring in which Sysprof's collector puts one thread's marks and counters.
 *
 * It is a sealed memfd: this header in one page, then a body of HwMarkRecords that wrap round. The
 * agent makes it, and sends it to the socket whose name is the supervisor's and HW_MARK_SOCKET_END,
 * with the thread's id. The collector is told that there is always room, so it never waits, and
 * overwrites what was not read in time. The agent counts the records, and the recorder works out
 * from that which are safe to read and how many it missed. */
#pragma once

#include "wire/hw-ring.h"

#define HW_MARK_SOCKET_END "-marks"
#define HW_MARK_HEADER_SIZE 4096u
/* A body's size is a power of two. Each of its segments is longer than any two records. */
#define HW_MARK_MIN_BODY (1u << 20)
#define HW_MARK_MAX_BODY (64u << 20)
#define HW_MARK_N_SEGMENTS 8

/* The start of a record, and how many came before it. Neither wraps round. */
typedef struct {
  HwU64 position;
  HwU64 n_records;
} HwMarkPlace;

typedef struct {
  /* The collector's. */
  uint32_t head;
  uint32_t tail; /* where its next record goes */
  uint32_t offset;
  uint32_t size;

  /* The agent's. @latest is at the tail, or one record short of it. */
  HwMarkPlace latest;
  HwMarkPlace segments[HW_MARK_N_SEGMENTS]; /* the first record in each */
} HwMarkHeader;

typedef enum {
  HW_MARK_DEFINE_COUNTERS = 8, /* HwCountersRecord of HwCounterDefinition */
  HW_MARK_SET_COUNTERS = 9,    /* HwCountersRecord of HwCounterValues */
  HW_MARK_SPAN = 10,           /* HwMarkSpanRecord */
  HW_MARK_THREAD_END = 255,
} HwMarkType;

typedef struct {
  uint16_t size; /* a multiple of 8 */
  int16_t cpu;
  int32_t pid;
  HwU64 time; /* nanoseconds of CLOCK_MONOTONIC */
  uint8_t type;
  uint8_t padding[7];
} HwMarkRecord;

typedef struct {
  HwMarkRecord record;
  HwU64 duration;
  char group[24];
  char name[40];
  char message[];
} HwMarkSpanRecord;

typedef struct {
  HwMarkRecord record;
  uint16_t n_items; /* they follow */
  uint8_t padding[6];
} HwCountersRecord;

typedef struct {
  char group[32];
  char name[32];
  char description[52];
  uint32_t id : 24;
  uint32_t is_double : 8;
  HwU64 value;
} HwCounterDefinition;

typedef struct {
  uint32_t ids[8]; /* 0 where there is none */
  HwU64 values[8];
} HwCounterValues;

_Static_assert(sizeof (HwMarkSpanRecord) == 96 && sizeof (HwCountersRecord) == 32 &&
                   sizeof (HwCounterDefinition) == 128 && sizeof (HwCounterValues) == 96,
               "These are not Sysprof's records");
