#include "engine/symbols/native/hw-symbol-table.h"

#include "engine/symbols/native/hw-demangle.h"
#include "engine/symbols/native/hw-eh-functions.h"
#include "engine/symbols/native/hw-plt.h"
#include "engine/symbols/native/hw-ranges.h"

#include <string.h>

#define VERSION_HIDDEN 0x8000

typedef struct {
  const char *name;
  const char *file; /* of a static function, or NULL */
  guint64 limit;    /* how far it may reach if it has no size */
  guint8 binding;
  guint8 is_old_version;
} Symbol;

struct _HwSymbolTable {
  GArray *symbols;       /* Symbol */
  GArray *ranges;        /* whose values are indices into symbols */
  GArray *stubs;         /* likewise, or HW_NONE for one that leads nowhere known */
  GArray *unwound;       /* every function with an unwind entry */
  GHashTable *aliases;   /* an inner name → the one that is shown */
  GHashTable *namesakes; /* the stems that functions of several files have */
  HwSymbolLevel level;
};

static void
add_symbol (HwSymbolTable *self, GArray *ranges, guint64 start, guint64 end, const Symbol *symbol)
{
  hw_ranges_add (ranges, start, end, self->symbols->len);
  g_array_append_vals (self->symbols, symbol, 1);
}

static gboolean
is_function (HwElf *file, const GElf_Sym *entry, GElf_Shdr *home)
{
  guint type = GELF_ST_TYPE (entry->st_info);

  /* Assembly code often leaves the type out. */
  return (type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_NOTYPE) &&
         entry->st_shndx != SHN_UNDEF && entry->st_shndx < SHN_LORESERVE &&
         gelf_getshdr (elf_getscn (file->elf, entry->st_shndx), home) != NULL &&
         (home->sh_flags & SHF_EXECINSTR) != 0 && entry->st_value - home->sh_addr < home->sh_size;
}

/* Leaves out local labels, ARM's markers, and mold's names for stubs. */
static gboolean
is_name (const char *name)
{
  const char *dollar;

  if (name == NULL || *name == '\0' || *name == '$' || *name == '.')
    return FALSE;
  dollar = strrchr (name, '$');
  return dollar == NULL || !g_str_has_prefix (dollar, "$plt");
}

static gboolean
is_old_version (const char *name, Elf_Data *versions, int index)
{
  const char *at = strchr (name, '@');
  GElf_Versym version;

  if (at != NULL)
    return at[1] != '@';
  return versions != NULL && gelf_getversym (versions, index, &version) != NULL &&
         (version & VERSION_HIDDEN) != 0;
}

static Symbol *
get_symbol (const HwSymbolTable *self, const HwRange *range)
{
  return &g_array_index (self->symbols, Symbol, range->value);
}

static gboolean
has_public_name (const HwSymbolTable *self, guint64 start)
{
  const HwRange *range = hw_ranges_find (self->ranges, start);

  return range != NULL && range->start == start && get_symbol (self, range)->binding != STB_LOCAL;
}

/* A full table mostly repeats the exported symbols, so those add only what it lacks. */
static void
read_table (HwSymbolTable *self, HwElf *file, const char *section_name)
{
  g_autoptr (GArray) added = hw_ranges_new ();
  Elf_Data *data, *versions = NULL;
  HwSection section, version_section;
  const char *source = NULL;
  gboolean is_full;
  GElf_Shdr home;
  GElf_Sym entry;

  if (file == NULL || !hw_elf_find_section (file, section_name, &section) ||
      (data = hw_section_get_data (&section)) == NULL)
    return;
  is_full = section.header.sh_type == SHT_SYMTAB;
  if (!is_full && hw_elf_find_section (file, ".gnu.version", &version_section))
    versions = hw_section_get_data (&version_section);

  for (int i = 0; gelf_getsym (data, i, &entry) != NULL; i++) {
    Symbol symbol = { .binding = GELF_ST_BIND (entry.st_info) };

    if (GELF_ST_TYPE (entry.st_info) == STT_FILE)
      source = elf_strptr (file->elf, section.header.sh_link, entry.st_name);
    if (!is_function (file, &entry, &home) || has_public_name (self, entry.st_value))
      continue;
    /* Some linkers list a hidden function among the last file's static ones. */
    if (symbol.binding == STB_LOCAL && GELF_ST_VISIBILITY (entry.st_other) == STV_DEFAULT &&
        source != NULL && *source != '\0')
      symbol.file = source;
    symbol.name = elf_strptr (file->elf, section.header.sh_link, entry.st_name);
    if (!is_name (symbol.name))
      continue;

    /* Among exported symbols alone, the next one says nothing of where this one ends. */
    symbol.limit = is_full ? home.sh_addr + home.sh_size : entry.st_value + 1;
    symbol.is_old_version = is_old_version (symbol.name, versions, i);
    add_symbol (self, added, entry.st_value, entry.st_value + entry.st_size, &symbol);
    if (is_full)
      self->level = HW_SYMBOLS_NAMES;
  }
  g_array_append_vals (self->ranges, added->data, added->len);
  hw_ranges_sort (self->ranges);
}

