/* The rows of a profile's tables.
 *
 * Rows refer to each other by index. Text is an index into the strings, where 0 is the empty
 * string; any other missing reference is HW_NONE. Times are nanoseconds since the recording began.
 * Enumerations are stored in session files, so values are only ever added at the end. */
#pragma once

#include <glib.h>

#define HW_NONE G_MAXUINT32
#define HW_MAX_METRICS 32

/* Made-up functions, of kind HW_CODE_MARKER. */
#define HW_NAME_TRUNCATED "[truncated]"       /* the root of a stack that was cut off */
#define HW_NAME_UNSAMPLED "[unsampled]"       /* time that was used where no sample saw it */
#define HW_NAME_NOT_RECORDED "[not recorded]" /* the time of a process that has no agent */
#define HW_NAME_BUFFER_FULL "[buffer full]"   /* what an exact mode had no room to tell apart */
#define HW_NAME_TOO_DEEP "[too deep]"         /* calls beyond the greatest depth */
#define HW_NAME_NO_ACCESS "[no access]"       /* the time of a process that we may not look into */
/* System time, where the kernel sampler may see only user code. */
#define HW_NAME_KERNEL_NOT_SAMPLED "[kernel, not sampled]"
/* The root of work after an await, where the methods that led to it are not known. */
#define HW_NAME_BROKEN_CHAIN "[broken async chain]"
/* The made-up thread, with id 0, that holds a process's await time. */
#define HW_NAME_AWAITING "[awaiting]"
/* The type of an object in a heap snapshot, if the runtime did not name it. */
#define HW_NAME_UNKNOWN_TYPE "[unknown type]"

typedef guint32 HwString;

typedef enum {
  HW_CODE_UNKNOWN,
  HW_CODE_OWN,             /* the program, and libraries outside the system's folders */
  HW_CODE_LIBRARY,         /* native libraries of the system or of a runtime */
  HW_CODE_MANAGED,         /* the program's .NET or Mono code */
  HW_CODE_MANAGED_LIBRARY, /* the framework's */
  HW_CODE_KERNEL,
  HW_CODE_MARKER,
  HW_CODE_GC, /* made-up frames above a runtime's own work */
  HW_CODE_JIT,
  HW_CODE_PYTHON, /* in each pair, the program's code, and then the language's and its packages' */
  HW_CODE_PYTHON_LIBRARY,
  HW_CODE_JAVASCRIPT,
  HW_CODE_JAVASCRIPT_LIBRARY,
  HW_CODE_JAVA,
  HW_CODE_JAVA_LIBRARY,
  HW_CODE_GO,
  HW_CODE_GO_LIBRARY,
  HW_N_CODE_KINDS
} HwCodeKind;

static inline gboolean
hw_code_kind_is_library (HwCodeKind kind)
{
  return kind == HW_CODE_LIBRARY || kind == HW_CODE_MANAGED_LIBRARY ||
         kind == HW_CODE_PYTHON_LIBRARY || kind == HW_CODE_JAVASCRIPT_LIBRARY ||
         kind == HW_CODE_JAVA_LIBRARY || kind == HW_CODE_GO_LIBRARY;
}

typedef enum {
  HW_SYMBOLS_UNKNOWN,  /* not looked at yet, or imported */
  HW_SYMBOLS_MISSING,  /* the file could not be read, or is not the one that ran */
  HW_SYMBOLS_EXPORTED, /* stripped: only exported functions have names */
  HW_SYMBOLS_NAMES,
  HW_SYMBOLS_LINES,
  HW_N_SYMBOL_LEVELS
} HwSymbolLevel;

typedef struct {
  HwString name; /* the short form: "libc.so.6" */
  HwString path;
  HwString build_id; /* hexadecimal */
  guint32 kind;      /* HwCodeKind */
  guint32 symbols;   /* HwSymbolLevel */
} HwModule;

/* In place of a digest: the file was already newer than the code that was built from it. */
#define HW_DIGEST_CHANGED "changed"

typedef struct {
  HwString path;   /* absolute, unless the compiler was told to hide the folder it ran in */
  HwString digest; /* SHA-256 when recorded, in hexadecimal; HW_DIGEST_CHANGED; or 0 if unknown */
} HwSourceFile;

typedef struct {
  HwString name;
  HwString signature; /* a longer form for the details, such as one with a return type */
  guint32 module;     /* may be HW_NONE */
  guint32 file;       /* where it is declared; may be HW_NONE */
  guint32 line;       /* 0 if unknown */
  guint32 kind;       /* HwCodeKind */

  /* What tells a .NET or Mono method from its namesakes: see hw-function-names.h. Otherwise 0. */
  HwString plain_name;
  HwString parameters; /* their types: "(int, string)" */
  HwString lambda;     /* which of the method's lambdas it is, as the compiler counts them: "2" */
  HwString instance;   /* the type arguments that its code was compiled for: "T = System.Int32" */
} HwFunction;

