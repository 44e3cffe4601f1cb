/* Programs as a distribution ships them, stripped and without frame pointers. */

#include "record/hw-test-record.h"

static const char python[] =
    "/usr/bin/python3 -c \"import hashlib, json, re, subprocess, sys, threading, zlib\n"
    "def work(n):\n"
    "    text = json.dumps([{'k': i, 'v': str(i) * 3} for i in range(n)])\n"
    "    out.append(len(re.findall(r'\\d{4}', text)) + len(zlib.compress(text.encode(), 9)))\n"
    "out = []\n"
    "threads = [threading.Thread(target=work, args=(120000 + i,)) for i in range(3)]\n"
    "[t.start() for t in threads]; [t.join() for t in threads]\n"
    "print(sorted(out), subprocess.check_output(['echo', 'child'])); sys.exit(3)\"";

static const char git[] =
    "export HOME=$PWD GIT_CONFIG_NOSYSTEM=1 GIT_AUTHOR_DATE='1 +0000' GIT_COMMITTER_DATE='1 +0000';"
    "export GIT_AUTHOR_DATE=@$GIT_AUTHOR_DATE GIT_COMMITTER_DATE=@$GIT_COMMITTER_DATE;"
    "git init -q -b main . && for n in 1 2 3; do seq $n $n 900000 > numbers && git add numbers &&"
    " git -c user.name=test -c user.email=test commit -qm $n; done && git gc -q --aggressive &&"
    " git log --stat --format=%H";

static const char make[] =
    "for f in a b; do for n in $(seq 120); do"
    " echo \"int $f$n (int *p, int n) { int s = 0; while (n--) s += p[n] * $n; return s; }\";"
    " done > $f.c; done; make -s -j2 CFLAGS=-O3 a.o b.o && cksum a.o b.o";

static const char gtk[] =
    "{ echo '<interface><object class=\"GtkBox\">'; for n in $(seq 30000); do"
    " echo \"<child><object class='GtkCheckButton' id='b$n'/></child>\"; done;"
    " echo '</object></interface>'; } > big.ui;"
    " GTK_A11Y=none xvfb-run -a gtk4-builder-tool enumerate big.ui | sort";

/* @script runs in an empty folder, with and without Hotwick. */
static void
check (const char *script, const char *program, int status)
{
  static const char prelude[] = "cd \"$(mktemp -d -p \"$1\")\" && eval \"$0\"";
  g_autoptr (HwTestRun) bare = NULL;
  const HwTestSetting settings[] = { HW_TEST_AS_USER, HW_TEST_AS_MOST_USERS };

  if (!hw_test_need_program (program))
    return;
  bare = hw_test_run ("sh", "-c", prelude, script, hw_test_scratch (""));
  g_assert_cmpint (bare->status, ==, status);
  g_assert_cmpstr (bare->out, !=, "");

  for (gsize i = 0; i < G_N_ELEMENTS (settings); i++) {
    g_autoptr (HwTestRecording) recording =
        hw_test_record (settings[i], "--", "sh", "-c", prelude, script, hw_test_scratch (""));
    gint64 n_samples;

    hw_test_assert_recorded (recording, status);
    g_assert_cmpstr (recording->run->out, ==, bare->out);

    n_samples = hw_test_sum (recording->profile, "samples", "");
    g_test_message ("%s: %d of %d stacks cut off", program,
                    (int) recording->profile->info.truncated_samples, (int) n_samples);
    g_assert_cmpint (n_samples, >, 25);
    g_assert_cmpint (recording->profile->info.truncated_samples * 100, <=, n_samples);
  }
}

static void
test_python (void)
{
  check (python, "/usr/bin/python3", 3);
}

static void
test_git (void)
{
  check (git, "git", 0);
}

static void
test_make (void)
{
  check (make, "make", 0);
}

static void
test_gtk (void)
{
  if (hw_test_need_program ("xvfb-run"))
    check (gtk, "gtk4-builder-tool", 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_setenv ("PATH", "/usr/bin:/bin", TRUE);
  g_unsetenv ("G_DEBUG");
  g_test_add_func ("/installed/python", test_python);
  g_test_add_func ("/installed/git", test_git);
  g_test_add_func ("/installed/make", test_make);
  g_test_add_func ("/installed/gtk", test_gtk);
  return g_test_run ();
}
