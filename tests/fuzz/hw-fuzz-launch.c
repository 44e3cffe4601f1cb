/* The targets for what is read before a program starts: its command, its file, and seccomp filters.
 */

#include "agent/core/hw-bpf.h"
#include "engine/recording/hw-shell-line.h"
#include "fuzz/hw-fuzz.h"
#include "wire/hw-obstacle.h"

static const guint8 *program_data;
static gsize program_size;

static ssize_t
read_program (int fd, void *bytes, size_t size, int64_t offset)
{
  if ((guint64) offset >= program_size)
    return 0;
  size = MIN (size, program_size - offset);
  memcpy (bytes, program_data + offset, size);
  return (ssize_t) size;
}

gboolean
hw_fuzz_run_program (const char *name, const guint8 *data, gsize size)
{
  bool is_32_bit = false;
  HwObstacle obstacle = hw_obstacle_find_in_program ("program", (const char *) data,
                                                     MIN (size, HW_PROGRAM_HEAD_SIZE), &is_32_bit);
  gsize head_size = MIN (size, HW_PROGRAM_HEAD_SIZE);
  g_autofree char *head = g_memdup2 (data, head_size);
  const char *loader;

  program_data = data;
  program_size = size;
  loader = hw_obstacle_get_loader ("program", head, head_size, read_program, 0);
  g_assert_cmpint (obstacle, <, HW_N_OBSTACLES);
  g_assert_true (loader == NULL || strlen (loader) < head_size);
  return !hw_obstacle_is_old_loader (read_program, 0) && obstacle == HW_OBSTACLE_NONE;
}

void
hw_fuzz_seed_program (const char *name, GPtrArray *seeds)
{
  g_autoptr (GBytes) program = hw_fuzz_read ("/bin/sh");

  g_ptr_array_add (seeds, g_bytes_new_from_bytes (program, 0, HW_PROGRAM_HEAD_SIZE));
}

gboolean
hw_fuzz_run_seccomp (const char *name, const guint8 *data, gsize size)
{
  g_autofree struct sock_filter *steps = g_memdup2 (data, size);

  return hw_bpf_allows (steps, size / sizeof *steps,
                        &(struct seccomp_data){ .nr = 41, .args = { 0x101 } });
}

/* It allows the call only if each kind of step works. */
void
hw_fuzz_seed_seccomp (const char *name, GPtrArray *seeds)
{
  static const struct sock_filter steps[] = {
    BPF_STMT (BPF_LD | BPF_W | BPF_ABS, offsetof (struct seccomp_data, nr)),
    BPF_JUMP (BPF_JMP | BPF_JGE | BPF_K, 41, 0, 11),
    BPF_JUMP (BPF_JMP | BPF_JGT | BPF_K, 41, 10, 0),
    BPF_STMT (BPF_ST, 3),
    BPF_STMT (BPF_LD | BPF_W | BPF_ABS, offsetof (struct seccomp_data, args)),
    BPF_JUMP (BPF_JMP | BPF_JSET | BPF_K, 0x100, 0, 7),
    BPF_STMT (BPF_ALU | BPF_AND | BPF_K, 0xff),
    BPF_STMT (BPF_LDX | BPF_MEM, 3),
    BPF_STMT (BPF_ALU | BPF_ADD | BPF_X, 0),
    BPF_STMT (BPF_MISC | BPF_TAX, 0),
    BPF_STMT (BPF_LD | BPF_IMM, 42),
    BPF_JUMP (BPF_JMP | BPF_JEQ | BPF_X, 0, 0, 1),
    BPF_STMT (BPF_JMP | BPF_JA, 1),
    BPF_STMT (BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
    BPF_STMT (BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };

  g_ptr_array_add (seeds, g_bytes_new_static (steps, sizeof steps));
}

gboolean
hw_fuzz_run_shell_line (const char *name, const guint8 *data, gsize size)
{
  g_autofree char *text = g_strndup (size > 0 ? (const char *) data : "", size);
  g_auto (HwShellLine) line = { 0 };
  g_auto (GStrv) words = NULL;

  if (!hw_shell_line_parse (&line, text))
    return FALSE;
  if (line.needs_shell) {
    g_assert_true (g_shell_parse_argv (line.arguments, NULL, &words, NULL));
    g_assert_cmpuint (g_strv_length (words), ==, 2);
    g_assert_nonnull (strstr (text, words[1]));
  }
  return TRUE;
}

void
hw_fuzz_seed_shell_line (const char *name, GPtrArray *seeds)
{
  static const char *const lines[] = {
    "$ cd ~/'a b' && env A=\"1 \\\"2\" ./server -v \\\n --port=80 <in # why",
    "sort 'it'\\''s' 2<file | uniq > \"$OUT\"",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (lines); i++)
    g_ptr_array_add (seeds, g_bytes_new_static (lines[i], strlen (lines[i])));
}
