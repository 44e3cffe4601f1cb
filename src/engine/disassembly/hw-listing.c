#include "engine/disassembly/hw-listing.h"

#include <Zydis/Zydis.h>
#include <elf.h>

typedef struct {
  HwListing *listing;
  HwNativeNamer *namer;
  ZydisDecoder decoder;
  ZydisFormatter formatter;
  GArray *loops; /* of guint64: where each starts */
} Lister;

typedef struct {
  ZydisDecodedInstruction facts;
  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
} Decoded;

static void
clear (gpointer data)
{
  HwListing *self = data;

  hw_batch_clear (&self->names);
  g_free ((gpointer) self->instructions);
  g_free (self->build_id);
}

HwListing *
hw_listing_ref (HwListing *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
hw_listing_unref (HwListing *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

static void
set_up (Lister *self, gboolean is_64_bit)
{
  static const struct {
    ZydisFormatterProperty name;
    int value;
  } style[] = {
    { ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, FALSE },
    { ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_PADDING_DISABLED },
    { ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_PADDING_DISABLED },
    { ZYDIS_FORMATTER_PROP_IMM_PADDING, ZYDIS_PADDING_DISABLED },
  };

  ZydisDecoderInit (&self->decoder,
                    is_64_bit ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LONG_COMPAT_32,
                    is_64_bit ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
  ZydisFormatterInit (&self->formatter, ZYDIS_FORMATTER_STYLE_INTEL);
  for (gsize i = 0; i < G_N_ELEMENTS (style); i++)
    ZydisFormatterSetProperty (&self->formatter, style[i].name, style[i].value);
}

static gboolean
branches (const Decoded *decoded)
{
  return decoded->facts.meta.branch_type != ZYDIS_BRANCH_TYPE_NONE;
}

/* The stack is nearly always in the cache. */
static gboolean
reads_far_memory (const ZydisDecodedOperand *operand)
{
  return operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.type != ZYDIS_MEMOP_TYPE_AGEN &&
         (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ) != 0 &&
         operand->mem.base != ZYDIS_REGISTER_RSP && operand->mem.base != ZYDIS_REGISTER_ESP;
}

static gboolean
may_stall (const Decoded *decoded)
{
  const char *mnemonic = ZydisMnemonicGetString (decoded->facts.mnemonic);

  if (branches (decoded) && decoded->facts.meta.category != ZYDIS_CATEGORY_SYSCALL)
    return FALSE;
  if (decoded->facts.mnemonic == ZYDIS_MNEMONIC_NOP)
    return FALSE;
  for (guint i = 0; i < decoded->facts.operand_count; i++) {
    if (reads_far_memory (&decoded->operands[i]))
      return TRUE;
  }
  return decoded->facts.meta.category == ZYDIS_CATEGORY_SYSCALL ||
         decoded->facts.mnemonic == ZYDIS_MNEMONIC_PAUSE || strstr (mnemonic, "div") != NULL ||
         strstr (mnemonic, "sqrt") != NULL || strstr (mnemonic, "fence") != NULL;
}

/* Returns a new name, or NULL. A place in the same function is an offset alone. */
static char *
name_target (const Lister *self, const Decoded *decoded, guint64 address)
{
  const ZydisDecodedOperand *operand = &decoded->operands[0];
  const HwListing *listing = self->listing;
  ZyanU64 target;

  if (!branches (decoded) || decoded->facts.operand_count_visible == 0 ||
      decoded->facts.meta.category == ZYDIS_CATEGORY_RET ||
      !ZYAN_SUCCESS (ZydisCalcAbsoluteAddress (&decoded->facts, operand, address, &target)))
    return NULL;
  if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
    return hw_native_namer_name_slot (self->namer, target);
  if (target > listing->start && target < listing->end)
    return g_strdup_printf ("+0x%" G_GINT64_MODIFIER "x", (guint64) target - listing->start);
  return hw_native_namer_name_address (self->namer, target);
}

static void
note_loop (const Lister *self, const Decoded *decoded, guint64 address)
{
  ZyanU64 target;

  if (decoded->facts.meta.category == ZYDIS_CATEGORY_COND_BR &&
      ZYAN_SUCCESS (
          ZydisCalcAbsoluteAddress (&decoded->facts, &decoded->operands[0], address, &target)) &&
      target >= self->listing->start && target <= address)
    g_array_append_val (self->loops, target);
}

/* Returns its length. */
static gsize
decode (const Lister *self, const guint8 *code, gsize size, HwInstruction *instruction)
{
  GStringChunk *strings = self->listing->names.text;
  g_autofree char *target = NULL;
  Decoded decoded;
  char text[256];

  if (!ZYAN_SUCCESS (
          ZydisDecoderDecodeFull (&self->decoder, code, size, &decoded.facts, decoded.operands)) ||
      !ZYAN_SUCCESS (ZydisFormatterFormatInstruction (
          &self->formatter, &decoded.facts, decoded.operands, decoded.facts.operand_count_visible,
          text, sizeof text, instruction->address, NULL))) {
    g_snprintf (text, sizeof text, "db 0x%02x", *code);
    instruction->text = g_string_chunk_insert_const (strings, text);
    return 1;
  }

  note_loop (self, &decoded, instruction->address);
  target = name_target (self, &decoded, instruction->address);
  instruction->text = g_string_chunk_insert_const (strings, text);
  instruction->target = target != NULL ? g_string_chunk_insert_const (strings, target) : NULL;
  instruction->may_stall = may_stall (&decoded);
  instruction->repeats = (decoded.facts.attributes & (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE |
                                                      ZYDIS_ATTRIB_HAS_REPNE)) != 0;
  return decoded.facts.length;
}

static void
find_places (HwNativeNamer *namer, HwBatch *batch, GArray *instructions)
{
  const HwPlace *places;

  hw_native_namer_class.run[HW_STAGE_LINES](namer, batch);
  places = (const HwPlace *) batch->places->data;
  for (guint i = 0, first = 0; i < instructions->len; i++) {
    HwInstruction *instruction = &g_array_index (instructions, HwInstruction, i);

    instruction->n_places = g_array_index (batch->requests, HwSymbolRequest, i).n_places;
    instruction->places = instruction->n_places > 0 ? places + first : NULL;
    first += instruction->n_places;
  }
}

HwListing *
hw_listing_new (HwNativeNamer *namer, guint64 address)
{
  g_autoptr (GArray) loops = g_array_new (FALSE, FALSE, sizeof (guint64));
  Lister lister = { .namer = namer, .loops = loops };
  HwInstruction *all;
  HwMachineCode code;
  GArray *instructions;
  HwListing *self;

  if (!hw_native_namer_find_code (namer, address, &code) || code.size > HW_MAX_LISTING_SIZE ||
      (code.machine != EM_X86_64 && code.machine != EM_386))
    return NULL;

  self = lister.listing = g_atomic_rc_box_new0 (HwListing);
  self->build_id = g_strdup (hw_native_namer_get_build_id (namer));
  self->start = code.start;
  self->end = code.start + code.size;
  hw_batch_init (&self->names, g_array_new (FALSE, FALSE, sizeof (HwSymbolRequest)));
  set_up (&lister, code.machine == EM_X86_64);

  instructions = g_array_new (FALSE, FALSE, sizeof (HwInstruction));
  for (gsize at = 0; at < code.size;) {
    HwInstruction instruction = { code.start + at };

    at += decode (&lister, code.bytes + at, code.size - at, &instruction);
    g_array_append_val (instructions, instruction);
    g_array_append_vals (self->names.requests, &(HwSymbolRequest){ instruction.address }, 1);
  }
  find_places (namer, &self->names, instructions);
  self->n_instructions = instructions->len;
  self->instructions = all = (gpointer) g_array_free (instructions, FALSE);
  for (guint i = 0; i < loops->len; i++)
    all[hw_listing_find (self, g_array_index (loops, guint64, i))].starts_loop = TRUE;
  return self;
}

guint32
hw_listing_find (const HwListing *self, guint64 address)
{
  guint32 low = 0, high = self->n_instructions;

  while (high - low > 1) {
    guint32 middle = low + (high - low) / 2;

    if (self->instructions[middle].address <= address)
      low = middle;
    else
      high = middle;
  }
  return low;
}
