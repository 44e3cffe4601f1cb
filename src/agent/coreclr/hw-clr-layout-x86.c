/* Most compiled code keeps a frame pointer. A small optimised method does not, and then its
 * prologue is a few pushes and a subtraction. */

#include "agent/coreclr/hw-clr-api.h"
#include "agent/coreclr/hw-clr-layout.h"

#include <string.h>

#define WORD 8
#define MAX_VERSIONS 32

#define PUSH_RBP 0x55
#define MOV_ESI 0xbe
#define REX_B 0x41

static uintptr_t
find_start (uintptr_t address)
{
  uintptr_t starts[MAX_VERSIONS];
  HwClrId function, rejit;
  int32_t is_dynamic = 0;
  uint32_t n_found = 0;
  HwClrCodeInfo code;

  if (HW_CLR (GetFunctionFromIP3, address, &function, &rejit) < 0)
    return 0;
  if (HW_CLR (IsFunctionDynamic, function, &is_dynamic) == 0 && is_dynamic)
    return HW_CLR (GetCodeInfo2, function, 1, &n_found, &code) >= 0 ? code.start : 0;

  if (HW_CLR (GetNativeCodeStartAddresses, function, 0, MAX_VERSIONS, &n_found, starts) < 0)
    return 0;
  for (uint32_t i = 0; i < n_found && i < MAX_VERSIONS; i++) {
    uint32_t n_parts;

    if (HW_CLR (GetCodeInfo4, starts[i], 1, &n_parts, &code) >= 0 &&
        address - 1 - code.start < code.size)
      return code.start;
  }
  return 0;
}

/* Moves *@code past @bytes if they are there. */
static bool
accept (const uint8_t **code, const uint8_t *end, const char *bytes)
{
  const uint8_t *next = *code;

  for (; *bytes != '\0'; bytes++) {
    if (next == end || *next++ != (uint8_t) *bytes)
      return false;
  }
  *code = next;
  return true;
}

/* Lays the frame out from the stack pointer, and returns whether it has a frame pointer too. One
 * that is not understood is left with an odd number of words. A call ends at @end. */
static bool
read_prologue (const uint8_t *code, const uint8_t *end, HwLayout *layout)
{
  uint32_t room = 0;

  *layout = (HwLayout){ .size = WORD };
  while (code + 1 < end && (code[*code == REX_B] & 0xf8) == 0x50) {
    layout->size += WORD;
    if (*code == PUSH_RBP)
      layout->saved_fp = layout->size;
    code += 1 + (*code == REX_B);
  }

  if (accept (&code, end, "\x48\x83\xec")) { /* sub rsp, byte */
    room = *code++;
  } else if (accept (&code, end, "\x48\x81\xec")) { /* sub rsp, dword */
    memcpy (&room, code, sizeof room);
    code += sizeof room;
  }
  layout->size += room;

  accept (&code, end, "\xc5\xf8\x77"); /* vzeroupper */
  /* mov rbp, rsp; lea rbp, [rsp + byte]; lea rbp, [rsp + dword] */
  return accept (&code, end, "\x48\x8b\xec") || accept (&code, end, "\x48\x8d\x6c\x24") ||
         accept (&code, end, "\x48\x8d\xac\x24");
}

/* "mov esi, IL offset; call", directly or through memory. A loop that has been replaced on the
 * stack seems to be called from there, but with the frame pointer of its method's caller. */
static bool
may_follow_patchpoint (const uint8_t *start, const uint8_t *end)
{
  return end - start > 16 && ((end[-10] == MOV_ESI && end[-5] == 0xe8) ||
                              (end[-11] == MOV_ESI && end[-6] == 0xff && end[-5] == 0x15));
}

bool
hw_clr_find_layout (uintptr_t return_address, HwLayout *layout)
{
  const uint8_t *start = (const uint8_t *) find_start (return_address);
  const uint8_t *end = (const uint8_t *) return_address;

  if (start == NULL ||
      (read_prologue (start, end, layout) && !may_follow_patchpoint (start, end)) ||
      layout->size % (2 * WORD) != 0)
    *layout = (HwLayout){ .from_fp = true, .size = 2 * WORD, .saved_fp = 2 * WORD };
  return true;
}
