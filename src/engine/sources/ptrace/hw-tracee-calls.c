#include "engine/sources/ptrace/hw-tracee-calls.h"

#include "engine/linux/hw-procfs.h"
#include "unwind/hw-frame.h"

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/stat.h>

#define CODE_SIZE 32
#define RED_ZONE 128
#define DATA_SIZE 128
#define MAX_CALLS 4
#define CALL_WORDS 5
#define MAX_SAVED 9
#define TIMER_MARK 0x48775469
/* The calling thread's CPU time, as the ticks count it. */
#define OWN_TICK_CLOCK (-4)
#define SECOND 1000000000

/* Each takes a call's number and four arguments from the stack until the number is 0. It then
 * restores the registers, and returns over the data and the red zone. */
static const guint8 code_64[CODE_SIZE] = {
  0x58, 0x85, 0xc0, 0x74, 0x09,                         /* pop rax; test eax, eax; jz done */
  0x5f, 0x5e, 0x5a, 0x41, 0x5a,                         /* pop rdi, rsi, rdx, r10 */
  0x0f, 0x05, 0xeb, 0xf2,                               /* syscall; jmp start */
  0x58, 0x5f, 0x5e, 0x5a, 0x41, 0x5a, 0x59, 0x41, 0x5b, /* pop rax, rdi, rsi, rdx, r10, rcx, r11 */
  0x9d, 0xc2, 0x00, 0x01,                               /* popf; ret 256 */
};
static const guint8 code_32[CODE_SIZE] = {
  0x58, 0x85, 0xc0, 0x74, 0x08, /* pop eax; test eax, eax; jz done */
  0x5b, 0x59, 0x5a, 0x5e,       /* pop ebx, ecx, edx, esi */
  0xcd, 0x80, 0xeb, 0xf3,       /* int 0x80; jmp start */
  0x58, 0x5b, 0x59, 0x5a, 0x5e, /* pop eax, ebx, ecx, edx, esi */
  0x9d, 0xc2, 0x00, 0x01,       /* popf; ret 256 */
};

G_STATIC_ASSERT (RED_ZONE + DATA_SIZE == 256);

/* What goes below a thread's stack pointer. It is filled from the top down. */
typedef struct {
  const HwTask *task;
  struct user_regs_struct registers;
  gboolean is_32_bit;
  guint word_size;
  guint64 data; /* these two are addresses in the thread */
  guint64 sp;
  guint8 bytes[(MAX_CALLS * CALL_WORDS + MAX_SAVED + 1) * 8 + DATA_SIZE];
} Script;

guint64
hw_tracee_call_number (HwTraceeCall call, gboolean is_32_bit)
{
  static const guint16 numbers[][2] = {
    [HW_CALL_CLOSE] = { 3, 6 },
    [HW_CALL_EXECVE] = { 59, 11 },
    [HW_CALL_PTRACE] = { 101, 26 },
    [HW_CALL_SIGACTION] = { 13, 174 },
    [HW_CALL_SIGPROCMASK] = { 14, 175 },
    [HW_CALL_TIMER_CREATE] = { 222, 259 },
    [HW_CALL_TIMER_DELETE] = { 226, 263 },
    [HW_CALL_TIMER_SETTIME] = { 223, 260 },
  };

  return numbers[call][is_32_bit];
}

/* @size is a multiple of 8. Unlike process_vm_writev(), this writes to code and grows a stack. */
static gboolean
write_memory (const HwTask *task, guint64 address, const guint8 *bytes, gsize size)
{
  for (gsize at = size; at > 0; at -= 8) {
    if (ptrace (PTRACE_POKEDATA, task->tid, address + at - 8, hw_load_word (bytes + at - 8, 8)) !=
        0)
      return FALSE;
  }
  return TRUE;
}

static guint64
read_auxiliary (const HwTask *task, guint word_size, guint64 type)
{
  gsize length = 0, step = (gsize) 2 * word_size;
  g_autofree guint8 *pairs = (guint8 *) hw_procfs_read (task->tid, "auxv", &length);

  for (gsize at = 0; pairs != NULL && at + step <= length; at += step) {
    if (hw_load_word (pairs + at, word_size) == type)
      return hw_load_word (pairs + at + word_size, word_size);
  }
  return 0;
}

/* The first section header of an ELF file is unused, and the vDSO's is in executable memory. */
guint64
hw_tracee_calls_install (const HwTask *task)
{
  static const guint8 unused[CODE_SIZE];
  struct user_regs_struct registers;
  union {
    Elf64_Ehdr wide;
    Elf32_Ehdr narrow;
  } header;
  guint8 found[CODE_SIZE];
  const guint8 *code;
  guint64 address;

  if (ptrace (PTRACE_GETREGS, task->tid, NULL, &registers) != 0)
    return 0;

  code = hw_tracee_is_32_bit (&registers) ? code_32 : code_64;
  address = read_auxiliary (task, code == code_32 ? 4 : 8, AT_SYSINFO_EHDR);
  if (hw_task_read_memory (task, address, &header, sizeof header) != sizeof header ||
      memcmp (&header, ELFMAG, SELFMAG) != 0)
    return 0;

  address += code == code_32 ? header.narrow.e_shoff : header.wide.e_shoff;
  if (hw_task_read_memory (task, address, found, sizeof found) != sizeof found)
    return 0;
  return memcmp (found, code, CODE_SIZE) == 0 || (memcmp (found, unused, CODE_SIZE) == 0 &&
                                                  write_memory (task, address, code, CODE_SIZE))
             ? address
             : 0;
}