/* Of several names for one function, the best known is public, current, plain and short. */
static gboolean
is_better (const Symbol *first, const Symbol *second)
{
  const Symbol *both[] = { first, second };
  gssize ranks[2][6];

  for (guint i = 0; i < 2; i++) {
    ranks[i][0] = both[i]->binding == STB_LOCAL;
    ranks[i][1] = both[i]->is_old_version;
    ranks[i][2] = (gssize) strspn (both[i]->name, "_");
    ranks[i][3] = strstr (both[i]->name, "64") != NULL;
    ranks[i][4] = both[i]->binding == STB_WEAK;
    ranks[i][5] = (gssize) strcspn (both[i]->name, "@");
  }
  for (guint i = 0; i < G_N_ELEMENTS (ranks[0]); i++) {
    if (ranks[0][i] != ranks[1][i])
      return ranks[0][i] < ranks[1][i];
  }
  return strcmp (first->name, second->name) < 0;
}

/* Merges the @count ranges that start at one address, the longest first, into one. */
static HwRange
merge_aliases (HwSymbolTable *self, const HwRange *group, guint count)
{
  HwRange best = group[0];

  for (guint i = 1; i < count; i++) {
    if (is_better (get_symbol (self, &group[i]), get_symbol (self, &best)))
      best.value = group[i].value;
  }
  /* Only inner names are noted. Others may be unrelated functions whose code came out the same. */
  for (guint i = 0; i < count; i++) {
    const char *name = get_symbol (self, &group[i])->name;

    if (group[i].value != best.value && name[0] == '_' && name[1] != 'Z' && name[1] != 'R')
      g_hash_table_insert (self->aliases, (char *) name, (char *) get_symbol (self, &best)->name);
  }
  return best;
}

static guint64
guess_end (const HwSymbolTable *self, const HwRange *range, guint64 next_start)
{
  const HwRange *unwound = hw_ranges_find (self->unwound, range->start);
  guint64 end = unwound != NULL ? unwound->end
                                : MIN (get_symbol (self, range)->limit,
                                       hw_ranges_find_next_start (self->unwound, range->start));

  return MIN (end, next_start);
}

static void
keep_one_range_per_function (HwSymbolTable *self)
{
  HwRange *ranges = (HwRange *) self->ranges->data;
  guint n_ranges = self->ranges->len, n_kept = 0;
  guint64 reach = 0;

  for (guint first = 0, next = 0; first < n_ranges; first = next) {
    HwRange range;

    while (next < n_ranges && ranges[next].start == ranges[first].start)
      next++;
    range = merge_aliases (self, &ranges[first], next - first);
    if (range.end == range.start && range.start < reach)
      continue; /* a label inside a function */
    if (range.end == range.start)
      range.end = guess_end (self, &range, next < n_ranges ? ranges[next].start : G_MAXUINT64);
    range.reach = reach = MAX (reach, range.end);
    ranges[n_kept++] = range;
  }
  g_array_set_size (self->ranges, n_kept);
}

static void
add_stubs (HwSymbolTable *self, HwElf *module)
{
  g_autoptr (GArray) stubs = hw_plt_read (module);

  for (guint i = 0; i < stubs->len; i++) {
    HwPltStub *stub = &g_array_index (stubs, HwPltStub, i);
    const HwRange *resolver = hw_ranges_find (self->ranges, stub->resolver);

    if (stub->symbol == NULL && resolver != NULL && resolver->start == stub->resolver)
      stub->symbol = get_symbol (self, resolver)->name;
    if (is_name (stub->symbol))
      add_symbol (self, self->stubs, stub->start, stub->end, &(Symbol){ stub->symbol });
    else
      hw_ranges_add (self->stubs, stub->start, stub->end, HW_NONE);
  }
  hw_ranges_sort (self->stubs);
}

