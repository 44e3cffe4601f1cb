/* The target for the memory that a running program shares. */

#include "engine/recording/hw-source.h"
#include "engine/sources/agent/hw-agent-reader.h"
#include "fuzz/hw-fuzz-profile.h"
#include "store/hw-test-random.h"
#include "wire/hw-alloc-area.h"
#include "wire/hw-async-records.h"
#include "wire/hw-call-nodes.h"
#include "wire/hw-event-records.h"
#include "wire/hw-heap-records.h"
#include "wire/hw-managed-records.h"
#include "wire/hw-records.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

extern HwSourceNew hw_calls_source_new;

#define AREA_SIZE 16384
#define ORIGIN (8 * HW_SECOND)
#define TIME (ORIGIN + HW_MILLISECOND)
#define N_MODES 7

/* An input is a byte for the mode, a byte for the analysis, and then steps that each start with a
 * Step. */
typedef enum {
  STEP_LOG,  /* a record, whose type is the argument */
  STEP_DATA, /* the same, in the data ring */
  STEP_DRAIN,
  STEP_WRITE_CALLS, /* bytes, at the offset that the argument gives */
  STEP_WRITE_ALLOC,
  STEP_WRITE_HEADER,
  STEP_WRITE_RING,
  N_STEPS
} StepKind;

typedef struct {
  guint8 kind;
  guint8 size; /* in 8-byte words */
  guint16 argument;
} Step;

static void
write_record (const HwRing *ring, guint32 type, const guint8 *bytes, gsize size)
{
  HwRecord *record = hw_ring_reserve (ring, sizeof *record + size);
  guint8 *body = (guint8 *) record;

  if (record == NULL || body + sizeof *record + size > ring->bytes + ring->size)
    return;

  /* Paths stay within the working folder. */
  for (gsize i = 0; i < size; i++) {
    gboolean has_path = type == HW_RECORD_MODULE || type == HW_RECORD_ASSEMBLY;

    body[sizeof *record + i] = has_path && bytes[i] == '/' ? '_' : bytes[i];
  }
  hw_ring_commit (record, type);
}

static void
write_area (gpointer area, Step step, const guint8 *bytes, gsize size)
{
  gsize offset = step.argument % AREA_SIZE;

  memcpy ((guint8 *) area + offset, bytes, MIN (size, AREA_SIZE - offset));
}

static void
take_step (HwRecording *recording, HwAgentReader *reader, HwRecord *scratch, Step step,
           const guint8 *bytes, gsize size)
{
  HwAgentMemory *memory = hw_agent_reader_get_memory (reader);
  HwRing *ring = step.kind % N_STEPS == STEP_LOG ? &memory->log : &memory->data;

  switch (step.kind % N_STEPS) {
  case STEP_LOG:
  case STEP_DATA:
    write_record (ring, step.argument, bytes, size);
    break;
  case STEP_DRAIN:
    /* A second passes, so that a snapshot is due. */
    recording->origin = MAX (recording->origin - HW_SECOND, 0);
    hw_agent_reader_drain (reader, scratch);
    break;
  case STEP_WRITE_CALLS:
    write_area (hw_shared_get_calls_area (memory->shared, &memory->settings), step, bytes, size);
    break;
  case STEP_WRITE_ALLOC:
    if (memory->settings.alloc_size > 0)
      write_area (hw_shared_get_alloc_area (memory->shared, &memory->settings), step, bytes, size);
    break;
  case STEP_WRITE_HEADER:
    write_area (memory->shared, step, bytes, size);
    break;
  default:
    write_area (ring->bytes, step, bytes, size);
  }
}

static HwAgentReader *
start_reader (HwRecording *recording)
{
  HwSettings settings = {
    .modes = recording->options->modes,
    .interval = HW_MILLISECOND,
    .depth = recording->options->depth,
    .data_size = AREA_SIZE,
    .calls_size = AREA_SIZE,
    .alloc_size = (recording->options->modes & HW_MODE_ALLOC) != 0 ? AREA_SIZE : 0,
  };
  int fd = memfd_create ("fuzz", MFD_CLOEXEC);
  HwAgentMemory memory;

  g_assert_no_errno (ftruncate (fd, (off_t) hw_shared_size (&settings)));
  g_assert_true (hw_agent_memory_map (&memory, fd, &settings));
  close (fd);
  memory.shared->agent_version = HW_WIRE_VERSION;
  return hw_agent_reader_new (recording, &memory, getpid (), "target", -1, NULL);
}