gboolean
hw_tracee_calls_hold (guint64 code, guint64 address)
{
  return address - code < CODE_SIZE;
}

static void
put (Script *self, guint64 address, const void *bytes, gsize size)
{
  memcpy (self->bytes + (sizeof self->bytes - (self->data + DATA_SIZE - address)), bytes, size);
}

static void
put_word (Script *self, guint64 address, guint64 word)
{
  put (self, address, &word, self->word_size);
}

/* The thread pops @words in their order. */
static void
push (Script *self, const guint64 *words, gsize n_words)
{
  while (n_words > 0)
    put_word (self, self->sp -= self->word_size, words[--n_words]);
}

/* The thread makes the last call first. */
static void
push_call (Script *self, HwTraceeCall call, guint64 a, guint64 b, guint64 c, guint64 d)
{
  push (self, (const guint64[]){ hw_tracee_call_number (call, self->is_32_bit), a, b, c, d },
        CALL_WORDS);
}

/* The call that made the thread, or loaded its program, returns 0. */
static gboolean
begin (Script *self, const HwTask *task)
{
  const struct user_regs_struct *r = &self->registers;

  *self = (Script){ task };
  if (ptrace (PTRACE_GETREGS, task->tid, NULL, &self->registers) != 0)
    return FALSE;

  self->is_32_bit = hw_tracee_is_32_bit (r);
  self->word_size = self->is_32_bit ? 4 : 8;
  self->sp = self->data = r->rsp - RED_ZONE - DATA_SIZE;
  push (self, (const guint64[]){ r->eflags, r->rip }, 2);
  if (self->is_32_bit)
    push (self, (const guint64[]){ 0, 0, r->rbx, r->rcx, r->rdx, r->rsi }, 6);
  else
    push (self, (const guint64[]){ 0, 0, r->rdi, r->rsi, r->rdx, r->r10, r->rcx, r->r11 }, 8);
  return TRUE;
}

static gboolean
commit (Script *self, guint64 code)
{
  gsize size = (self->data + DATA_SIZE - self->sp + 7) / 8 * 8;

  self->registers.rsp = self->sp;
  self->registers.rip = code;
  return write_memory (self->task, self->data + DATA_SIZE - size,
                       self->bytes + sizeof self->bytes - size, size) &&
         ptrace (PTRACE_SETREGS, self->task->tid, NULL, &self->registers) == 0;
}

/* A tracer hears of a signal even if it is ignored. Without one, nothing comes of it. */
guint64
hw_tracee_calls_start_timer (const HwTask *task, guint64 code, const HwTimerRequest *request)
{
  const guint32 notice[] = { HW_TIMER_SIGNAL, SIGEV_THREAD_ID, request->own_tid };
  guint64 event, times, action, id;
  Script script;

  if (!begin (&script, task))
    return 0;

  event = script.data;
  times = event + sizeof (struct sigevent);
  action = times + sizeof (struct itimerspec);
  put_word (&script, event, TIMER_MARK);
  put (&script, event + script.word_size, notice, sizeof notice);
  for (guint64 i = 0; i < 4; i++)
    put_word (&script, times + i * script.word_size,
              i % 2 == 0 ? request->period / SECOND : request->period % SECOND);
  put_word (&script, action, (guintptr) SIG_IGN);

  if (request->spare >= 0)
    push_call (&script, HW_CALL_TIMER_DELETE, request->spare, 0, 0, 0);
  push_call (&script, HW_CALL_TIMER_SETTIME, G_MAXUINT32, 0, times, 0);
  id = script.sp + script.word_size;
  if (request->ignore_signal)
    push_call (&script, HW_CALL_SIGACTION, HW_TIMER_SIGNAL, action, 0, sizeof (guint64));
  push_call (&script, HW_CALL_TIMER_CREATE, (guint64) OWN_TICK_CLOCK, event, id, 0);
  return commit (&script, code) ? id : 0;
}

gboolean
hw_tracee_calls_is_timer (const siginfo_t *signal)
{
  return signal->si_signo == HW_TIMER_SIGNAL && signal->si_code == SI_TIMER &&
         signal->si_value.sival_int == TIMER_MARK;
}

/* The path that it was started by may be a script's, or a descriptor that has been closed. */
static gboolean
leads_to_program (const HwTask *task, guint64 address)
{
  g_autofree char *path = hw_task_read_path (task, address);
  g_autofree char *program = g_strdup_printf ("/proc/%u/exe", task->tid);
  struct stat named, running;

  return path != NULL && stat (path, &named) == 0 && stat (program, &running) == 0 &&
         named.st_dev == running.st_dev && named.st_ino == running.st_ino;
}

gboolean
hw_tracee_calls_exec_again (const HwTask *task, guint64 code)
{
  static const char own_program[] = "/proc/self/exe";
  guint64 n_arguments = 0, arguments, path;
  Script script;

  if (!begin (&script, task) ||
      hw_task_read_memory (task, script.registers.rsp, &n_arguments, script.word_size) == 0)
    return FALSE;

  path = read_auxiliary (task, script.word_size, AT_EXECFN);
  if (!leads_to_program (task, path))
    put (&script, path = script.data, own_program, sizeof own_program);
  arguments = script.registers.rsp + script.word_size;
  push_call (&script, HW_CALL_EXECVE, path, arguments,
             arguments + (n_arguments + 1) * script.word_size, 0);
  return commit (&script, code);
}
