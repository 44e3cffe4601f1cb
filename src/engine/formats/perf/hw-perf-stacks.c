#include "config.h"

#include "engine/formats/perf/hw-perf-stacks.h"

#include "engine/process/hw-copy-walker.h"

#include <glib/gi18n.h>

#define MAX_WALKED_FRAMES 16384
/* The program's frames come in a later record, and a cookie in their place. */
#define CONTEXT_USER_DEFERRED ((guint64) -640)
/* In perf's numbering for x86: ax to ip and r8 to r15, and of those, sp and ip. */
#define WANTED_REGISTERS 0xff01ffU
#define NEEDED_REGISTERS 0x180U

typedef struct {
  guint64 context;
  guint64 address;
} Link;

struct _HwPerfStacks {
  const HwPerfFile *file;
  HwBuilder *builder;
  HwSymbolizer *symbolizer;
  HwPerfKernel *kernel;
  HwCopyWalker *walker;
  GArray *links; /* of the sample in hand, innermost first */
  gboolean has_foreign_copies, has_deferred;
};

HwPerfStacks *
hw_perf_stacks_new (const HwPerfFile *file, HwSymbolizer *symbolizer, HwPerfKernel *kernel)
{
  HwPerfStacks *self = g_new (HwPerfStacks, 1);
  HwBuilder *builder = hw_import_get_builder (file->import);

  *self = (HwPerfStacks){ file,
                          builder,
                          symbolizer,
                          kernel,
                          hw_copy_walker_new (builder, symbolizer, MAX_WALKED_FRAMES),
                          g_array_new (FALSE, FALSE, sizeof (Link)) };
  return self;
}

void
hw_perf_stacks_free (HwPerfStacks *self)
{
  hw_copy_walker_free (self->walker);
  g_array_unref (self->links);
  g_free (self);
}

static gboolean
is_x86 (const char *machine)
{
  return machine == NULL || g_str_equal (machine, "x86_64") ||
         (machine[0] == 'i' && g_str_has_suffix (machine, "86"));
}

static gboolean
take_copy (HwPerfStacks *self, HwProcess *process, const HwPerfFields *sample, HwStackCopy *copy)
{
  guint64 values[HW_N_KERNEL_REGISTERS] = { 0 };
  const guint64 *next = sample->registers;

  if (sample->registers == NULL || sample->stack == NULL)
    return FALSE;
  self->has_foreign_copies |= !is_x86 (self->file->machine);
  if (self->has_foreign_copies || (sample->register_mask & NEEDED_REGISTERS) != NEEDED_REGISTERS)
    return FALSE;

  for (guint bit = 1, n = 0; n < HW_N_KERNEL_REGISTERS; bit <<= 1) {
    guint64 value = (sample->register_mask & bit) != 0 ? *next++ : 0;

    if ((WANTED_REGISTERS & bit) != 0)
      values[n++] = value;
  }
  hw_stack_copy_set_registers (copy, values, sample->abi == PERF_SAMPLE_REGS_ABI_32);
  copy->stack =
      (HwUnwindView){ copy->sp, copy->sp + MIN (sample->stack_size, G_MAXUINT64 - copy->sp),
                      sample->stack };
  return sample->mode == PERF_RECORD_MISC_USER ||
         (sample->mode == PERF_RECORD_MISC_KERNEL && hw_process_has_stack (process, copy));
}

static void
add_link (HwPerfStacks *self, guint64 context, guint64 address)
{
  g_array_append_vals (self->links, &(Link){ context, address }, 1);
}

static guint64
get_context (guint mode)
{
  return mode == PERF_RECORD_MISC_KERNEL ? PERF_CONTEXT_KERNEL
         : mode == PERF_RECORD_MISC_USER ? PERF_CONTEXT_USER
                                         : PERF_CONTEXT_GUEST;
}

/* Returns FALSE if the program's frames were left for later. */
static gboolean
list_links (HwPerfStacks *self, const HwPerfFields *sample)
{
  guint64 context = get_context (sample->mode);
  gboolean is_innermost = TRUE;

  g_array_set_size (self->links, 0);
  for (gsize i = 0; i < sample->chain_length && context != CONTEXT_USER_DEFERRED; i++) {
    guint64 word = sample->chain[i];

    /* A return address less one lies in its call. With a record of calls, that has the callers. */
    if (word >= PERF_CONTEXT_MAX)
      context = word;
    else if (word != 0 && (is_innermost || context != PERF_CONTEXT_USER || sample->n_calls == 0))
      add_link (self, context, word - !is_innermost);
    is_innermost = word >= PERF_CONTEXT_MAX;
  }
  if (self->links->len == 0)
    add_link (self, get_context (sample->mode), sample->ip);
  for (gsize i = 0; i < sample->n_calls; i++)
    add_link (self, PERF_CONTEXT_USER, sample->calls[i].from);
  return context != CONTEXT_USER_DEFERRED;
}

/* A chain runs on into rubbish after a function without a frame pointer. */
static guint32
intern_frame (HwPerfStacks *self, HwProcess *process, const Link *link, gint64 time)
{
  HwAddressSpace *space = hw_process_get_space (process);

  if (link->context == PERF_CONTEXT_KERNEL)
    return hw_perf_kernel_get_frame (self->kernel, link->address);
  if (link->context != PERF_CONTEXT_USER || !hw_address_space_has_code (space, link->address))
    return hw_import_named_frame (self->file->import, HW_NAME_UNKNOWN, -1);
  return hw_process_intern_walked_frame (process, hw_address_space_find_word (space, link->address),
                                         time);
}

guint32
hw_perf_stacks_intern (HwPerfStacks *self, HwProcess *process, const HwPerfFields *sample,
                       gint64 time, gboolean *truncated)
{
  gboolean is_whole = list_links (self, sample), is_walked;
  guint32 stack = HW_NONE;
  HwStackCopy copy;

  hw_image_guard_begin ();
  *truncated = FALSE;
  is_walked = take_copy (self, process, sample, &copy);
  if (is_walked) {
    stack = hw_copy_walker_intern_stack (self->walker, process, &copy, time, truncated);
  } else if (!is_whole || (self->has_foreign_copies && sample->stack_size > 0)) {
    stack = hw_builder_intern_marker (self->builder, HW_NAME_TRUNCATED);
    self->has_deferred |= !is_whole;
    *truncated = TRUE;
  }

  for (guint i = self->links->len; i-- > 0;) {
    const Link *link = &g_array_index (self->links, Link, i);

    if (!is_walked || link->context != PERF_CONTEXT_USER)
      stack = hw_symbolizer_extend_stack (self->symbolizer, stack,
                                          intern_frame (self, process, link, time));
  }
  hw_image_guard_end ();
  return stack;
}

void
hw_perf_stacks_finish (HwPerfStacks *self)
{
  HwImport *import = self->file->import;

  if (self->has_foreign_copies)
    hw_import_warn (
        import,
        _ ("The stacks are cut off, because Hotwick unwinds only those of x86 processors. Record with “--call-graph fp”, or open the output of “perf script”."));
  else if (self->has_deferred)
    hw_import_warn (
        import,
        _ ("The stacks are cut off, because Hotwick does not read deferred call chains. Record without “defer”, or open the output of “perf script”."));
  else if (hw_builder_get_info (self->builder)->truncated_samples * 100 >
           hw_builder_count_samples (self->builder))
    hw_import_warn (
        import,
        _ ("Some stacks are cut off. They run through code that cannot be unwound, or pass the part that perf copied. “--call-graph dwarf,65528” copies the most."));
}
