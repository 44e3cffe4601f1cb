#include "engine/sources/ptrace/hw-tracee.h"

#include "engine/linux/hw-clock.h"
#include "engine/linux/hw-procfs.h"
#include "engine/symbols/native/hw-go-file.h"

#include <linux/seccomp.h>
#include <signal.h>

#define MAX_PYTHON_FRAMES 4096
#define RED_ZONE 128
#define LONGEST_MAPS_LIFE_US 50000
/* Reading the mappings takes at most this part of a processor, unless there are very many. */
#define MAPS_SHARE 10
#define SIGNAL_BIT(number) (G_GUINT64_CONSTANT (1) << ((number) -1))

static gboolean
uses_ptrace (HwElf *elf)
{
  static const char *const symbols[] = { "ptrace", "__asan_init", "__lsan_init", "liblsan.so.0" };
  HwSection section;
  const Elf_Data *names =
      hw_elf_find_section (elf, ".dynstr", &section) ? hw_section_get_data (&section) : NULL;

  for (gsize i = 0; names != NULL && i < G_N_ELEMENTS (symbols); i++) {
    if (memmem (names->d_buf, names->d_size, symbols[i], strlen (symbols[i]) + 1) != NULL)
      return TRUE;
  }
  return FALSE;
}

gboolean
hw_tracee_init (HwTracee *self, guint32 tid)
{
  g_autofree char *path = g_strdup_printf ("/proc/%u/exe", tid);
  g_autoptr (HwElf) elf = hw_elf_new (hw_image_open (path, -1, NULL), NULL);

  *self = (HwTracee){ 0 };
  if (elf == NULL)
    return FALSE;

  self->is_go = hw_elf_is_go (elf);
  self->go.has_c_code = hw_elf_is_go_with_c (elf);
  self->uses_ptrace = uses_ptrace (elf);
  return TRUE;
}

void
hw_tracee_clear (HwTracee *self)
{
  g_clear_pointer (&self->maps, g_free);
  g_clear_pointer (&self->python, hw_python_reader_free);
}

/* Returns the number in a column of the line, or in its last if it has fewer. */
static guint64
read_field (const char *text, const char *key, guint column, guint base)
{
  const char *line = strstr (text, key);
  char *next = line != NULL ? (char *) line + strlen (key) : NULL;
  guint64 value = 0;

  for (guint i = 0; next != NULL && *next == '\t' && i <= column; i++)
    value = g_ascii_strtoull (next, &next, base);
  return value;
}

gboolean
hw_tracee_read_status (guint32 tid, HwTraceeStatus *status)
{
  const guint64 ignored_by_default =
      SIGNAL_BIT (SIGCHLD) | SIGNAL_BIT (SIGCONT) | SIGNAL_BIT (SIGURG) | SIGNAL_BIT (SIGWINCH);
  g_autofree char *text = hw_procfs_read (tid, "status", NULL);
  g_autofree char *escaped = NULL, *name = NULL;

  if (text == NULL || !g_str_has_prefix (text, "Name:\t"))
    return FALSE;

  *status = (HwTraceeStatus){
    .pid = read_field (text, "\nTgid:", 0, 10),
    .parent = read_field (text, "\nPPid:", 0, 10),
    .own_tid = read_field (text, "\nNSpid:", G_MAXUINT, 10) ?: tid,
    .user = read_field (text, "\nUid:", 1, 10),
    .group = read_field (text, "\nGid:", 1, 10),
    .may_gain_rights = read_field (text, "\nNoNewPrivs:", 0, 10) == 0,
    .has_shadow_stack = strstr (text, "\nx86_Thread_features:\tshstk") != NULL,
    .n_filters = read_field (text, "\nSeccomp:", 0, 10) == SECCOMP_MODE_STRICT
                     ? G_MAXUINT
                     : read_field (text, "\nSeccomp_filters:", 0, 10),
    .ignored = read_field (text, "\nSigIgn:", 0, 16) |
               (ignored_by_default & ~read_field (text, "\nSigCgt:", 0, 16)),
    .n_blocks = (gint64) read_field (text, "\nvoluntary_ctxt_switches:", 0, 10),
  };
  escaped = g_strndup (text, strcspn (text, "\n"));
  name = g_strcompress (escaped + strlen ("Name:\t"));
  g_strlcpy (status->name, name, sizeof status->name);
  return TRUE;
}

