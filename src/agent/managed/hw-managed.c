#include "agent/managed/hw-managed.h"

#include "agent/core/hw-arch.h"
#include "agent/core/hw-thread.h"
#include "agent/managed/hw-numbers.h"
#include "agent/native/hw-next.h"

#include <string.h>

/* Beyond this a method goes without lines, rather than crowd out the names of others. */
#define MAX_MAP_ENTRIES 8192

static uint32_t last_numbers[HW_N_MANAGED_KINDS];

/* A name that is lost is missed by every later sample, so it may take their room. */
static void *
reserve (size_t size)
{
  const HwLink *link = hw_link_get ();
  void *record;

  if (link == NULL)
    return NULL;
  record = hw_ring_reserve (&link->log, size);
  return record != NULL ? record : hw_ring_reserve (&link->data, size);
}

static uint32_t
publish (void *record, HwRecordType type, uint32_t *id, HwManagedKind kind, uintptr_t key)
{
  uint32_t number = __atomic_add_fetch (&last_numbers[kind], 1, __ATOMIC_RELAXED);

  *id = number;
  hw_ring_commit (record, type);
  hw_numbers_keep (kind, key, number);
  return number;
}

static void
send_text (HwRecordType type, uint32_t number, const char *text)
{
  const HwLink *link = hw_link_get ();

  if (link != NULL)
    hw_link_send_text (link, type, number, 0, text);
}

void
hw_managed_say_hello (HwRuntimeId runtime, const char *version)
{
  send_text (HW_RECORD_RUNTIME, runtime, version);
}

void
hw_managed_name_thread (uint32_t tid, const char *name)
{
  if (tid != 0)
    send_text (HW_RECORD_MANAGED_THREAD_NAME, tid, name);
}

uint32_t
hw_managed_announce_assembly (uintptr_t key, const char *path, const uint8_t *mvid)
{
  size_t length = hw_text_length (path);
  HwAssemblyRecord *record = reserve (sizeof *record + length + 1);

  if (record == NULL)
    return 0;

  if (mvid != NULL)
    memcpy (record->mvid, mvid, HW_MVID_SIZE);
  else
    record->flags = HW_ASSEMBLY_IN_MEMORY;
  memcpy (record->path, path, length + 1);
  return publish (record, HW_RECORD_ASSEMBLY, &record->id, HW_MANAGED_ASSEMBLY, key);
}

static uint32_t
announce_method (uintptr_t key, uint32_t assembly, uint32_t token, const uint32_t *arguments,
                 uint32_t n_arguments, const char *text)
{
  size_t length = hw_text_length (text);
  HwMethodRecord *record = reserve (sizeof *record + n_arguments * sizeof *arguments + length + 1);

  if (record == NULL)
    return 0;

  record->assembly = assembly;
  record->token = token;
  record->n_arguments = n_arguments;
  for (uint32_t i = 0; i < n_arguments; i++)
    record->arguments[i] = arguments[i];
  memcpy (record->arguments + n_arguments, text, length + 1);
  return publish (record, HW_RECORD_METHOD, &record->id, HW_MANAGED_METHOD, key);
}

uint32_t
hw_managed_announce_method (uintptr_t key, uint32_t assembly, uint32_t token, const char *name)
{
  return announce_method (key, assembly, token, NULL, 0, name != NULL ? name : "");
}

uint32_t
hw_managed_announce_instance (uintptr_t key, uint32_t assembly, uint32_t token,
                              const uint32_t *arguments, uint32_t n_arguments)
{
  return announce_method (key, assembly, token, arguments, n_arguments, "");
}

uint32_t
hw_managed_announce_type (uintptr_t key, const HwManagedType *type)
{
  const char *text = type->name != NULL ? type->name : "";
  size_t length = hw_text_length (text);
  uint32_t n_arguments = type->n_arguments <= HW_MAX_TYPE_ARGUMENTS ? type->n_arguments : 0;
  HwTypeRecord *record = reserve (sizeof *record + n_arguments * sizeof (uint32_t) + length + 1);

  if (record == NULL)
    return 0;

  record->assembly = type->assembly;
  record->token = type->token;
  record->rank = type->rank;
  record->n_arguments = n_arguments;
  for (uint32_t i = 0; i < n_arguments; i++)
    record->arguments[i] = type->arguments[i];
  memcpy (record->arguments + n_arguments, text, length + 1);
  return publish (record, HW_RECORD_TYPE, &record->id, HW_MANAGED_TYPE, key);
}

bool
hw_managed_announce_code (uint32_t method, uintptr_t start, size_t size, const HwIlMapEntry *map,
                          size_t n_entries)
{
  size_t map_size = map != NULL && n_entries <= MAX_MAP_ENTRIES ? n_entries * sizeof *map : 0;
  HwCodeRecord *record = method != 0 && size != 0 ? reserve (sizeof *record + map_size) : NULL;

  if (record == NULL)
    return false;

  record->time = hw_read_clock (CLOCK_MONOTONIC);
  record->start = start;
  record->size = size;
  record->method = method;
  if (map_size > 0)
    memcpy (record->map, map, map_size);
  hw_ring_commit (record, HW_RECORD_CODE);
  return true;
}

bool
hw_managed_start_thread (void *(*routine) (void *), void *argument, pthread_t *thread)
{
  HwSignalMask mask = hw_change_mask (SIG_BLOCK, HW_ALL_SIGNALS);
  bool started = HW_NEXT (pthread_create) (thread, NULL, routine, argument) == 0;

  hw_change_mask (SIG_SETMASK, mask);
  if (started)
    HW_NEXT (pthread_setname_np) (*thread, HW_OWN_THREAD_NAME);
  return started;
}
