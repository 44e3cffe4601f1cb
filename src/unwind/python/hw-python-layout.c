#include "unwind/python/hw-python-layout.h"

#include "wire/hw-python-records.h"

#define LEVEL_MASK 0xf0
#define LEVEL_CANDIDATE 0xc0

static const HwPythonLayout layouts[] = {
  {
      .minor = 10,
      .runtime = { .first_interpreter = 32, .next_interpreter = 0, .first_thread = 8 },
      .thread = { .call = 48, .frame = 24, .handle = 176 },
      .call = { .caller = 8 },
      .frame = { .code = 32, .caller = 24, .position = 96, .locals = 352 },
      .code = { .first_line = 40, .path = 104, .name = 112, .line_table = 120 },
      .string = { 48, 72 },
  },
  {
      .minor = 11,
      .runtime = { .first_interpreter = 40, .next_interpreter = 0, .first_thread = 16 },
      .thread = { .call = 56, .handle = 152, .tid = 160 },
      .call = { .frame = 8, .caller = 16 },
      .frame = { .code = 32, .caller = 48, .position = 56, .owner = 69, .locals = 72 },
      .code = { 72, 112, 128, 136, 168, 184 },
      .string = { 48, 72 },
      .type_keys = 872,
  },
  {
      .minor = 12,
      .runtime = { .first_interpreter = 40, .next_interpreter = 0, .first_thread = 72 },
      .thread = { .call = 56, .handle = 136, .tid = 144 },
      .call = { .frame = 0, .caller = 8 },
      .frame = { .code = 0, .caller = 8, .position = 56, .owner = 70, .locals = 72 },
      .code = { 68, 112, 128, 136, 176, 192 },
      .string = { 40, 56 },
      .type_keys = 880,
  },
  {
      .minor = 13,
      .runtime = { true, 40, 64, 72 },
      .thread = { .frame = 72, .handle = 152, .tid = 160 },
      .frame = { .code = 0, .caller = 8, .position = 56, .owner = 70, .locals = 72 },
      .code = { 68, 112, 128, 136, 184, 200 },
      .string = { 40, 56 },
      .type_keys = 880,
  },
  {
      .minor = 14,
      .runtime = { true, 40, 64, 72 },
      .thread = { .frame = 72, .handle = 152, .tid = 160 },
      .frame = { .code = 0, .caller = 8, .position = 56, .owner = 74, .locals = 80 },
      .code = { 68, 112, 128, 136, 192, 208 },
      .string = { 40, 56 },
      .type_keys = 880,
  },
};

const HwPythonLayout *
hw_python_layout_find (uint32_t version)
{
  unsigned level = version & LEVEL_MASK;

  for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++) {
    if ((version & 0xffff0000) == HW_PYTHON_VERSION (3, layouts[i].minor) &&
        (level == 0 || level >= LEVEL_CANDIDATE))
      return &layouts[i];
  }
  return NULL;
}
