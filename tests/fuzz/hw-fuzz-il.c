/* The target for a .NET method's IL, which the agent reads and puts counters into. It plays the
 * runtime, and checks that the new body is the old one with counters and nothing else. */

#include "agent/core/hw-arch.h"
#include "agent/coreclr/hw-clr-il.h"
#include "agent/coreclr/hw-clr-names.h"
#include "agent/coreclr/hw-clr-profiler.h"
#include "agent/coreclr/hw-clr-rewrite.h"
#include "fuzz/hw-fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

#define INCREMENT 0x0a000001
#define N_COUNTING_INSTRUCTIONS 4

HwClrObject *hw_clr_info;

/* The method's body, which the agent may replace. */
static const void *current;
static uint32_t current_size;
static void *allocated;
static uint32_t allocated_size;
static GArray *map;

bool
hw_clr_read_method_row (HwClrId module, uint32_t token, HwClrMethodRow *row)
{
  *row = (HwClrMethodRow){ .name = "Method" };
  return true;
}

void *
hw_map (void *address, size_t size, int protection, int flags, int fd)
{
  void *memory = mmap (address, size, protection, flags, fd, 0);

  return memory != MAP_FAILED ? memory : NULL;
}

long
hw_seccomp_call (long number, long a, long b, long c, long d, long e, long f)
{
  return syscall (number, a, b, c, d, e, f);
}

static HwClrResult
get_body (HwClrObject *self, HwClrId module, uint32_t method, const void **body, uint32_t *size)
{
  *body = current;
  *size = current_size;
  return 0;
}

static void *
allocate (HwClrObject *self, uint32_t size)
{
  allocated_size = size;
  return allocated = g_malloc0 (size);
}

static HwClrResult
release (HwClrObject *self)
{
  return 0;
}

static HwClrResult
get_allocator (HwClrObject *self, HwClrId module, HwClrObject **result)
{
  static void (*const slots[]) (void) = {
    [HW_CLR_SLOT_Release] = HW_CLR_CALLBACK (release),
    [HW_CLR_SLOT_Alloc] = HW_CLR_CALLBACK (allocate),
  };
  static HwClrObject allocator = { slots };

  *result = &allocator;
  return 0;
}

static HwClrResult
set_body (HwClrObject *self, HwClrId module, uint32_t method, const void *body)
{
  current = body;
  current_size = allocated_size;
  return 0;
}

static HwClrResult
set_map (HwClrObject *self, HwClrId function, int32_t is_first, uint32_t n_entries,
         const HwClrIlMapEntry *entries)
{
  g_array_append_vals (map, entries, n_entries);
  return 0;
}

static uint64_t *
get_counter (uint32_t end, void *data)
{
  static uint64_t counter;
  GArray *ends = data;

  g_assert_true (ends->len == 0 || g_array_index (ends, uint32_t, ends->len - 1) < end);
  g_array_append_val (ends, end);
  return &counter;
}

static int
compare_offsets (const void *offset, const void *entry)
{
  uint32_t a = *(const uint32_t *) offset, b = ((const HwClrIlMapEntry *) entry)->old_offset;

  return (a > b) - (a < b);
}

/* @offset has to be an instruction's, or the end. */
static uint32_t
follow (const HwIlBody *old, const HwIlBody *new, uint32_t offset)
{
  const HwClrIlMapEntry *entry;

  if (offset == old->size)
    return new->size;
  entry = bsearch (&offset, map->data, map->len, sizeof *entry, compare_offsets);
  g_assert_nonnull (entry);
  return entry->new_offset;
}

static void
check_code (const HwIlBody *old, const HwIlBody *new, const GArray *ends)
{
  HwIlInstruction before = { 0 };
  guint n_blocks = 0;

  while (hw_il_body_next (old, &before)) {
    HwIlInstruction after = { .end = follow (old, new, before.start) };

    if (n_blocks == 0 || before.start == g_array_index (ends, uint32_t, n_blocks - 1)) {
      for (guint i = 0; i < N_COUNTING_INSTRUCTIONS; i++)
        g_assert_true (hw_il_body_next (new, &after));
      g_assert_cmpuint (++n_blocks, <=, ends->len);
    }
    g_assert_true (hw_il_body_next (new, &after));
    g_assert_cmpuint (after.n_targets, ==, before.n_targets);
    for (uint32_t i = 0; i < before.n_targets; i++)
      g_assert_cmpuint (hw_il_body_get_target (new, &after, i), ==,
                        follow (old, new, hw_il_body_get_target (old, &before, i)));
    if (before.flow != HW_IL_BRANCHES)
      g_assert_cmpmem (new->code + after.start, after.end - after.start, old->code + before.start,
                       before.end - before.start);
  }
  g_assert_cmpuint (n_blocks, ==, ends->len);
}

