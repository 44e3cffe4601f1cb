/* The thread may wake or end at any moment, so its stack and its code are read through
 * /proc/self/mem, which cannot fault. A process needs no right to trace for its own entries. */

#include "agent/managed/hw-blocked.h"

#include "agent/core/hw-arch.h"
#include "agent/core/hw-walk.h"
#include "unwind/hw-code-analysis.h"
#include "unwind/runtimes/hw-pinvoke-hook.h"
#include "wire/hw-digits.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#define FIRST_COPY ((size_t) 16 * 1024)
#define LARGEST_COPY ((size_t) 8 * 1024 * 1024)
#define COPY_GROWTH 8
#define N_CALL_ARGUMENTS 6
#define N_SITES 251

/* How far above the stack pointer a function has its frame pointer, at one return address. */
typedef struct {
  HwFrameWord word;
  int64_t size; /* negative if that varies, or is not known */
} Site;

struct _HwBlocked {
  const HwLink *link;
  size_t size;
  HwUnwindCache *cache;
  HwFrameWord *frames;
  Site sites[N_SITES];
  char scratch[HW_MODULES_SCRATCH_SIZE];

  /* For one walk. */
  long memory;
  HwRegisters first;
  size_t n_frames;
  bool complete;
  bool log_full;
  _Alignas(64) uint8_t copy[LARGEST_COPY];
};

HwBlocked *
hw_blocked_new (const HwLink *link)
{
  size_t size =
      sizeof (HwBlocked) + hw_unwind_cache_size () + link->settings.depth * sizeof (HwFrameWord);
  HwBlocked *self =
      hw_map (NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);

  if (self == NULL)
    return NULL;
  self->link = link;
  self->size = size;
  self->cache = (HwUnwindCache *) (self + 1);
  self->frames = (HwFrameWord *) ((uint8_t *) self + size) - link->settings.depth;
  return self;
}

void
hw_blocked_free (HwBlocked *self)
{
  hw_syscall (SYS_munmap, self, self->size);
}

