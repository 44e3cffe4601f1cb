/* The packets between the recorder and the supervisor, over a SOCK_SEQPACKET pair. */
#pragma once

#include "wire/hw-shared.h"

/* The longest argument or variable that exec() takes. */
#define HW_CONTROL_MAX_TEXT (128 * 1024)
/* The process that is to become the program queues this for the tracer, and gets it back with 0 or
 * an errno. */
#define HW_TRACE_SIGNAL SIGRTMIN

typedef enum {
  /* To the supervisor. The first six carry text, and come before HW_CONTROL_START. */
  HW_CONTROL_PROGRAM,
  HW_CONTROL_ARGUMENT,
  HW_CONTROL_VARIABLE,
  HW_CONTROL_FOLDER,
  HW_CONTROL_INPUT, /* the path of a file */
  HW_CONTROL_SOCKET,
  HW_CONTROL_START,     /* start; with no program, pid is a process to watch, or 0 */
  HW_CONTROL_SET_STATE, /* number is an HwState; stopping is answered with HW_CONTROL_STOPPED */
  HW_CONTROL_SIGNAL,    /* number */
  HW_CONTROL_END_PROGRAM,

  /* To the recorder. */
  HW_CONTROL_STARTED, /* start, with the flags that turned out to hold, and maybe the terminal */
  HW_CONTROL_FAILED,  /* failure */
  HW_CONTROL_PROCESS, /* process, with its memfd and maybe its executable */
  HW_CONTROL_PROCESS_ENDED, /* exit, with only the status, which is -1 if unknown */
  HW_CONTROL_UNRECORDED,    /* unrecorded, again and again until the process ends or has an agent */
  HW_CONTROL_REFUSED,       /* failure: a process could not be given memory */
  HW_CONTROL_USAGE,         /* usage */
  HW_CONTROL_OUTPUT,        /* text, after number bytes that had to be dropped */
  HW_CONTROL_TARGET_EXITED, /* exit */
  HW_CONTROL_ALL_EXITED,    /* exit */
  HW_CONTROL_STOPPED,
  HW_CONTROL_MARK_RING, /* a connection from the process: see hw-mark-ring.h */
} HwControlType;

enum {
  HW_START_CHILDREN = 1 << 0,
  HW_START_CAPTURE = 1 << 1,
  HW_START_IN_JOB = 1 << 2,   /* the recorder is the supervisor's parent, and shares its terminal */
  HW_START_TERMINAL = 1 << 3, /* capture through a terminal, and not through a pipe */
};

typedef enum {
  HW_STEP_PREPARE,
  HW_STEP_FOLDER,
  HW_STEP_INPUT,
  HW_STEP_TRACE,
  HW_STEP_EXEC,
} HwStartStep;

typedef struct {
  uint32_t type; /* HwControlType */
  uint32_t pid;
  uint64_t time; /* nanoseconds of CLOCK_MONOTONIC */
  union {
    uint64_t number;
    struct {
      uint32_t flags;
      uint32_t tracer; /* the process that is to trace the program, or 0 */
      HwSettings settings;
    } start;
    struct {
      uint32_t step; /* HwStartStep */
      int32_t error;
    } failure;
    struct {
      char name[16];
      HwSettings settings; /* its buffers may be smaller than others' */
      uint32_t parent;     /* 0 for the supervisor */
    } process;
    struct {
      char name[16];
      uint64_t since;
      uint64_t first_cpu; /* the process's CPU time by then, or 0 if that is not known */
      uint64_t cpu;
      uint32_t obstacle; /* HwObstacle */
    } unrecorded;
    struct {
      uint64_t target_cpu; /* nanoseconds so far */
      uint64_t system_cpu;
      uint64_t resident;
    } usage;
    struct {
      int32_t status; /* as from wait() */
      uint32_t children_left;
      uint64_t cpu; /* of every descendant that has been waited for */
    } exit;
  };
} HwControl;

typedef struct {
  HwControl control;
  char text[HW_CONTROL_MAX_TEXT + 1];
} HwControlPacket;