/* A place in a function. Inlined code has one for each level. */
typedef struct {
  guint32 function;
  guint32 file;      /* may be HW_NONE */
  guint32 line;      /* 0 if unknown */
  guint32 caller;    /* the lower-numbered location it is inlined into, or HW_NONE */
  guint32 last_line; /* if the code may be from any line up to this one; otherwise 0 */
} HwLocation;

/* A place in machine code. It keeps its address, so it can be named again. In an assembly, the low
 * half of the offset is a method's token, and the high half its IL offset plus one, or 0. */
typedef struct {
  guint64 offset;   /* the address as the module's ELF file numbers it; 0 if there is none */
  guint32 module;   /* may be HW_NONE */
  guint32 location; /* the innermost one; never HW_NONE */
} HwFrame;

typedef struct {
  guint32 parent; /* a lower-numbered stack, or HW_NONE for a root */
  guint32 frame;
} HwStack;

typedef enum {
  HW_FATE_UNKNOWN, /* so are its start and end, as in an import */
  HW_FATE_RUNNING,
  HW_FATE_ENDED, /* nobody told how */
  HW_FATE_EXITED,
  HW_FATE_KILLED,
  HW_FATE_REPLACED, /* by exec() */
  HW_N_FATES
} HwFate;

/* It comes before each word of a process's command, and starts no other string. So an export can
 * leave out every command, even one that no row refers to any longer. */
#define HW_WORD_MARK '\x1f'

/* One program in one process: exec() starts a new row with the same pid. */
typedef struct {
  guint32 pid;
  HwString name;
  guint32 parent;   /* a pid, or 0 if it is unknown or Hotwick's */
  HwString command; /* 0 if unknown */
  gint64 start;
  gint64 end;     /* only once it has ended */
  guint32 fate;   /* HwFate */
  guint32 status; /* that it exited with, or the signal that killed it */
} HwProcessInfo;

typedef struct {
  gint64 start;
  gint64 end; /* -1 if it outlived the recording */
  guint32 process;
  guint32 tid;
  HwString name;
  guint32 reserved;
} HwThread;

typedef enum {
  HW_UNIT_COUNT,
  HW_UNIT_NANOSECONDS,
  HW_UNIT_BYTES,
  HW_N_UNITS
} HwUnit;

/* A kind of weight. The first is the one shown by default. */
typedef struct {
  HwString name;    /* as --metric takes it: "cpu", "samples", or an imported event's name */
  guint32 unit;     /* HwUnit */
  guint32 decimals; /* a weight of 175 with 2 decimals is 1.75 units */
} HwMetric;

/* Why a thread was off the processor, for the whole of a sample's wall-clock time. */
typedef enum {
  HW_WAIT_NONE, /* it ran; also, any sample of a profile that has no reasons */
  HW_WAIT_LOCK,
  HW_WAIT_CONDITION,
  HW_WAIT_SLEEP,
  HW_WAIT_IO,
  HW_WAIT_CHILD,
  HW_WAIT_PROCESSOR,
  HW_WAIT_OTHER,
  HW_N_WAIT_REASONS
} HwWaitReason;

typedef enum {
  HW_LOCK_UNKNOWN,
  HW_LOCK_OWNERLESS, /* it does not record who holds it */
  HW_LOCK_MUTEX,
  HW_LOCK_READ_WRITE, /* it records only a writer */
  HW_LOCK_MONITOR,    /* these two are .NET's */
  HW_LOCK_MANAGED,
  HW_N_LOCK_KINDS
} HwLockKind;

/* A lock that a thread has waited for. */
typedef struct {
  guint64 address; /* for .NET, the runtime's number for it */
  guint32 process;
  guint32 kind;  /* HwLockKind */
  HwString name; /* of the variable that it is in, or 0 */
  guint32 reserved;
} HwLockInfo;

/* A stretch in which one thread waited for a lock, and its holder stayed in one place. It repeats
 * a sample whose reason is HW_WAIT_LOCK. */
typedef struct {
  gint64 start;
  gint64 end;
  guint32 lock;
  guint32 thread;
  guint32 stack;
  guint32 holder;       /* a thread, or HW_NONE if it is not known */
  guint32 holder_stack; /* may be HW_NONE */
  guint32 n_begun;      /* the waits that began in it */
  guint32 is_deadlock;  /* the holders lead back to the thread */
  guint32 reserved;
} HwLockWait;

/* Something that happened on a thread, such as a collection. An instant has end == start. */
typedef struct {
  gint64 start;
  gint64 end;
  guint32 thread;    /* may be HW_NONE */
  guint32 stack;     /* may be HW_NONE */
  HwString category; /* as --events takes it: "jit", "gc" */
  HwString name;
  HwString detail;    /* of a collection, its reason; of a mark, its message */
  HwString group;     /* of a mark: "gtk" */
  gint64 size_before; /* the bytes of the heap around a collection; otherwise 0 */
  gint64 size_after;
} HwSpan;

