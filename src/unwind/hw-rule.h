/* Compact rules for leaving the frame at one address, and the cache that holds them. A cache serves
 * one walk at a time. Signal safe. */
#pragma once

#include "unwind/hw-frame.h"

#define HW_RULE_MAX_SAVED 7
#define HW_RULE_SET_BITS 11

typedef enum {
  HW_RULE_EMPTY,
  HW_RULE_PLAIN,    /* the fields say it all */
  HW_RULE_GENERAL,  /* the unwind entry must be read again */
  HW_RULE_SIGNAL,   /* the same, and the frame above was interrupted */
  HW_RULE_ROOT,     /* the outermost frame */
  HW_RULE_NO_ENTRY, /* no unwind entry, or a damaged one */
} HwRuleKind;

typedef struct {
  HwFrameWord key;
  int32_t cfa_offset;
  uint8_t kind;
  uint8_t cfa_register;
  uint8_t n_saved;
  uint8_t return_slot; /* in words below the CFA */
  uint8_t depth;       /* the greatest slot; 0 if the fields for a plain frame are not set */
  uint8_t site : 4;    /* an HwSite for the next address; HW_SITE_UNREADABLE until it is known */
  bool ends_fde : 1;   /* its function's last byte, so the next address may be another's first */
  bool guessed : 1;    /* there is no entry, and the code has been asked instead */
  struct {
    uint8_t number;
    uint8_t slot; /* in words below the CFA */
  } saved[HW_RULE_MAX_SAVED];
} HwRule;

/* A set fills one cache line, newer rule first. */
struct _HwUnwindCache {
  HwRule sets[1 << HW_RULE_SET_BITS][2];
};

/* Makes the rule for @pc, which lies in @frame's module if it has one. */
void hw_rule_compile (HwRule *self, const HwUnwindFrame *frame, uint64_t pc);

/* Sets the fields for a plain frame, or fails if they cannot express @row. */
bool hw_rule_set_row (HwRule *self, const HwArch *arch, const HwCfaRow *row);

/* The rule belongs to the cache, and lasts until the next lookup. */
static inline HwRule *
hw_rule_lookup (HwUnwindCache *cache, const HwUnwindFrame *frame, HwFrameWord key, uint64_t pc)
{
  HwRule *set = cache->sets[key * UINT64_C (0x9e3779b97f4a7c15) >> (64 - HW_RULE_SET_BITS)];

  if (set[0].key == key && set[0].kind != HW_RULE_EMPTY)
    return &set[0];
  if (set[1].key == key && set[1].kind != HW_RULE_EMPTY)
    return &set[1];

  set[1] = set[0];
  hw_rule_compile (&set[0], frame, pc);
  set[0].key = key;
  return &set[0];
}