gboolean
hw_fuzz_run_agent (const char *name, const guint8 *data, gsize size)
{
  static HwRecord *scratch;
  g_autoptr (HwOptions) options = hw_options_new ();
  g_autoptr (HwProfile) profile = NULL;
  const guint8 *next = data + 2, *end = data + size;
  HwRecording recording;
  HwAgentReader *reader;
  HwSource *calls;
  gboolean is_damaged;
  Step step;

  if (size < 2)
    return FALSE;

  options->modes = hw_modes_list ()[data[0] % N_MODES].flags;
  options->events |= HW_EVENTS_ASYNC;
  options->own_code = data[0] >= 128;
  if (options->modes == HW_MODE_WALL && data[0] >= 128)
    options->sampler = HW_SAMPLER_RUNTIME;
  /* Coverage leaves out assemblies with no file, which leaves only the vDSO. */
  if (options->modes == HW_MODE_COVERAGE && data[0] < 128)
    options->cover = g_strdup ("*");
  options->target.command = g_strsplit ("target", " ", -1);
  hw_recording_init (&recording, options);
  recording.origin = ORIGIN;
  calls = hw_calls_source_new (&recording);
  reader = start_reader (&recording);
  if (scratch == NULL)
    scratch = hw_agent_memory_new_scratch (&hw_agent_reader_get_memory (reader)->settings);

  while (end - next >= (gssize) sizeof step) {
    gsize length;

    memcpy (&step, next, sizeof step);
    next += sizeof step;
    length = MIN (step.size * 8L, end - next);
    take_step (&recording, reader, scratch, step, next, length);
    next += length;
  }
  hw_agent_reader_finish (reader, scratch, hw_recording_now (&recording));
  is_damaged = hw_agent_reader_get_memory (reader)->damaged;
  hw_agent_reader_free (reader);
  if (calls != NULL)
    calls->class->free (calls);

  hw_symbolizer_wait (recording.symbolizer, -1);
  profile = hw_builder_snapshot (recording.builder);
  hw_recording_clear (&recording);
  hw_fuzz_use_profile (profile, data[1] * 7919U);
  return !is_damaged && (profile->n_samples > 0 || profile->n_heap_snapshots > 0);
}

/* The step's bytes are @head and then @tail. */
static void
add_step (GByteArray *seed, StepKind kind, gsize argument, gconstpointer head, gsize head_size,
          gconstpointer tail, gsize tail_size)
{
  Step step = { kind, (head_size + tail_size + 7) / 8, argument };

  g_byte_array_append (seed, (guint8 *) &step, sizeof step);
  g_byte_array_append (seed, head, head_size);
  g_byte_array_append (seed, tail, tail_size);
  g_byte_array_append (seed, (guint8[8]){ 0 }, -(head_size + tail_size) % 8);
}

#define RECORD(kind, type, Type, tail, ...)                                                        \
  add_step (seed, STEP_##kind, HW_RECORD_##type, (HwRecord *) &(Type){ __VA_ARGS__ } + 1,          \
            sizeof (Type) - sizeof (HwRecord), tail, sizeof (tail))
