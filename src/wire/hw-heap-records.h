/* The records of a heap snapshot. They hold types, sizes and addresses, and never the contents of
 * an object.
 *
 * The recorder asks by changing HwShared.heap_request. The agent answers in the data ring, with a
 * beginning, the rest in any order, and an end. A refusal has only the end. */
#pragma once

#include "wire/hw-records.h"

/* A request is a count, times two, plus this if no snapshot is wanted after it. */
#define HW_HEAP_REQUEST_IS_LAST 1u

typedef enum {
  HW_HEAP_STEP_READY, /* this is a program of the user's, and it takes requests */
  HW_HEAP_STEP_BEGUN,
  HW_HEAP_STEP_RESTARTED,    /* what came since the beginning is out of date */
  HW_HEAP_STEP_ONLY_STATICS, /* no other roots will come; only just after the beginning */
  /* The rest are ends. */
  HW_HEAP_STEP_DONE,
  HW_HEAP_STEP_OVERFLOWED, /* the ring was full, so only the first objects are there */
  HW_HEAP_STEP_TOO_LARGE,  /* detail is the heap's size */
  HW_HEAP_STEP_FAILED,     /* detail is the runtime's error code, or 0 */
} HwHeapStep;

typedef struct {
  HwRecord record;
  HwU64 time;
  HwU64 detail;     /* unless the step says otherwise, how long the collection took */
  uint32_t step;    /* HwHeapStep */
  uint32_t request; /* the latest that this answers */
} HwHeapStepRecord;

/* HW_RECORD_HEAP_OBJECTS has four varints for each object: its address, size, type and number of
 * references. HW_RECORD_HEAP_REFERENCES has the addresses that those refer to, in the same order.
 * An address is given as the difference from the last in its record, with the sign in bit 0. */
typedef struct {
  HwRecord record;
  uint32_t length;
  uint8_t bytes[];
} HwHeapListRecord;

/* An object's type is twice an announced type's number, or it has this bit, and an
 * HW_RECORD_HEAP_TYPE gives the number later. */
#define HW_HEAP_TYPE_IS_LATE 1u

/* As HW_RECORD_HEAP_TYPE, a late type and its number. As HW_RECORD_HEAP_DEPENDENT, an object and
 * another that lives for as long as it does. */
typedef struct {
  HwRecord record;
  HwU64 key;
  HwU64 value;
} HwHeapPairRecord;

typedef enum {
  HW_HOLDER_UNKNOWN,
  HW_HOLDER_STATIC,
  HW_HOLDER_UNNAMED_STATIC,
  HW_HOLDER_THREAD_STATIC,
  HW_HOLDER_STACK,
  HW_HOLDER_HANDLE,
  HW_HOLDER_PINNED_HANDLE,
  HW_HOLDER_FINALIZER_QUEUE,
  HW_HOLDER_WEAK_TABLE,
  HW_HOLDER_RUNTIME,
  HW_N_HOLDERS
} HwHolder;

/* As HW_RECORD_HEAP_ROOT, the slot at this address holds an object. As HW_RECORD_HEAP_SLOTS, it
 * adds what is known of the roots whose slots are in a range. */
typedef struct {
  HwRecord record;
  HwU64 address;
  HwU64 value;     /* the object, or the range's size */
  uint32_t holder; /* HwHolder */
  uint32_t owner;  /* the number of a static field's type or of a stack frame's method, or 0 */
  char name[];     /* a static field's, or empty; ends with a NUL */
} HwHeapRootRecord;
