#include "hw-test-self.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <sys/uio.h>

static HwUnwindModule modules[256];
static unsigned n_modules;
static uint64_t stack_start, stack_end;
static HwUnwindCache *cache;

static int
add_module (struct dl_phdr_info *info, size_t size, void *data)
{
  HwUnwindModule module = { .start = UINT64_MAX, .bias = info->dlpi_addr, .id = n_modules + 1 };

  for (unsigned i = 0; i < info->dlpi_phnum; i++)
    if (info->dlpi_phdr[i].p_type == PT_GNU_EH_FRAME)
      module.eh_frame_hdr = module.bias + info->dlpi_phdr[i].p_vaddr;

  for (unsigned i = 0; i < info->dlpi_phnum; i++) {
    uint64_t start = module.bias + info->dlpi_phdr[i].p_vaddr;
    uint64_t end = start + info->dlpi_phdr[i].p_memsz;

    if (info->dlpi_phdr[i].p_type != PT_LOAD)
      continue;
    module.start = MIN (module.start, start);
    module.end = MAX (module.end, end);
    if (module.eh_frame_hdr >= start && module.eh_frame_hdr < end)
      module.tables = (HwUnwindView){ start, end, (const uint8_t *) start };
  }

  g_assert_cmpuint (n_modules, <, G_N_ELEMENTS (modules));
  if (!hw_test_self_module (module.start))
    modules[n_modules++] = module;
  return 0;
}

void
hw_test_self_scan (void)
{
  pthread_attr_t attributes;
  void *stack;
  size_t size;

  dl_iterate_phdr (add_module, NULL);
  if (cache)
    return;

  cache = calloc (1, hw_unwind_cache_size ());
  g_assert_cmpint (pthread_getattr_np (pthread_self (), &attributes), ==, 0);
  pthread_attr_getstack (&attributes, &stack, &size);
  pthread_attr_destroy (&attributes);
  stack_start = (uint64_t) stack;
  stack_end = stack_start + size;
}

const HwUnwindModule *
hw_test_self_module (uint64_t pc)
{
  for (unsigned i = 0; i < n_modules; i++)
    if (pc >= modules[i].start && pc < modules[i].end)
      return &modules[i];
  return NULL;
}

static const HwUnwindModule *
find_module (void *data, uint64_t pc)
{
  return hw_test_self_module (pc);
}

static bool
read_memory (void *data, uint64_t address, void *bytes, size_t size)
{
  struct iovec local = { bytes, size };
  struct iovec remote = { (void *) address, size };

  return process_vm_readv (getpid (), &local, 1, &remote, 1, 0) == (ssize_t) size;
}

HwUnwindTarget
hw_test_self_target (uint64_t sp)
{
  HwUnwindTarget target = { .read = read_memory, .find_module = find_module };

  if (sp >= stack_start && sp < stack_end)
    target.stack = (HwUnwindView){ sp, stack_end, (const uint8_t *) sp };
  return target;
}

void
hw_test_stack_walk (HwTestStack *self, const HwUnwindTarget *target, const HwRegisters *registers)
{
  self->n_frames =
      hw_unwind_walk (cache, target, registers, self->frames, HW_TEST_MAX_FRAMES, &self->complete);
}

void
hw_test_stack_walk_context (HwTestStack *self, const ucontext_t *context)
{
  HwUnwindTarget target = hw_test_self_target ((uint64_t) context->uc_mcontext.gregs[REG_RSP]);
  HwRegisters registers;

  hw_registers_from_context (&registers, context);
  hw_test_stack_walk (self, &target, &registers);
}

uint64_t
hw_test_stack_address (const HwTestStack *self, size_t index)
{
  uint32_t id = hw_frame_word_module (self->frames[index]);

  return hw_frame_word_offset (self->frames[index]) + (id ? modules[id - 1].bias : 0);
}

char *
hw_test_stack_names (const HwTestStack *self)
{
  GString *names = g_string_new (NULL);

  for (size_t i = 0; i < self->n_frames; i++) {
    Dl_info info;

    if (dladdr ((void *) hw_test_stack_address (self, i), &info) && info.dli_sname)
      g_string_append_printf (names, "%s ", info.dli_sname);
  }
  return g_string_free (names, FALSE);
}

void
hw_test_handle (int number, void (*handler) (int, siginfo_t *, void *), int flags)
{
  struct sigaction action = { .sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags };

  g_assert_no_errno (sigaction (number, &action, NULL));
}
