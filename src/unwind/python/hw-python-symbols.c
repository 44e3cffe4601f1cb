#include "unwind/python/hw-python-symbols.h"

#include <link.h>

#define MAX_SEGMENTS 64
#define MAX_TAGS 512
#define MAX_CHAIN 256
#define PAGE_MASK (~(uint64_t) 4095)

typedef ElfW (Ehdr) FileHeader;
typedef ElfW (Phdr) Segment;
typedef ElfW (Dyn) Tag;
typedef ElfW (Sym) Symbol;

typedef struct {
  uint32_t n_buckets;
  uint32_t first_symbol;
  uint32_t n_filter_words;
  uint32_t filter_shift;
} HashHeader;

static inline bool
copy (HwPythonMemory *memory, uint64_t address, void *to, size_t size)
{
  const uint8_t *bytes = memory->get (memory, address, size);

  if (bytes != NULL)
    memcpy (to, bytes, size);
  return bytes != NULL;
}

/* Sets the bias, and returns the address of the dynamic section, or 0. */
static uint64_t
find_tags (HwPythonSymbols *self, HwPythonMemory *memory, uint64_t start)
{
  FileHeader header;
  Segment segment;

  if (!copy (memory, start, &header, sizeof header) || header.e_ident[EI_MAG0] != ELFMAG0 ||
      header.e_phentsize != sizeof segment)
    return 0;

  for (size_t i = 0; i < header.e_phnum && i < MAX_SEGMENTS; i++) {
    if (!copy (memory, start + header.e_phoff + i * sizeof segment, &segment, sizeof segment))
      return 0;
    if (segment.p_type == PT_LOAD && segment.p_offset == 0)
      self->bias = start - (segment.p_vaddr & PAGE_MASK);
    if (segment.p_type == PT_DYNAMIC)
      return self->bias + segment.p_vaddr;
  }
  return 0;
}

bool
hw_python_symbols_open (HwPythonSymbols *self, HwPythonMemory *memory, uint64_t start)
{
  uint64_t tags;
  Tag tag;

  *self = (HwPythonSymbols){ 0 };
  tags = find_tags (self, memory, start);
  for (size_t i = 0; tags != 0 && i < MAX_TAGS &&
                     copy (memory, tags + i * sizeof tag, &tag, sizeof tag) && tag.d_tag != DT_NULL;
       i++) {
    /* Only glibc relocates these. */
    uint64_t address = tag.d_un.d_ptr + (tag.d_un.d_ptr < start ? self->bias : 0);

    if (tag.d_tag == DT_GNU_HASH)
      self->hashes = address;
    else if (tag.d_tag == DT_SYMTAB)
      self->symbols = address;
    else if (tag.d_tag == DT_STRTAB)
      self->strings = address;
  }
  return self->hashes != 0 && self->symbols != 0 && self->strings != 0;
}

uint64_t
hw_python_symbols_find (const HwPythonSymbols *self, HwPythonMemory *memory, const char *name,
                        uint64_t *size)
{
  uint64_t buckets, chain, index;
  uint32_t hash = 5381;
  HashHeader header;
  Symbol symbol;

  if (!copy (memory, self->hashes, &header, sizeof header) || header.n_buckets == 0)
    return 0;
  for (const char *c = name; *c != '\0'; c++)
    hash = hash * 33 + (uint8_t) *c;

  buckets = self->hashes + sizeof header + (uint64_t) header.n_filter_words * sizeof (ElfW (Addr));
  chain = buckets + sizeof hash * ((uint64_t) header.n_buckets - header.first_symbol);
  index = hw_python_read32 (memory, buckets + sizeof hash * (uint64_t) (hash % header.n_buckets));

  for (size_t i = 0; index != 0 && i < MAX_CHAIN; i++, index++) {
    uint32_t link = hw_python_read32 (memory, chain + sizeof hash * index);

    if ((link | 1) == (hash | 1) &&
        copy (memory, self->symbols + index * sizeof symbol, &symbol, sizeof symbol) &&
        symbol.st_shndx != SHN_UNDEF &&
        hw_python_has_string (memory, self->strings + symbol.st_name, name)) {
      if (size != NULL)
        *size = symbol.st_size;
      return self->bias + symbol.st_value;
    }
    if (link == 0 || (link & 1) != 0)
      break;
  }
  return 0;
}
