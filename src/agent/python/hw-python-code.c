#include "agent/python/hw-python-code.h"

#include "agent/core/hw-arch.h"
#include "agent/core/hw-hash.h"

#include <sys/mman.h>

#define N_SETS 8192
#define N_WAYS 4
#define NUMBER_MASK ((UINT64_C (1) << HW_PYTHON_CODE_BITS) - 1)
/* Of a long table of lines, this much at each end goes into the hash. */
#define TABLE_END 128
/* One record takes at most this part of the ring. */
#define RING_SHARE 8

/* Each entry is the top of a hash above a number. Code that is pushed out gets a new number. */
static uint64_t *entries;
static uint32_t n_numbers;

static uint64_t
hash_bytes (uint64_t hash, const uint8_t *bytes, size_t size)
{
  uint64_t last = 0;

  if (size >= sizeof last) {
    for (size_t i = 0; i + sizeof last < size; i += sizeof last)
      hash = hw_hash_add (hash, hw_python_load64 (bytes + i));
    last = hw_python_load64 (bytes + size - sizeof last);
  } else {
    for (size_t i = 0; i < size; i++)
      last = last << 8 | bytes[i];
  }
  return hw_hash_add (hash + size, last);
}

uint64_t
hw_python_text_hash (const HwPythonText *text, uint64_t hash)
{
  return hash_bytes (hash + text->width, text->bytes, (size_t) text->length * text->width);
}

static uint64_t
hash_table (uint64_t hash, HwPythonMemory *memory, uint64_t address, size_t size)
{
  const uint8_t *bytes = size > 0 ? memory->get (memory, address, size) : NULL;

  return bytes != NULL ? hash_bytes (hash, bytes, size) : hash;
}

uint64_t
hw_python_code_hash (const HwPythonCode *code, HwPythonMemory *memory)
{
  size_t size = code->table_size, head = size <= 2 * TABLE_END ? size : TABLE_END;
  uint64_t hash = hash_table ((uint64_t) code->first_line << 32 | size, memory, code->table, head);

  if (head < size)
    hash = hash_table (hash, memory, code->table + size - TABLE_END, TABLE_END);
  return hw_hash_add (hw_python_text_hash (&code->name, hash),
                      hw_python_text_hash (&code->path, 0));
}

static uint64_t *
get_entries (void)
{
  size_t size = sizeof *entries * N_SETS * N_WAYS;
  uint64_t *known = __atomic_load_n (&entries, __ATOMIC_ACQUIRE), *fresh;

  if (known != NULL)
    return known;
  fresh = hw_map (NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
  if (fresh == NULL || __atomic_compare_exchange_n (&entries, &known, fresh, false,
                                                    __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
    return fresh;
  hw_syscall (SYS_munmap, fresh, size);
  return known;
}

static uint32_t
announce (const HwPythonCode *code, const HwPython *python, HwPythonMemory *memory,
          const HwLink *link)
{
  size_t name_size = hw_python_text_to_utf8 (&code->name, NULL, 0);
  size_t path_size = hw_python_text_to_utf8 (&code->path, NULL, 0);
  size_t most = link->data.size / RING_SHARE;
  size_t table_size = code->table_size < most ? code->table_size : most;
  const uint8_t *table = table_size > 0 ? memory->get (memory, code->table, table_size) : NULL;
  HwPythonCodeRecord *record;
  uint32_t number;

  if (table == NULL)
    table_size = 0;
  if (__atomic_load_n (&n_numbers, __ATOMIC_RELAXED) >= NUMBER_MASK / 2 ||
      (record = hw_ring_reserve (&link->data,
                                 sizeof *record + table_size + name_size + path_size)) == NULL)
    return 0;

  record->id = number = __atomic_add_fetch (&n_numbers, 1, __ATOMIC_RELAXED);
  record->version = python->version;
  record->first_line = code->first_line;
  record->table_size = table_size;
  if (table != NULL)
    memcpy (record->bytes, table, table_size);
  hw_python_text_to_utf8 (&code->name, (char *) record->bytes + table_size, name_size);
  hw_python_text_to_utf8 (&code->path, (char *) record->bytes + table_size + name_size, path_size);
  hw_ring_commit (record, HW_RECORD_PYTHON_CODE);
  return number;
}

uint32_t
hw_python_code_intern (const HwPythonCode *code, const HwPython *python, HwPythonMemory *memory,
                       const HwLink *link)
{
  /* A forked child has the table, but has yet to tell the recorder anything. */
  uint64_t hash = hw_hash_add (hw_python_code_hash (code, memory), link->serial);
  uint64_t tag = hash & ~NUMBER_MASK, *set = get_entries ();
  size_t way = 0;
  uint32_t number;

  if (set == NULL)
    return announce (code, python, memory, link);

  set += hash % N_SETS * N_WAYS;
  for (uint64_t entry; way < N_WAYS && (entry = __atomic_load_n (&set[way], __ATOMIC_ACQUIRE)) != 0;
       way++) {
    if ((entry & ~NUMBER_MASK) == tag)
      return entry & NUMBER_MASK;
  }
  if ((number = announce (code, python, memory, link)) != 0)
    __atomic_store_n (&set[way < N_WAYS ? way : number % N_WAYS], tag | number, __ATOMIC_RELEASE);
  return number;
}
