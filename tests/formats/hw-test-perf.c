#include "formats/hw-test-perf.h"

#include <linux/perf_event.h>
#include <string.h>
#include <zstd.h>

#define APP 0x400000
#define KERNEL 0xffffffff81000000
#define MODULE 0xffffffffc0000000
#define HEADER_SIZE 104
#define COMMON                                                                                     \
  (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |                  \
   PERF_SAMPLE_PERIOD)

#define PUT(bytes, ...)                                                                            \
  g_byte_array_append (bytes, (gconstpointer) (const guint64[]){ __VA_ARGS__ },                    \
                       sizeof ((const guint64[]){ __VA_ARGS__ }))
#define PAIR(low, high) ((guint64) (high) << 32 | (guint32) (low))

/* An event's id is its place here, plus one. */
enum {
  FAULTS = 1,
  ATOM,
  CORE,
  LEADER,
  MEMBER
};

static const struct {
  const char *name;
  struct perf_event_attr attr;
} events[] = {
  { "page-faults",
    { .sample_type = COMMON | PERF_SAMPLE_RAW | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
      .sample_regs_user = 0x1c0 } },
  { "cpu_atom/cycles/P", { .sample_type = COMMON | PERF_SAMPLE_CALLCHAIN } },
  { "cpu_core/cycles/P",
    { .sample_type = COMMON | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_BRANCH_STACK,
      .branch_sample_type = PERF_SAMPLE_BRANCH_CALL_STACK | PERF_SAMPLE_BRANCH_HW_INDEX } },
  { "leader",
    { .sample_type = COMMON | PERF_SAMPLE_READ,
      .read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID | PERF_FORMAT_TOTAL_TIME_ENABLED } },
  { "member", { .sample_type = COMMON } },
};

static void
put_text (GByteArray *bytes, const char *text)
{
  g_byte_array_append (bytes, (const guint8 *) text, strlen (text));
  g_byte_array_append (bytes, (const guint8[8]){ 0 }, 8 - strlen (text) % 8);
}

/* Moves @body into a record. */
static void
put_record (GByteArray *bytes, guint32 type, guint16 misc, GByteArray *body)
{
  struct perf_event_header header = { type, misc, sizeof header + body->len };

  g_byte_array_append (bytes, (gconstpointer) &header, sizeof header);
  g_byte_array_append (bytes, body->data, body->len);
  g_byte_array_set_size (body, 0);
}

static void
put_attr (GByteArray *bytes, gsize index)
{
  struct perf_event_attr attr = events[index].attr;

  attr.size = sizeof attr;
  attr.sample_id_all = 1;
  g_byte_array_append (bytes, (gconstpointer) &attr, sizeof attr);
}

static void
put_names (GByteArray *bytes)
{
  PUT (bytes, PAIR (G_N_ELEMENTS (events), sizeof (struct perf_event_attr)));
  for (gsize i = 0; i < G_N_ELEMENTS (events); i++) {
    put_attr (bytes, i);
    PUT (bytes, PAIR (1, strlen (events[i].name) / 8 * 8 + 8));
    put_text (bytes, events[i].name);
    PUT (bytes, i + 1);
  }
}

static void
put_build_id (GByteArray *bytes, guint16 mode, guint8 filler, const char *path)
{
  g_autoptr (GByteArray) body = g_byte_array_new ();
  guint8 head[28] = { 0 };

  memset (head + 4, filler, 20);
  put_text (g_byte_array_append (body, head, sizeof head), path);
  put_record (bytes, 67, mode, body);
}

static void
put_build_ids (GByteArray *bytes)
{
  put_build_id (bytes, PERF_RECORD_MISC_USER, 1, HW_TEST_PERF_APP_PATH);
  put_build_id (bytes, PERF_RECORD_MISC_KERNEL, 2, "[kernel.kallsyms]");
}

static void
put_mapping (GByteArray *bytes, guint32 pid, guint64 start, guint64 size, const char *path,
             guint64 time)
{
  g_autoptr (GByteArray) body = g_byte_array_new ();

  put_text (PUT (body, PAIR (pid, pid), start, size, start == KERNEL ? KERNEL : 0), path);
  put_record (bytes, PERF_RECORD_MMAP,
              start >= KERNEL ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER,
              PUT (body, PAIR (pid, pid), time, time != 0 ? FAULTS : 0));
}