typedef enum {
  HW_COUNTER_TARGET_CPU,   /* thousandths of one processor, since the last reading */
  HW_COUNTER_SYSTEM_CPU,   /* the same, for the whole machine */
  HW_COUNTER_RESIDENT,     /* bytes */
  HW_COUNTER_HEAP,         /* bytes */
  HW_COUNTER_UNKNOWN,      /* one of a later release, which nothing shows */
  HW_COUNTER_MANAGED_HEAP, /* bytes, before and after each collection */
  HW_COUNTER_POOL_QUEUE,   /* the work items that wait for a thread of the pool */
  HW_COUNTER_POOL_THREADS,
  HW_N_COUNTERS
} HwCounter;

/* One counter's readings are in time order. */
typedef struct {
  gint64 time;
  gint64 value;
  guint32 counter; /* HwCounter */
  guint32 reserved;
} HwReading;

/* A counter that a program has defined for itself. */
typedef struct {
  guint32 process;
  HwString group;
  HwString name;
  HwString description;
} HwMarkCounter;

/* It holds until the counter's next. They are in no particular order of time. */
typedef struct {
  gint64 time;
  double value; /* finite */
  guint32 counter;
  guint32 reserved;
} HwMarkReading;

typedef enum {
  HW_MESSAGE_INFO,
  HW_MESSAGE_WARNING, /* something the reader of the profile must know */
  HW_N_MESSAGE_LEVELS
} HwMessageLevel;

typedef struct {
  gint64 time;
  guint32 level; /* HwMessageLevel */
  HwString text;
} HwMessage;

/* In a heap snapshot, an object's number counts from the snapshot's first object. */
typedef struct {
  gint64 size;
  HwString type;
  guint32 n_references; /* they follow those of the object before */
} HwHeapObject;

typedef struct {
  guint32 object; /* the number of the one that it leads to */
} HwHeapReference;

typedef enum {
  HW_HEAP_ROOT_OTHER,
  HW_HEAP_ROOT_STATIC,    /* a static field */
  HW_HEAP_ROOT_STACK,     /* a local variable or a register */
  HW_HEAP_ROOT_HANDLE,    /* a strong or pinning handle */
  HW_HEAP_ROOT_FINALIZER, /* the queue of objects that wait to be finalized */
  HW_N_HEAP_ROOT_KINDS
} HwHeapRootKind;

typedef struct {
  guint32 object; /* its number */
  guint32 kind;   /* HwHeapRootKind */
  HwString name;  /* such as the static field's; may be 0 */
} HwHeapRoot;

/* A managed heap at one moment, as a range of each of the three tables above. */
typedef struct {
  gint64 time;
  gint64 pause;     /* for how long it stopped the program; 0 if unknown */
  guint32 process;  /* may be HW_NONE */
  HwString partial; /* why part of the heap is missing; 0 if none is */
  guint32 first_object, n_objects;
  guint32 first_reference, n_references;
  guint32 first_root, n_roots;
} HwHeapSnapshot;

/* X (id, member, row type) for every table of rows, in an order where references point upward or
 * within a table. */
#define HW_TABLES(X)                                                                               \
  X (MODULES, modules, HwModule)                                                                   \
  X (FILES, files, HwSourceFile)                                                                   \
  X (FUNCTIONS, functions, HwFunction)                                                             \
  X (LOCATIONS, locations, HwLocation)                                                             \
  X (FRAMES, frames, HwFrame)                                                                      \
  X (STACKS, stacks, HwStack)                                                                      \
  X (PROCESSES, processes, HwProcessInfo)                                                          \
  X (THREADS, threads, HwThread)                                                                   \
  X (METRICS, metrics, HwMetric)                                                                   \
  X (SPANS, spans, HwSpan)                                                                         \
  X (LOCKS, locks, HwLockInfo)                                                                     \
  X (LOCK_WAITS, lock_waits, HwLockWait)                                                           \
  X (READINGS, readings, HwReading)                                                                \
  X (MARK_COUNTERS, mark_counters, HwMarkCounter)                                                  \
  X (MARK_READINGS, mark_readings, HwMarkReading)                                                  \
  X (HEAP_OBJECTS, heap_objects, HwHeapObject)                                                     \
  X (HEAP_REFERENCES, heap_references, HwHeapReference)                                            \
  X (HEAP_ROOTS, heap_roots, HwHeapRoot)                                                           \
  X (HEAP_SNAPSHOTS, heap_snapshots, HwHeapSnapshot)                                               \
  X (MESSAGES, messages, HwMessage)

typedef enum {
#define HW_TABLE_ID(id, member, Row) HW_TABLE_##id,
  HW_TABLES (HW_TABLE_ID)
#undef HW_TABLE_ID
  HW_N_TABLES
} HwTable;