#define WRITE(kind, offset, Type, ...)                                                             \
  add_step (seed, STEP_WRITE_##kind, offset, &(Type){ __VA_ARGS__ }, sizeof (Type), NULL, 0)

static void
add_names (GByteArray *seed)
{
  static const HwIlMapEntry map[] = { { 0, 0 }, { 16, 7 }, { 8, -1 } };
  static const guint32 arguments[] = { 1, 1, 0 };

  RECORD (LOG, MODULE, HwModuleRecord, "[vdso]", .id = 1);
  RECORD (LOG, MODULE, HwModuleRecord, "gone (deleted)", .id = 2, .flags = HW_MODULE_WITH_IMAGE,
          .build_id_size = 4);
  RECORD (LOG, NOTICE, HwTextRecord, "", .number = HW_NOTICE_NO_PERF, .detail = 1);
  RECORD (LOG, COMMAND, HwTextRecord, "\037cc\037a.c", .number = 6);
  RECORD (LOG, THREAD_NAME, HwTextRecord, "main", .number = 7);
  RECORD (LOG, RUNTIME, HwTextRecord, "10.0", .number = HW_RUNTIME_DOTNET);
  RECORD (LOG, MANAGED_THREAD_NAME, HwTextRecord, "pool", .number = 8);
  RECORD (LOG, ASSEMBLY, HwAssemblyRecord, "App", .id = 1, .flags = HW_ASSEMBLY_IN_MEMORY);
  RECORD (LOG, ASSEMBLY, HwAssemblyRecord, "Gone.dll", .id = 2);
  RECORD (LOG, METHOD, HwMethodRecord, "Main", .id = 1, .assembly = 1);
  RECORD (LOG, METHOD, HwMethodRecord, arguments, .id = 2, .assembly = 2, .token = 0x06000001,
          .n_arguments = 2);
  RECORD (LOG, CODE, HwCodeRecord, map, .time = TIME, .start = 0x7000, .size = 64, .method = 2);
  RECORD (LOG, PYTHON_BUILD, HwTextRecord, "python", .number = 0x030f00a1,
          .detail = HW_PYTHON_OTHER_VERSION);
  RECORD (LOG, TYPE, HwTypeRecord, "Node", .id = 1);
  RECORD (LOG, TYPE, HwTypeRecord, arguments, .id = 2, .rank = 2, .n_arguments = 1);
  RECORD (LOG, TYPE, HwTypeRecord, arguments, .id = 3, .assembly = 2, .token = 0x02000002,
          .n_arguments = 2);
}

static void
add_samples (GByteArray *seed, const HwFrameWord *words, gboolean with_wall)
{
  const HwFrameWord frames[] = { words[0],
                                 words[1],
                                 0x7010,
                                 0x9000,
                                 hw_python_word (1, 0),
                                 hw_frame_word (HW_FRAME_RESUME_MODULE, 0x9004) };
  const HwFrameWord event[] = { words[0], 'e' };
  HwThreadRecord thread = { .time = TIME, .cpu = 1000, .tid = 7 };

  add_step (seed, STEP_DATA, HW_RECORD_THREAD_START, &thread.time,
            sizeof thread - sizeof (HwRecord), NULL, 0);
  for (guint32 i = 0; i < 2; i++) {
    thread.cpu += 5000;
    thread.flags = HW_SAMPLE_BY_TICK;
    RECORD (DATA, SAMPLE, HwSampleRecord, frames, .thread = thread, .weight = 4000, .n_kept = i,
            .n_frames = G_N_ELEMENTS (frames));
  }
  RECORD (DATA, PYTHON_CODE, HwPythonCodeRecord, "\xe8\x02run\0<string>", .id = 1,
          .version = HW_PYTHON_VERSION (3, 12), .first_line = 7, .table_size = 2);
  RECORD (DATA, EVENT, HwEventRecord, event, .start = TIME, .end = TIME + 9,
          .category = HW_EVENTS_GC, .tid = 7, .type = 2, .n_frames = 1);
  RECORD (DATA, CODE, HwCodeRecord, (HwIlMapEntry[1]){ 0 }, .time = TIME, .start = 0x9000,
          .size = 8, .method = 1);
  if (with_wall) {
    RECORD (DATA, WALL_SAMPLE, HwWallRecord, frames, .time = TIME, .weight = 900, .tid = 8);
    RECORD (DATA, LOCK, HwLockRecord, event, .lock = 4, .object = 8, .tid = 7, .holder = 8);
    RECORD (DATA, POLL, HwPollRecord, frames, .time = TIME + 9, .cpu = thread.cpu, .n_runs = 3,
            .call = SYS_futex, .tid = 7, .state = HW_POLL_BLOCKED);
    RECORD (DATA, POLL, HwPollRecord, frames, .time = TIME + 99);
  }
  add_step (seed, STEP_DATA, HW_RECORD_THREAD_END, &thread.time, sizeof thread - sizeof (HwRecord),
            NULL, 0);
}

/* A method that calls another and awaits it, and is resumed by its end. */
static void
add_tasks (GByteArray *seed, const HwFrameWord *words)
{
  static const HwAsyncRecord steps[] = {
    { .step = HW_ASYNC_METHOD, .task = 1, .n_frames = 3 },
    { .step = HW_ASYNC_METHOD, .task = 2, .n_kept = 1, .n_frames = 1 },
    { .step = HW_ASYNC_AWAIT, .task = 2, .awaited = 1 },
    { .step = HW_ASYNC_JOIN, .task = 3 },
    { .step = HW_ASYNC_ENTER, .task = 1, .n_frames = 2 },
    { .step = HW_ASYNC_WORK, .task = 4, .level = 1, .n_kept = 2, .n_frames = 1 },
    { .step = HW_ASYNC_END, .task = 1, .level = 1 },
    { .step = HW_ASYNC_ENTER, .task = 2, .level = 1, .n_kept = 3 },
    { .step = HW_ASYNC_LEAVE, .level = 2 },
    { .step = HW_ASYNC_ENTER, .task = 5, .level = 1, .n_lost = 1, .flags = HW_SAMPLE_STEPS_LOST },
  };
  const HwFrameWord frames[] = { words[0], words[0], words[0] };

  for (gsize i = 0; i < G_N_ELEMENTS (steps); i++) {
    HwAsyncRecord step = steps[i];

    step.time = TIME + i * 1000;
    step.tid = 7;
    add_step (seed, STEP_DATA, HW_RECORD_ASYNC, &step.time, sizeof step - sizeof (HwRecord), frames,
              step.n_frames * sizeof *frames);
  }
}

static void
add_trees (GByteArray *seed, const HwFrameWord *words, guint64 count)
{
  static guint8 bytes[AREA_SIZE] __attribute__ ((aligned (128)));
  HwAllocArea area = hw_alloc_area_divide (bytes, sizeof bytes);
  HwAllocHeader header = { .n_nodes = 3, .n_sites = 3, .reserved = count, .peak = 2 * count };

  WRITE (CALLS, 0, HwCallArea, .n_nodes = 4, .hook_cost = 9);
  add_step (seed, STEP_WRITE_ALLOC, 0, &header, offsetof (HwAllocHeader, credits), NULL, 0);
  for (guint32 i = 1; i <= 3; i++) {
    WRITE (CALLS, offsetof (HwCallArea, nodes[i]), HwCallNode, words[i - 1], count, { 200 * count },
           i - 1, 7);
    WRITE (ALLOC, (guint8 *) &area.nodes[i] - bytes, HwAllocNode, words[i - 1], i - 1);
    WRITE (ALLOC, (guint8 *) &area.sites[i] - bytes, HwAllocSite, i, 7, i, i - 1, i, count,
           8 * count, count);
  }
  add_step (seed, STEP_DRAIN, 0, NULL, 0, NULL, 0);
}

static void
add_list (GByteArray *seed, HwRecordType type, const guint8 *bytes, guint32 length)
{
  add_step (seed, STEP_DATA, type, &length, sizeof length, bytes, length);
}

/* A table of static fields, and two objects in a circle. The second snapshot has no end. */
static void
add_heaps (GByteArray *seed)
{
  static const guint8 objects[] = { 16, 32, 4, 1, 64, 24, 2, 1, 48, 24, 3, 1 };
  static const guint8 references[] = { 80, 48, 49 };

  RECORD (DATA, HEAP_STEP, HwHeapStepRecord, (char[0]){}, .step = HW_HEAP_STEP_READY);
  for (guint i = 0; i < 2; i++) {
    RECORD (DATA, HEAP_STEP, HwHeapStepRecord, (char[0]){}, .time = TIME,
            .step = HW_HEAP_STEP_BEGUN);
    RECORD (DATA, HEAP_ROOT, HwHeapRootRecord, "", .address = 24, .value = 40,
            .holder = HW_HOLDER_UNNAMED_STATIC);
    RECORD (DATA, HEAP_ROOT, HwHeapRootRecord, "", .value = 8, .holder = HW_HOLDER_HANDLE);
    RECORD (DATA, HEAP_ROOT, HwHeapRootRecord, "", .value = 64, .holder = HW_HOLDER_STACK,
            .owner = 1);
    add_list (seed, HW_RECORD_HEAP_REFERENCES, references, sizeof references);
    add_list (seed, HW_RECORD_HEAP_OBJECTS, objects, sizeof objects);
    RECORD (DATA, HEAP_DEPENDENT, HwHeapPairRecord, (char[0]){}, .key = 8, .value = 64);
    RECORD (DATA, HEAP_TYPE, HwHeapPairRecord, (char[0]){}, .key = 3, .value = 1);
    RECORD (DATA, HEAP_SLOTS, HwHeapRootRecord, "<Cache>k__BackingField", .address = 24, .value = 8,
            .holder = HW_HOLDER_STATIC, .owner = 1);
    if (i == 0)
      RECORD (DATA, HEAP_STEP, HwHeapStepRecord, (char[0]){}, .detail = 9,
              .step = HW_HEAP_STEP_DONE);
    add_step (seed, STEP_DRAIN, 0, NULL, 0, NULL, 0);
  }
}

void
hw_fuzz_seed_agent (const char *name, GPtrArray *seeds)
{
  const HwFrameWord words[] = { hw_method_word (1, HW_NO_IL_OFFSET), hw_frame_word (1, 0x900),
                                hw_method_word (2, 7) };

  for (guint8 i = 0; i < 5 * N_MODES; i++) {
    GByteArray *seed = g_byte_array_append (g_byte_array_new (), (guint8[]){ i, i }, 2);

    add_names (seed);
    if (hw_modes_list ()[i % N_MODES].flags == HW_MODE_HEAP)
      add_heaps (seed);
    if ((hw_modes_list ()[i % N_MODES].flags & (HW_MODE_CPU | HW_MODE_WALL)) != 0)
      add_tasks (seed, words);
    add_samples (seed, words, hw_modes_list ()[i % N_MODES].flags == HW_MODE_WALL);
    add_trees (seed, words, 1);
    add_trees (seed, words, 5);
    g_ptr_array_add (seeds, g_byte_array_free_to_bytes (seed));
  }
}