/* A clone is static even if its function is not, so only whole functions are compared. */
static void
find_namesakes (HwSymbolTable *self)
{
  g_autoptr (GHashTable) firsts = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint pass = 0; pass < 2; pass++) {
    for (guint i = 0; i < self->ranges->len; i++) {
      const Symbol *symbol = get_symbol (self, &g_array_index (self->ranges, HwRange, i));
      const Symbol *first;

      if ((symbol->file != NULL) != (pass == 0))
        continue;
      first = g_hash_table_lookup (firsts, symbol->name);
      if (first == NULL && pass == 0)
        g_hash_table_insert (firsts, (char *) symbol->name, (gpointer) symbol);
      else if (first != NULL && g_strcmp0 (first->file, symbol->file) != 0)
        g_hash_table_add (self->namesakes, (char *) symbol->name);
    }
  }
}

HwSymbolTable *
hw_symbol_table_new (HwElf *module, HwElf *debug)
{
  HwSymbolTable *self = g_new0 (HwSymbolTable, 1);

  self->symbols = g_array_new (FALSE, FALSE, sizeof (Symbol));
  self->ranges = hw_ranges_new ();
  self->stubs = hw_ranges_new ();
  self->unwound = hw_eh_functions_read (module);
  self->aliases = g_hash_table_new (g_str_hash, g_str_equal);
  self->namesakes = g_hash_table_new (g_str_hash, g_str_equal);
  self->level = HW_SYMBOLS_EXPORTED;

  read_table (self, debug, ".symtab");
  if (self->level != HW_SYMBOLS_NAMES)
    read_table (self, module, ".symtab");
  read_table (self, module, ".dynsym");
  keep_one_range_per_function (self);
  find_namesakes (self);
  add_stubs (self, module);
  return self;
}

void
hw_symbol_table_free (HwSymbolTable *self)
{
  g_array_unref (self->symbols);
  g_array_unref (self->ranges);
  g_array_unref (self->stubs);
  g_array_unref (self->unwound);
  g_hash_table_unref (self->aliases);
  g_hash_table_unref (self->namesakes);
  g_free (self);
}

HwSymbolLevel
hw_symbol_table_get_level (const HwSymbolTable *self)
{
  return self->level;
}

char *
hw_symbol_table_translate (const HwSymbolTable *self, const char *symbol)
{
  g_autofree char *stem = hw_symbol_get_stem (symbol);
  const char *alias = g_hash_table_lookup (self->aliases, stem);

  return alias != NULL ? hw_symbol_get_stem (alias) : hw_demangle (stem);
}

char *
hw_symbol_table_find_name (const HwSymbolTable *self, guint64 address)
{
  const HwRange *stub = hw_ranges_find (self->stubs, address);
  const HwRange *range = stub != NULL ? stub : hw_ranges_find (self->ranges, address);
  g_autofree char *name = NULL;

  if (range == NULL || range->value == HW_NONE)
    return NULL;
  name = hw_symbol_table_translate (self, get_symbol (self, range)->name);
  return stub != NULL ? g_strconcat (name, "@plt", NULL) : g_steal_pointer (&name);
}

const char *
hw_symbol_table_find_file (const HwSymbolTable *self, guint64 address)
{
  const HwRange *range = hw_ranges_find (self->ranges, address);
  const Symbol *symbol = range != NULL ? get_symbol (self, range) : NULL;
  g_autofree char *stem = NULL;

  if (symbol == NULL || symbol->file == NULL)
    return NULL;
  stem = hw_symbol_get_stem (symbol->name);
  return g_hash_table_contains (self->namesakes, stem) ? symbol->file : NULL;
}

guint64
hw_symbol_table_find_start (const HwSymbolTable *self, guint64 address)
{
  const HwRange *range = hw_ranges_find (self->stubs, address);

  if (range == NULL)
    range = hw_ranges_find (self->unwound, address);
  return range != NULL ? range->start : address;
}

gboolean
hw_symbol_table_find_bounds (const HwSymbolTable *self, guint64 address, guint64 *start,
                             guint64 *end)
{
  const GArray *lists[] = { self->stubs, self->ranges, self->unwound };

  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++) {
    const HwRange *range = hw_ranges_find (lists[i], address);

    if (range != NULL) {
      *start = range->start;
      *end = range->end;
      return TRUE;
    }
  }
  return FALSE;
}