static void
put_records (GByteArray *bytes, guint32 pid)
{
  g_autoptr (GByteArray) body = g_byte_array_new ();
  guint64 ids = PAIR (pid, pid), child = PAIR (pid + 1, pid + 1);
  guint16 user = PERF_RECORD_MISC_USER;

  put_mapping (bytes, -1, KERNEL, 0x10000, "[kernel.kallsyms]_text", 0);
  put_mapping (bytes, -1, MODULE, 0x10000, "/lib/modules/6.1/snd-pcm.ko.xz", 0);

  /* It comes a round before its mapping, and its chain ends in rubbish. */
  put_record (bytes, PERF_RECORD_SAMPLE, user,
              PUT (body, ATOM, APP + 0x10, ids, 2000, 1, 4, PERF_CONTEXT_USER, APP + 0x10,
                   APP + 0x21, 0xfffe00000000beef));
  put_record (bytes, 68, 0, body);
  put_mapping (bytes, pid, APP, 0x400000, HW_TEST_PERF_APP_PATH, 1000);
  put_mapping (bytes, pid, HW_TEST_PERF_JIT, 0x1000, "//anon", 1001);
  put_record (bytes, 68, 0, body);

  put_record (bytes, PERF_RECORD_SAMPLE, user,
              PUT (body, CORE, APP + 0x10, ids, 3000, 20, 3, PERF_CONTEXT_USER, APP + 0x10,
                   APP + 0x99, 2, 0, APP + 0x30, APP, 0, HW_TEST_PERF_JIT + 0x1000, APP, 0));
  put_record (bytes, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_KERNEL,
              PUT (body, ATOM, MODULE + 8, ids, 4000, 300, 5, PERF_CONTEXT_KERNEL, MODULE + 8,
                   KERNEL + 0x200, PERF_CONTEXT_USER, HW_TEST_PERF_JIT + 4));
  put_record (bytes, PERF_RECORD_SAMPLE, user,
              PUT (body, FAULTS, APP + 0x40, ids, 5000, 7, PAIR (4, 0), PERF_SAMPLE_REGS_ABI_64, 0,
                   0x7000, APP + 0x40, 16, 0, 0, 8));
  put_record (bytes, PERF_RECORD_LOST, 0, PUT (body, FAULTS, 9, ids, 5500, FAULTS));

  put_record (bytes, PERF_RECORD_FORK, 0,
              PUT (body, PAIR (pid + 1, pid), PAIR (pid + 1, pid), 6000, ids, 6000, FAULTS));
  put_text (PUT (body, child), "child");
  put_record (bytes, PERF_RECORD_COMM, 0, PUT (body, child, 6500, FAULTS));
  put_record (bytes, PERF_RECORD_SAMPLE, user,
              PUT (body, LEADER, APP + 0x50, child, 7000, 1, 2, 0, 10, LEADER, 40, MEMBER));
  put_record (bytes, PERF_RECORD_SAMPLE, user,
              PUT (body, LEADER, APP + 0x60, child, 8000, 1, 2, 0, 25, LEADER, 40, MEMBER));
}

/* In two records, one of each version, which part the stream at no particular place. */
static void
put_packed (GByteArray *bytes, guint32 pid)
{
  g_autoptr (GByteArray) body = g_byte_array_new ();
  guint8 packed[4096] = { 0 };
  gsize size;

  put_records (body, pid);
  size = ZSTD_compress (packed, sizeof packed, body->data, body->len, 1);
  g_byte_array_set_size (body, 0);
  put_record (bytes, 81, 0, g_byte_array_append (body, packed, 101));
  put_record (bytes, 83, 0,
              g_byte_array_append (PUT (body, size - 101), packed + 101, (size - 101) / 8 * 8 + 8));
}

static void
put_pipe (GByteArray *bytes, const GByteArray *data)
{
  g_autoptr (GByteArray) body = g_byte_array_new ();

  PUT (bytes, 16);
  for (gsize i = 0; i < G_N_ELEMENTS (events); i++) {
    put_attr (body, i);
    put_record (bytes, 64, 0, PUT (body, i + 1));
  }
  put_names (PUT (body, 12));
  put_record (bytes, 80, 0, body);
  put_record (bytes, 66, 0, PUT (body, 8));
  put_text (bytes, "tracing");
  put_build_ids (bytes);
  g_byte_array_append (bytes, data->data, data->len);
}

static void
put_file (GByteArray *bytes, const GByteArray *data)
{
  g_autoptr (GByteArray) features = g_byte_array_new ();
  guint64 n = G_N_ELEMENTS (events), attr_size = sizeof (struct perf_event_attr) + 16;
  guint64 attrs = HEADER_SIZE + 8 * n, start = attrs + n * attr_size, end = start + data->len,
          names;

  PUT (bytes, HEADER_SIZE, attr_size, attrs, n * attr_size, start, data->len, 0, 0,
       1 << 2 | 1 << 12, 0, 0, 0);
  for (gsize i = 0; i < n; i++)
    PUT (bytes, i + 1);
  for (gsize i = 0; i < n; i++) {
    put_attr (bytes, i);
    PUT (bytes, HEADER_SIZE + 8 * i, 8);
  }
  g_byte_array_append (bytes, data->data, data->len);

  put_build_ids (features);
  names = features->len;
  put_names (features);
  PUT (bytes, end + 32, names, end + 32 + names, features->len - names);
  g_byte_array_append (bytes, features->data, features->len);
}

GBytes *
hw_test_perf_new (HwTestPerfForm form, guint32 pid)
{
  GByteArray *bytes = g_byte_array_append (g_byte_array_new (), (const guint8 *) "PERFILE2", 8);
  g_autoptr (GByteArray) data = g_byte_array_new ();

  ((form & HW_TEST_PERF_PACKED) != 0 ? put_packed : put_records) (data, pid);
  ((form & HW_TEST_PERF_PIPE) != 0 ? put_pipe : put_file) (bytes, data);
  return g_byte_array_free_to_bytes (bytes);
}
