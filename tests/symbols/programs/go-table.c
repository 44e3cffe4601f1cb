/* A library with the smallest table of the kind that Go writes: main.outer, which has main.inner
 * inlined in its second half, and a function that moves the stack. */

#include <stddef.h>
#include <stdint.h>

#define SLICE(array, length) (uintptr_t) (array), length, length
#define BYTES(array) SLICE (array, sizeof (array))

typedef struct {
  uint32_t start, name, unused[2], frame_sizes, files, lines, n_tables, unit;
#ifndef GO_1_18
  uint32_t start_line;
#endif
  uint8_t id, flags, padding, n_data;
  uint32_t tables[3], data[4];
} Function;

typedef struct {
  uint32_t index[5];
  Function outer, mover;
} Functions;

__asm__(".text; code: .fill 64, 1, 0x90");
extern const char code[] __attribute__ ((visibility ("hidden")));

static const struct {
  uint32_t magic;
  uint8_t sizes[4];
  char names[44];
} header = {
#ifdef GO_1_18
  0xfffffff0,
#else
  0xfffffff1,
#endif
  { 0, 0, 1, sizeof (void *) },
  "main.outer\0main.inner\0runtime.asmcgocall",
};

static const char files[] = "/go/src/runtime/malloc.go\0/shop/main.go";
static const uint32_t units[] = { 26 };
static const uint8_t values[] = {
  0,                 /* no table */
  18, 32, 0,         /* frames of 8 bytes */
  2,  32, 0,         /* the first file */
  22, 16, 20, 16, 0, /* lines 10 and 20 */
  0,  16, 2,  16, 0, /* no call, and then the first */
};

#define FUNCTION .frame_sizes = 1, .files = 4, .lines = 7, .n_tables = 3, .n_data = 4
static const Functions functions = {
  { 0, offsetof (Functions, outer), 32, offsetof (Functions, mover), 64 },
  { FUNCTION, .tables[2] = 12 },
  { 32, 22, FUNCTION, .flags = 2, .data[3] = UINT32_MAX },
};

#ifdef GO_1_18
static const uint32_t calls[] = { 0xffff, 0, 10, 11, 4 };
#else
static const uint32_t calls[] = { 0, 11, 4, 19 };
#endif

__attribute__ ((section (".go.buildinfo"))) char build_info[] = "path\tshop\nmod\tshop\t(devel)\n";

uintptr_t module_data[50] = {
  (uintptr_t) &header,   BYTES (header.names),    SLICE (units, 1),
  BYTES (files),         BYTES (values),          SLICE (&functions, sizeof functions),
  SLICE (&functions, 3), [22] = (uintptr_t) code, [40] = (uintptr_t) calls,
};