/* Returns the length, or an errno negated. */
static long
read_entry (uint32_t tid, const char *name, char *text, size_t size)
{
  char path[64];
  long fd, length;

  snprintf (path, sizeof path, "/proc/self/task/%u/%s", tid, name);
  length = fd = hw_syscall (SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
  if (fd >= 0) {
    length = hw_syscall (SYS_read, fd, text, size - 1);
    hw_syscall (SYS_close, fd);
  }
  text[length > 0 ? length : 0] = '\0';
  return length;
}

void
hw_blocked_read_counters (HwPollRecord *poll)
{
  char text[80];
  const char *next = text;

  read_entry (poll->tid, "schedstat", text, sizeof text);
  hw_digits_read (next, &next);
  poll->delay = hw_digits_read (next, &next);
  poll->n_runs = hw_digits_read (next, &next);
}

/* The line is "running", "NUMBER ARGUMENTS… SP PC", or "-1 SP PC" outside a system call. */
static HwPollState
read_registers (HwPollRecord *poll, HwRegisters *registers)
{
  static const char digits[] = "0123456789abcdef";
  const HwArch *arch = &hw_arch_native;
  uint64_t words[N_CALL_ARGUMENTS + 2] = { 0 };
  size_t n_words = 0;
  char text[256];
  long length = read_entry (poll->tid, "syscall", text, sizeof text);

  if (length < 0)
    return length == -ENOENT || length == -ESRCH ? HW_POLL_UNSURE : HW_POLL_HIDDEN;
  if (text[0] == 'r')
    return HW_POLL_RUNNING;

  for (const char *at = text; n_words < N_CALL_ARGUMENTS + 2 && (at = strchr (at, 'x')) != NULL;
       n_words++) {
    for (const char *digit; *++at != '\0' && (digit = strchr (digits, *at)) != NULL;)
      words[n_words] = words[n_words] << 4 | (uint64_t) (digit - digits);
  }
  if (n_words < 2 || words[n_words - 2] == 0)
    return HW_POLL_UNSURE;

  poll->call = text[0] != '-' ? hw_digits_read (text, NULL) : UINT64_MAX;
  memcpy (poll->arguments, words, sizeof poll->arguments);
  registers->known = 0;
  for (size_t i = 0; i < n_words - 2; i++)
    hw_registers_set (registers, arch->syscall_arguments[i], words[i]);
  hw_registers_set (registers, arch->sp, words[n_words - 2]);
  hw_registers_set (registers, arch->pc, words[n_words - 1]);
  return HW_POLL_BLOCKED;
}

HwPollState
hw_blocked_read_state (uint32_t tid)
{
  HwRegisters registers;

  return read_registers (&(HwPollRecord){ .tid = tid }, &registers);
}

void
hw_blocked_read_name (uint32_t tid, char *name, size_t size)
{
  read_entry (tid, "comm", name, size);
  name[strcspn (name, "\n")] = '\0';
}

static size_t
read_memory (const HwBlocked *self, uint64_t address, void *bytes, size_t size)
{
  long length = hw_syscall (SYS_pread64, self->memory, bytes, size, address);

  return length > 0 ? (size_t) length : 0;
}

static bool
read_elsewhere (void *data, uint64_t address, void *bytes, size_t size)
{
  return read_memory (data, address, bytes, size) == size;
}

static const HwUnwindModule *
find_module (void *data, uint64_t pc)
{
  HwBlocked *self = data;

  return hw_modules_find (self->link, pc, self->scratch, &self->log_full);
}

static int64_t
measure (HwBlocked *self, const HwUnwindTarget *target, uint64_t address)
{
  const HwCodeAnalysis *analysis = hw_code_analysis_for_arch (target->arch);
  HwFrameWord word = self->frames[self->n_frames - 1];
  Site *site = &self->sites[word % N_SITES];
  HwCodeRange function;
  HwFrameSize size;
  bool is_measured;

  if (site->word == word)
    return site->size;

  /* A cold part has no prologue, and its unwind entry follows that of its function. */
  is_measured = hw_code_range_find (&function, target, address - 1) &&
                (analysis->measure_frame (&size, target, function, address) ||
                 (hw_code_range_find_previous (&function, target, address - 1) &&
                  analysis->measure_frame (&size, target, function, address)));
  *site = (Site){ word, is_measured && size.least == size.most ? size.least : -1 };
  return site->size;
}

static void
walk (HwBlocked *self, const HwUnwindTarget *target, const HwRegisters *registers)
{
  self->n_frames = hw_unwind_walk (self->cache, target, registers, self->frames,
                                   self->link->settings.depth, &self->complete);
}

/* If it ends for want of the frame pointer, no frame on the way saved that, so it has the same
 * value in the innermost one. */
static void
walk_copy (HwBlocked *self, const HwUnwindTarget *target)
{
  const HwArch *arch = target->arch;
  const HwRegisters *last = target->last;
  HwRegisters registers = self->first;
  int64_t size;

  walk (self, target, &registers);
  if (self->complete || self->n_frames == 0 || (last->known & HW_REGISTER_BIT (arch->fp)) != 0 ||
      self->n_frames == self->link->settings.depth ||
      (size = measure (self, target, last->values[arch->pc])) < 0)
    return;

  hw_registers_set (&registers, arch->fp, last->values[arch->sp] + (uint64_t) size);
  walk (self, target, &registers);
}

/* The loader unmaps no library while it is in here, and the walk reads their tables in place. */
static int
walk_with_libraries (struct dl_phdr_info *info, size_t info_size, void *data)
{
  static const HwUnwindHook *const hooks[] = { &hw_pinvoke_hook, NULL };
  HwBlocked *self = data;
  HwRegisters last = { 0 };
  HwUnwindTarget target = {
    .read = read_elsewhere,
    .find_module = find_module,
    .data = self,
    .hooks = hooks,
    .arch = &hw_arch_64_bit,
    .last = &last,
  };
  uint64_t sp = self->first.values[target.arch->sp];

  /* Where the stack ends is not known, and most are short. */
  for (size_t size = FIRST_COPY; size <= LARGEST_COPY; size *= COPY_GROWTH) {
    size_t length = read_memory (self, sp, self->copy, size);

    target.stack = (HwUnwindView){ sp, sp + length, self->copy };
    walk_copy (self, &target);
    if (self->complete || length < size || self->n_frames == self->link->settings.depth)
      break;
  }
  return 1;
}

size_t
hw_blocked_walk (HwBlocked *self, HwPollRecord *poll, const HwFrameWord **frames)
{
  size_t n_kept = 0;

  *frames = self->frames;
  poll->state = read_registers (poll, &self->first);
  if (poll->state != HW_POLL_BLOCKED)
    return 0;

  /* Like the others, it is not kept open: the program may close any descriptor, and reuse it. */
  self->memory = hw_syscall (SYS_openat, AT_FDCWD, "/proc/thread-self/mem", O_RDONLY | O_CLOEXEC);
  if (self->memory < 0) {
    poll->state = HW_POLL_HIDDEN;
    return 0;
  }
  self->log_full = false;
  dl_iterate_phdr (walk_with_libraries, self);
  hw_syscall (SYS_close, self->memory);

  hw_walker_observe (self->frames, self->n_frames);
  for (size_t i = 0; i < self->n_frames; i++) {
    if (!hw_modules_is_agent (hw_frame_word_module (self->frames[i])))
      self->frames[n_kept++] = self->frames[i];
  }
  poll->flags = self->complete ? 0 : HW_SAMPLE_TRUNCATED;
  if (self->log_full)
    poll->state = HW_POLL_UNSURE;
  return n_kept;
}