static HwStop *
create_stop (HwStopKind kind, guint32 pid, guint32 tid, const void *bytes, gsize size)
{
  HwStop *stop = g_malloc (sizeof *stop + size);

  *stop = (HwStop){ kind, pid, tid, .time = hw_clock_read (CLOCK_MONOTONIC), .size = size };
  if (size > 0)
    memcpy (stop->bytes, bytes, size);
  return stop;
}

HwStop *
hw_stop_new (HwStopKind kind, guint32 pid, guint32 tid)
{
  return create_stop (kind, pid, tid, NULL, 0);
}

HwStop *
hw_tracee_read_maps (HwTracee *self, guint32 pid)
{
  g_autofree char *maps = NULL;
  gint64 start, cost_us;

  if (g_get_monotonic_time () < self->maps_expire)
    return NULL;

  start = hw_clock_read (CLOCK_THREAD_CPUTIME_ID);
  maps = hw_procfs_read_maps (pid);
  cost_us = (hw_clock_read (CLOCK_THREAD_CPUTIME_ID) - start) / 1000;
  self->maps_expire = g_get_monotonic_time () + MIN (cost_us * MAPS_SHARE, LONGEST_MAPS_LIFE_US);
  if (maps == NULL || g_strcmp0 (maps, self->maps) == 0)
    return NULL;

  g_free (self->maps);
  self->maps = g_steal_pointer (&maps);
  return create_stop (HW_STOP_MAPS, pid, pid, self->maps, strlen (self->maps) + 1);
}

/* Takes @stop, and returns it. */
static HwStop *
add_python_frames (HwTracee *self, const HwTask *task, HwStop *stop)
{
  gsize start = (stop->size / sizeof (guint64) + 1) * sizeof (guint64);
  g_autofree HwPythonStack *stack = NULL;

  if (self->python == NULL)
    self->python = hw_python_reader_new (task->pid);
  if (!hw_python_reader_search (self->python, task->tid))
    return stop;

  hw_python_reader_catch (self->python, task->tid, MAX_PYTHON_FRAMES);
  stack = hw_python_reader_describe (self->python);
  stop = g_realloc (stop, sizeof *stop + start + stack->size);
  memset (stop->bytes + stop->size, 0, start - stop->size);
  memcpy (stop->bytes + start, stack, stack->size);
  stop->python = start;
  stop->size = start + stack->size;
  return stop;
}

HwStop *
hw_tracee_copy_thread (HwTracee *self, const HwTask *task, const struct user_regs_struct *registers)
{
  static guint8 bytes[HW_STOP_N_PIECES * HW_STOP_STACK_SIZE];
  const struct user_regs_struct *r = registers;
  guint64 sp = hw_tracee_is_32_bit (r) ? (guint32) r->rsp : r->rsp;
  HwStopPiece pieces[HW_STOP_N_PIECES] = { { sp - RED_ZONE, HW_STOP_STACK_SIZE } };
  HwStop *stop;
  gsize size = 0;

  if (self->is_go && !hw_tracee_is_32_bit (r))
    hw_go_stacks_find (&self->go, task, r->fs_base, sp, pieces);

  for (gsize i = 0; i < HW_STOP_N_PIECES; i++) {
    gsize n_read = hw_task_read_memory (task, pieces[i].address, bytes + size, pieces[i].size);

    if (i == 0 && n_read == 0)
      n_read = hw_task_read_memory (task, pieces[0].address = sp, bytes, pieces[0].size);
    size += pieces[i].size = n_read;
  }

  stop = create_stop (HW_STOP_SAMPLE, task->pid, task->tid, bytes, size);
  memcpy (stop->pieces, pieces, sizeof pieces);
  memcpy (stop->registers,
          (const guint64[HW_N_KERNEL_REGISTERS]){ r->rax, r->rbx, r->rcx, r->rdx, r->rsi, r->rdi,
                                                  r->rbp, r->rsp, r->rip, r->r8, r->r9, r->r10,
                                                  r->r11, r->r12, r->r13, r->r14, r->r15 },
          sizeof stop->registers);
  stop->is_32_bit = hw_tracee_is_32_bit (r);
  return add_python_frames (self, task, stop);
}