static void
check_clauses (const HwIlBody *old, const HwIlBody *new)
{
  g_assert_cmpuint (new->n_clauses, ==, old->n_clauses);
  for (uint32_t i = 0; i < old->n_clauses; i++) {
    HwIlClause before = hw_il_body_get_clause (old, i), after = hw_il_body_get_clause (new, i);

    g_assert_cmpuint (after.try_start, ==, follow (old, new, before.try_start));
    g_assert_cmpuint (after.handler_start + after.handler_size, ==,
                      follow (old, new, before.handler_start + before.handler_size));
  }
}

gboolean
hw_fuzz_run_il (const char *name, const guint8 *data, gsize size)
{
  static void (*const slots[]) (void) = {
    [HW_CLR_SLOT_GetILFunctionBody] = HW_CLR_CALLBACK (get_body),
    [HW_CLR_SLOT_GetILFunctionBodyAllocator] = HW_CLR_CALLBACK (get_allocator),
    [HW_CLR_SLOT_SetILFunctionBody] = HW_CLR_CALLBACK (set_body),
    [HW_CLR_SLOT_SetILInstrumentedCodeMap] = HW_CLR_CALLBACK (set_map),
  };
  static HwClrObject info = { slots };
  g_autofree guint8 *aligned = g_memdup2 (data, size);
  g_autoptr (GArray) entries = map = g_array_new (FALSE, FALSE, sizeof (HwClrIlMapEntry));
  g_autoptr (GArray) ends = g_array_new (FALSE, FALSE, sizeof (uint32_t));
  HwIlBody old, new;

  hw_clr_info = &info;
  current = aligned;
  current_size = (uint32_t) size;
  if (!hw_il_body_read (&old, 1, 1))
    return FALSE;
  g_assert_true (old.n_clauses == 0 ||
                 old.clauses + (gsize) old.n_clauses * (old.has_fat_clauses ? 24 : 12) <=
                     aligned + size);

  hw_clr_rewrite (1, 1, 1, INCREMENT, get_counter, ends);
  if (current == aligned)
    return FALSE;
  g_assert_true (hw_il_body_read (&new, 1, 1));
  check_code (&old, &new, ends);
  check_clauses (&old, &new);
  g_clear_pointer (&allocated, g_free);
  return entries->len > 0;
}

void
hw_fuzz_seed_il (const char *name, GPtrArray *seeds)
{
  /* clang-format off */
  static const guint8 tiny[] = {
    28 << 2 | 2,
    0x02, 0x7b, 1, 0, 0, 4,                   /* ldarg.0; ldfld */
    0x45, 2, 0, 0, 0, 0, 0, 0, 0, 7, 0, 0, 0, /* switch */
    0xfe, 0x14, 0x28, 1, 0, 0, 6,             /* tail. call */
    0x2a, 0x2a,
  };
  static const guint8 with_filter[] = {
    0x1b, 0x30, 2, 0, 16, 0, 0, 0, 0, 0, 0, 0,
    0x28, 1, 0, 0, 6, 0xde, 7, /* call; leave.s */
    0x26, 0x17, 0xfe, 0x11,    /* pop; ldc.i4.1; endfilter */
    0x26, 0xde, 0,             /* pop; leave.s */
    0x2b, 0xf0,                /* br.s */
    0x01, 16, 0, 0,
    1, 0, 0, 0, 7, 11, 0, 3, 7, 0, 0, 0,
  };
  /* clang-format on */

  g_ptr_array_add (seeds, g_bytes_new_static (tiny, sizeof tiny));
  g_ptr_array_add (seeds, g_bytes_new_static (with_filter, sizeof with_filter));
}
